package element

import (
	"encoding/binary"
	"fmt"
	"math"
	"math/bits"
)

// A ValueError reports an element that the wanted type cannot hold.
type ValueError struct {
	Index int
	Value any
	Want  Type
}

func (e *ValueError) Error() string {
	return fmt.Sprintf("%s cannot hold the value %v", e.Want, e.Value)
}

// Convert fills dst from the aligned elements of type from in src. Floats are
// rounded to nearest. A value that overflows a float, or that an integer cannot
// hold exactly, is a *ValueError.
func Convert[T Number](dst []T, src []byte, from Type) error {
	if err := CheckConversion(from, Of[T]()); err != nil {
		return err
	}
	switch from {
	case Bool:
		truth := make([]uint8, len(src))
		for i, b := range src {
			truth[i] = min(b, 1)
		}
		return fromReal(dst, truth)
	case Int8:
		return fromReal(dst, View[int8](src))
	case Int16:
		return fromReal(dst, View[int16](src))
	case Int32:
		return fromReal(dst, View[int32](src))
	case Int64:
		return fromReal(dst, View[int64](src))
	case Uint8:
		return fromReal(dst, src)
	case Uint16:
		return fromReal(dst, View[uint16](src))
	case Uint32:
		return fromReal(dst, View[uint32](src))
	case Uint64:
		return fromReal(dst, View[uint64](src))
	case Float16:
		wide := make([]float32, len(src)/2)
		for i, h := range View[uint16](src) {
			wide[i] = widenHalf(h)
		}
		return fromReal(dst, wide)
	case Float32:
		return fromReal(dst, View[float32](src))
	case Float64:
		return fromReal(dst, View[float64](src))
	case Complex64:
		return fromComplex(dst, View[float32](src))
	default:
		return fromComplex(dst, View[float64](src))
	}
}

// CheckConversion refuses the conversions that fail whatever the values.
func CheckConversion(from, to Type) error {
	if from.IsComplex() && !to.IsComplex() {
		return fmt.Errorf("it holds %s values, but real numbers are needed", from)
	}
	return nil
}

type realNumber interface{ integer | float32 | float64 }

func fromReal[T Number, S realNumber](dst []T, src []S) error {
	var bad int
	switch d := any(dst).(type) {
	case []int8:
		bad = toInteger(d, src)
	case []int16:
		bad = toInteger(d, src)
	case []int32:
		bad = toInteger(d, src)
	case []int64:
		bad = toInteger(d, src)
	case []uint8:
		bad = toInteger(d, src)
	case []uint16:
		bad = toInteger(d, src)
	case []uint32:
		bad = toInteger(d, src)
	case []uint64:
		bad = toInteger(d, src)
	case []float32:
		bad = toFloat(d, src, 1)
	case []float64:
		bad = toFloat(d, src, 1)
	case []complex64:
		clear(d)
		bad = toFloat(View[float32](d), src, 2)
	case []complex128:
		clear(d)
		bad = toFloat(View[float64](d), src, 2)
	}
	if bad >= 0 {
		return &ValueError{bad, src[bad], Of[T]()}
	}
	return nil
}

func fromComplex[T Number, S float32 | float64](dst []T, parts []S) error {
	var bad int
	if Of[T]() == Complex64 {
		bad = toFloat(View[float32](dst), parts, 1)
	} else {
		bad = toFloat(View[float64](dst), parts, 1)
	}
	if bad >= 0 {
		i := bad / 2
		return &ValueError{i, complex(float64(parts[2*i]), float64(parts[2*i+1])), Of[T]()}
	}
	return nil
}

// toFloat returns the index of the first finite value that overflows, or -1.
func toFloat[D float32 | float64, S realNumber](dst []D, src []S, stride int) int {
	for i, v := range src {
		dst[i*stride] = D(v)
	}
	if Of[S]() == Float64 && Of[D]() == Float32 {
		for i, v := range src {
			if math.IsInf(float64(dst[i*stride]), 0) && !math.IsInf(float64(v), 0) {
				return i
			}
		}
	}
	return -1
}

// toInteger returns the index of the first value that D cannot hold, or -1.
func toInteger[D integer, S realNumber](dst []D, src []S) int {
	// A float that is out of range converts differently on each processor, and
	// may survive the round trip by saturating.
	limit := math.Inf(1)
	if to := Of[D](); Of[S]().IsFloat() {
		if limit = math.Ldexp(1, 8*to.Size()); to.IsSigned() {
			limit /= 2
		}
	}
	for i, v := range src {
		d := D(v)
		if S(d) != v || (d < 0) != (v < 0) || float64(v) >= limit {
			return i
		}
		dst[i] = d
	}
	return -1
}

func widenHalf(h uint16) float32 {
	sign, exponent, fraction := uint32(h>>15)<<31, uint32(h>>10&0x1f), uint32(h&0x3ff)
	switch exponent {
	case 0:
		return math.Float32frombits(sign | math.Float32bits(float32(fraction)*0x1p-24))
	case 0x1f:
		return math.Float32frombits(sign | 0xff<<23 | fraction<<13)
	}
	return math.Float32frombits(sign | (exponent+127-15)<<23 | fraction<<13)
}

// Swap reverses the byte order of each number in b, which need not be aligned.
func Swap(b []byte, t Type) {
	size := t.Size()
	if t.IsComplex() {
		size /= 2
	}
	le := binary.LittleEndian
	switch size {
	case 2:
		for ; len(b) >= 8; b = b[8:] {
			const low = 0x00ff00ff00ff00ff
			four := le.Uint64(b)
			le.PutUint64(b, four&low<<8|four>>8&low)
		}
		for ; len(b) >= 2; b = b[2:] {
			b[0], b[1] = b[1], b[0]
		}
	case 4:
		for ; len(b) >= 4; b = b[4:] {
			le.PutUint32(b, bits.ReverseBytes32(le.Uint32(b)))
		}
	case 8:
		for ; len(b) >= 8; b = b[8:] {
			le.PutUint64(b, bits.ReverseBytes64(le.Uint64(b)))
		}
	}
}
