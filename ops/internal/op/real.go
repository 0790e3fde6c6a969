package op

import (
	"fmt"
	"unsafe"

	"github.com/scoria/scoria/engine"
)

// Real is the type of that name in shaders/include/real.glsl.
type Real interface{ float32 | float64 }

// SizeOf returns the bytes of an element.
func SizeOf[T engine.Element]() int { return int(unsafe.Sizeof(*new(T))) }

// IsFloat64 tells the two sorts of Real apart.
func IsFloat64[T Real]() bool { return SizeOf[T]() == 8 }

// NameFor returns the name of a shader's module for T, such as "sparse/gather32".
func NameFor[T Real](name string) string { return fmt.Sprint(name, 8*SizeOf[T]()) }

// IsSoftware reports whether a program takes the kernels for software drivers.
func IsSoftware(r *engine.Recorder) bool { return r.Device().Info().Variant == engine.Software }
