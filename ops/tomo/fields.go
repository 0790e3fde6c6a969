package tomo

import (
	"math"

	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/ops/internal/op"
)

// maxGroupFrames keeps a thread's loop over a group within every driver's limit.
const maxGroupFrames = 1 << 15

// FieldOptions are the options of [MeanFields].
type FieldOptions struct {
	// Groups lists the frames of each mean, at most 32,768. A frame in no group is left out.
	// Nil is one group of all the frames.
	Groups [][]int
	// Plain takes every value into the mean.
	Plain bool
	// Tolerance is how far from its pixel's median a value may always be. It spares frames with so few
	// counts that most are equal.
	Tolerance float64
	// Outliers, if set, is (1). It receives the number of values that were left out.
	Outliers *engine.Tensor[uint32]
}

// MeanFields averages groups of flat or dark frames, for [CorrectOptions], and leaves out outliers such as a
// pixel that is hot in one frame.
//
// A pixel's centre is the median of up to nine of the group's frames, spread evenly, and its spread is their median
// distance from that. An outlier is not finite, or is more than 16 spreads from the centre: about ten standard
// deviations. The mean spread of the 16 nearest pixels in the row serves where it is larger, and for a group of two.
// A pixel with no finite centre gets a mean that [Correct] takes as bad.
//
// frames is (frames, bins) or (slices, frames, bins), and dst (groups, bins) or (slices, groups, bins).
// A nil dst gives scratch. It returns dst.
func MeanFields(r *engine.Recorder, dst, frames *engine.Tensor[float32], opts FieldOptions) *engine.Tensor[float32] {
	c := op.Begin(r, "tomo.MeanFields")
	leading, count, bins := sinogramShape(c, "frames", frames)
	groups := opts.members(c, count)
	dst = op.Output(c, "dst", dst, append(leading, len(groups), bins)...)
	tally := op.Output(c, "Outliers", opts.Outliers, 1)
	c.Apart("dst", dst, frames, tally)
	if !(opts.Tolerance >= 0 && opts.Tolerance <= math.MaxFloat32) {
		c.Failf("a tolerance of %v, want 0 to %.3g", opts.Tolerance, math.MaxFloat32)
	}
	if most := r.Device().Info().Limits.BindingBytes; floatBytes*max(count, len(groups))*bins > most {
		c.Failf("%d frames of %d bins take %d bytes, at most %d on this device", count, bins, floatBytes*count*bins, most)
	}
	if c.Failed() {
		return dst
	}
	r.Zero(tally)
	means, stack := dst.Reshape(-1, len(groups), bins), frames.Reshape(-1, count, bins)
	alignment := r.Device().Info().Limits.BindingAlignment / floatBytes
	for from, to := range r.Split(stack.Shape()[0], floatBytes*count*bins, floatBytes*len(groups)*bins, 4*floatBytes*bins) {
		for g, members := range groups {
			grid := engine.Grid{bins, to - from}
			params := fieldMeanParams{
				Bins: bins, Frames: count, Members: len(members), FirstMean: g * bins, MeanStride: len(groups) * bins,
				Tolerance: float32(opts.Tolerance), Robust: !opts.Plain && len(members) > 1,
			}
			work := engine.Constant(r, members)
			if params.Robust { // one tensor holds both, since a kernel may have only four
				const voters = 9
				list := work
				params.FirstCentre = op.CeilDiv(len(members), alignment) * alignment
				work = engine.Scratch[uint32](r, params.FirstCentre+2*(to-from)*bins)
				r.Copy(work.Slice(0, len(members)), list)
				r.Dispatch(op.Kernel("tomo/field_centre", 4*voters*voters, min(voters, len(members))), grid,
					struct{ Bins, Frames, Members int }{bins, count, len(members)},
					engine.Reinterpret[float32](work.Slice(params.FirstCentre, work.Len())), stack.Slice(from, to), list)
			}
			r.Dispatch(op.Kernel("tomo/field_mean", 64+4*len(members)), grid, params,
				means.Slice(from, to), stack.Slice(from, to), work, tally)
		}
	}
	return dst
}

// fieldMeanParams is the push-constant block of shaders/tomo/field_mean.comp.
type fieldMeanParams struct {
	Bins, Frames, Members              int
	FirstCentre, FirstMean, MeanStride int
	Tolerance                          float32
	Robust                             bool
}

// members returns the checked frames of each group.
func (o FieldOptions) members(c op.Call, count int) (groups [][]uint32) {
	if len(o.Groups) == 0 {
		o.Groups = [][]int{make([]int, count)}
		for i := range count {
			o.Groups[0][i] = i
		}
	}
	for g, frames := range o.Groups {
		if len(frames) < 1 || len(frames) > maxGroupFrames {
			c.Failf("group %d has %d frames, want 1 to %d", g, len(frames), maxGroupFrames)
		}
		var members []uint32
		for _, frame := range frames {
			if frame < 0 || frame >= count {
				c.Failf("group %d has frame %d, want 0 to %d", g, frame, count-1)
			}
			members = append(members, uint32(frame))
		}
		groups = append(groups, members)
	}
	return groups
}
