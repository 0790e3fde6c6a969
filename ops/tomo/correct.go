package tomo

import (
	"cmp"
	"iter"
	"slices"

	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/ops/internal/op"
)

// CorrectOptions are the options of [Correct]. For a single sinogram, the tensors have no dimension of slices.
type CorrectOptions struct {
	// Darks is the mean dark field, (slices, bins). Nil stands for zeros.
	Darks *engine.Tensor[float32]
	// Flats is (slices, groups, bins): the mean flat field of each group that was taken together.
	Flats *engine.Tensor[float32]
	// FlatPositions gives, in rising order, how many projections were taken before each group. Flats are
	// interpolated linearly between groups, and held outside them. One group needs no position.
	FlatPositions []int
	// OpenBeam stands for flat - dark where Flats is nil. Zero means 1.
	OpenBeam float64

	// NoLog leaves the logarithm out, and makes zeros and negative values good samples.
	NoLog bool
	// AirBins, if not 0, subtracts from each finished row its mean over that many bins at both ends.
	AirBins int

	// Repairs, if set, is (2). It receives the number of bad samples, and of those that had no good neighbour.
	Repairs *engine.Tensor[uint32]
}

// Correct turns detector counts into line integrals: -log((counts - dark) / (flat - dark)).
//
// A sample is bad if its flat is no brighter than its dark, or the quotient is not from 1e-30 to 1e30. It is
// interpolated, before the logarithm, between good samples on either side in its row. If the row has none,
// those of up to four projections away serve. Failing that too, its line integral is 0.
// So the result is always finite, and no sinogram affects another.
//
// counts is (angles, bins) or (slices, angles, bins). dst has the same shape, and may be counts itself.
// A nil dst gives scratch. It returns dst.
func Correct(r *engine.Recorder, dst, counts *engine.Tensor[float32], opts CorrectOptions) *engine.Tensor[float32] {
	c := op.Begin(r, "tomo.Correct")
	leading, angles, bins := sinogramShape(c, "counts", counts)
	dst = sinogramOutput(c, dst, counts)
	c.Apart("dst", dst, opts.Darks, opts.Flats, opts.Repairs)
	groups := opts.check(c, leading, angles, bins)
	if c.Failed() {
		return dst
	}
	tally := op.Output(c, "Repairs", opts.Repairs, 2)
	r.Zero(tally)
	unused := engine.Constant(r, []float32{0})
	for p := range pieces(r, counts, groups) {
		darks, flats := unused, unused
		if opts.Darks != nil {
			darks = opts.Darks.Reshape(-1, bins).Slice(p.firstSlice, p.firstSlice+p.slices)
		}
		if opts.Flats != nil {
			flats = opts.Flats.Reshape(-1, groups, bins).Slice(p.firstSlice, p.firstSlice+p.slices)
		}
		samples := engine.Scratch[float32](r, p.slices, p.angles, bins)
		params := flatFieldParams{
			Bins: bins, Angles: p.angles, Groups: groups, OpenBeam: float32(cmp.Or(opts.OpenBeam, 1)),
			HasDarks: opts.Darks != nil, MustBePositive: !opts.NoLog,
		}
		for params.FirstAngle < p.angles {
			count := min(params.blend(opts.FlatPositions, p.firstAngle+params.FirstAngle), p.angles-params.FirstAngle)
			r.Dispatch(op.NaNKernel("tomo/flat_field", 0), engine.Grid{bins, count, p.slices}, params, samples, p.of(counts), darks, flats)
			params.FirstAngle += count
		}
		r.Dispatch(op.Kernel("tomo/repair", 0), engine.Grid{bins, p.angles, p.slices}, struct {
			Bins, Angles int
			TakeLog      bool
		}{bins, p.angles, !opts.NoLog}, p.of(dst), samples, tally)
		if opts.AirBins > 0 {
			const threads = 32
			r.Dispatch(op.Kernel("tomo/subtract_air", threads+4*bins/threads), engine.Grid{threads, p.slices * p.angles},
				struct{ Bins, Margin int }{bins, opts.AirBins}, p.of(dst))
		}
	}
	return dst
}

// check returns the number of groups of flats.
func (o CorrectOptions) check(c op.Call, leading []int, angles, bins int) (groups int) {
	if o.Darks != nil {
		c.Shape("Darks", o.Darks, append(leading, bins)...)
	}
	if o.Flats != nil {
		groups = max(1, len(o.FlatPositions))
		c.Shape("Flats", o.Flats, append(leading, groups, bins)...)
	}
	if at := o.FlatPositions; len(at) > 0 && (!slices.IsSorted(at) || at[0] < 0 || at[len(at)-1] > angles) {
		c.Failf("flats at positions %v, want rising ones from 0 to %d", at, angles)
	}
	if o.OpenBeam != 0 && !(o.OpenBeam >= 1e-30 && o.OpenBeam <= 1e30) {
		c.Failf("an open beam of %v, want 1e-30 to 1e30", o.OpenBeam)
	}
	if o.AirBins < 0 || o.AirBins > bins/2 {
		c.Failf("%d bins of air on each side, want 0 to %d", o.AirBins, bins/2)
	}
	return groups
}

// flatFieldParams is the push-constant block of shaders/tomo/flat_field.comp.
type flatFieldParams struct {
	Bins, Angles, FirstAngle, Groups int
	Blended                          [2]int
	BlendStart, BlendStep, OpenBeam  float32
	HasDarks, MustBePositive         bool
}

// blend chooses the flats for a projection, and returns how many projections from it on share them.
func (p *flatFieldParams) blend(positions []int, angle int) (count int) {
	next, _ := slices.BinarySearch(positions, angle+1)
	before, after := max(next-1, 0), max(min(next, len(positions)-1), 0)
	p.Blended, p.BlendStart, p.BlendStep = [2]int{before, after}, 0, 0
	if before != after {
		span := float32(positions[after] - positions[before])
		p.BlendStart, p.BlendStep = (float32(angle-positions[before])+0.5)/span, 1/span
	}
	if next == len(positions) {
		return maxAngles
	}
	return positions[next] - angle
}

// sinogramOutput checks the destination of a step that may work in place.
func sinogramOutput(c op.Call, dst, src *engine.Tensor[float32]) *engine.Tensor[float32] {
	dst = op.Output(c, "dst", dst, src.Shape()...)
	if dst != src {
		c.Apart("dst", dst, src)
	}
	return dst
}

// piece is a part of a stack that fits one binding: whole sinograms, or a run of one's angles.
type piece struct{ firstSlice, slices, firstAngle, angles int }

// pieces cuts a checked stack. Each slice may have extraRows in another tensor.
func pieces(r *engine.Recorder, stack *engine.Tensor[float32], extraRows int) iter.Seq[piece] {
	shape := stack.Shape()
	angles, bins := shape[len(shape)-2], shape[len(shape)-1]
	return func(yield func(piece) bool) {
		for first, end := range r.Split(stack.Len()/(angles*bins), floatBytes*angles*bins, floatBytes*max(extraRows, 1)*bins) {
			for from, to := range r.Split(angles, floatBytes*bins) {
				if !yield(piece{first, end - first, from, to - from}) {
					return
				}
			}
		}
	}
}

func (p piece) of(stack *engine.Tensor[float32]) *engine.Tensor[float32] {
	shape := stack.Shape()
	first := p.firstSlice*shape[len(shape)-2] + p.firstAngle
	return stack.Reshape(-1, shape[len(shape)-1]).Slice(first, first+p.slices*p.angles)
}
