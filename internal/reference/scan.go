package reference

import (
	"cmp"
	"math"
	"slices"
)

// LineIntegrals returns -log((counts - dark) / (flat - dark)) for one sinogram. flat gives the flat field at an
// angle and bin. A quotient that is not positive and finite is first interpolated between its row's good ones.
func LineIntegrals(counts, dark []float32, flat func(angle, bin int) float64) (sinogram []float64, repaired int) {
	bins := len(dark)
	for angle := range len(counts) / bins {
		row, good := make([]float64, bins), []int{}
		for bin := range row {
			beam := flat(angle, bin) - float64(dark[bin])
			row[bin] = (float64(counts[angle*bins+bin]) - float64(dark[bin])) / beam
			if beam > 0 && row[bin] > 0 && !math.IsInf(row[bin], 1) {
				good = append(good, bin)
			}
		}
		repaired += bins - len(good)
		for bin := range row {
			next, isGood := slices.BinarySearch(good, bin)
			left, right := good[max(next-1, 0)], good[min(next, len(good)-1)]
			value := row[right]
			if !isGood && left != right {
				value = row[left] + (row[right]-row[left])*float64(bin-left)/float64(right-left)
			}
			sinogram = append(sinogram, -math.Log(value))
		}
	}
	return sinogram, repaired
}

// RemoveRings is the sorting method of Vo, Atwood and Drakopoulos (2018) on one sinogram, with an odd window.
func RemoveRings(sinogram []float32, bins, window int) []float64 {
	angles := len(sinogram) / bins
	ranked := make([][]int, bins) // each column's angles, by value
	for bin := range ranked {
		for angle := range angles {
			ranked[bin] = append(ranked[bin], angle)
		}
		slices.SortStableFunc(ranked[bin], func(a, b int) int { return cmp.Compare(sinogram[a*bins+bin], sinogram[b*bins+bin]) })
	}
	smoothed := make([]float64, len(sinogram))
	for bin := range bins {
		for rank, angle := range ranked[bin] {
			var peers []float32
			for other := bin - window/2; other <= bin+window/2; other++ {
				mirrored := min(max(other, -1-other), 2*bins-1-other)
				peers = append(peers, sinogram[ranked[mirrored][rank]*bins+mirrored])
			}
			slices.Sort(peers)
			smoothed[angle*bins+bin] = float64(peers[window/2])
		}
	}
	return smoothed
}
