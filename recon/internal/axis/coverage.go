package axis

import (
	"math"
	"slices"
)

// A Gap is a run of directions with no projection, in radians.
type Gap struct{ From, Width float64 }

// Gaps lists, from the widest, the gaps that would streak a slice: those of over 4° and 4.5 usual steps.
// Angles that are a period apart count as the same direction.
func Gaps(angles []float64, period float64) (gaps []Gap) {
	all := between(angles, period)
	var steps []float64
	for _, gap := range all {
		if gap.Width > period/float64(len(all))/16 { // others are between repeats of one direction
			steps = append(steps, gap.Width)
		}
	}
	if len(steps) < 2 {
		return nil
	}
	// The upper quartile allows for interlaced and random angles.
	least := max(4*math.Pi/180, 4.5*steps[(len(steps)+2)/4])
	return slices.DeleteFunc(all, func(gap Gap) bool { return gap.Width <= least })
}

// FullTurn reports whether nearly every direction has projections near its opposite as well.
func FullTurn(angles []float64) bool {
	return between(angles, turn)[0].Width <= math.Pi/5
}

// between returns the gap after each angle, from the widest.
func between(angles []float64, period float64) []Gap {
	gaps := make([]Gap, len(angles))
	for i, angle := range angles {
		gaps[i].From = angle - period*math.Floor(angle/period)
	}
	slices.SortFunc(gaps, func(a, b Gap) int { return byMagnitude(a.From, b.From) })
	for i := range gaps {
		gaps[i].Width = gaps[(i+1)%len(gaps)].From - gaps[i].From
	}
	gaps[len(gaps)-1].Width += period
	slices.SortStableFunc(gaps, func(a, b Gap) int { return byMagnitude(b.Width, a.Width) })
	return gaps
}
