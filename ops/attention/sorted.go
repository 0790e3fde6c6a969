package attention

import (
	"math/bits"

	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/ops/array"
	"github.com/scoria/scoria/ops/internal/op"
)

const (
	colours     = 4    // see sorted.glsl
	recordReals = 4    // of a sample in records.glsl, and of a channel in a crowded chunk's sum
	recordsEach = 4    // EACH in records.glsl
	cellChunks  = 2048 // the most that one cell's samples may fill, since a thread loops over them
)

// sortedParams is Params in sorted.glsl.
type sortedParams struct {
	Count, Heads, ItemRows, Pixels, Units int
	RowSamples, Points, FirstSample       int
	ColourKeys, Colour, ChunkBits         int
	Level                                 shaderLevel
}

// summing is how the kernels of sums.glsl are run.
type summing struct {
	layout
	groupThreads int
	ahead        int // AHEAD in sums.glsl
	leastChunk   int // a cell with twice as many samples is always shared among teams
}

func newSumming(r *engine.Recorder, p problem) summing {
	l := newLayout(r, p.channels, p.storage.sums(), warp).withLongRuns()
	if !l.cpu {
		return summing{layout: l, groupThreads: 128, leastChunk: 64}
	}
	// A few cores need less sharing out. But a coarse level has few cells, and each core needs a group.
	return summing{layout: l, groupThreads: 16, ahead: 4, leastChunk: 512}
}

// addInOrder adds every sample to the value gradient without atomics, so that the order of each sum, and with it
// every rounding, depends on nothing but the input.
func (b backward[F]) addInOrder(p problem) {
	s := newSumming(b.r, p)
	recordRowBytes := recordReals * op.SizeOf[F]() * (p.points + op.CeilDiv(p.points*p.channels, s.leastChunk))
	for piece := range p.pieces(b.r, op.SizeOf[F](), max(p.locationBytes(), b.scratchCost(recordRowBytes))) {
		for index, level := range p.levels {
			if s.cpu && suitsWalk(p, level) {
				b.addByWalk(s.layout, piece, index)
			} else {
				b.addSorted(s, piece, index)
			}
		}
	}
}

// addSorted adds one level, after a stable sort has brought each cell's samples together.
func (b backward[F]) addSorted(s summing, p piece, index int) {
	r, level := b.r, p.levels[index]
	count := p.rows() * p.points
	chunk := max(s.leastChunk, op.CeilPowerOfTwo(op.CeilDiv(p.part.len()*p.points, cellChunks)))
	params := sortedParams{
		Count: count, Heads: p.heads, ItemRows: p.itemRows(), Units: s.units,
		RowSamples: p.rowSamples(), Points: p.points, FirstSample: index * p.points,
		ColourKeys: p.items.len() * p.heads * (level.Rows/2 + 1) * (level.Cols/2 + 1),
		ChunkBits:  bits.TrailingZeros(uint(chunk)), Level: level.within(span{}),
	}
	locations, gradOutput := rowsOf(p, b.locations), s.quads(rowsOf(p, b.gradOutput))

	keys := engine.Scratch[uint32](r, count)
	r.Dispatch(op.Kernel(op.NameFor[F]("attention/keys"), sampleWork), engine.Grid{roundUp(p.rows(), abreast) * p.points}, params,
		keys, locations)
	keys, order := array.Sort(r, nil, nil, keys, nil, array.SortOptions{KeyBits: bits.Len(uint(colours * params.ColourKeys))})
	records := engine.Scratch[F](r, count+count/chunk*p.channels, recordReals)
	r.Dispatch(op.Kernel(op.NameFor[F]("attention/records"), recordsEach*(sampleWork+3*unitWork)),
		engine.Grid{op.CeilDiv(count, recordsEach)}, params, records, order, locations, rowsOf(p, b.weights))

	addWork := (1 + s.run) * unitWork
	r.Dispatch(s.kernel("crowds", chunk*addWork, s.groupThreads, s.run, s.team, s.ahead), s.grid(count/chunk), params,
		s.quads(records), keys, gradOutput)
	// The search and the stores, and an average cell's samples.
	cellWork := sampleWork + (8+count/(colours*params.ColourKeys))*addWork
	cells := s.kernel("cells", cellWork, s.groupThreads, s.run, s.team, s.ahead)
	for _, window := range p.windows {
		if !level.meets(window) {
			continue
		}
		params.Pixels, params.Level = window.len(), level.within(window)
		for params.Colour = range colours {
			r.Dispatch(cells, s.grid(params.ColourKeys), params,
				s.quads(records), keys, gradOutput, s.quads(cut(b.dst.Value, p.items, window)))
		}
	}
}
