package tomo

import (
	"math"

	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/ops/internal/op"
)

const (
	// A column is judged on this many runs of consecutive angles, spread over the scan, or on all of a short scan.
	judgedRuns = 16
	// countedRunLength keeps looking cheap, and mendedRunLength finds fainter faults.
	countedRunLength, mendedRunLength = 12, 64
	// With fewer angles or bins than this, a fault cannot be told from the object.
	minJudged    = 12
	widestStripe = 128
	// columnRun is how many angles a thread mends.
	columnRun = 64
)

// FlawOptions are the options of [CountFlaws].
type FlawOptions struct {
	// Axis, if set, is the rotation axis's bin. A stripe that is mirrored there is then taken for something real.
	Axis *float64
}

// Flaws is what [CountFlaws] found in a stack. A column counts once in each sinogram in which it is flawed.
type Flaws struct {
	// Zingers were found among RowsSeen rows of the sinograms.
	Zingers, RowsSeen int
	// BadColumns are stuck, flicker or do not follow their neighbours. LastBadColumn is the highest bin of one.
	BadColumns, LastBadColumn int
	// Stripes have an offset of 3% or more. LastStripe is the highest bin in the middle of one.
	Stripes, LastStripe int
}

// flawWords is the length of TALLY in shaders/tomo/column.glsl.
const flawWords = 6

// CountFlaws looks for what [RemoveZingers] and [RemoveRings] would mend, in up to 192 angles of each sinogram. It
// calls report after each run of the program, as [engine.Recorder.Check] does. It finds nothing in a sinogram of
// fewer than 12 angles or bins.
//
// Only a plain zinger counts: one sample that is a sixth brighter than all its neighbours, and by a twentieth of the
// open beam, where they are alike.
//
// A column is held against the medians of the nine on its left and of the nine on its right, and must differ from
// both by more than chance. It is stuck if it changes far less from angle to angle, and flickers if it changes far
// more than its darkness explains. It does not follow its neighbours if its difference from their mean varies far
// more, and by more than they differ from each other. So up to five bad columns may lie together, or 23 frozen ones.
//
// A stripe is up to 128 columns between two opposite steps in the mean over the angles. Each step is up to five
// columns wide, and has the same slope on both sides, which the edge of a cylinder has not.
//
// sinogram is (angles, bins) or (slices, angles, bins), and holds finite line integrals.
func CountFlaws(r *engine.Recorder, sinogram *engine.Tensor[float32], opts FlawOptions, report func(Flaws)) {
	c := op.Begin(r, "tomo.CountFlaws")
	_, angles, bins := sinogramShape(c, "sinogram", sinogram)
	checkAxis(c, opts.Axis)
	if report == nil {
		c.Failf("report is nil")
	}
	if c.Failed() {
		return
	}
	tally := engine.Scratch[uint32](r, flawWords)
	r.Zero(tally)
	judge(r, sinogram.Reshape(-1, angles, bins), countedRunLength, tally, func(j judgement) { j.offsets(opts.Axis) })
	r.Check(tally, func(words []uint32) error {
		report(Flaws{
			Zingers: int(words[0]), RowsSeen: int(words[1]),
			BadColumns: int(words[2]), LastBadColumn: int(words[3]),
			Stripes: int(words[4]), LastStripe: int(words[5]),
		})
		return nil
	})
}

func checkAxis(c op.Call, axis *float64) {
	if axis != nil && !(math.Abs(*axis) <= 1<<24) {
		c.Failf("an axis of %v, want one within ±%d", *axis, 1<<24)
	}
}

func fillBadColumns(r *engine.Recorder, stack *engine.Tensor[float32]) {
	judge(r, stack, mendedRunLength, nil, func(j judgement) { j.mend("tomo/column_fill", j.verdicts) })
}

func subtractStripes(r *engine.Recorder, stack *engine.Tensor[float32], axis *float64) {
	judge(r, stack, mendedRunLength, nil, func(j judgement) { j.mend("tomo/stripe_subtract", j.offsets(axis)) })
}

// A judgement is of the columns of some sinograms. Its tensors are as in shaders/tomo/column.glsl.
type judgement struct {
	r                       *engine.Recorder
	stack, habits, verdicts *engine.Tensor[float32]
	tally                   *engine.Tensor[uint32]
}

