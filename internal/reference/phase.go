package reference

import "math"

// RetrievePhase applies the formula of Paganin and others (2002) to line integrals of shape (rows, angles, bins).
// The energy is in keV, and lengths are in metres. pad pixels repeat each edge of a projection.
func RetrievePhase(sinograms []float32, angles, bins, pad int, deltaOverBeta, energy, distance, pixelSize float64) []float64 {
	retrieved := make([]float64, len(sinograms))
	for angle := range angles {
		var projection []float32
		for start := angle * bins; start < len(sinograms); start += angles * bins {
			projection = append(projection, sinograms[start:][:bins]...)
		}
		for i, value := range paganin(projection, bins, pad, math.Pi*1.239842e-9/energy*distance*deltaOverBeta, pixelSize) {
			retrieved[(i/bins*angles+angle)*bins+i%bins] = value
		}
	}
	return retrieved
}

// paganin divides the spectrum of one projection's transmission by 1 + area f².
func paganin(projection []float32, bins, pad int, area, pixelSize float64) []float64 {
	rows := len(projection) / bins
	height, width := rows+2*pad, bins+2*pad
	padded := make([]complex128, height*width)
	for i := range padded {
		row, bin := min(max(i/width-pad, 0), rows-1), min(max(i%width-pad, 0), bins-1)
		padded[i] = complex(math.Exp(-float64(projection[row*bins+bin])), 0)
	}
	shape, axes := []int{height, width}, []int{0, 1}
	spectrum := DFT(padded, shape, axes, false)
	frequency := func(k, n int) float64 { return float64(min(k, n-k)) / (float64(n) * pixelSize) }
	for i := range spectrum {
		fy, fx := frequency(i/width, height), frequency(i%width, width)
		spectrum[i] /= complex(1+area*(fx*fx+fy*fy), 0)
	}
	filtered := DFT(spectrum, shape, axes, true)
	retrieved := make([]float64, len(projection))
	for i := range retrieved {
		retrieved[i] = -math.Log(real(filtered[(i/bins+pad)*width+i%bins+pad]) / float64(height*width))
	}
	return retrieved
}
