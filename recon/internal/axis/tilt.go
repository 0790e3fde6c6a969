package axis

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// A Line is an axis on the detector.
type Line struct {
	// Axis is its column at the middle row, and Tilt its angle in radians, positive if the column grows with the row.
	Axis, Tilt float64
}

// Lean fits a line to the axis that each height gives by itself. rows are those heights, from the detector's middle,
// and row is as for Find, but is asked only for TiltProjections.
// A tilt also moves a feature from one row to another, so this is a first guess for RefineTilt.
// doubt is the standard error of its tilt, and infinite if fewer than four heights show anything.
func (s *Search) Lean(rows []float64, row func(height, projection int) []float64) (line Line, doubt float64) {
	line.Axis = float64(s.bins-1) / 2
	if s.blind() {
		return line, math.Inf(1)
	}
	s = s.forTilt()
	var heights, axes []float64
	for h, prepared := range s.prepare(len(rows), row) {
		one := []map[int][]float64{prepared}
		best := s.bestFit(one)
		estimate := Estimate{Axis: best.axis, Doubt: s.doubt(best)}
		if s.fullTurn && estimate.Doubt != "" {
			estimate = s.findOffset(one, estimate)
		}
		if estimate.Doubt == "" || best.match >= weakMatch {
			heights, axes = append(heights, rows[h]), append(axes, estimate.Axis)
		}
	}
	if len(heights) < 4 {
		return line, math.Inf(1)
	}
	// Theil and Sen's medians, since a height may have matched the wrong peak.
	var slopes, misses []float64
	for i := range heights {
		for j := range i {
			slopes = append(slopes, (axes[i]-axes[j])/(heights[i]-heights[j]))
		}
	}
	slope := median(slopes)
	floats.AddScaled(axes, -slope, heights)
	line = Line{Axis: median(axes), Tilt: math.Atan(slope)}
	for _, axis := range axes {
		misses = append(misses, math.Abs(axis-line.Axis))
	}
	floats.AddConst(-floats.Sum(heights)/float64(len(heights)), heights)
	return line, 1.5 * median(misses) / floats.Norm(heights, 2)
}

func median(values []float64) float64 {
	sorted := slices.Sorted(slices.Values(values))
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}

// TiltProjections lists the few that Lean and RefineTilt need, in rising order.
func (s *Search) TiltProjections() []int { return s.forTilt().Projections() }

// forTilt has up to three views, each made of two projections, since every scan is checked for tilt.
func (s *Search) forTilt() *Search {
	few, count := *s, min(len(s.views), 3)
	few.views, few.closest = nil, map[float64][]int{}
	for i := range count {
		view := s.views[i*len(s.views)/count]
		few.views = append(few.views, view)
		few.closest[view], few.closest[view+math.Pi] = s.nearest(view, 2), s.nearest(view+math.Pi, 2)
	}
	return &few
}

// An image has a detector's rows, with nil for those that were not read.
type image [][]float64

// RefineTilt finds the line, near a guess, about which opposite projections are mirror images in two dimensions.
// row returns the line integrals of one of TiltProjections in one of the detector's rows, or nil for a row that was
// not read. gain is the share of the mismatch about the best upright line that the tilt takes away.
func (s *Search) RefineTilt(guess Line, rows int, row func(row, projection int) []float64) (line Line, gain float64) {
	smoothing := min(max(1, float64(s.bins)/1024, s.travel(s.seam)/2), max(1, float64(s.bins)/32))
	var pairs [][2]image
	for _, view := range s.forTilt().views {
		pairs = append(pairs, [2]image{s.image(view, smoothing, rows, row), s.image(view+math.Pi, smoothing, rows, row)})
	}
	line, leaning := descend(pairs, guess, true)
	_, upright := descend(pairs, Line{Axis: line.Axis}, false)
	if !(leaning < upright) {
		return Line{Axis: line.Axis}, 0
	}
	return line, 1 - leaning/upright
}

