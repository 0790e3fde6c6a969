package tomo

import (
	"cmp"
	"math"
	"unsafe"

	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/ops/internal/op"
)

const maxBinning = 64

// Binning chooses a part of the detector, and the block of its pixels that becomes one.
type Binning struct {
	// Rows and Columns are a block's, at most 64 each. Zero means 1.
	Rows, Columns int
	// First and End choose the bins [First, End). An End of 0 means all the rest.
	First, End int
}

// Bin averages blocks of detector pixels in sinograms of shape (rows, angles, bins). dst has the shape
// (rows/b.Rows, angles, (b.End-b.First)/b.Columns): rows and bins that do not fill a block are left out.
// The sinograms of one block's rows must fit [engine.Limits.BindingBytes]. A nil dst gives scratch. It returns dst.
func Bin(r *engine.Recorder, dst, src *engine.Tensor[float32], b Binning) *engine.Tensor[float32] {
	c := op.Begin(r, "tomo.Bin")
	shape := c.Shape("src", src, op.Any, op.Any, op.Any)
	angles, srcBins := shape[1], shape[2]
	c.Fail(checkSinogram(angles, srcBins))
	b.Rows, b.Columns, b.End = cmp.Or(b.Rows, 1), cmp.Or(b.Columns, 1), cmp.Or(b.End, srcBins)
	if min(b.Rows, b.Columns) < 1 || max(b.Rows, b.Columns) > maxBinning {
		c.Failf("blocks of %dx%d, want 1 to %d each way", b.Rows, b.Columns, maxBinning)
	}
	if b.First < 0 || b.End > srcBins || b.End < b.First || b.End-b.First < b.Columns {
		c.Failf("bins %d:%d, want at least %d within 0:%d", b.First, b.End, b.Columns, srcBins)
	}
	if c.Failed() {
		return dst
	}
	rows, bins := shape[0]/b.Rows, (b.End-b.First)/b.Columns
	dst = op.Output(c, "dst", dst, rows, angles, bins)
	c.Apart("dst", dst, src)
	if c.Failed() {
		return dst
	}
	kernel := op.Kernel("tomo/bin", b.Rows*b.Columns, b.Rows, b.Columns)
	params := struct{ Angles, Bins, SrcBins, First int }{angles, bins, srcBins, b.First}
	for top, bottom := range r.Split(rows, floatBytes*b.Rows*angles*srcBins, floatBytes*angles*bins) {
		r.Dispatch(kernel, engine.Grid{bins, angles, bottom - top}, params,
			dst.Slice(top, bottom), src.Slice(top*b.Rows, bottom*b.Rows))
	}
	return dst
}

// Scale multiplies a tensor of any shape by a factor. Sinograms or slices that are divided by a bin's width in
// some unit give densities per that unit. dst may be src, and a nil one gives scratch. It returns dst.
func Scale(r *engine.Recorder, dst, src *engine.Tensor[float32], factor float64) *engine.Tensor[float32] {
	c := op.Begin(r, "tomo.Scale")
	if !c.Usable("src", src) {
		return dst
	}
	if dst = op.Output(c, "dst", dst, src.Shape()...); dst != src {
		c.Apart("dst", dst, src)
	}
	if !(math.Abs(factor) <= math.MaxFloat32) {
		c.Failf("a factor of %g, want one within ±%.3g", factor, math.MaxFloat32)
	}
	if c.Failed() {
		return dst
	}
	type params struct {
		Count  int
		Factor float32
	}
	for from, to := range r.Split(src.Len(), floatBytes) {
		r.Dispatch(op.Kernel("tomo/scale", 0), engine.Grid{to - from, 1, 1}, params{to - from, float32(factor)},
			dst.Reshape(-1).Slice(from, to), src.Reshape(-1).Slice(from, to))
	}
	return dst
}

// QuantiseOptions are the options of [Quantise].
type QuantiseOptions struct {
	// Low becomes 0, and High the type's largest number.
	Low, High float64
	// Clipped, if set, has shape (1), and is set to the number of values that lay beyond those or were NaN.
	Clipped *engine.Tensor[uint32]
}

// Quantise rounds a tensor of any shape to the nearest of the type's levels, which are even steps from opts.Low to
// opts.High. A value beyond those takes the nearer one, and NaN becomes 0. A nil dst gives scratch. It returns dst.
func Quantise[T uint8 | uint16](
	r *engine.Recorder, dst *engine.Tensor[T], src *engine.Tensor[float32], opts QuantiseOptions,
) *engine.Tensor[T] {
	const largest, narrowest = 1e30, 1e-30 // which keep the gain a normal float32
	c := op.Begin(r, "tomo.Quantise")
	if !c.Usable("src", src) {
		return dst
	}
	dst = op.Output(c, "dst", dst, src.Shape()...)
	clipped := op.Output(c, "Clipped", opts.Clipped, 1)
	c.Apart("dst", dst, src, clipped)
	c.Apart("Clipped", clipped, src)
	if !(opts.High-opts.Low >= narrowest && opts.Low >= -largest && opts.High <= largest) {
		c.Failf("the range %g:%g, want one that rises by at least %g, within ±%g", opts.Low, opts.High, narrowest, largest)
	}
	if c.Failed() {
		return dst
	}
	type params struct {
		Count     int
		Low, Gain float32
	}
	size, gain := int(unsafe.Sizeof(T(0))), float64(^T(0))/(opts.High-opts.Low)
	kernel := op.Kernel("tomo/quantise", 0, 8*size)
	r.Zero(clipped)
	for from, to := range r.Split(src.Len(), floatBytes, size) {
		words := ((to-from)*size + 3) / 4
		r.Dispatch(kernel, engine.Grid{words, 1, 1}, params{to - from, float32(opts.Low), float32(gain)},
			dst.Reshape(-1).Slice(from, to), src.Reshape(-1).Slice(from, to), clipped)
	}
	return dst
}
