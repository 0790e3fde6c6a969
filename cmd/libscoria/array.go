package main

// #include "entry.h"
import "C"

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"unsafe"

	"github.com/scoria/scoria/engine"
)

const (
	maxRank       = 64      // as in NumPy
	maxArrayBytes = 1 << 47 // an address space
)

// elementType is a scoria_type.
type elementType int64

const (
	int32Type      elementType = C.SCORIA_INT32
	int64Type      elementType = C.SCORIA_INT64
	float16Type    elementType = C.SCORIA_FLOAT16
	bfloat16Type   elementType = C.SCORIA_BFLOAT16
	float32Type    elementType = C.SCORIA_FLOAT32
	float64Type    elementType = C.SCORIA_FLOAT64
	complex64Type  elementType = C.SCORIA_COMPLEX64
	complex128Type elementType = C.SCORIA_COMPLEX128
)

var elementTypes = map[elementType]struct {
	name            string
	size, alignment int
}{
	C.SCORIA_BOOL: {"bool", 1, 1},
	C.SCORIA_INT8: {"int8", 1, 1}, C.SCORIA_INT16: {"int16", 2, 2}, int32Type: {"int32", 4, 4}, int64Type: {"int64", 8, 8},
	C.SCORIA_UINT8: {"uint8", 1, 1}, C.SCORIA_UINT16: {"uint16", 2, 2},
	C.SCORIA_UINT32: {"uint32", 4, 4}, C.SCORIA_UINT64: {"uint64", 8, 8},
	float16Type: {"float16", 2, 2}, bfloat16Type: {"bfloat16", 2, 2},
	float32Type: {"float32", 4, 4}, float64Type: {"float64", 8, 8},
	complex64Type: {"complex64", 8, 4}, complex128Type: {"complex128", 16, 8},
}

// String gives NumPy's name.
func (t elementType) String() string {
	if known, ok := elementTypes[t]; ok {
		return known.name
	}
	return fmt.Sprintf("unknown (%d)", int64(t))
}

// hostArray is a scoria_array that has been checked. Its data is the caller's.
type hostArray struct {
	name    string
	element elementType
	shape   []int
	data    []byte
}

// array checks an argument that must have one of some types. After a failure it gives an empty one.
func (a *arguments) array(name string, given *C.scoria_array, types ...elementType) *hostArray {
	h := &hostArray{name: name, element: types[0]}
	if given == nil {
		a.fail(isNull(name))
		return h
	}
	element := elementType(given._type)
	if !slices.Contains(types, element) {
		a.fail(failf(C.SCORIA_ERROR_TYPE, "%s is of type %v, want %s",
			name, element, strings.ReplaceAll(strings.Trim(fmt.Sprint(types), "[]"), " ", " or ")))
	}
	shape := a.ints("the shape of "+name, given.shape, C.int64_t(given.rank))
	size, layout := 0, elementTypes[element]
	if a.err == nil {
		size, a.err = byteCount(name, shape, layout.size)
	}
	switch {
	case a.err != nil:
	case size > 0 && given.data == nil:
		a.err = isNull("the data of " + name)
	case size > 0 && uintptr(given.data)%uintptr(layout.alignment) != 0:
		a.err = fmt.Errorf("%s is at address %p, want a multiple of %d", name, given.data, layout.alignment)
	default:
		h.element, h.shape = element, shape
		if size > 0 {
			h.data = unsafe.Slice((*byte)(given.data), size)
		}
	}
	return h
}

// optional is array for an argument that may be NULL, which gives nil.
func (a *arguments) optional(name string, given *C.scoria_array, types ...elementType) *hostArray {
	if given == nil {
		return nil
	}
	return a.array(name, given, types...)
}

// anySize stands for a dimension that may have any size.
const anySize = -1

// shaped is array for an argument of one type and shape.
func (a *arguments) shaped(name string, given *C.scoria_array, element elementType, shape ...int) *hostArray {
	h := a.array(name, given, element)
	if !slices.EqualFunc(h.shape, shape, func(got, want int) bool { return got == want || want == anySize }) {
		a.fail(fmt.Errorf("%s has shape %v, want %s", name, h.shape, strings.ReplaceAll(fmt.Sprint(shape), "-1", "any")))
	}
	return h
}

func byteCount(name string, shape []int, elementBytes int) (int, error) {
	size := elementBytes
	for _, n := range shape {
		if n < 0 || n > maxArrayBytes/size {
			return 0, fmt.Errorf("%s has shape %v, want no negative dimension and at most %d bytes", name, shape, maxArrayBytes)
		}
		size *= max(n, 1)
	}
	if slices.Contains(shape, 0) {
		return 0, nil
	}
	return size, nil
}

// elements views an array's data. That of a nil array is nil.
func elements[T engine.Element](h *hostArray) []T {
	if h == nil {
		return nil
	}
	return unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(h.data))), len(h.data)/int(unsafe.Sizeof(*new(T))))
}

func (h *hostArray) address() uintptr { return uintptr(unsafe.Pointer(unsafe.SliceData(h.data))) }

func (h *hostArray) overlaps(other *hostArray) bool {
	return max(h.address(), other.address()) < min(h.address()+uintptr(len(h.data)), other.address()+uintptr(len(other.data)))
}

func (h *hostArray) readFrom(ctx context.Context, t engine.AnyTensor) error {
	return engine.Reinterpret[byte](t).Read(ctx, h.data)
}
