package tomo

import (
	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/ops/internal/op"
)

// BlankLost sets the projections that [PatchLost] marked to NaN, in place, so that a [Solver] leaves them out.
//
// sinograms is (angles, bins) and lost (angles), or both have a leading dimension of slices.
func BlankLost(r *engine.Recorder, sinograms *engine.Tensor[float32], lost *engine.Tensor[uint32]) {
	c := op.Begin(r, "tomo.BlankLost")
	leading, angles, bins := sinogramShape(c, "sinograms", sinograms)
	c.Shape("lost", lost, append(leading, angles)...)
	c.Apart("sinograms", sinograms, lost)
	if c.Failed() {
		return
	}
	rows, marks := sinograms.Reshape(-1, bins), lost.Reshape(-1)
	for from, to := range r.Split(marks.Len(), floatBytes*bins, floatBytes) {
		r.Dispatch(op.Kernel("tomo/lost_blank", 0), engine.Grid{bins, to - from}, bins, rows.Slice(from, to), marks.Slice(from, to))
	}
}
