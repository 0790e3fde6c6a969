package reference

import (
	"math"
	"slices"
)

// BeamScan is a fan or cone beam's geometry, in voxels.
type BeamScan struct {
	Scan
	SourceDistance float64
	// Rows is 0 for a fan.
	Rows      int
	CentreRow float64
}

// Weigh returns projections, (rows, angles, bins), times Feldkamp's cosine. The angles rise in even steps. If they
// cover less than a turn, Parker's weights and the arc's share of a half turn are applied too.
func (s BeamScan) Weigh(projections []float32) []float32 {
	n := len(s.Angles)
	step := (s.Angles[n-1] - s.Angles[0]) / float64(n-1)
	arc, d := step*float64(n), s.SourceDistance
	weighed := make([]float32, len(projections))
	for i, value := range projections {
		bin, angle, v := i%s.Bins, i/s.Bins%n, 0.0
		if s.Rows > 0 {
			v = float64(i/s.Bins/n) - s.CentreRow
		}
		u := float64(bin) - s.Axis[angle]
		weight := d / math.Sqrt(d*d+u*u+v*v)
		if arc < 2*math.Pi-step/2 {
			weight *= parker((float64(angle)+0.5)*step, math.Atan(u/d), arc) * arc / math.Pi
		}
		weighed[i] = float32(weight * float64(value))
	}
	return weighed
}

// parker is the weight of the ray at gamma from the central one, beta into an arc. It is measured again half a turn
// and twice gamma on, or was so half a turn less twice gamma before. Weights rise over at most 45°.
func parker(beta, gamma, arc float64) float64 {
	rise := func(x float64) float64 { return math.Pow(math.Sin(math.Pi/2*min(max(x, 0), 1)), 2) }
	share := func(own, other float64) float64 { // each is the way from its end of the arc
		taper := min(own+other, math.Pi/4)
		return (rise(own/taper) + 1 - rise(other/taper)) / 2
	}
	if later := beta + math.Pi + 2*gamma; later < arc {
		return share(beta, arc-later)
	}
	if earlier := beta - math.Pi + 2*gamma; earlier > 0 {
		return share(arc-beta, earlier)
	}
	return 1
}

// Backproject returns the slice that is level with one of the rows of (rows, angles, bins). For a cone, that row may be
// off the detector.
func (s BeamScan) Backproject(rows []float64, level int) []float64 {
	slice, d := make([]float64, s.Height*s.Width), s.SourceDistance
	for a, angle := range s.Angles {
		at := func(row, bin int) float64 {
			if s.Rows > 0 {
				row = min(max(row, 0), s.Rows-1)
			}
			if bin < 0 || bin >= s.Bins {
				return 0
			}
			return rows[(row*len(s.Angles)+a)*s.Bins+bin]
		}
		along := func(row int, u float64) float64 {
			left := math.Floor(u)
			return (left+1-u)*at(row, int(left)) + (u-left)*at(row, int(left)+1)
		}
		sin, cos := math.Sincos(angle)
		for i := range slice {
			x, y := float64(i%s.Width)-s.AxisX, float64(i/s.Width)-s.AxisY
			m := d / (d + x*sin + y*cos)
			u := s.Axis[a] + (x*cos-y*sin)*m
			if s.Rows == 0 {
				slice[i] += m * m * along(level, u)
				continue
			}
			v := s.CentreRow + (float64(level)-s.CentreRow)*m
			upper := math.Floor(v)
			slice[i] += m * m * ((upper+1-v)*along(int(upper), u) + (v-upper)*along(int(upper)+1, u))
		}
	}
	return slice
}

// Filtered returns projections that are weighed and filtered, ready for Backproject.
func (s BeamScan) Filtered(projections []float32, window string, edgePadding bool) (rows []float64) {
	for sinogram := range slices.Chunk(s.Weigh(projections), len(s.Angles)*s.Bins) {
		rows = append(rows, RampFilter(sinogram, s.Bins, window, edgePadding)...)
	}
	return rows
}
