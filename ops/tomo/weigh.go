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
	_, bins := sinogramAt(c, "sinogram", sinogram, angles)
	dst = sinogramOutput(c, dst, sinogram)
	if c.Failed() {
		return dst
	}
	if dst != sinogram {
		r.Copy(dst, sinogram)
	}
	weights := angleWeights(angles)
	if weights == nil {
		return dst
	}
	for p := range pieces(r, dst, 0) {
		r.Dispatch(op.Kernel("tomo/weigh_rows", 0), engine.Grid{bins, p.angles, p.slices},
			struct{ Bins, Angles int }{bins, p.angles}, p.of(dst), engine.Constant(r, weights[p.firstAngle:][:p.angles]))
	}
	return dst
}

// WeighLit is [WeighAngles] for sinograms that have lost some rows. Those become 0, and the weight of each goes
// to the rows on either side, more to the nearer. A row stands in for others up to 10° or 2.5 steps away. What is
// further from any is a missing wedge, and is spread over all the angles.
//
// lost is (angles) or (slices, angles), and is not 0 for a lost row. See [PatchLost].
func WeighLit(r *engine.Recorder, dst, sinogram *engine.Tensor[float32], angles []float64, lost *engine.Tensor[uint32]) *engine.Tensor[float32] {
	c := op.Begin(r, "tomo.WeighLit")
	leading, bins := sinogramAt(c, "sinogram", sinogram, angles)
	n := len(angles)
	dst = sinogramOutput(c, dst, sinogram)
	c.Shape("lost", lost, append(leading, n)...)
	c.Apart("dst", dst, lost)
	if c.Failed() {
		return dst
	}
	if dst != sinogram {
		r.Copy(dst, sinogram)
	}
	directions, stack := engine.Constant(r, directionTable(angles)), dst.Reshape(-1, n, bins)
	reach := 1.001 * max(math.Pi/18, 2.5*math.Pi/float64(n)) // clear of even steps, which rounding would decide
	for first, end := range r.Split(stack.Shape()[0], floatBytes*n*bins, floatBytes*n) {
		count := end - first
		shares := engine.Scratch[float32](r, count, n)
		r.Dispatch(op.Kernel("tomo/lit_shares", 0), engine.Grid{n, count}, struct {
			Angles int
			Reach  float32
		}{n, float32(reach)}, shares, lost.Reshape(-1, n).Slice(first, end), directions)
		means := rowMeans(r, shares)
		for from, to := range r.Split(n, floatBytes*bins) {
			r.Dispatch(op.Kernel("tomo/lit_weigh", 4+bins/rowThreads), engine.Grid{rowThreads, to - from, count},
				struct{ Bins, Angles, FirstAngle, AllAngles int }{bins, to - from, from, n},
				piece{first, count, from, to - from}.of(stack), shares, means)
		}
	}
	return dst
}

// directionTable lays out the Directions of shaders/tomo/lit_shares.comp.
func directionTable(angles []float64) (table []uint32) {
	weights := angleWeights(angles)
	order, gaps := sortAround(angles, math.Pi)
	for k, index := range order {
		weight := float32(1)
		if weights != nil {
			weight = weights[index]
		}
		table = append(table, uint32(index), math.Float32bits(weight), math.Float32bits(float32(max(gaps[k], 1e-9))))
	}
	return table
}

// sinogramAt checks that t is one sinogram or a stack, with a row for each of some finite angles.
func sinogramAt(c op.Call, name string, t *engine.Tensor[float32], angles []float64) (leading []int, bins int) {
	leading, rows, bins := sinogramShape(c, name, t)
	if rows != len(angles) {
		c.Failf("%s has %d rows, but there are %d angles", name, rows, len(angles))
	}
	c.Fail(Geometry{Bins: bins, Angles: angles}.Check())
	return leading, bins
}

// sortAround returns the angles' indices as they go round a period, and the gap after each.
func sortAround(angles []float64, period float64) (order []int, gaps []float64) {
	n := len(angles)
	direction := func(i int) float64 { return angles[i] - period*math.Floor(angles[i]/period) }
	order, gaps = make([]int, n), make([]float64, n)
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(i, j int) int { return cmp.Compare(direction(i), direction(j)) })
	for k := range gaps {
		gaps[k] = direction(order[(k+1)%n]) - direction(order[k])
	}
	gaps[n-1] += period
	return order, gaps
}

// angleWeights gives each direction half of the gaps on either side, shared equally among its angles.
// It returns nil if all are 1.
func angleWeights(angles []float64) []float32 {
	n := len(angles)
	order, gaps := sortAround(angles, math.Pi)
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
	const even = 0.01 // lets through the rounding of angles in a file
	if slices.Min(weights) > 1-even && slices.Max(weights) < 1+even {
		return nil
	}
	return weights
}
