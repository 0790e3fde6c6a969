package fft

import (
	"math"

	"gonum.org/v1/gonum/dsp/fourier"
)

// fineRoots is FINE_ROOTS of roots.glsl, and the longest transform whose roots are listed one by one.
const fineRoots = 4096

// unitRoot returns exp(-2πi m/n), exactly on the axes.
func unitRoot(m, n int) complex128 {
	quarters := (4*m + n/2) / n
	sin, cos := math.Sincos(math.Pi / 2 * float64(4*m-quarters*n) / float64(n))
	return complex(cos, -sin) * [...]complex128{1, -1i, -1, 1i}[quarters%4]
}

// rootTable returns the table that roots.glsl reads for length n.
func rootTable[F float](n int) (table []F) {
	step := 1
	if n > fineRoots {
		step = fineRoots
		for m := range fineRoots {
			table = appendComplex(table, unitRoot(m, n)-1)
		}
	}
	for m := 0; m < n; m += step {
		table = appendComplex(table, unitRoot(m, n))
	}
	return table
}

// hostPoints is the longest convolution whose table the host makes, in less time than kernels for it would compile.
const hostPoints = 1 << 18

// meanSpectrum returns the DFT of a convolution's filter over its length, worked out in float64.
func meanSpectrum[F float](filter []complex128) (table []F) {
	for _, z := range fourier.NewCmplxFFT(len(filter)).Coefficients(nil, filter) {
		table = appendComplex(table, z/complex(float64(len(filter)), 0))
	}
	return table
}

func appendComplex[F float](parts []F, z complex128) []F {
	return append(parts, F(real(z)), F(imag(z)))
}
