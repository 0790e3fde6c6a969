package reference

import (
	"math"
	"slices"
)

// habits are a column's, as in shaders/tomo/column.glsl.
type habits struct{ level, roughness, straying, gap float64 }

// columns gives the habits of a sinogram's columns. Its ends repeat.
type columns []habits

func (c columns) at(bin int) habits { return c[min(max(bin, 0), len(c)-1)] }

// side returns the median of something over some columns from a bin on, without it.
func side(bin, direction, count int, of func(bin int) float64) float64 {
	var values []float64
	for i := 1; i <= count; i++ {
		values = append(values, of(bin+i*direction))
	}
	return ranked(count/2, values...)
}

// habitsOf looks at every angle, or at 16 runs of 64 if there are more. scatter is a ratio that chance does not reach.
func habitsOf(sinogram []float64, bins int) (c columns, scatter float64) {
	angles := len(sinogram) / bins
	runs, length, stride := 1, angles, 0
	if angles > 16*64 {
		runs, length, stride = 16, 64, (angles-64)/15
	}
	for bin := range bins {
		at := func(angle, step int) float64 {
			other := max(bin+step, -bin-step)
			return sinogram[angle*bins+min(other, 2*(bins-1)-other)]
		}
		bend := func(a int) float64 { return math.Abs(at(a-1, 0) - 2*at(a, 0) + at(a+1, 0)) }
		residual := func(a int) float64 { return at(a, 0) - (at(a, -1)+at(a, 1))/2 }
		var h habits
		var mean, square float64
		seen := float64(runs * (length - 2))
		for run := range runs {
			for i := 1; i < length-1; i++ {
				a := run*stride + i
				h.level += ranked(1, at(a-1, 0), at(a, 0), at(a+1, 0)) / seen
				h.gap += math.Abs(at(a, 1)-at(a, -1)) / seen
				steady := ranked(1, residual(a-1), residual(a), residual(a+1))
				mean, square = mean+steady/seen, square+steady*steady/seen
				if i > 3 {
					h.roughness += min(bend(a), bend(a-3)) / float64(runs*(length-5))
				}
			}
		}
		h.straying = math.Sqrt(max(square-mean*mean, 0))
		c = append(c, h)
	}
	return c, 1.3 * math.Exp(6.3/math.Sqrt(float64(runs*(length-5))))
}

func (c columns) isBad(bin int, scatter float64) bool {
	own, left, right := c[bin], -1, 1
	if bin == 0 {
		left = 1
	} else if bin == len(c)-1 {
		right = -1
	}
	roughness := func(b int) float64 { return c.at(b).roughness }
	higher := func(of func(int) float64) float64 { return max(side(bin, left, 9, of), side(bin, right, 9, of)) }
	liveliest := func(direction int) float64 {
		near := side(bin, direction, 9, roughness)
		if own.roughness > 1e-5 || left == right {
			return near
		}
		return max(near, side(bin+9*direction, direction, 9, roughness), side(bin+18*direction, direction, 9, roughness))
	}
	lively := min(liveliest(left), liveliest(right))
	noisy := max(roughness(1), roughness(len(c)-2)) > 1e-5 && (left != right || roughness(bin+left) > 0.6*lively)
	stuck := noisy && lively > 0.0005 && 2*scatter*own.roughness < lively
	dimness := math.Exp(min(max(own.level-higher(func(b int) float64 { return c.at(b).level }), 0), 3) / 2)
	flickers := own.roughness > max(scatter*dimness*higher(roughness), 0.45*own.gap, 0.005)
	usual := higher(func(b int) float64 { return c.at(b).straying })
	strays := left != right && own.straying > 1.5*max(scatter*dimness*usual, own.gap, 0.005)
	return stuck || flickers || strays
}

// FillBadColumns follows the rule of tomo.BadColumns on one sinogram of at least 12 angles and bins.
func FillBadColumns(sinogram []float32, bins int) (filled []float64, bad []int) {
	filled = Widen(sinogram)
	c, scatter := habitsOf(filled, bins)
	var good []int
	for bin := range bins {
		if c.isBad(bin, scatter) {
			bad = append(bad, bin)
		} else {
			good = append(good, bin)
		}
	}
	for _, bin := range bad {
		next, _ := slices.BinarySearch(good, bin)
		left, right := good[max(next-1, 0)], good[min(next, len(good)-1)]
		for row := range slices.Chunk(filled, bins) {
			row[bin] = row[left] + (row[right]-row[left])*float64(bin-left)/float64(max(right-left, 1))
		}
	}
	return filled, bad
}

// jumpAt returns the step from a bin to the next, less the slope, or 0 if that is no stripe's edge.
func (c columns) jumpAt(bin int) float64 {
	slope := func(b int) float64 { return c.at(b+1).level - c.at(b).level }
	unevenness := func(direction int) float64 {
		return side(bin, direction, 9, func(b int) float64 { return math.Abs(slope(b+direction) - slope(b)) })
	}
	for _, count := range []int{3, 9} {
		left, right := side(bin, -1, count, slope), side(bin, 1, count, slope)
		jump := slope(bin) - (left+right)/2
		if math.Abs(jump) > max(4*(math.Abs(left-right)+max(unevenness(-1), unevenness(1))), 0.005) {
			return jump
		}
	}
	return 0
}

// SubtractStripes follows the rule of tomo.AllStripes for wide stripes, with no axis, on one sinogram.
func SubtractStripes(sinogram []float32, bins int) []float64 {
	type edge struct {
		first, end int
		rise       float64
	}
	levelled := Widen(sinogram)
	c, _ := habitsOf(levelled, bins)
	var edges []edge
	for bin := range bins {
		jump, last := c.jumpAt(bin), len(edges)-1
		switch {
		case last >= 0 && edges[last].end == bin && jump*edges[last].rise > 0:
			edges[last].end, edges[last].rise = bin+1, edges[last].rise+jump
		case jump != 0:
			edges = append(edges, edge{bin, bin + 1, jump})
		}
	}
	var opening edge
	for _, e := range edges {
		inReach := opening.rise != 0 && e.first-opening.first <= 128
		leak := opening.rise + e.rise
		if inReach && math.Abs(leak) < 0.35*max(math.Abs(opening.rise), math.Abs(e.rise)) {
			offset := 0.0
			for bin := opening.first + 1; bin < e.end; bin++ {
				if offset -= leak / float64(e.end-opening.first); bin <= opening.end || bin > e.first {
					offset += c.jumpAt(bin - 1)
				}
				for row := range slices.Chunk(levelled, bins) {
					row[bin] -= offset
				}
			}
			opening = edge{}
		} else if !inReach || math.Abs(e.rise) > 0.35*math.Abs(opening.rise) {
			opening = e
		}
	}
	return levelled
}

// RemoveAllStripes is FillBadColumns, SubtractStripes and RemoveRings, with each result rounded as on a device.
func RemoveAllStripes(sinogram []float32, bins, window int) []float64 {
	filled, _ := FillBadColumns(sinogram, bins)
	return RemoveRings(Narrow(SubtractStripes(Narrow(filled), bins)), bins, window)
}
