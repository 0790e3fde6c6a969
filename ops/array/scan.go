package array

import (
	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/ops/internal/op"
)

// Scan computes exclusive prefix sums: dst[i] is the sum of src[:i], modulo 2³².
//
// src is (n). dst is (n), or (n+1) to end with the total; if nil it is scratch of (n+1). Scan works in place
// if src is dst, or its first n elements. It returns dst.
func Scan[T ~uint32 | ~int32](r *engine.Recorder, dst, src *engine.Tensor[T]) *engine.Tensor[T] {
	c := op.Begin(r, "array.Scan")
	n := vectorLen(c, "src", src)
	if dst == nil {
		dst = engine.Scratch[T](r, n+1)
	}
	if length := c.Shape("dst", dst, op.Any)[0]; !c.Failed() && length != n && length != n+1 {
		c.Failf("dst has %d elements, want %d or %d", length, n, n+1)
	}
	if c.Failed() {
		return dst
	}
	inPlace := n > 0 && engine.Overlap(dst.Slice(0, 1), src.Slice(0, 1))
	if !inPlace {
		c.Apart("dst", dst, src)
	}
	scan{r: r, inPlace: inPlace}.record(engine.Reinterpret[uint32](dst), engine.Reinterpret[uint32](src))
	return dst
}

// scan sums each tile, scans those sums, and then scans each tile from its own start.
// Unlike a single pass with look-back, this never has one group wait for another.
type scan struct {
	r       *engine.Recorder
	inPlace bool
	rank    bool // see RANK in scan.glsl
}

type scanParams struct {
	TileSize, SrcCount, DstCount int
	HasBefore                    bool
}

// kernel returns the device's kernel for n elements, with the elements and the threads in each of its tiles.
func (s scan) kernel(n int, reduce bool) (k engine.Kernel, tileSize, tileThreads int) {
	name, items, threads := "array/scan_serial", serialTile(n, 1024), 1
	if onHardware(s.r) {
		name, items, threads = "array/scan_tiled", 15, groupThreads
	}
	return op.Kernel(name, 8*items, reduce, s.rank), items * threads, threads
}

func (s scan) record(dst, src *engine.Tensor[uint32]) {
	reduce, tileSize, tileThreads := s.kernel(dst.Len(), true)
	spread, _, _ := s.kernel(dst.Len(), false)
	pieces, tiles := cutIntoTiles(s.r, dst.Len(), tileSize)
	terms := func(p piece) *engine.Tensor[uint32] { return src.Slice(min(p.from, src.Len()), min(p.to, src.Len())) }

	var sums *engine.Tensor[uint32]
	if tiles > 1 {
		sums = engine.Scratch[uint32](s.r, tiles)
		for _, p := range pieces {
			s.r.Dispatch(reduce, engine.Grid{p.tiles * tileThreads}, scanParams{tileSize, terms(p).Len(), p.tiles, false},
				p.tilesOf(sums), terms(p), terms(p))
		}
		scan{r: s.r, inPlace: true}.record(sums, sums)
	}
	for _, p := range pieces {
		in := terms(p)
		params := scanParams{tileSize, in.Len(), p.to - p.from, sums != nil}
		if s.inPlace {
			in = p.of(dst) // views that overlap must be equal
		}
		before := in
		if sums != nil {
			before = p.tilesOf(sums)
		}
		s.r.Dispatch(spread, engine.Grid{p.tiles * tileThreads}, params, p.of(dst), in, before)
	}
}

// piece is a run of words that fits one binding, and its place among the tiles of the whole.
type piece struct{ from, to, firstTile, tiles int }

func (p piece) of(words *engine.Tensor[uint32]) *engine.Tensor[uint32] {
	return words.Slice(p.from, p.to)
}

func (p piece) tilesOf(perTile *engine.Tensor[uint32]) *engine.Tensor[uint32] {
	return perTile.Slice(p.firstTile, p.firstTile+p.tiles)
}

// cutIntoTiles cuts n words into pieces, each of which starts a new tile.
func cutIntoTiles(r *engine.Recorder, n, tileSize int) (pieces []piece, tiles int) {
	for from, to := range r.Split(n, 4) {
		p := piece{from, to, tiles, op.CeilDiv(to-from, tileSize)}
		pieces, tiles = append(pieces, p), tiles+p.tiles
	}
	return pieces, tiles
}
