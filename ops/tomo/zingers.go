package tomo

import (
	"cmp"
	"math"

	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/ops/internal/op"
)

const (
	defaultZingerThreshold = 0.05
	maxZingerThreshold     = 1e6
)

// ZingerOptions are the options of [RemoveZingers].
type ZingerOptions struct {
	// Threshold is how much brighter than its surroundings a zinger is, as a share of their brightness:
	// above 0, and at most 1e6. Zero means 0.05.
	Threshold float64
	// Replaced, if set, is (1). It receives the number of zingers.
	Replaced *engine.Tensor[uint32]
}

// RemoveZingers replaces the samples that a stray photon has brightened, and changes no other.
//
// A zinger is brighter than the median of seven samples in its row, and than all but one of the six that are next to
// it in the projections before and after. It must pass both by the threshold, and by about six times the noise, which
// is measured over 25 bins of those two projections. So it may be up to three bins wide, while a bright column, a
// bright projection and an edge stay. It is replaced by the median of its four nearest neighbours.
// A sinogram of fewer than three angles is left as it is.
//
// sinogram is (angles, bins) or (slices, angles, bins), and holds finite line integrals, in the order in which they
// were taken. dst has the same shape, and may be sinogram itself, at the cost of a copy. A nil dst gives scratch.
// It returns dst.
func RemoveZingers(r *engine.Recorder, dst, sinogram *engine.Tensor[float32], opts ZingerOptions) *engine.Tensor[float32] {
	const run = 16
	c := op.Begin(r, "tomo.RemoveZingers")
	_, angles, bins := sinogramShape(c, "sinogram", sinogram)
	dst = sinogramOutput(c, dst, sinogram)
	c.Apart("dst", dst, opts.Replaced)
	tally := op.Output(c, "Replaced", opts.Replaced, 1)
	threshold := cmp.Or(opts.Threshold, defaultZingerThreshold)
	if !(threshold > 0 && threshold <= maxZingerThreshold) {
		c.Failf("a threshold of %v, want one above 0 and at most %g", threshold, maxZingerThreshold)
	}
	if c.Failed() {
		return dst
	}
	r.Zero(tally)
	if angles < 3 {
		if dst != sinogram {
			r.Copy(dst, sinogram)
		}
		return dst
	}

	cleaned := dst
	if dst == sinogram {
		cleaned = engine.Scratch[float32](r, dst.Shape()...)
	}
	// A sinogram that is too large to bind is taken in parts, each with two more angles at both ends.
	partAngles := angles
	if bindable := r.Device().Info().Limits.BindingBytes / (floatBytes * bins); angles > bindable {
		partAngles = max(bindable-4, 1)
	}
	for first, end := range r.Split(sinogram.Len()/(angles*bins), floatBytes*angles*bins) {
		for from, to := range evenRanges(angles, partAngles) {
			top, bottom := max(from-2, 0), min(to+2, angles)
			made, read := piece{first, end - first, from, to - from}, piece{first, end - first, top, bottom - top}
			params := struct {
				Bins, Angles, From, To int
				Margin                 float32
			}{bins, read.angles, from - top, to - top, float32(math.Log1p(threshold))}
			r.Dispatch(op.Kernel("tomo/zingers", 64*run, run), engine.Grid{bins, op.CeilDiv(made.angles, run), made.slices},
				params, made.of(cleaned), read.of(sinogram), tally)
		}
	}
	if cleaned != dst {
		r.Copy(dst, cleaned)
	}
	return dst
}
