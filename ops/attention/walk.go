package attention

import (
	"runtime"

	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/ops/internal/op"
)

const (
	walkSamples      = 1 << 13 // the most of one map in a dispatch, since a thread loops over them
	laneWalkQueries  = 64      // GROUP_ROWS in walk_lanes.comp
	laneWalkBindings = 7
	laneWalkCrowding = 1024 // the most samples for each pixel, on average: longer sums stay accurate only in chunks
)

// Times on a processor, in those of adding a sample in walk_lanes.comp.
const (
	walkCost = 5 // of a sample in walk.glsl
	sortCost = 3 // of a sample that is sorted
	cellCost = 6 // of each cell after a sort, even an empty one
)

// walkParams is Params in walk.glsl.
type walkParams struct {
	Heads, ItemRows, Pixels, Units  int
	RowSamples, Points, FirstSample int
	FromQuery, ToQuery              int
	Level                           shaderLevel
}

// suitsWalk reports whether a level has so few samples that a processor should add them one by one.
func suitsWalk(p problem, level Level) bool {
	return p.points <= walkSamples && (walkCost-sortCost)*p.queries*p.points < cellCost*level.Rows*level.Cols
}

// addByWalk adds one level to the value gradient, with a group for each head of each batch item.
func (b backward[F]) addByWalk(l layout, p piece, index int) {
	level, queries := p.levels[index], walkSamples/p.points
	params := walkParams{
		Heads: p.heads, ItemRows: p.itemRows(), Units: l.units,
		RowSamples: p.rowSamples(), Points: p.points, FirstSample: index * p.points,
	}
	kernel := l.kernel("walk", min(queries, p.part.len())*p.points*(sampleWork+8*unitWork))
	for _, window := range p.windows {
		if !level.meets(window) {
			continue
		}
		params.Pixels, params.Level = window.len(), level.within(window)
		for from := 0; from < p.part.len(); from += queries {
			params.FromQuery, params.ToQuery = from, min(from+queries, p.part.len())
			b.r.Dispatch(kernel, engine.Grid{l.units, p.items.len() * p.heads}, params,
				l.quads(cut(b.dst.Value, p.items, window)),
				rowsOf(p, b.locations), rowsOf(p, b.weights), l.quads(rowsOf(p, b.gradOutput)))
		}
	}
}

// suitsLaneWalk reports whether a whole backward pass should go through the one kernel with lavapipe's vector loads and stores.
func suitsLaneWalk(r *engine.Recorder, p problem) bool {
	limits := r.Device().Info().Limits
	if !suitsLanes(r, p) || limits.GroupInvocations < laneWalkQueries*op.Lanes || limits.Bindings < laneWalkBindings {
		return false
	}
	for _, level := range p.levels {
		if p.queries*p.points > laneWalkCrowding*level.Rows*level.Cols {
			return false
		}
	}
	// A sort keeps every core busy, and a walk only one for each map.
	cores, samples := runtime.NumCPU(), p.queries*p.rowSamples()
	return samples*cores < (sortCost*samples+cellCost*p.pixels)*p.batch*p.heads
}

// walkByLanes records all three gradients of a piece, with a group for each head of each batch item.
func walkByLanes[T engine.Element, F op.Real](b backward[F], p piece, value *engine.Tensor[T]) {
	gradValue := b.dst.Value.Slice(p.items.from, p.items.to)
	if p.part.from == 0 {
		zeroByLanes(b.r, gradValue)
	}
	units := p.channels / op.Lanes
	grid := engine.Grid{p.items.len() * p.heads * laneWalkQueries * op.Lanes}
	params := p.passes(units)[0].params
	// Taking a lane's worth of each row's samples at a time keeps the code, and the coarse levels, in a core's caches.
	for params.FirstSample = 0; params.FirstSample < p.rowSamples(); params.FirstSample += op.Lanes {
		samples := min(op.Lanes, p.rowSamples()-params.FirstSample)
		kernel := op.Kernel("attention/walk_lanes", sampleWork+12*units*unitWork, units, samples)
		for from := 0; from < p.part.len(); from += laneWalkQueries {
			params.Rows = min(from+laneWalkQueries, p.part.len()) * p.heads
			b.r.Dispatch(kernel, grid, params, value.Slice(p.items.from, p.items.to),
				engine.Reinterpret[uint64](rowsOf(p, b.locations)), rowsOf(p, b.gradOutput), rowsOf(p, b.weights),
				gradValue, engine.Reinterpret[uint64](rowsOf(p, b.dst.Locations)), rowsOf(p, b.dst.Weights))
		}
	}
}

func zeroByLanes[F op.Real](r *engine.Recorder, t *engine.Tensor[F]) {
	const run = 256 // RUN in zero_lanes.comp
	units := t.Len() / op.Lanes
	if units < run {
		r.Zero(t)
		return
	}
	r.Dispatch(op.Kernel("attention/zero_lanes", run), engine.Grid{op.CeilDiv(units, run) * op.Lanes}, units, engine.Reinterpret[uint64](t))
}
