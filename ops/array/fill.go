package array

import (
	"unsafe"

	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/ops/internal/op"
)

// Fill sets every element of dst to value, bit for bit, and returns dst, which must not be nil.
func Fill[T engine.Element](r *engine.Recorder, dst *engine.Tensor[T], value T) *engine.Tensor[T] {
	if !op.Begin(r, "array.Fill").Usable("dst", dst) {
		return dst
	}
	pattern := repeated(value)
	if pattern == [4]uint32{} {
		r.Zero(dst)
		return dst
	}
	type params struct {
		Count   int
		Pattern [4]uint32
	}
	size, flat := int(unsafe.Sizeof(value)), dst.Reshape(-1)
	for from, to := range r.Split(flat.Len(), size) {
		words := op.CeilDiv((to-from)*size, 4)
		r.Dispatch(op.Kernel("array/fill", 0), stridedGrid(words), params{words, pattern}, flat.Slice(from, to))
	}
	return dst
}

// repeated returns sixteen bytes, the size of the largest element, filled with copies of value.
func repeated[T engine.Element](value T) (words [4]uint32) {
	element := unsafe.Slice((*byte)(unsafe.Pointer(&value)), unsafe.Sizeof(value))
	for i := range 16 {
		words[i/4] |= uint32(element[i%len(element)]) << (i % 4 * 8)
	}
	return words
}