// judge calls use for each part of a stack. If tally is set, it receives the counts, with those of zingers.
func judge(r *engine.Recorder, stack *engine.Tensor[float32], runLength int, tally *engine.Tensor[uint32], use func(judgement)) {
	count, angles, bins := stack.Shape()[0], stack.Shape()[1], stack.Shape()[2]
	if min(angles, bins) < minJudged {
		return
	}
	countZingers := tally != nil
	if !countZingers {
		tally = engine.Scratch[uint32](r, flawWords)
	}
	bindableRows := r.Device().Info().Limits.BindingBytes / (floatBytes * bins)
	runs := angleRuns{count: 1, length: angles}
	if angles > min(judgedRuns*runLength, bindableRows) {
		runs.length = max(min(runLength, bindableRows/judgedRuns), 6)
		runs.count = max(min(judgedRuns, bindableRows/runs.length), 2)
		runs.stride = (angles - runs.length) / (runs.count - 1)
	}
	// A ratio of two columns' habits has a logarithm that scatters by about 1.4 over the root of the samples.
	scatter := 1.3 * math.Exp(4.5*1.4/math.Sqrt(float64(runs.count*(runs.length-5))))

	for first, end := range r.Split(count, floatBytes*angles*bins, 4*floatBytes*bins, 2*floatBytes*bins) {
		j := judgement{r: r, stack: stack.Slice(first, end), tally: tally}
		j.habits, j.verdicts = engine.Scratch[float32](r, end-first, bins, 4), engine.Scratch[float32](r, end-first, bins, 2)
		samples, at := j.stack, runs
		if angles > bindableRows {
			samples, at.stride = runs.gather(r, j.stack.Index(0)), runs.length
		}
		r.Dispatch(op.Kernel("tomo/column_habits", 128*at.count*at.length, countZingers), engine.Grid{bins, end - first},
			struct{ Bins, Angles, Runs, RunLength, RunStride int }{bins, samples.Shape()[1], at.count, at.length, at.stride},
			j.habits, samples, tally)
		r.Dispatch(op.Kernel("tomo/column_verdicts", 2048), engine.Grid{bins, end - first}, struct {
			Bins    int
			Scatter float32
		}{bins, float32(scatter)}, j.verdicts, j.habits, tally)
		use(j)
	}
}

// angleRuns are runs of consecutive angles, which start a stride apart.
type angleRuns struct{ count, length, stride int }

// gather copies the runs out of a sinogram that is too large to bind.
func (a angleRuns) gather(r *engine.Recorder, sinogram *engine.Tensor[float32]) *engine.Tensor[float32] {
	runs := engine.Scratch[float32](r, a.count, a.length, sinogram.Shape()[1])
	for i := range a.count {
		r.Copy(runs.Index(i), sinogram.Slice(i*a.stride, i*a.stride+a.length))
	}
	return runs.Reshape(1, a.count*a.length, -1)
}

// offsets returns what stripes add to each column, as (slices, bins).
func (j judgement) offsets(axis *float64) *engine.Tensor[float32] {
	const segment = 8192 // within old lavapipe's limit on loops
	count, bins := j.stack.Shape()[0], j.stack.Shape()[2]
	params := struct {
		Bins, Slices, Widest int
		HasAxis              bool
		Axis                 float32
	}{Bins: bins, Slices: count, Widest: widestStripe}
	if axis != nil {
		params.HasAxis, params.Axis = true, float32(*axis)
	}
	offsets := engine.Scratch[float32](j.r, count, bins)
	j.r.Zero(offsets)
	j.r.Dispatch(op.Kernel("tomo/stripe_pairs", 32*min(bins, segment), segment), engine.Grid{count, op.CeilDiv(bins, segment)},
		params, offsets, j.verdicts, j.habits, j.tally)
	return offsets
}

// mend runs a kernel that changes the sinograms in place, given something for each column.
func (j judgement) mend(kernel string, byColumn *engine.Tensor[float32]) {
	bins := j.stack.Shape()[2]
	for p := range pieces(j.r, j.stack, 0) {
		j.r.Dispatch(op.Kernel(kernel, 8*columnRun, columnRun), engine.Grid{bins, op.CeilDiv(p.angles, columnRun), p.slices},
			struct{ Bins, Angles int }{bins, p.angles}, p.of(j.stack), byColumn.Slice(p.firstSlice, p.firstSlice+p.slices))
	}
}
