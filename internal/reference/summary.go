package reference

import (
	"math"
	"slices"
)

// Sum adds in float64.
func Sum(values []float32) (sum float64) {
	for _, value := range values {
		sum += float64(value)
	}
	return sum
}

// Extremes returns the least and the greatest value that is not NaN, or that is finite.
// With no such value they are +Inf and -Inf.
func Extremes(values []float32, finite bool) (least, greatest float64) {
	least, greatest = math.Inf(1), math.Inf(-1)
	for _, value := range Widen(values) {
		if math.IsNaN(value) || finite && math.IsInf(value, 0) {
			continue
		}
		least, greatest = min(least, value), max(greatest, value)
	}
	return least, greatest
}

// Histogram counts the values in equal bins from low to high, of which the last holds high too.
func Histogram(values []float32, bins int, low, high float64) []uint32 {
	counts := make([]uint32, bins)
	for _, value := range Widen(values) {
		if value >= low && value <= high {
			counts[min(int((value-low)*float64(bins)/(high-low)), bins-1)]++
		}
	}
	return counts
}

// Quantile returns the least value that has at least a fraction of the values at or below it.
func Quantile(values []float32, fraction float64) float64 {
	rank := max(int(math.Ceil(fraction*float64(len(values)))), 1)
	return float64(slices.Sorted(slices.Values(values))[rank-1])
}
