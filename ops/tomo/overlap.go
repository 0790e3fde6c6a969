package tomo

import (
	"math"

	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/ops/internal/op"
)

// Widened returns the geometry of the rows that [WeighOverlap] makes. They reach as far past the detector's nearer
// end as it does on the other side of the axis. The slice keeps its shape, and the axis its pixel.
func (g Geometry) Widened() Geometry {
	spare := float64(g.Bins-1) - 2*g.axisAt(0)
	added := int(math.Ceil(min(math.Abs(spare), maxBins)))
	g.Height, g.Width = g.SliceShape()
	g.Axis = []float64{g.axisAt(0)}
	g.Bins += added
	if spare > 0 {
		g.Axis[0] += float64(added)
		g.addedBefore += added
	}
	return g
}

// OverlapOptions are the options of [WeighOverlap].
type OverlapOptions struct {
	// AxisShift is as in [BackprojectOptions]. It moves the weights, and not the rows.
	AxisShift *engine.Tensor[float32]
}

// WeighOverlap prepares a full turn whose axis is off the detector's middle, where rays near the axis are measured
// twice and the rest once (Wang, 2002). The weights of a ray and its opposite sum to 2, as [Filter]'s scale
// expects, and fall smoothly to 0 at the detector's nearer end. They are 1 about the axis if it is nearly central.
//
// A filtered row is not 0 past that end, so the rows are widened with zeros. Filter them, and backproject them with
// g.Widened(). Uneven angles want their shares of the full turn: give [WeighAngles] half of each.
//
// sinogram is (angles, bins) or (slices, angles, bins), and dst has the widened bins. g has one axis, on the
// detector. A nil dst gives scratch. It returns dst.
func WeighOverlap(r *engine.Recorder, dst, sinogram *engine.Tensor[float32], g Geometry, opts OverlapOptions) *engine.Tensor[float32] {
	c := op.Begin(r, "tomo.WeighOverlap")
	leading, bins := sinogramAt(c, "sinogram", sinogram, g.Angles)
	c.Fail(g.Check())
	if bins != g.Bins {
		c.Failf("sinogram has %d bins, but the geometry has %d", bins, g.Bins)
	}
	if axis := g.axisAt(0); len(g.Axis) > 1 || !(axis >= 0 && axis <= float64(g.Bins-1)) {
		c.Failf("%d axis positions from %v on, want one from 0 to %d", max(len(g.Axis), 1), axis, g.Bins-1)
	}
	shift := opts.AxisShift
	if shift != nil && c.Usable("AxisShift", shift) && shift.Len() != 1 {
		c.Failf("AxisShift has %d elements, want 1", shift.Len())
	}
	if c.Failed() {
		return dst
	}
	wide := g.Widened()
	if wide.Bins > maxBins {
		c.Failf("the widened rows have %d bins, at most %d", wide.Bins, maxBins)
	}
	dst = op.Output(c, "dst", dst, append(leading, len(g.Angles), wide.Bins)...)
	c.Apart("dst", dst, sinogram, shift)
	if c.Failed() {
		return dst
	}
	if shift == nil {
		shift = engine.Constant(r, []float32{0})
	}
	wideRows, rows := dst.Reshape(-1, wide.Bins), sinogram.Reshape(-1, bins)
	params := overlapParams{
		Bins: bins, WideBins: wide.Bins, Before: wide.addedBefore - g.addedBefore, Axis: float32(g.axisAt(0)),
	}
	for from, to := range r.Split(rows.Shape()[0], floatBytes*wide.Bins, floatBytes*bins) {
		weighOverlapRows(r, wideRows.Slice(from, to), rows.Slice(from, to), shift, params)
	}
	return dst
}

// overlapParams is the push-constant block of shaders/tomo/overlap.glsl.
type overlapParams struct {
	Bins, WideBins, Before, Rows int
	Axis                         float32
}

// weighOverlapRows takes rows that fit one binding.
func weighOverlapRows(r *engine.Recorder, wide, narrow, shift *engine.Tensor[float32], params overlapParams) {
	const span, rowsPerThread = 256, 16
	rows, done := narrow.Shape()[0], 0
	if op.HasVectorAccess(r.Device().Info()) && params.WideBins >= span {
		done = rows - rows%4 // a vector store takes four floats
	}
	if done > 0 {
		params.Rows = done
		grid := engine.Grid{op.Lanes * op.CeilDiv(done*params.WideBins, span)}
		r.Dispatch(op.Kernel("tomo/overlap_lanes", 32*span/op.Lanes), grid, params,
			engine.Reinterpret[uint64](wide.Slice(0, done)), narrow.Slice(0, done), shift)
	}
	if done < rows {
		params.Rows = rows - done
		r.Zero(wide.Slice(done, rows))
		grid := engine.Grid{params.Bins, op.CeilDiv(params.Rows, rowsPerThread)}
		r.Dispatch(op.Kernel("tomo/overlap", 8*rowsPerThread), grid, params,
			wide.Slice(done, rows), narrow.Slice(done, rows), shift)
	}
}
