package catalog

import (
	"fmt"
	"reflect"
	"slices"
	"unsafe"

	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/internal/reference"
)

// Type is the type of an array's elements. The values are those of scoria_type in the C header.
type Type int64

// The types.
const (
	Bool Type = iota + 1
	Int8
	Int16
	Int32
	Int64
	Uint8
	Uint16
	Uint32
	Uint64
	Float16
	BFloat16
	Float32
	Float64
	Complex64
	Complex128
)

var layouts = map[Type]struct {
	name            string
	size, alignment int
}{
	Bool: {"bool", 1, 1},
	Int8: {"int8", 1, 1}, Int16: {"int16", 2, 2}, Int32: {"int32", 4, 4}, Int64: {"int64", 8, 8},
	Uint8: {"uint8", 1, 1}, Uint16: {"uint16", 2, 2}, Uint32: {"uint32", 4, 4}, Uint64: {"uint64", 8, 8},
	Float16: {"float16", 2, 2}, BFloat16: {"bfloat16", 2, 2}, Float32: {"float32", 4, 4}, Float64: {"float64", 8, 8},
	Complex64: {"complex64", 8, 4}, Complex128: {"complex128", 16, 8},
}

// String gives NumPy's name.
func (t Type) String() string {
	if known, ok := layouts[t]; ok {
		return known.name
	}
	return fmt.Sprintf("unknown (%d)", int64(t))
}

// Alignment is what the address of an element must be a multiple of. It is 0 for an unknown type.
func (t Type) Alignment() int { return layouts[t].alignment }

// Array is a row-major argument of a call.
type Array struct {
	Type  Type
	Shape []int
	// Data holds the elements on the host. It is not needed until the call runs, unless the array is a table.
	Data []byte
	// Device, if set, holds the elements in place of Data, and the op uses it as it is.
	Device *engine.Tensor[byte]
}

// maxArrayBytes is the size of an address space.
const maxArrayBytes = 1 << 47

// Size returns the bytes that the elements take, or what is wrong with the shape. The type must be a known one.
func (a *Array) Size() (int, error) {
	size := layouts[a.Type].size
	for _, n := range a.Shape {
		if n < 0 || n > maxArrayBytes/size {
			return 0, fmt.Errorf("shape %v, want no negative dimension and at most %d bytes", a.Shape, maxArrayBytes)
		}
		size *= max(n, 1)
	}
	if slices.Contains(a.Shape, 0) {
		return 0, nil
	}
	return size, nil
}

// ArrayOf returns an array that shares a slice's memory.
func ArrayOf[T engine.Element](data []T, shape ...int) *Array {
	element := reflect.TypeFor[T]()
	a := &Array{Shape: shape}
	for t, layout := range layouts {
		if layout.name == element.Kind().String() {
			a.Type = t
		}
	}
	a.Data = unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(data))), len(data)*int(element.Size()))
	return a
}

// Elements views an array's data. That of a nil array is nil.
func Elements[T engine.Element](a *Array) []T {
	if a == nil {
		return nil
	}
	return unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(a.Data))), len(a.Data)/int(unsafe.Sizeof(*new(T))))
}

// fromEnd returns the size of a dimension, with 1 for the last.
func (a *Array) fromEnd(n int) int { return a.Shape[len(a.Shape)-n] }

func product(shape []int) int {
	count := 1
	for _, n := range shape {
		count *= n
	}
	return count
}

func zeros[T engine.Element](shape ...int) *Array {
	return ArrayOf(make([]T, product(shape)), shape...)
}

// uniform returns float32 numbers in [0, 1) that depend only on the seed.
func uniform(seed uint64, shape ...int) *Array {
	return ArrayOf(reference.Uniform(seed, product(shape)), shape...)
}

// shareUnequal returns the share of the wanted elements that were not got.
func shareUnequal[T comparable](got, want []T) float64 {
	if len(got) != len(want) {
		return 1
	}
	unequal := 0
	for i := range want {
		if got[i] != want[i] {
			unequal++
		}
	}
	return float64(unequal) / float64(max(len(want), 1))
}
