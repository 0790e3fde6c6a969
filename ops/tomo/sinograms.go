package tomo

import (
	"unsafe"

	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/ops/internal/op"
)

// Sinograms turns a detector's frames, of shape (angles, rows, bins), into float32 sinograms, of shape
// (rows, angles, bins). Every value is kept exactly, so frames can be uploaded as they were recorded,
// in a half or a quarter of the bytes. A nil dst gives scratch. It returns dst.
func Sinograms[T int8 | uint8 | int16 | uint16 | float32](
	r *engine.Recorder, dst *engine.Tensor[float32], frames *engine.Tensor[T],
) *engine.Tensor[float32] {
	c := op.Begin(r, "tomo.Sinograms")
	shape := c.Shape("frames", frames, op.Any, op.Any, op.Any)
	angles, rows, bins := shape[0], shape[1], shape[2]
	dst = op.Output(c, "dst", dst, rows, angles, bins)
	c.Apart("dst", dst, frames)
	c.Fail(checkSinogram(angles, bins))
	if c.Failed() {
		return dst
	}
	pixelBytes, signed := int(unsafe.Sizeof(T(0))), T(0)-1 < 0
	kernel := op.Kernel("tomo/sinograms", 0, 8*pixelBytes, signed)
	type params struct{ Bins, FrameStride, SinogramStride int }
	dstLines, frameLines := dst.Reshape(-1, bins), frames.Reshape(-1, bins)
	for top, bottom := range r.Split(rows, floatBytes*angles*bins) {
		for from, to := range r.Split(angles, pixelBytes*rows*bins, floatBytes*bins) {
			// An axis of one item needs no stride, and its stride may be past 32 bits.
			strides := params{bins, min(to-from-1, 1) * rows * bins, min(bottom-top-1, 1) * angles * bins}
			r.Dispatch(kernel, engine.Grid{bins, to - from, bottom - top}, strides,
				dstLines.Slice(top*angles+from, (bottom-1)*angles+to), frameLines.Slice(from*rows+top, (to-1)*rows+bottom))
		}
	}
	return dst
}
