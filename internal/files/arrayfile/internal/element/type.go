// Package element describes the number types that array files store, and
// converts between them.
//
// Elements in memory are little-endian, as on every platform Scoria runs on.
package element

import (
	"fmt"
	"reflect"
	"unsafe"
)

// A Type is the type of an array's elements. The zero value is no type.
type Type uint8

// The element types.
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
	Float32
	Float64
	Complex64
	Complex128
)

// A Kind is a family of types, named by NumPy's letter for it.
type Kind byte

// The kinds of Type.
const (
	Boolean  Kind = 'b'
	Signed   Kind = 'i'
	Unsigned Kind = 'u'
	Float    Kind = 'f'
	Complex  Kind = 'c'
)

var types = [...]struct {
	name   string
	kind   Kind
	size   int
	goKind reflect.Kind
}{
	Bool:       {"bool", Boolean, 1, reflect.Bool},
	Int8:       {"int8", Signed, 1, reflect.Int8},
	Int16:      {"int16", Signed, 2, reflect.Int16},
	Int32:      {"int32", Signed, 4, reflect.Int32},
	Int64:      {"int64", Signed, 8, reflect.Int64},
	Uint8:      {"uint8", Unsigned, 1, reflect.Uint8},
	Uint16:     {"uint16", Unsigned, 2, reflect.Uint16},
	Uint32:     {"uint32", Unsigned, 4, reflect.Uint32},
	Uint64:     {"uint64", Unsigned, 8, reflect.Uint64},
	Float16:    {"float16", Float, 2, reflect.Invalid},
	Float32:    {"float32", Float, 4, reflect.Float32},
	Float64:    {"float64", Float, 8, reflect.Float64},
	Complex64:  {"complex64", Complex, 8, reflect.Complex64},
	Complex128: {"complex128", Complex, 16, reflect.Complex128},
}

// Number lists the Go types that arrays are read into and written from.
type Number interface {
	integer | float32 | float64 | complex64 | complex128
}

type integer interface {
	int8 | int16 | int32 | int64 | uint8 | uint16 | uint32 | uint64
}

// Of returns the Type that stores T.
func Of[T Number]() Type {
	t := Bool
	for types[t].goKind != reflect.TypeFor[T]().Kind() {
		t++
	}
	return t
}

// Find returns the type of a kind with a size in bytes, if there is one.
func Find(kind Kind, size int) (Type, bool) {
	for t := Bool; t.Valid(); t++ {
		if t.Kind() == kind && t.Size() == size {
			return t, true
		}
	}
	return 0, false
}

// Valid reports whether t is one of the element types.
func (t Type) Valid() bool { return t >= Bool && t <= Complex128 }

// String returns NumPy's name for t.
func (t Type) String() string {
	if !t.Valid() {
		return fmt.Sprintf("Type(%d)", t)
	}
	return types[t].name
}

// Size returns the bytes in one element.
func (t Type) Size() int { return types[t].size }

// Kind returns the family of t.
func (t Type) Kind() Kind { return types[t].kind }

// IsInteger reports whether t is a signed or unsigned integer.
func (t Type) IsInteger() bool { return t.Kind() == Signed || t.Kind() == Unsigned }

// IsSigned reports whether t is a signed integer.
func (t Type) IsSigned() bool { return t.Kind() == Signed }

// IsFloat reports whether t is a real floating-point type.
func (t Type) IsFloat() bool { return t.Kind() == Float }

// IsComplex reports whether t is a complex type.
func (t Type) IsComplex() bool { return t.Kind() == Complex }

// Bytes returns the memory of s.
func Bytes[T any](s []T) []byte { return View[byte](s) }

// View returns the memory of s as elements of type To, which it must be aligned for.
func View[To, From any](s []From) []To {
	var from From
	var to To
	n := uintptr(len(s)) * unsafe.Sizeof(from) / unsafe.Sizeof(to)
	if n == 0 {
		return nil
	}
	return unsafe.Slice((*To)(unsafe.Pointer(unsafe.SliceData(s))), n)
}

// Aligned returns n zero bytes that can be viewed as any element type.
func Aligned(n int) []byte {
	if n == 0 {
		return []byte{}
	}
	return Bytes(make([]uint64, (n+7)/8))[:n]
}
