package attention

import (
	"math/bits"

	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/ops/array"
	"github.com/scoria/scoria/ops/internal/op"
)

const (
	colours      = 4  // see sorted.glsl
	recordBytes  = 16 // of a sample in records.comp, and of a channel in a crowded chunk's sum
	leastChunk   = 64
	stripes      = 16  // STRIPES in chunk.glsl
	groupThreads = 128 // in sorted.glsl
	// cellChunks is the most chunks that one cell's samples may fill. A thread loops over them, and over
	// up to three chunks' single samples.
	cellChunks = 2048
)

// sortedParams is Params in sorted.glsl.
type sortedParams struct {
	Count, Heads, ItemRows, Pixels, Units int
	RowSamples, Points, FirstSample       int
	ColourKeys, Colour, ChunkBits, Team   int
	StripeGroups                          int
	Level                                 shaderLevel
}

// addSorted adds every sample to the value gradient without atomics. A stable sort brings each cell's samples
// together, so their order, and with it every rounding, depends on nothing but the input.
func (b backward) addSorted(p problem) {
	recordRowBytes := recordBytes * (p.points + ceilDiv(p.points*p.channels, leastChunk))
	for piece := range p.pieces(b.r, 4, max(8*p.rowSamples(), b.scratchCost(recordRowBytes))) {
		for index := range p.levels {
			b.addLevel(piece, index)
		}
	}
}

func (b backward) addLevel(p piece, index int) {
	r, level := b.r, p.levels[index]
	l, ahead := chunkLayout(r, p.channels)
	chunk := max(leastChunk, ceilPowerOfTwo(ceilDiv(p.part.len()*p.points, cellChunks)))
	count := p.rows() * p.points
	params := sortedParams{
		Count: count, Heads: p.heads, ItemRows: p.itemRows(), Units: l.units,
		RowSamples: p.rowSamples(), Points: p.points, FirstSample: index * p.points,
		ColourKeys: p.items.len() * p.heads * (level.Rows/2 + 1) * (level.Cols/2 + 1),
		ChunkBits:  bits.TrailingZeros(uint(chunk)), Team: l.team, Level: level.within(span{}),
	}
	locations, gradOutput := p.rowsOf(b.locations), l.quads(p.rowsOf(b.gradOutput))

	keys := engine.Scratch[uint32](r, count)
	r.Dispatch(op.Kernel("attention/keys", sampleWork), engine.Grid{roundUp(p.rows(), abreast) * p.points}, params, keys, locations)
	keys, order := array.Sort(r, nil, nil, keys, nil, array.SortOptions{KeyBits: bits.Len(uint(colours * params.ColourKeys))})

	records := engine.Scratch[uint32](r, count+count/chunk*p.channels, recordBytes/4)
	r.Dispatch(op.Kernel("attention/records", sampleWork+3*unitWork), engine.Grid{count}, params,
		records, order, locations, p.rowsOf(b.weights))
	work := chunk * (1 + l.run) * unitWork // on average: a thread has samples in about one of five dispatches
	grid := l.grid(ceilDiv(count, chunk))
	if params.StripeGroups = ceilDiv(grid[0], stripes*groupThreads); params.StripeGroups > 1 {
		grid[0] = params.StripeGroups * stripes * groupThreads
	}
	r.Dispatch(l.kernel("crowds", work, l.run, ahead), grid, params, l.quads(records), keys, gradOutput)
	for _, window := range p.windows {
		if !level.meets(window) {
			continue
		}
		params.Pixels, params.Level = window.len(), level.within(window)
		for params.Colour = range colours {
			r.Dispatch(l.kernel("cells", work, l.run, ahead), grid, params,
				l.quads(records), keys, gradOutput, l.quads(cut(b.dst.Value, p.items, window)))
		}
	}
}

// chunkLayout returns the threads of chunk.glsl, and how many samples they prefetch at a time.
func chunkLayout(r *engine.Recorder, channels int) (l layout, ahead int) {
	if l = newLayout(r, channels, storedFloat32, warp); !l.cpu {
		return l, 0
	}
	// Every thread loads each record, which favours long runs. But the lanes of a vector keep in step
	// only within a team, which favours large teams.
	const lanes = 8
	l.run = min(l.units&-l.units, 2)
	l.team = min(ceilPowerOfTwo(l.units/l.run), lanes)
	return l, 32
}
