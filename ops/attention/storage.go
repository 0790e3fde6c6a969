package attention

import "math"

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
)

func storageOf[T Storage]() storage {
	switch any(T(0)).(type) {
	case Float16:
		return storedFloat16
	case BFloat16:
		return storedBFloat16
	default:
		return storedFloat32
	}
}

func (s storage) bytes() int {
	if s == storedFloat32 {
		return 4
	}
	return 2
}
