// Package axis finds the rotation axis of a parallel-beam scan.
//
// A projection is the mirror image, about the axis, of the one half a turn later. The search builds such
// opposite pairs, by interpolation in a full turn and by extrapolation to the seam of a half turn, and finds the
// mirror that matches their slopes best. It needs a few dozen projections, and works in float64 on the host.
//
// seam.go is for a half turn of few angles, offset.go for an axis near the detector's end, and tilt.go for one
// that leans. coverage.go tells what the angles leave out.
package axis

import (
	"cmp"
	"math"
	"slices"
)

const (
	turn = 2 * math.Pi
	// maxViews is how many directions of a full turn are compared with their opposites.
	maxViews = 12
	// maxBlend is how many projections go into one side of a half turn's seam.
	maxBlend = 12
)

// Search is a plan for one scan's angles.
type Search struct {
	bins   int
	angles []float64
	step   float64   // the mean, leaving out the widest gap
	seam   float64   // by how much the best two projections miss being opposite
	views  []float64 // directions that have projections near them and near their opposites

	fullTurn bool
	closest  map[float64][]int // to each view and its opposite, as nearest gives them
}

// NewSearch takes at least one finite angle, in radians and in any order.
func NewSearch(angles []float64, bins int) *Search {
	s := &Search{bins: bins, angles: angles, fullTurn: FullTurn(angles), closest: map[float64][]int{}}
	n := len(angles)
	sorted := make([]float64, n)
	for i, angle := range angles {
		sorted[i] = wrap(angle)
	}
	slices.Sort(sorted)
	widest := sorted[0] + turn - sorted[n-1]
	misses := make([]float64, n) // from each angle's opposite to the nearest angle
	for i, angle := range sorted {
		widest = max(widest, angle-sorted[max(i-1, 0)])
		opposite := wrap(angle + math.Pi)
		at, _ := slices.BinarySearch(sorted, opposite)
		misses[i] = slices.MinFunc([]float64{wrap(sorted[at%n] - opposite), wrap(sorted[(at+n-1)%n] - opposite)}, byMagnitude)
	}
	s.step = max((turn-widest)/float64(max(n-1, 1)), 1e-9)
	s.seam = math.Abs(slices.MinFunc(misses, byMagnitude))

	var views []float64
	for i, miss := range misses {
		if math.Abs(miss) <= s.seam+s.step/4 {
			views = append(views, math.Mod(sorted[i]+miss/2+turn+s.step/8, math.Pi)-s.step/8)
		}
	}
	slices.Sort(views)
	views = slices.CompactFunc(views, func(a, b float64) bool { return math.Abs(a-b) < s.step/4 })
	count := min(len(views), maxViews)
	for i := range count {
		s.views = append(s.views, views[i*len(views)/count])
	}
	for _, view := range s.views {
		s.closest[view], s.closest[view+math.Pi] = s.sortNearest(view), s.sortNearest(view+math.Pi)
	}
	return s
}

// wrap brings an angle into [-π, π].
func wrap(angle float64) float64 { return math.Remainder(angle, turn) }

func byMagnitude(a, b float64) int { return cmp.Compare(math.Abs(a), math.Abs(b)) }

// MissingWedge returns, in radians, how far the angles fall short of a half turn. It is 0 for a few steps.
func (s *Search) MissingWedge() float64 {
	if s.seam < 3.5*s.step {
		return 0
	}
	return s.seam - s.step
}

// Projections lists those that Find needs, in rising order.
func (s *Search) Projections() (needed []int) {
	for _, view := range s.views {
		needed = slices.Concat(needed, s.nearest(view, maxBlend), s.nearest(view+math.Pi, maxBlend))
	}
	slices.Sort(needed)
	return slices.Compact(needed)
}

// nearest returns up to count projections, the closest to a view or its opposite first.
func (s *Search) nearest(direction float64, count int) []int {
	return s.closest[direction][:min(count, len(s.closest[direction]))]
}

// sortNearest finds as many as can be of use. Many views need only two each.
func (s *Search) sortNearest(view float64) []int {
	count := min(max(2, maxBlend/len(s.views)), max(1, len(s.angles)/2))
	var best []int
	for i, angle := range s.angles {
		at, _ := slices.BinarySearchFunc(best, wrap(angle-view), func(j int, away float64) int {
			return cmp.Or(byMagnitude(wrap(s.angles[j]-view), away), -1)
		})
		if at < count {
			best = slices.Insert(best, at, i)[:min(len(best)+1, count)]
		}
	}
	return best
}

// blend returns the projections and weights that estimate a view, by a straight line through each bin's values.
// Smoothed over that many bins, a feature at the detector's edge changes about linearly across them.
func (s *Search) blend(view, smoothing float64) (projections []int, weights []float64) {
	projections = s.nearest(view, 2+int(min(smoothing/s.travel(s.step), maxBlend)))
	n := float64(len(projections))
	mean, spread := 0.0, s.step*s.step/1000 // not 0, since angles may repeat
	for _, i := range projections {
		mean += wrap(s.angles[i]-view) / n
	}
	for _, i := range projections {
		away := wrap(s.angles[i]-view) - mean
		weights, spread = append(weights, away), spread+away*away
	}
	for k, away := range weights {
		weights[k] = 1/n - mean*away/spread
	}
	return projections, weights
}

// travel is the most bins that a point in view moves while the sample turns by an angle.
func (s *Search) travel(angle float64) float64 { return angle * float64(s.bins) / 2 }
