package attention

import (
	"math"

	"github.com/scoria/scoria/engine"
)

// Storage is a type that the value tensor can have. Whichever it is, locations, weights, sums and gradients
// are float32, and the device needs no 16-bit feature.
type Storage interface {
	float32 | Float16 | BFloat16
}

// Float16 holds the bits of an IEEE 754 half-precision number.
type Float16 uint16

// BFloat16 holds the upper 16 bits of a float32.
type BFloat16 uint16

// ToFloat16 rounds x to the nearest Float16, ties to even. Magnitudes from 65520 on become infinite.
func ToFloat16(x float32) Float16 {
	sign := Float16(math.Float32bits(x) >> 16 & 0x8000)
	size := math.Abs(float64(x))
	switch {
	case math.IsNaN(size):
		return sign | 0x7e00
	case size >= 65520:
		return sign | 0x7c00
	}
	// Subnormal numbers have the spacing of the lowest binade. The leading bit carries into the exponent.
	_, exponent := math.Frexp(max(size, 0x1p-14))
	return sign | Float16((exponent+13)<<10+int(math.RoundToEven(math.Ldexp(size, 11-exponent))))
}

// ToBFloat16 rounds x to the nearest BFloat16, ties to even.
func ToBFloat16(x float32) BFloat16 {
	bits := math.Float32bits(x)
	if math.IsNaN(float64(x)) {
		return BFloat16(bits>>16 | 0x40)
	}
	return BFloat16((bits + 0x7fff + bits>>16&1) >> 16)
}

// storage is STORAGE in value.glsl.
type storage int

const (
	storedFloat32 storage = iota
	storedFloat16
	storedBFloat16
	storedFloat64
)

func storageOf[T engine.Element]() storage {
	switch any(*new(T)).(type) {
	case Float16:
		return storedFloat16
	case BFloat16:
		return storedBFloat16
	case float64:
		return storedFloat64
	default:
		return storedFloat32
	}
}

func (s storage) bytes() int {
	if s == storedFloat16 || s == storedBFloat16 {
		return 2
	}
	return s.realBytes()
}

// sums is the storage of all the other tensors beside a value of this one.
func (s storage) sums() storage {
	if s == storedFloat64 {
		return s
	}
	return storedFloat32
}

// realBytes is the size of an element of those tensors.
func (s storage) realBytes() int {
	if s == storedFloat64 {
		return 8
	}
	return 4
}