// image estimates the projection in a direction, smoothed so that interpolating it takes away little noise:
// otherwise lines that fall between pixels would seem to fit best.
func (s *Search) image(direction, smoothing float64, rows int, row func(row, projection int) []float64) image {
	projections, weights := s.blend(direction, 0)
	kernel := slopeKernel(smoothing)
	for i := range kernel {
		x := float64(i-len(kernel)/2) / smoothing
		kernel[i] = math.Exp(-x * x / 2)
	}
	floats.Scale(1/floats.Sum(kernel), kernel)
	across := make(image, rows)
	for y := range across {
		if row(y, projections[0]) == nil {
			continue
		}
		profile := make([]float64, s.bins)
		for k, p := range projections {
			floats.AddScaled(profile, weights[k], despeckle(row(y, p)))
		}
		across[y] = slices.Repeat([]float64{math.NaN()}, s.bins)
		for x := range s.bins - len(kernel) + 1 {
			across[y][x+len(kernel)/2] = floats.Dot(kernel, profile[x:][:len(kernel)])
		}
	}
	smooth := make(image, rows)
	for y := 1; y < rows-1; y++ {
		if across[y-1] != nil && across[y] != nil && across[y+1] != nil {
			smooth[y] = floats.AddTo(make([]float64, s.bins), across[y-1], across[y+1])
			floats.AddScaled(smooth[y], 2, across[y])
		}
	}
	return smooth
}

func (m image) pixels() (n int) {
	for _, row := range m {
		n += len(row)
	}
	return n
}

// at interpolates, and gives NaN where a pixel is missing.
func (m image) at(x, y float64) float64 {
	if !(y >= 0 && y < float64(len(m)-1) && x >= 0) {
		return math.NaN()
	}
	column, above, below := int(x), m[int(y)], m[int(y)+1]
	if column+1 >= min(len(above), len(below)) {
		return math.NaN()
	}
	right, down := x-float64(column), y-math.Floor(y)
	return (1-down)*((1-right)*above[column]+right*above[column+1]) + down*((1-right)*below[column]+right*below[column+1])
}

// descend takes Gauss and Newton's steps, and returns the line with the variance of the differences about it.
func descend(pairs [][2]image, line Line, turns bool) (Line, float64) {
	const mostSteps, settled = 20, 0.005 // bins
	variance := math.NaN()
	for range mostSteps {
		c := moments(pairs, line)
		variance = c[2][2]
		step, lever := Line{Axis: -c[0][2] / c[0][0]}, math.Sqrt(c[1][1]/c[0][0])
		if turns {
			determinant := c[0][0]*c[1][1] - c[0][1]*c[0][1]
			step = Line{(c[0][1]*c[1][2] - c[1][1]*c[0][2]) / determinant, (c[0][1]*c[0][2] - c[0][0]*c[1][2]) / determinant}
		}
		moved := math.Abs(step.Axis) + lever*math.Abs(step.Tilt)
		if !(moved > settled) {
			break
		}
		line = Line{line.Axis + step.Axis, line.Tilt + step.Tilt}
	}
	return line, variance
}

// moments returns the covariances of three things over the pixels: how the difference between mirrored points
// changes with the axis, how it changes with the tilt, and that difference. Its mean is a drift of the beam.
func moments(pairs [][2]image, line Line) (c [3][3]float64) {
	const mostPoints = 50_000
	sin, cos := math.Sincos(line.Tilt)
	var sums [3]float64
	count, stride := 0.0, 1+len(pairs)*pairs[0][0].pixels()/mostPoints
	for _, pair := range pairs {
		middle := float64(len(pair[0])-1) / 2
		for y, values := range pair[0] {
			// Points are off the grid, so that an upright line is interpolated as much as any other.
			z := float64(y) + 0.25 - middle
			for x := y % stride; x < len(values); x += stride {
				t := float64(x) + 0.25 - line.Axis
				var v [3]float64
				for side, sign := range [2]float64{1, -1} {
					m, dx, dy := pair[side], sign*t*cos+z*sin, z*cos-sign*t*sin
					px, py := line.Axis+dx, middle+dy
					slopeX, slopeY := (m.at(px+1, py)-m.at(px-1, py))/2, m.at(px, py+0.5)-m.at(px, py-0.5)
					v[0] += sign * slopeX
					v[1] += sign * (slopeX*dy - slopeY*dx)
					v[2] += sign * m.at(px, py)
				}
				if math.IsNaN(v[0] + v[1] + v[2]) {
					continue
				}
				count++
				for i := range v {
					sums[i] += v[i]
					for j := range v {
						c[i][j] += v[i] * v[j]
					}
				}
			}
		}
	}
	for i := range c {
		for j := range c {
			c[i][j] = (c[i][j] - sums[i]*sums[j]/count) / count
		}
	}
	return c
}
