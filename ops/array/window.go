package array

import (
	"math"
	"unsafe"

	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/ops/internal/op"
)

// Window maps floats to 8-bit grey for display: low and NaN become 0, high becomes 255, and values beyond are
// clipped. Vulkan promises that of an infinity only on a device with [engine.PreserveNaN].
//
// A uint8 is the grey level, and a uint32 is an opaque texel of it in RGBA or BGRA order.
// dst has the shape of src, and nil gives scratch. It returns dst.
func Window[T uint8 | uint32](r *engine.Recorder, dst *engine.Tensor[T], src *engine.Tensor[float32], low, high float32) *engine.Tensor[T] {
	c := op.Begin(r, "array.Window")
	dst = windowOutput(c, dst, src)
	scale := 1 / (high - low)
	if size := math.Abs(float64(scale)); !(size > 0 && size <= math.MaxFloat32) {
		c.Failf("the window from %v to %v, want two finite numbers that differ", low, high)
	}
	if c.Failed() {
		return dst
	}
	type params struct {
		Count      int
		Low, Scale float32
	}
	recordWindow(r, "array/window", dst, src, func(count int) any { return params{count, low, scale} })
	return dst
}

// WindowBy is [Window] with the values for black and white in bounds, of shape (2). They may come from [Range],
// [Quantiles] or [engine.Varying]. If they are equal or not finite, everything is black.
func WindowBy[T uint8 | uint32](r *engine.Recorder, dst *engine.Tensor[T], src, bounds *engine.Tensor[float32]) *engine.Tensor[T] {
	c := op.Begin(r, "array.WindowBy")
	dst = windowOutput(c, dst, src)
	c.Shape("bounds", bounds, 2)
	c.Apart("dst", dst, bounds)
	if !c.Failed() {
		recordWindow(r, "array/window_by", dst, src, func(count int) any { return count }, bounds)
	}
	return dst
}

func windowOutput[T uint8 | uint32](c op.Call, dst *engine.Tensor[T], src *engine.Tensor[float32]) *engine.Tensor[T] {
	c.Usable("src", src)
	dst = op.Output(c, "dst", dst, src.Shape()...)
	c.Apart("dst", dst, src)
	return dst
}

// recordWindow dispatches a kernel of window.glsl, with push constants that depend on a piece's length.
func recordWindow[T uint8 | uint32](r *engine.Recorder, kernel string, dst *engine.Tensor[T], src *engine.Tensor[float32],
	push func(count int) any, more ...engine.AnyTensor,
) {
	texelBytes := int(unsafe.Sizeof(T(0)))
	for from, to := range r.Split(src.Len(), texelBytes, 4) {
		tensors := append([]engine.AnyTensor{dst.Reshape(-1).Slice(from, to), src.Reshape(-1).Slice(from, to)}, more...)
		r.Dispatch(op.NaNKernel(kernel, 0, texelBytes == 4), engine.Grid{op.CeilDiv((to-from)*texelBytes, 4)},
			push(to-from), tensors...)
	}
}
