package fft

import (
	"unsafe"

	"github.com/scoria/scoria/engine"
)

// float is a precision. Inside the package every tensor is a flat one of these, complex numbers as two.
type float interface{ float32 | float64 }

func floatBytes[F float]() int { return int(unsafe.Sizeof(F(0))) }

// conjugation returns the factor by which a shader conjugates a number's imaginary part, or does not.
func conjugation[F float](conjugate bool) F {
	if conjugate {
		return -1
	}
	return 1
}

// form is how a buffer holds lines. The values are those of ends.glsl.
type form int

const (
	complexForm form = iota
	realForm
	halfSpectrum
	rowPairs
)

// floats returns how many floats one stored element has.
func (f form) floats() int {
	if f == realForm || f == rowPairs {
		return 1
	}
	return 2
}

// points returns how many elements are stored for a line of some length.
func (f form) points(length int) int {
	if f == halfSpectrum {
		return length/2 + 1
	}
	return length
}

// operand is the input or output of a pass.
type operand[F float] struct {
	data   *engine.Tensor[F]
	offset int // in elements
	form   form
}

// from drops the first elements of an operand.
func (o operand[F]) from(element int) operand[F] {
	o.offset += element
	return o
}

// window narrows an operand to elements [from, to). The view starts early, where it can, so that the engine
// can bind it with no copy.
func (o operand[F]) window(l engine.Limits, from, to int) operand[F] {
	floats := o.form.floats()
	from, to = from+o.offset, to+o.offset
	size := floats * floatBytes[F]()
	start := from - from%max(1, l.BindingAlignment/size)
	if (to-start)*size > l.BindingBytes {
		start = from
	}
	return operand[F]{o.data.Slice(start*floats, to*floats), from - start, o.form}
}
