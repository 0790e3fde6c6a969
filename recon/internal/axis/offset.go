package axis

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/dsp/fourier"
	"gonum.org/v1/gonum/floats"
)

const (
	// leastOverlap is in bins, and lets the axis be 8 from an end.
	leastOverlap = 13
	// clearMismatch is the most that opposite rows differ by at a sure axis, as a share of their variance.
	clearMismatch = 0.3
)

// mismatch is how much opposite rows differ where they overlap, for each mirror m, which is at bin m/2.
// It compares values and not slopes, since a narrow overlap has no room for smoothing.
type mismatch struct {
	squares  []float64 // the mean square difference
	relative []float64 // that over what unrelated rows would have, or 1 where there are too few bins
}

func (s *Search) mismatch(rows []map[int][]float64) mismatch {
	n := s.bins
	fft := fourier.NewFFT(powerOfTwo(2 * n))
	spectrum, energy := make([]complex128, fft.Len()/2+1), make([]float64, n+1)
	totals := make([][]float64, len(rows)) // of each height's values before each bin
	for h, height := range rows {
		totals[h] = make([]float64, n+1)
		for _, view := range s.views {
			var spectra [2][]complex128
			for side := range spectra {
				profile := s.profile(height, view+float64(side)*math.Pi, 1)
				smooth := make([]float64, fft.Len())
				for x := range n {
					smooth[x] = (profile[max(x-1, 0)] + 2*profile[x] + profile[min(x+1, n-1)]) / 4
					totals[h][x+1] += smooth[x]
					energy[x+1] += smooth[x] * smooth[x]
				}
				smooth[0], smooth[n-1] = 0, 0 // which lack a neighbour
				spectra[side] = fft.Coefficients(nil, smooth)
			}
			for k := range spectrum {
				spectrum[k] += spectra[0][k] * spectra[1][k]
			}
		}
		floats.CumSum(totals[h], totals[h])
	}
	floats.CumSum(energy, energy)
	products := fft.Sequence(nil, spectrum)

	result := mismatch{make([]float64, 2*n-1), slices.Repeat([]float64{1}, 2*n-1)}
	for m := range result.squares {
		from, to := max(m-n+2, 1), min(m, n-1)
		if to <= from {
			continue
		}
		count := float64(2 * len(s.views) * (to - from))
		difference := energy[to] - energy[from] - 2*products[m]/float64(fft.Len())
		variance := energy[to] - energy[from]
		for _, total := range totals {
			variance -= (total[to] - total[from]) * (total[to] - total[from]) / count
		}
		result.squares[m] = difference / count
		if to-from >= leastOverlap && variance > 1e-9*energy[n] {
			result.relative[m] = max(difference, 0) / variance
		}
	}
	return result
}

// findOffset looks for the axis of a full turn anywhere on the detector, and improves on an estimate only if it
// finds a far better one.
func (s *Search) findOffset(rows []map[int][]float64, usual Estimate) Estimate {
	d := s.mismatch(rows)
	m := floats.MinIdx(d.relative)
	least := d.relative[m]
	if least > clearMismatch {
		return usual
	}
	for m > 2 && m < len(d.squares)-3 && min(d.squares[m-1], d.squares[m+1]) < d.squares[m] {
		m += int(math.Copysign(1, d.squares[m-1]-d.squares[m+1]))
	}
	left, middle, right := d.squares[m-1], d.squares[m], d.squares[m+1]
	curvature := max(left+right-2*middle, 1e-300)
	axis := (float64(m) + (left-right)/(2*curvature)) / 2

	// Slopes are blind to a beam that drifts, so they are the better guide where they have room.
	hasRoom := min(axis, float64(s.bins-1)-axis) > float64(s.bins)/8
	fitsToo := d.relative[int(math.Round(2*usual.Axis))] < 4*least+0.01
	if hasRoom && (math.Abs(axis-usual.Axis) < 1 || usual.Doubt == "" && fitsToo) {
		return usual
	}
	found := Estimate{Axis: axis}
	samples := float64(len(rows)*len(s.views)*min(m, len(d.squares)-m)) / 4 // smoothed, and both sides count alike
	if standardError := math.Sqrt(2*max(middle, 0)/curvature/samples) / 2; standardError > weakError {
		found.Doubt = uncertain(standardError)
	}
	for other, relative := range d.relative {
		found.Curve = append(found.Curve, 1-relative)
		if math.Abs(float64(other-m)) > max(float64(s.bins)/8, 16) && relative < 2*least {
			found.Doubt = "another position fits nearly as well"
		}
	}
	return found
}
