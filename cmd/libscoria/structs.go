package main

// #include "entry.h"
import "C"

import (
	"fmt"
	"slices"
	"strings"
	"unsafe"
)

// A sized struct opens with its size as a uint64, and has no padding. The caller's may be shorter or longer
// than ours, if it was compiled against another version of the header.
const sizeField, maxStructBytes = 8, 1 << 16

const maxListLength = 1 << 10

func isNull(name string) error { return fmt.Errorf("%s is NULL", name) }

// sizedBytes returns the whole of a caller's struct.
func sizedBytes(name string, p unsafe.Pointer) ([]byte, error) {
	if p == nil {
		return nil, isNull(name)
	}
	size := *(*uint64)(p)
	if size < sizeField || size > maxStructBytes || size%sizeField != 0 {
		return nil, fmt.Errorf("%s has size %d: set its first field to its sizeof", name, size)
	}
	return unsafe.Slice((*byte)(p), size), nil
}

func bytesOf[T any](p *T) []byte { return unsafe.Slice((*byte)(unsafe.Pointer(p)), unsafe.Sizeof(*p)) }

// readSized gives zero for the fields that the caller's struct lacks, and refuses any set field that ours lacks.
// NULL gives zero for all.
func readSized[T any](name string, given *T) (*T, error) {
	ours := new(T)
	if given == nil {
		return ours, nil
	}
	src, err := sizedBytes(name, unsafe.Pointer(given))
	if err != nil {
		return nil, err
	}
	known := copy(bytesOf(ours), src)
	if slices.ContainsFunc(src[known:], func(b byte) bool { return b != 0 }) {
		return nil, failf(C.SCORIA_ERROR_UNSUPPORTED, "%s has a field set past the %d bytes that ABI version %d knows",
			name, known, C.SCORIA_ABI_VERSION)
	}
	return ours, nil
}

// readList reads a caller's array of sized structs, which must all have one size.
func readList[T any](a *arguments, name string, first *T, count C.int64_t) (items []*T) {
	if list(a, name, (*byte)(unsafe.Pointer(first)), count, maxListLength) == nil {
		return nil
	}
	stride := *(*uint64)(unsafe.Pointer(first))
	for i := range uint64(count) {
		place := unsafe.Add(unsafe.Pointer(first), i*stride)
		if size := *(*uint64)(place); size != stride {
			a.fail(fmt.Errorf("%s[%d] has size %d, want that of the first, %d", name, i, size, stride))
			return nil
		}
		item, err := readSized(name, (*T)(place))
		if err != nil {
			a.fail(err)
			return nil
		}
		items = append(items, item)
	}
	return items
}

// writeSized fills a caller's struct but for its size, with zero in the fields that ours lacks.
func writeSized[T any](name string, dst *T, value T) error {
	place, err := sizedBytes(name, unsafe.Pointer(dst))
	if err == nil {
		clear(place[sizeField:])
		copy(place[sizeField:], bytesOf(&value)[sizeField:])
	}
	return err
}

// writeList fills a caller's array of sized structs, of which the first gives the size of all.
func writeList[T any](count *C.int64_t, dst *T, capacity C.int64_t, values []T) error {
	if capacity < 0 {
		return fmt.Errorf("a capacity of %d, want 0 or more", capacity)
	}
	for i, value := range values[:min(len(values), int(capacity))] {
		first, err := sizedBytes("the list", unsafe.Pointer(dst))
		if err != nil {
			return err
		}
		place := unsafe.Add(unsafe.Pointer(dst), i*len(first))
		*(*uint64)(place) = uint64(len(first))
		if err := writeSized("the list", (*T)(place), value); err != nil {
			return err
		}
	}
	return writeCount("count", count, len(values))
}

func writeCount(name string, dst *C.int64_t, n int) error {
	if dst == nil {
		return isNull(name)
	}
	*dst = C.int64_t(n)
	return nil
}

// setText fills a zeroed C array with as much of a text as leaves it terminated.
func setText(dst []C.char, text string) {
	for i, b := range []byte(strings.ToValidUTF8(text[:min(len(text), len(dst)-1)], "")) {
		dst[i] = C.char(b)
	}
}

// arguments reads what a C caller passed. It keeps the first error, and gives empty values from then on.
type arguments struct{ err error }

func (a *arguments) fail(err error) {
	if a.err == nil {
		a.err = err
	}
}

// list returns a caller's array in place. It is nil if empty.
func list[T any](a *arguments, name string, first *T, count C.int64_t, most int) []T {
	switch {
	case count < 0 || int64(count) > int64(most):
		a.fail(fmt.Errorf("%s has %d entries, want 0 to %d", name, count, most))
	case count > 0 && first == nil:
		a.fail(isNull(name))
	}
	if a.err != nil || count == 0 {
		return nil
	}
	return unsafe.Slice(first, count)
}

// ints copies a caller's shape or axes.
func (a *arguments) ints(name string, first *C.int64_t, count C.int64_t) (ints []int) {
	for _, n := range list(a, name, first, count, maxRank) {
		ints = append(ints, int(n))
	}
	return ints
}
