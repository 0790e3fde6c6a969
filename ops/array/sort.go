package array

import (
	"cmp"
	"math/bits"

	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/ops/internal/op"
)

// SortOptions adjust [Sort].
type SortOptions struct {
	// KeyBits is how many of each key's low bits decide the order, up to 32. Zero means 32.
	// Higher bits are carried along. The time grows with it, by one pass for every 8 to 10 bits.
	KeyBits int
}

// Sort orders pairs by rising key. Pairs with equal keys keep their order.
//
// All four tensors are (n). A nil values stands for 0, 1, ..., n-1, so that dstValues gives the permutation.
// An output must not overlap another argument. It returns dstKeys and dstValues, with scratch for a nil one.
func Sort(r *engine.Recorder, dstKeys, dstValues, keys, values *engine.Tensor[uint32], opts SortOptions) (_, _ *engine.Tensor[uint32]) {
	c := op.Begin(r, "array.Sort")
	n := vectorLen(c, "keys", keys)
	if values != nil {
		c.Shape("values", values, n)
	}
	if opts.KeyBits < 0 || opts.KeyBits > 32 {
		c.Failf("KeyBits is %d, want 0 to 32", opts.KeyBits)
	}
	dstKeys, dstValues = op.Output(c, "dstKeys", dstKeys, n), op.Output(c, "dstValues", dstValues, n)
	c.Apart("dstKeys", dstKeys, keys, values, dstValues)
	c.Apart("dstValues", dstValues, keys, values)
	if c.Failed() || n == 0 {
		return dstKeys, dstValues
	}

	s := newSorter(r, n)
	keyBits := cmp.Or(opts.KeyBits, 32)
	// Passes alternate between the outputs and one spare pair, so that the last one ends in the outputs.
	targets := [2]pairs{{engine.Scratch[uint32](r, n), engine.Scratch[uint32](r, n)}, {dstKeys, dstValues}}
	src, shift := pairs{keys, values}, 0
	for left := op.CeilDiv(keyBits, s.digitBits); left > 0; left-- {
		width := op.CeilDiv(keyBits-shift, left)
		s.pass(targets[left%2], src, shift, width)
		src, shift = targets[left%2], shift+width
	}
	return dstKeys, dstValues
}

type pairs struct{ keys, values *engine.Tensor[uint32] }

// sorter records the passes of a least-significant-digit radix sort.
type sorter struct {
	r           *engine.Recorder
	family      string // of kernels
	maxDigits   int    // that the kernels have counters for
	digitBits   int
	tileSize    int
	tileThreads int
	pieces      []piece
	tiles       int
}

func newSorter(r *engine.Recorder, n int) sorter {
	limits := r.Device().Info().Limits
	s := sorter{r: r, family: "tiled", maxDigits: 256, tileSize: 2048, tileThreads: groupThreads}
	if !onHardware(r) {
		// Eight threads each keep counters in shared memory. A tile is long enough to pay for setting them up.
		const threads = 8
		s.family, s.tileSize, s.tileThreads = "serial", serialTile(n, 2048), 1
		s.maxDigits = min(1024, 1<<(bits.Len(uint(limits.SharedBytes/(4*threads)|2))-1))
	}
	s.pieces, s.tiles = cutIntoTiles(r, n, s.tileSize)
	// The table of digits by tiles is bound whole.
	fitting := (limits.BindingBytes/4 - 1) / max(s.tiles, 1)
	s.digitBits = max(1, bits.Len(uint(min(s.maxDigits, fitting)))-1)
	return s
}

type sortParams struct {
	Count, FirstKey, FirstTile, Tiles, TileSize, Shift, Digits, DstFirst, DstCount int
	Numbered                                                                       bool
}

// pass sorts src into dst by the digit of width bits that starts at bit shift.
func (s sorter) pass(dst, src pairs, shift, width int) {
	params := sortParams{Tiles: s.tiles, TileSize: s.tileSize, Shift: shift, Digits: 1 << width}
	dispatch := func(stage string, p piece, numbered bool, tensors ...engine.AnyTensor) {
		params.Count, params.FirstKey, params.FirstTile, params.Numbered = p.to-p.from, p.from, p.firstTile, numbered
		kernel := op.Kernel("array/sort_"+stage+"_"+s.family, 32*s.tileSize/s.tileThreads, s.maxDigits)
		s.r.Dispatch(kernel, engine.Grid{p.tiles * s.tileThreads}, params, tensors...)
	}
	cells := params.Digits * s.tiles
	table := engine.Scratch[uint32](s.r, cells+1)
	for _, p := range s.pieces {
		dispatch("count", p, false, p.of(src.keys), table)
	}
	Scan(s.r, table, table.Slice(0, cells))

	// Any key may go anywhere, so every piece of the input meets every window of the output.
	for _, window := range s.pieces {
		params.DstFirst, params.DstCount = window.from, window.to-window.from
		for _, p := range s.pieces {
			keys, values := p.of(src.keys), p.of(cmp.Or(src.values, src.keys))
			if s.r.Device().Info().Limits.Bindings > 4 {
				dispatch("pairs", p, src.values == nil, keys, table, values, window.of(dst.values), window.of(dst.keys))
			} else {
				dispatch("values", p, src.values == nil, keys, table, values, window.of(dst.values))
				dispatch("values", p, false, keys, table, keys, window.of(dst.keys))
			}
		}
	}
}
