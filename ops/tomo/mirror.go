package tomo

import "math"

// mirror is a symmetry of a scan. Angle i meets a pixel where angle first+end-1-i meets its mirror image, so one
// coordinate serves both. The zero value is no symmetry.
type mirror struct {
	flips      [2]int // 1 for the one of x and y that is reversed
	first, end int    // the angles that have a partner
}

// findMirror looks for angles that pair up from both ends of the list, as even steps do. Up to one at an end may
// be left over: a half turn from 0 lacks the partner of 0.
func (g Geometry) findMirror() mirror {
	const fewestAngles = 16
	height, width := g.SliceShape()
	x, y := g.axisPixel()
	n := len(g.Angles)
	if len(g.Axis) > 1 || n < fewestAngles {
		return mirror{}
	}
	for _, run := range [][2]int{{0, n}, {1, n}, {0, n - 1}} {
		angles := g.Angles[run[0]:run[1]]
		if x == float64(width-1)/2 && pairsAddUpTo(angles, math.Pi) {
			return mirror{[2]int{1, 0}, run[0], run[1]}
		}
		if y == float64(height-1)/2 && pairsAddUpTo(angles, 0) {
			return mirror{[2]int{0, 1}, run[0], run[1]}
		}
	}
	return mirror{}
}

func pairsAddUpTo(angles []float64, sum float64) bool {
	const slack = 1e-12 // radians: far below float32's rounding on the widest slice
	for i, angle := range angles {
		if math.Abs(math.Remainder(angle+angles[len(angles)-1-i]-sum, 2*math.Pi)) > slack {
			return false
		}
	}
	return true
}
