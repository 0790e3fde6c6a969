package tomo

import (
	"cmp"
	"math"

	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/ops/internal/op"
)

// A scalar is a row of the table of shaders/tomo/solver.glsl. All but peak are of data that were divided by it.
type scalar int

const (
	peak      scalar = iota // of the data's magnitude
	roughness               // the sum of the magnitudes of its second differences
	dataSquares
	misfitSquares
	// The host is not told of the rest.
	gradientSquares
	lastGradientSquares
	changeSquares // of the projections of CGLS's direction
	changeTimesMisfit
	scalarCount
)

// scalarRowLength lets each row be bound where it lies.
const scalarRowLength = 64

// scalarTable is the host's copy of the rows that it is told of.
type scalarTable []uint32

func (s *solverSteps) reported() *engine.Tensor[uint32] {
	return engine.Reinterpret[uint32](s.scalars.Slice(0, int(misfitSquares)+1))
}

func (t scalarTable) at(row scalar, problem int) float64 {
	return float64(math.Float32frombits(t[int(row)*scalarRowLength+problem]))
}

// total adds up a sum of squares over the first problems, in the data's units.
func (t scalarTable) total(row scalar, problems int) (sum float64) {
	for problem := range problems {
		unit := t.at(peak, problem)
		sum += t.at(row, problem) * unit * unit
	}
	return sum
}

// A formula is one of shaders/tomo/solver_each.comp.
type formula int

const (
	normalise formula = iota
	restore
	markMeasured
	takeMisfit
	keepMeasured
	markSeen
	invert
	multiply
	stepAtLeast
	advance
	turn
	reflect
	relax
)

// An elementStep applies a formula to dst, with the operands that it needs.
type elementStep struct {
	formula   formula
	dst, a, b *engine.Tensor[float32]
	ratio     [2]scalar
	constant  float64
}

// lineBytes is the size of one index of a tensor's first dimension. Work is cut between those.
func lineBytes(t *engine.Tensor[float32]) int { return floatBytes * t.Len() / t.Shape()[0] }

func (s *solverSteps) each(r *engine.Recorder, step elementStep) {
	type params struct {
		Count, Problems        int
		Numerator, Denominator int
		Constant               float32
	}
	for from, to := range r.Split(step.dst.Shape()[0], lineBytes(step.dst)) {
		operand := func(t *engine.Tensor[float32]) *engine.Tensor[float32] {
			if t == nil {
				return s.scalars // which is never read in its place
			}
			return t.Slice(from, to)
		}
		dst := step.dst.Slice(from, to)
		p := params{dst.Len(), s.problems(), int(step.ratio[0]), int(step.ratio[1]), float32(step.constant)}
		r.Dispatch(op.Kernel("tomo/solver_each", 0, int(step.formula)), engine.Grid{dst.Len()}, p,
			dst, operand(step.a), operand(step.b), s.scalars)
	}
}

// A sumTerm is one of shaders/tomo/solver_sum.comp.
type sumTerm int

const (
	plainTerm sumTerm = iota
	productTerm
	largestTerm
	bendTerm
)

// A thread of that kernel takes sumRun items. They are sumSpacing apart, except on the last level.
const sumRun, sumSpacing = 64, 8

func sumOutputs(items int) int { return op.CeilDiv(items, sumRun*sumSpacing) * sumSpacing }

// sum reduces the terms of a and b to a scalar for each problem.
func (s *solverSteps) sum(r *engine.Recorder, dst scalar, term sumTerm, a, b *engine.Tensor[float32]) {
	problems := s.problems()
	level := func(dst, a, b *engine.Tensor[float32], spacing int) {
		p := struct{ Items, Outputs, Problems, Spacing, Bins, Depth int }{
			a.Len() / problems, dst.Len() / problems, problems, spacing, s.g.Bins, s.rayDepth,
		}
		r.Dispatch(op.Kernel("tomo/solver_sum", 16*sumRun, int(term)), engine.Grid{dst.Len()}, p, dst, a, b)
	}
	for first := true; r.Err() == nil && (first || a.Len() > sumRun*problems); first = false {
		outputsOf := func(from, to int) int { return sumOutputs(a.Slice(from, to).Len() / problems) }
		outputs := 0
		for from, to := range r.Split(a.Shape()[0], lineBytes(a)) {
			outputs += outputsOf(from, to)
		}
		parts, made := engine.Scratch[float32](r, outputs, problems), 0
		for from, to := range r.Split(a.Shape()[0], lineBytes(a)) {
			level(parts.Slice(made, made+outputsOf(from, to)), a.Slice(from, to), b.Slice(from, to), sumSpacing)
			made += outputsOf(from, to)
		}
		a, b = parts, parts
		if term != largestTerm {
			term = plainTerm
		}
	}
	level(s.scalars.Index(int(dst)).Slice(0, problems), a, b, 1)
}

// variationParams is the push-constant block of shaders/tomo/solver_variation.glsl.
type variationParams struct {
	Width, Rows, Depth            int
	HasNeighbour                  bool
	StepSize, Weight, RoughWeight float32
}

// inBands calls record for bands of rows that fit a binding even with a further row.
func (s *solverSteps) inBands(r *engine.Recorder, record func(top, bottom int, grid engine.Grid, p variationParams)) {
	height, width := s.g.SliceShape()
	p := variationParams{
		Width: width, Depth: s.volumeDepth,
		StepSize: float32(s.gradientScale() / 2), Weight: float32(s.opts.TVWeight), RoughWeight: float32(s.roughWeight()),
	}
	rowBytes := lineBytes(s.edgeDual)
	step := cmp.Or(s.info.Limits.BindingBytes/rowBytes, 1)
	if step < height {
		step = max(step-1, 1)
	}
	for top := 0; top < height && r.Err() == nil; top += step {
		p.Rows = min(step, height-top)
		record(top, top+p.Rows, engine.Grid{width * s.volumeDepth, p.Rows}, p)
	}
}

// stepEdgeDual moves edgeDual along the gradient of x.
func (s *solverSteps) stepEdgeDual(r *engine.Recorder) {
	s.inBands(r, func(top, bottom int, grid engine.Grid, p variationParams) {
		end := min(bottom+1, s.x.Shape()[0])
		p.HasNeighbour = end > bottom
		r.Dispatch(op.Kernel("tomo/solver_gradient", 0, s.axes()), grid, p, s.edgeDual.Slice(top, bottom), s.x.Slice(top, end), s.scalars)
	})
}

// addDivergence adds that of edgeDual to voxels.
func (s *solverSteps) addDivergence(r *engine.Recorder) {
	s.inBands(r, func(top, bottom int, grid engine.Grid, p variationParams) {
		p.HasNeighbour = top > 0
		r.Dispatch(op.Kernel("tomo/solver_divergence", 0, s.axes()), grid, p, s.voxels.Slice(top, bottom), s.edgeDual.Slice(max(top-1, 0), bottom))
	})
}
