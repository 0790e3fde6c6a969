package tomo

import (
	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/ops/internal/op"
)

const (
	// laneSlices is SLICES of fourier_spread_lanes.comp, which has spreadBindings buffers.
	laneSlices     = 4
	spreadBindings = 5
	// spreadWork is the operations that a thread spends on a run.
	spreadWork = 1024
	// spreadBandBytes is more than a gather's, since terms near a band's edge are spread twice.
	spreadBandBytes = 8 << 20
	// canvasGrowth bounds a canvas's size over its band's.
	canvasGrowth = 4
)

// canSpread reports whether a device can spread terms by lanes, in place of gathering them.
func (f gridding) canSpread(info engine.Info) bool {
	return op.HasVectorAccess(info) && info.Limits.GroupInvocations >= groupRuns*op.Lanes &&
		info.Limits.Bindings >= spreadBindings && canvasGrowth*laneSlices*f.leastBindingBytes() <= f.bindable
}

// A spreadFan adds each term to the cells around it. That takes two fifths of a gather's products, and no loop.
type spreadFan struct {
	gridding
	angles    angleRange
	hostSteps []float32
	steps     *engine.Tensor[float32]
	plans     map[int]spreadPlan // by the band's first tile
}

// A spreadPlan is the runs of terms that fall on one band.
type spreadPlan struct {
	runs   *engine.Tensor[int32] // (groups, groupRuns * wordsPerRun)
	rounds []int                 // the groups in each
}

func newSpreadFan(of gridding, angles angleRange, g Geometry) spreadFan {
	f := spreadFan{gridding: of, angles: angles, plans: map[int]spreadPlan{}}
	for _, angle := range g.Angles[angles.from:angles.to] {
		u, v := f.stepOf(angle)
		f.hostSteps = append(f.hostSteps, float32(u), float32(v))
	}
	f.steps = engine.Constant(f.r, f.hostSteps)
	return f
}

// planOf makes a band's plan when the first batch needs it. Every batch has the same bands.
func (f spreadFan) planOf(firstTile int, c canvas) spreadPlan {
	p, known := f.plans[firstTile]
	if known {
		return p
	}
	var words []int32
	for _, round := range c.rounds(f.hostSteps, f.terms) {
		words = append(words, round.words...)
		p.rounds = append(p.rounds, len(round.reaches))
	}
	p.runs = engine.Constant(f.r, words, len(words)/(groupRuns*wordsPerRun), groupRuns*wordsPerRun)
	f.plans[firstTile] = p
	return p
}

// take returns the spectra.
func (f spreadFan) take(rows *engine.Tensor[float32], part int) *engine.Tensor[complex64] {
	count := rows.Shape()[0]
	spectra := engine.Scratch[complex64](f.r, count, f.angles.pairs(), f.period)
	for first, end := range evenRanges(count, part) {
		f.spectra(spectra.Slice(first, end), f.angles, rows.Slice(first, end))
	}
	return spectra
}

// spreadParams is the push-constant block of shaders/tomo/fourier_spread_lanes.comp.
type spreadParams struct {
	Size                  [2]int
	Grid, Origin          [2]float32
	Pairs, Period, Slices int
}

func (f spreadFan) addTo(band *engine.Tensor[complex64], firstTile int, spectra *engine.Tensor[complex64]) {
	count, columns := band.Shape()[0], band.Shape()[1]
	c, quads := f.canvasOf(tileSide*firstTile, columns), op.CeilDiv(count, laneSlices)
	plan, size, origin := f.planOf(firstTile, c), c.size, c.origin
	cells := engine.Scratch[complex64](f.r, quads, size[0], size[1], laneSlices)
	f.r.Zero(cells)

	params := spreadParams{
		Size: size, Grid: [2]float32{float32(f.grid[0]), float32(f.grid[1])}, Origin: [2]float32{float32(origin[0]), float32(origin[1])},
		Pairs: f.angles.pairs(), Period: f.period, Slices: count,
	}
	rays, first := f.rays.Slice(f.angles.from, f.angles.to), 0
	for _, groups := range plan.rounds {
		for from, to := range f.r.Split(groups, floatBytes*groupRuns*wordsPerRun) {
			f.r.Dispatch(op.Kernel("tomo/fourier_spread_lanes", spreadWork), engine.Grid{(to - from) * groupRuns * op.Lanes, quads}, params,
				cells, engine.Reinterpret[uint64](spectra), rays, f.steps, plan.runs.Slice(first+from, first+to))
		}
		first += groups
	}
	f.r.Dispatch(op.Kernel("tomo/fourier_unweave_lanes", 64, f.angles.from > 0), engine.Grid{f.grid[1], columns, quads},
		[]any{[2]int{columns, f.grid[1]}, count}, engine.Reinterpret[uint64](band), engine.Reinterpret[uint64](cells))
}
