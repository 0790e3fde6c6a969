package reference

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/dsp/fourier"
)

// Scan is a parallel-beam geometry with nothing left to defaults.
type Scan struct {
	Bins          int
	Angles, Axis  []float64 // one of each for every row
	Height, Width int
	AxisX, AxisY  float64 // the axis's pixel
}

// CentredScan returns a scan with one axis position, which lies at the middle of the slice.
func CentredScan(bins int, angles []float64, axis float64, height, width int) Scan {
	return Scan{bins, angles, slices.Repeat([]float64{axis}, len(angles)), height, width, float64(width-1) / 2, float64(height-1) / 2}
}

// Backproject returns the slice of one sinogram. ties marks the pixels where a ray lands within 0.001 bin of an
// end of the detector, so that rounding decides whether it counts.
func (s Scan) Backproject(rows []float64) (slice []float64, ties []bool) {
	slice, ties = make([]float64, s.Height*s.Width), make([]bool, s.Height*s.Width)
	end := float64(s.Bins)
	for a, angle := range s.Angles {
		row := rows[a*s.Bins:][:s.Bins]
		sin, cos := math.Sincos(angle)
		for y := range s.Height {
			for x := range s.Width {
				t := s.Axis[a] + (float64(x)-s.AxisX)*cos - (float64(y)-s.AxisY)*sin
				if math.Abs(t) < 1e-3 || math.Abs(t-end) < 1e-3 {
					ties[y*s.Width+x] = true
				}
				if t >= 0 && t < end {
					bin := int(t)
					fraction := t - float64(bin)
					slice[y*s.Width+x] += (1-fraction)*row[bin] + fraction*row[min(bin+1, s.Bins-1)]
				}
			}
		}
	}
	return slice, ties
}

// SliceError is RelativeL2 over the pixels that are not ties.
func SliceError[W float32 | float64](got []float32, want []W, ties []bool) float64 {
	if len(got) != len(want) {
		return math.Inf(1)
	}
	var keptGot []float32
	var keptWant []W
	for i, tie := range ties {
		if !tie || math.IsNaN(float64(got[i])) {
			keptGot, keptWant = append(keptGot, got[i]), append(keptWant, want[i])
		}
	}
	return RelativeL2(keptGot, keptWant)
}

// RampFilter filters one sinogram with the ramp times the named window, scaled by π over the number of rows.
func RampFilter(sinogram []float32, bins int, window string, edgePadding bool) []float64 {
	length := 2 * bins
	for length%4 != 0 || largestFactor(length) > 7 {
		length++
	}
	transform := fourier.NewFFT(length)
	padded := make([]float64, length)
	padded[0] = 0.25
	for m := 1; m <= length/2; m += 2 {
		padded[m] = -1 / math.Pow(math.Pi*float64(m), 2)
		padded[length-m] = padded[m]
	}
	response := transform.Coefficients(nil, padded)
	for k := range response {
		response[k] *= complex(windowAt(window, k, length)*math.Pi/float64(len(sinogram)/bins*length), 0)
	}

	var filtered []float64
	left := (length - bins) / 2
	for row := range slices.Chunk(sinogram, bins) {
		for i := range padded {
			padded[i] = 0
			if bin := min(max(i-left, 0), bins-1); edgePadding || bin == i-left {
				padded[i] = float64(row[bin])
			}
		}
		spectrum := transform.Coefficients(nil, padded)
		for k := range spectrum {
			spectrum[k] *= response[k]
		}
		filtered = append(filtered, transform.Sequence(padded, spectrum)[left:][:bins]...)
	}
	return filtered
}

func windowAt(window string, k, length int) float64 {
	f := math.Pi * float64(k) / float64(length)
	u := math.Pi * min(1, float64(2*k+1)/float64(length-1))
	switch {
	case k == 0, window == "ram-lak", window == "tukey" && u <= math.Pi/2:
		return 1
	case window == "shepp-logan":
		return math.Sin(f) / f
	case window == "cosine":
		return math.Cos(f)
	case window == "hamming":
		return 0.54 + 0.46*math.Cos(2*f)
	case window == "hann":
		return math.Pow(math.Cos(f), 2)
	case window == "tukey":
		return math.Pow(math.Sin(u), 2)
	case window == "lanczos":
		return math.Sin(u) / u
	}
	return math.NaN()
}

func largestFactor(n int) int {
	factor := 2
	for n > factor {
		if n%factor == 0 {
			n /= factor
		} else {
			factor++
		}
	}
	return n
}
