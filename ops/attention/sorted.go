package attention

import (
	"math/bits"

	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/ops/array"
	"github.com/scoria/scoria/ops/internal/op"
)

const (
	colours     = 4    // see sorted.glsl
	recordBytes = 16   // of a sample in records.comp, and of a channel in a crowded chunk's sum
	recordsEach = 4    // EACH in records.comp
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

func newSumming(r *engine.Recorder, channels int) summing {
	l := newLayout(r, channels, storedFloat32, warp).withLongRuns()
	if !l.cpu {
		return summing{layout: l, groupThreads: 128, leastChunk: 64}
	}
	// A few cores need less sharing out. But a coarse level has few cells, and each core needs a group.
	return summing{layout: l, groupThreads: 16, ahead: 4, leastChunk: 512}
}

// addSorted adds every sample to the value gradient without atomics. A stable sort brings each cell's samples
// together, so their order, and with it every rounding, depends on nothing but the input.
func (b backward) addSorted(p problem) {
	s := newSumming(b.r, p.channels)
	recordRowBytes := recordBytes * (p.points + op.CeilDiv(p.points*p.channels, s.leastChunk))
	for piece := range p.pieces(b.r, 4, max(8*p.rowSamples(), b.scratchCost(recordRowBytes))) {
		for index := range p.levels {
			b.addLevel(s, piece, index)
		}
	}
}

func (b backward) addLevel(s summing, p piece, index int) {
	r, level := b.r, p.levels[index]
	count := p.rows() * p.points
	chunk := max(s.leastChunk, op.CeilPowerOfTwo(op.CeilDiv(p.part.len()*p.points, cellChunks)))
	params := sortedParams{
		Count: count, Heads: p.heads, ItemRows: p.itemRows(), Units: s.units,
		RowSamples: p.rowSamples(), Points: p.points, FirstSample: index * p.points,
		ColourKeys: p.items.len() * p.heads * (level.Rows/2 + 1) * (level.Cols/2 + 1),
		ChunkBits:  bits.TrailingZeros(uint(chunk)), Level: level.within(span{}),
	}
	locations, gradOutput := p.rowsOf(b.locations), s.quads(p.rowsOf(b.gradOutput))

	keys := engine.Scratch[uint32](r, count)
	r.Dispatch(op.Kernel("attention/keys", sampleWork), engine.Grid{roundUp(p.rows(), abreast) * p.points}, params, keys, locations)
	keys, order := array.Sort(r, nil, nil, keys, nil, array.SortOptions{KeyBits: bits.Len(uint(colours * params.ColourKeys))})
	records := engine.Scratch[uint32](r, count+count/chunk*p.channels, recordBytes/4)
	r.Dispatch(op.Kernel("attention/records", recordsEach*(sampleWork+3*unitWork)), engine.Grid{op.CeilDiv(count, recordsEach)}, params,
		records, order, locations, p.rowsOf(b.weights))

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
