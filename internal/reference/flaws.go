package reference

import (
	"math"
	"slices"
)

// RobustMean averages some of the frames of one detector row, as tomo.MeanFields defines it.
// A pixel with no finite centre gives NaN.
func RobustMean(frames []float32, bins int, members []int, tolerance float64) (mean []float64, outliers int) {
	at := func(member, bin int) float64 {
		if value := float64(frames[members[member]*bins+bin]); math.Abs(value) <= 1e30 {
			return value
		}
		return 1e30
	}
	voters := min(len(members), 9)
	centres, spreads := make([]float64, bins), make([]float64, bins)
	for bin := range bins {
		var votes, distances []float64
		for i := range voters {
			votes = append(votes, at((2*i+1)*len(members)/(2*voters), bin))
		}
		centres[bin] = slices.Sorted(slices.Values(votes))[(voters-1)/2]
		for _, vote := range votes {
			distances = append(distances, math.Abs(vote-centres[bin]))
		}
		spreads[bin] = slices.Sorted(slices.Values(distances))[voters/2]
	}
	for bin := range bins {
		neighbours := slices.Concat(spreads[max(bin-8, 0):bin], spreads[bin+1:min(bin+9, bins)])
		spread := average(neighbours)
		if len(members) > 2 || bins == 1 {
			spread = max(spread, spreads[bin])
		}
		var kept []float64
		for member := range members {
			if value := at(member, bin); value < 1e30 && math.Abs(value-centres[bin]) <= max(tolerance, 16*spread) {
				kept = append(kept, value)
			}
		}
		outliers += len(members) - len(kept)
		mean = append(mean, average(kept))
		if centres[bin] == 1e30 {
			mean[bin] = math.NaN()
		}
	}
	return mean, outliers
}

func average(values []float64) (mean float64) {
	for _, value := range values {
		mean += value / float64(len(values))
	}
	return mean
}

// LostRows tells which rows of one sinogram had no beam, as tomo.PatchLost defines it, but from all the bins.
// The rows are finite, and in the order of their angles.
func LostRows(counts, dark []float32) []bool {
	var levels, steps []float64
	for row := range slices.Chunk(counts, len(dark)) {
		signal := make([]float64, len(dark))
		for bin := range signal {
			signal[bin] = float64(row[bin]) - float64(dark[bin])
			steps = append(steps, math.Abs(signal[bin]-signal[max(bin-1, 0)]))
		}
		levels = append(levels, average(signal))
	}
	lost, usual := make([]bool, len(levels)), average(levels)
	if usual <= average(steps) {
		return lost
	}
	for first, end := 0, 0; first < len(levels); first = end + 1 {
		for end = first; end < len(levels) && levels[end] < usual/4; {
			end++
		}
		for row := first; row < end; row++ {
			falls := first > 0 && levels[first] < levels[first-1]/4
			rises := end < len(levels) && levels[end-1] < levels[end]/4
			lost[row] = falls || rises || levels[row] < usual/200
		}
	}
	return lost
}

// PatchRows copies over each lost row the nearest that is not, and of two the earlier.
func PatchRows(sinogram []float32, lost []bool) (patched []float64) {
	bins := len(sinogram) / len(lost)
	for row := range lost {
		source := row
		for other := range lost {
			if !lost[other] && (lost[source] || math.Abs(float64(other-row)) < math.Abs(float64(source-row))) {
				source = other
			}
		}
		for _, value := range sinogram[source*bins:][:bins] {
			patched = append(patched, float64(value))
		}
	}
	return patched
}

// LitWeights returns tomo.WeighLit's weights for a half turn in even steps.
func LitWeights(lost []bool) []float64 {
	n := len(lost)
	weights, reach := make([]float64, n), max(float64(n)/18, 2.5)
	for row := range lost {
		if !lost[row] {
			weights[row]++
			continue
		}
		before, after := 1, 1
		for lost[(row-before+n)%n] {
			before++
		}
		for lost[(row+after)%n] {
			after++
		}
		if float64(before) <= reach {
			weights[(row-before+n)%n] += float64(after) / float64(before+after)
		}
		if float64(after) <= reach {
			weights[(row+after)%n] += float64(before) / float64(before+after)
		}
	}
	mean := average(weights)
	for row := range weights {
		weights[row] /= mean
	}
	return weights
}

// Overlap returns rows with tomo.WeighOverlap's weights, between zeros that bring the axis to within half a bin
// of their middle.
func Overlap(rows []float32, bins int, axis float64) (wide []float64) {
	left, right := axis+0.5, float64(bins)-axis-0.5
	near, zeros := min(left, right), make([]float64, int(math.Ceil(math.Abs(right-left))))
	taper := min(near, max(math.Abs(right-left), 16))
	// rise is the weight of a ray that is so far inside the nearer end.
	rise := func(inside float64) float64 {
		s := min(max(inside/taper, 0), 1)
		return s * s * (3 - 2*s)
	}
	for row := range slices.Chunk(rows, bins) {
		weighted := make([]float64, bins)
		for bin, value := range row {
			inside := float64(bin) + 0.5
			if right < left {
				inside = float64(bins) - inside
			}
			weighted[bin] = float64(value) * (1 + rise(inside) - rise(2*near-inside))
		}
		if right < left {
			wide = append(append(wide, weighted...), zeros...)
		} else {
			wide = append(append(wide, zeros...), weighted...)
		}
	}
	return wide
}

// Upright returns one detector row of a stack of (rows, angles, bins), after each projection has been turned so
// that an axis which leans by some degrees runs down its column in the middle row.
func Upright(stack []float32, angles, bins, row int, axis, degrees float64) (sinogram []float64) {
	rows := len(stack) / (angles * bins)
	sin, cos := math.Sincos(degrees * math.Pi / 180)
	middle := float64(rows-1) / 2
	for angle := range angles {
		for bin := range bins {
			t, z := float64(bin)-axis, float64(row)-middle
			x, y := axis+t*cos+z*sin, middle+z*cos-t*sin
			sum := 0.0
			for _, corner := range [4][2]float64{{0, 0}, {1, 0}, {0, 1}, {1, 1}} {
				cx, cy := math.Floor(x)+corner[0], math.Floor(y)+corner[1]
				at := (min(max(int(cy), 0), rows-1)*angles+angle)*bins + min(max(int(cx), 0), bins-1)
				sum += (1 - math.Abs(x-cx)) * (1 - math.Abs(y-cy)) * float64(stack[at])
			}
			sinogram = append(sinogram, sum)
		}
	}
	return sinogram
}
