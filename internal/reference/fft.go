package reference

import (
	"math/cmplx"
	"slices"

	"gonum.org/v1/gonum/dsp/fourier"
)

// FilterRows extends each row of n samples to a length, with zeros or its end values, multiplies its DFT by
// a real and even response of length/2+1 values, inverts that and crops it.
func FilterRows(rows, response []float32, n, length int, edgePadding bool) []float64 {
	filtered := make([]float64, 0, len(rows))
	transform, line, left := fourier.NewCmplxFFT(length), make([]complex128, length), (length-n)/2
	for start := 0; start < len(rows); start += n {
		for p := range line {
			line[p] = 0
			if nearest := min(max(p-left, 0), n-1); edgePadding || nearest == p-left {
				line[p] = complex(float64(rows[start+nearest]), 0)
			}
		}
		transform.Coefficients(line, line)
		for k := range line {
			line[k] *= complex(float64(response[min(k, length-k)])/float64(length), 0)
		}
		for _, z := range transform.Sequence(line, line)[left : left+n] {
			filtered = append(filtered, real(z))
		}
	}
	return filtered
}

// DFT returns the unscaled transform of a row-major array along some axes, with exp(+2πi jk/n) if inverse.
func DFT[C complex64 | complex128](data []C, shape, axes []int, inverse bool) []complex128 {
	result := make([]complex128, len(data))
	for i, z := range data {
		result[i] = complex128(z)
	}
	for _, axis := range axes {
		n, inner := shape[axis], elementsAfter(shape, axis)
		transform, line := fourier.NewCmplxFFT(n), make([]complex128, n)
		for i := range len(data) / n {
			start := i/inner*n*inner + i%inner
			for j := range line {
				line[j] = result[start+j*inner]
			}
			if inverse {
				transform.Sequence(line, line)
			} else {
				transform.Coefficients(line, line)
			}
			for j, z := range line {
				result[start+j*inner] = z
			}
		}
	}
	return result
}

// HalfSpectrum returns frequencies 0 to n/2, along one axis, of a whole spectrum of some shape.
func HalfSpectrum(spectrum []complex128, shape []int, axis int) (half []complex128) {
	n, inner := shape[axis], elementsAfter(shape, axis)
	for whole := range slices.Chunk(spectrum, n*inner) {
		half = append(half, whole[:(n/2+1)*inner]...)
	}
	return half
}

// InverseRealDFT returns the unscaled real signal, of some shape, whose spectrum is halved along the last of the
// axes. As NumPy does, it inverts the other axes first and then drops what a real line's spectrum cannot have.
func InverseRealDFT(half []complex128, shape, axes []int) []complex128 {
	axis, halfShape := axes[len(axes)-1], slices.Clone(shape)
	n, inner := shape[axis], elementsAfter(shape, axis)
	halfShape[axis] = n/2 + 1
	var whole []complex128
	for lines := range slices.Chunk(DFT(half, halfShape, axes[:len(axes)-1], true), halfShape[axis]*inner) {
		whole = append(whole, lines...)
		for k := n/2 + 1; k < n; k++ {
			for _, z := range lines[(n-k)*inner:][:inner] {
				whole = append(whole, cmplx.Conj(z))
			}
		}
	}
	signal := DFT(whole, shape, []int{axis}, true)
	for i, z := range signal {
		signal[i] = complex(real(z), 0)
	}
	return signal
}

// Parts returns the real and imaginary parts of each number in turn, for [RelativeL2].
func Parts[C complex64 | complex128](numbers []C) []float64 {
	parts := make([]float64, 0, 2*len(numbers))
	for _, z := range numbers {
		parts = append(parts, real(complex128(z)), imag(complex128(z)))
	}
	return parts
}

// ComplexNoise returns n numbers that depend only on the seed. They have no mean, which would put most of
// a spectrum's norm in one bin and hide errors in the others.
func ComplexNoise[C complex64 | complex128](seed uint64, n int) []C {
	parts, numbers := Uniform(seed, 2*n), make([]C, n)
	for i := range numbers {
		numbers[i] = C(complex(parts[2*i]-0.5, parts[2*i+1]-0.5))
	}
	return numbers
}

func elementsAfter(shape []int, axis int) int {
	count := 1
	for _, n := range shape[axis+1:] {
		count *= n
	}
	return count
}
