package reference

import (
	"math"
	"slices"
)

// ranked returns the value of a rank among some, counted from 0.
func ranked(rank int, values ...float64) float64 { return slices.Sorted(slices.Values(values))[rank] }

// RemoveZingers follows the rule of tomo.RemoveZingers on one sinogram of at least three angles.
func RemoveZingers(sinogram []float32, bins int, threshold float64) (cleaned []float64, replaced int) {
	angles, last := len(sinogram)/bins, bins-1
	at := func(angle, bin int) float64 {
		bin = max(bin, -bin)
		bin = min(bin, max(2*last-bin, bin-2*last), last)
		switch angle {
		case -1:
			angle = 2
		case angles:
			angle = angles - 3
		}
		return float64(sinogram[angle*bins+bin])
	}
	cleaned = Widen(sinogram)
	for i, value := range cleaned {
		a, b := i/bins, i%bins
		level := ranked(1, at(a-1, b-1), at(a-1, b), at(a-1, b+1), at(a+1, b-1), at(a+1, b), at(a+1, b+1))
		level = min(level, ranked(3, at(a, b-3), at(a, b-2), at(a, b-1), value, at(a, b+1), at(a, b+2), at(a, b+3)))
		span := min(24, last)
		first, noise := min(max(b-span/2, 0), last-span), 0.0
		for x := first; x < first+span; x++ {
			noise += math.Abs(at(a+1, x+1)-at(a-1, x+1)-at(a+1, x)+at(a-1, x)) / float64(span)
		}
		if level-value > max(math.Log1p(threshold), 4*noise) {
			near := []float64{max(at(a, b-1), level), max(at(a, b+1), level), max(at(a-1, b), level), max(at(a+1, b), level)}
			cleaned[i] = (ranked(1, near...) + ranked(2, near...)) / 2
			replaced++
		}
	}
	return cleaned, replaced
}
