package tomo

import (
	"cmp"
	"math"
	"slices"

	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/ops/internal/op"
)

// WeighAngles scales each row by its angle's share of the half turn, times the number of angles, so that
// [Filter]'s even scale is right for any angles: a repeated end, more than a half turn, or uneven steps.
// Even steps over a half or full turn have weights of 1. A missing wedge is spread over all the angles.
//
// sinogram is (angles, bins) or (slices, angles, bins), and angles are in radians. dst has the same shape,
// and may be sinogram itself. A nil dst gives scratch. It returns dst.
func WeighAngles(r *engine.Recorder, dst, sinogram *engine.Tensor[float32], angles []float64) *engine.Tensor[float32] {
	c := op.Begin(r, "tomo.WeighAngles")
	_, rows, bins := sinogramShape(c, "sinogram", sinogram)
	dst = sinogramOutput(c, dst, sinogram)
	if rows != len(angles) {
		c.Failf("sinogram has %d rows, but there are %d angles", rows, len(angles))
	}
	if c.Fail(Geometry{Bins: bins, Angles: angles}.Check()); c.Failed() {
		return dst
	}
	if dst != sinogram {
		r.Copy(dst, sinogram)
	}
	weights := angleWeights(angles)
	const even = 0.01 // lets through the rounding of angles in a file
	if slices.Min(weights) > 1-even && slices.Max(weights) < 1+even {
		return dst
	}
	for p := range pieces(r, dst, 0) {
		r.Dispatch(op.Kernel("tomo/weigh_rows", 0), engine.Grid{bins, p.angles, p.slices},
			struct{ Bins, Angles int }{bins, p.angles}, p.of(dst), engine.Constant(r, weights[p.firstAngle:][:p.angles]))
	}
	return dst
}

// angleWeights gives each direction half of the gaps on either side, shared equally among its angles.
func angleWeights(angles []float64) []float32 {
	n := len(angles)
	direction := func(i int) float64 { return angles[i] - math.Pi*math.Floor(angles[i]/math.Pi) }
	order := make([]int, n)
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(i, j int) int { return cmp.Compare(direction(i), direction(j)) })
	gaps := make([]float64, n) // after each angle in that order
	for k := range gaps {
		gaps[k] = direction(order[(k+1)%n]) - direction(order[k])
	}
	gaps[n-1] += math.Pi

	same := math.Pi / float64(n) / 16
	widest := slices.Index(gaps, slices.Max(gaps))
	if n > 1 {
		// The two angles beside a missing wedge would draw streaks if they stood for all of it.
		if second := slices.Sorted(slices.Values(gaps))[n-2]; second > same && gaps[widest] > 4*second {
			gaps[widest] = second
		}
	}
	total := 0.0
	for _, gap := range gaps {
		total += gap
	}
	weights := make([]float32, n)
	for first, end := widest+1, 0; first <= widest+n; first = end {
		share := gaps[(first-1)%n] / 2
		for end = first + 1; end <= widest+n && gaps[(end-1)%n] <= same; end++ {
			share += gaps[(end-1)%n]
		}
		share += gaps[(end-1)%n] / 2
		for k := first; k < end; k++ {
			weights[order[k%n]] = float32(share / total * float64(n) / float64(end-first))
		}
	}
	return weights
}
