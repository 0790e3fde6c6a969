package reference

import (
	"math"
	"math/cmplx"
	"slices"
)

// BackprojectBandLimited is Backproject with each interpolated row cut off at 7/8 of a cycle per bin, which is
// what the Fourier method approximates. The row's jumps at the ends of the detector become slopes two bins wide.
func (s Scan) BackprojectBandLimited(rows []float64) []float64 {
	kernel := lowPassTriangle(7.0 / 8)
	slice := make([]float64, s.Height*s.Width)
	for a, angle := range s.Angles {
		row := append(slices.Clone(rows[a*s.Bins:][:s.Bins]), rows[(a+1)*s.Bins-1]/2)
		sin, cos := math.Sincos(angle)
		for i := range slice {
			t := s.Axis[a] + (float64(i%s.Width)-s.AxisX)*cos - (float64(i/s.Width)-s.AxisY)*sin
			for bin := max(0, int(t)-kernelBins); bin <= min(s.Bins, int(t)+kernelBins); bin++ {
				value := row[bin]
				if bin == 0 {
					value /= 2
				}
				slice[i] += value * kernel(t-float64(bin))
			}
		}
	}
	return slice
}

const kernelBins = 24

// lowPassTriangle tabulates the inverse Fourier transform of sinc² up to a cutoff, by the midpoint rule.
func lowPassTriangle(cutoff float64) func(bins float64) float64 {
	const perBin, nodes = 256, 512
	table := make([]float64, (kernelBins+2)*perBin)
	for n := range nodes {
		frequency := (float64(n) + 0.5) * cutoff / nodes
		wave := complex(2*cutoff/nodes*math.Pow(math.Sin(math.Pi*frequency)/(math.Pi*frequency), 2), 0)
		step := cmplx.Rect(1, 2*math.Pi*frequency/perBin)
		for i := range table {
			table[i] += real(wave)
			wave *= step
		}
	}
	return func(bins float64) float64 {
		whole, fraction := math.Modf(math.Abs(bins) * perBin)
		return (1-fraction)*table[int(whole)] + fraction*table[int(whole)+1]
	}
}
