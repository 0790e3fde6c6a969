package reference

import "gonum.org/v1/gonum/dsp/fourier"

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
