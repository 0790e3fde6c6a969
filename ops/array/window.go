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
	c.Usable("src", src)
	dst = op.Output(c, "dst", dst, src.Shape()...)
	c.Apart("dst", dst, src)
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
	texelBytes := int(unsafe.Sizeof(T(0)))
	for from, to := range r.Split(src.Len(), texelBytes, 4) {
		r.Dispatch(op.NaNKernel("array/window", 0, texelBytes == 4), engine.Grid{op.CeilDiv((to-from)*texelBytes, 4)},
			params{to - from, low, scale}, dst.Reshape(-1).Slice(from, to), src.Reshape(-1).Slice(from, to))
	}
	return dst
}
