package tomo

import (
	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/ops/internal/op"
)

// DivideByMonitor evens out a beam whose strength changes: dark + (counts - dark) / monitor. Applied to the
// projections and to the flats, each with their own values, it leaves them ready for [Correct].
//
// counts is (frames, bins) or (slices, frames, bins), and darks is (bins) or (slices, bins), or nil for zeros.
// monitor is the beam's strength during each frame. It should be near 1, or the dark swamps the counts in float32.
// dst has the shape of counts, and may be counts itself. A nil dst gives scratch. It returns dst.
func DivideByMonitor(r *engine.Recorder, dst, counts, darks *engine.Tensor[float32], monitor []float64) *engine.Tensor[float32] {
	c := op.Begin(r, "tomo.DivideByMonitor")
	leading, frames, bins := sinogramShape(c, "counts", counts)
	dst = sinogramOutput(c, dst, counts)
	c.Apart("dst", dst, darks)
	if darks != nil {
		c.Shape("darks", darks, append(leading, bins)...)
	}
	if len(monitor) != frames {
		c.Failf("%d monitor values for %d frames", len(monitor), frames)
	}
	reciprocals := make([]float32, len(monitor))
	for i, strength := range monitor {
		if !(strength >= 1e-30 && strength <= 1e30) {
			c.Failf("a monitor value of %v, want 1e-30 to 1e30", strength)
		}
		reciprocals[i] = float32(1 / strength)
	}
	if c.Failed() {
		return dst
	}
	gains := engine.Constant(r, reciprocals)
	for p := range pieces(r, counts, 1) {
		levels := gains // not read, but something must be bound
		if darks != nil {
			levels = darks.Reshape(-1, bins).Slice(p.firstSlice, p.firstSlice+p.slices)
		}
		r.Dispatch(op.Kernel("tomo/divide_by_monitor", 0), engine.Grid{bins, p.angles, p.slices}, struct {
			Bins, Frames, FirstFrame int
			HasDarks                 bool
		}{bins, p.angles, p.firstAngle, darks != nil}, p.of(dst), p.of(counts), levels, gains)
	}
	return dst
}
