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
	"github.com/scoria/scoria/internal/catalog"
)

const maxRank = 64 // as in NumPy

// layout checks the type and shape of an argument, and returns an array without data, and the bytes that it takes.
func (a *arguments) layout(name string, element catalog.Type, shape *C.int64_t, rank C.int64_t, types []catalog.Type,
) (array *catalog.Array, size int) {
	a.fail(catalog.CheckType(name, element, types...))
	array = &catalog.Array{Type: element, Shape: a.ints("the shape of "+name, shape, rank)}
	if a.err != nil {
		return array, 0
	}
	size, err := array.Size()
	if err != nil {
		a.fail(fmt.Errorf("%s has %w", name, err))
	}
	return array, size
}

// memory returns the caller's data in place. It is nil if empty.
func (a *arguments) memory(name string, data unsafe.Pointer, size, alignment int) []byte {
	switch {
	case a.err != nil || size == 0:
	case data == nil:
		a.fail(isNull("the data of " + name))
	case uintptr(data)%uintptr(alignment) != 0:
		a.fail(fmt.Errorf("%s is at address %p, want a multiple of %d", name, data, alignment))
	default:
		return unsafe.Slice((*byte)(data), size)
	}
	return nil
}

// array checks an argument that must have one of some types. After a failure it has no data.
func (a *arguments) array(name string, given *C.scoria_array, types ...catalog.Type) *catalog.Array {
	if given == nil {
		a.fail(isNull(name))
		return new(catalog.Array)
	}
	array, size := a.layout(name, catalog.Type(given._type), given.shape, C.int64_t(given.rank), types)
	array.Data = a.memory(name, given.data, size, array.Type.Alignment())
	return array
}

// anySize stands for a dimension that may have any size.
const anySize = -1

// shaped is array for an argument of one type and shape.
func (a *arguments) shaped(name string, given *C.scoria_array, element catalog.Type, shape ...int) *catalog.Array {
	array := a.array(name, given, element)
	a.checkShape(name, array, shape)
	return array
}

func (a *arguments) checkShape(name string, array *catalog.Array, shape []int) {
	if !slices.EqualFunc(array.Shape, shape, func(got, want int) bool { return got == want || want == anySize }) {
		a.fail(fmt.Errorf("%s has shape %v, want %s", name, array.Shape, strings.ReplaceAll(fmt.Sprint(shape), "-1", "any")))
	}
}

func address(a *catalog.Array) uintptr { return uintptr(unsafe.Pointer(unsafe.SliceData(a.Data))) }

func overlap(a, b *catalog.Array) bool {
	return max(address(a), address(b)) < min(address(a)+uintptr(len(a.Data)), address(b)+uintptr(len(b.Data)))
}

func download(ctx context.Context, dst *catalog.Array, src engine.AnyTensor) error {
	return engine.Reinterpret[byte](src).Read(ctx, dst.Data)
}

func viewAs[T engine.Element](bytes *engine.Tensor[byte], shape []int) *engine.Tensor[T] {
	return engine.Reinterpret[T](bytes).Reshape(shape...)
}
