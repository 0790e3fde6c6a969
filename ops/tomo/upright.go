package tomo

import (
	"math"

	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/ops/internal/op"
)

// maxTilt is in degrees. Past it most of a projection would come from beyond the detector.
const maxTilt = 20

// Tilt describes a rotation axis that leans on the detector.
type Tilt struct {
	// Degrees is positive if the axis's column grows with the row, and at most 20 either way.
	Degrees float64
	// Axis is the axis's column at the detector's middle row.
	Axis float64
	// Rows and Bins are the detector's.
	Rows, Bins int
}

// Halo returns how many rows [Upright] needs on each side of those that it makes.
func (t Tilt) Halo() int {
	if t.Degrees == 0 {
		return 0
	}
	sin, cos := math.Sincos(t.Degrees * math.Pi / 180)
	across := max(math.Abs(t.Axis), math.Abs(float64(t.Bins-1)-t.Axis))
	return int(across*math.Abs(sin)+float64(t.Rows)/2*(1-cos)) + 2
}

// UprightOptions are the options of [Upright]. The zero value is for a stack of all the detector's rows.
type UprightOptions struct {
	// RowNumbers, if set, has the detector row of each of src's slices, which must be consecutive.
	// It is read when the program runs, so that one program serves every slab.
	RowNumbers *engine.Tensor[float32]
	// Margin is how many slices at each end of src are only read. With [Tilt.Halo] of them, a slab gives the
	// same result as the whole stack.
	Margin int
}

// Upright turns each projection about the axis's point in the middle row, so that the axis runs down a column.
// It interpolates bilinearly, and repeats the edges.
//
// src is (rows, angles, bins), and dst the same less the margins. A nil dst gives scratch. It returns dst.
func Upright(r *engine.Recorder, dst, src *engine.Tensor[float32], tilt Tilt, opts UprightOptions) *engine.Tensor[float32] {
	c := op.Begin(r, "tomo.Upright")
	shape := c.Shape("src", src, op.Any, op.Any, tilt.Bins)
	rows, angles, bins := shape[0], shape[1], shape[2]
	c.Fail(checkSinogram(angles, bins))
	tilt.check(c)
	if opts.RowNumbers != nil {
		c.Shape("RowNumbers", opts.RowNumbers, rows)
	} else if rows != tilt.Rows {
		c.Failf("src has %d of the detector's %d rows, so RowNumbers must say which", rows, tilt.Rows)
	}
	if opts.Margin < 0 || opts.Margin > rows/2 {
		c.Failf("a margin of %d rows, want 0 to %d", opts.Margin, rows/2)
	}
	if c.Failed() {
		return dst
	}
	dst = op.Output(c, "dst", dst, rows-2*opts.Margin, angles, bins)
	c.Apart("dst", dst, src, opts.RowNumbers)
	if c.Failed() || dst.Len() == 0 {
		return dst
	}
	numbers := opts.RowNumbers
	if numbers == nil {
		all := make([]float32, rows)
		for row := range all {
			all[row] = float32(row)
		}
		numbers = engine.Constant(r, all)
	}

	const anglesPerThread = 32
	sin, cos := math.Sincos(tilt.Degrees * math.Pi / 180)
	params := uprightParams{
		Bins: bins, StackRows: rows, Axis: float32(tilt.Axis), MiddleRow: float32(tilt.Rows-1) / 2,
		Sine: float32(sin), Versine: float32(1 - cos),
	}
	// Rows beyond the detector, which other steps' halos want, lie a little further from their sources.
	reach, step := tilt.Halo()+1+rows/16, min(rows-1, 1)
	for p := range pieces(r, dst, 0) {
		params.Angles, params.FirstDst = p.angles, opts.Margin+p.firstSlice
		first, end := max(min(params.FirstDst, rows-2)-reach, 0), min(params.FirstDst+p.slices+reach, rows-step)
		for from, to := range r.Split(end-first, floatBytes*angles*bins) {
			params.FirstUpper, params.UpperCount = first+from, to-from
			upper := piece{first + from, to - from, p.firstAngle, p.angles}
			lower := piece{first + from + step, to - from, p.firstAngle, p.angles}
			grid := engine.Grid{bins, op.CeilDiv(p.angles, anglesPerThread), p.slices}
			r.Dispatch(op.Kernel("tomo/upright", 16*anglesPerThread), grid, params,
				p.of(dst), upper.of(src), lower.of(src), numbers.Slice(params.FirstDst, params.FirstDst+p.slices))
		}
	}
	return dst
}

func (t Tilt) check(c op.Call) {
	if !(math.Abs(t.Degrees) <= maxTilt) {
		c.Failf("a tilt of %v°, want %d to %d", t.Degrees, -maxTilt, maxTilt)
	}
	if !(math.Abs(t.Axis) <= maxAxis) {
		c.Failf("axis position %v, want %d to %d", t.Axis, -maxAxis, maxAxis)
	}
	if t.Rows < 1 || t.Rows > maxSide {
		c.Failf("a detector of %d rows, want 1 to %d", t.Rows, maxSide)
	}
}

// uprightParams is the push-constant block of shaders/tomo/upright.comp.
type uprightParams struct {
	Bins, Angles                                int
	FirstDst, FirstUpper, UpperCount, StackRows int
	Axis, MiddleRow, Sine, Versine              float32
}
