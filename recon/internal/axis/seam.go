package axis

import (
	"math"
	"math/cmplx"

	"gonum.org/v1/gonum/dsp/fourier"
	"gonum.org/v1/gonum/floats"
)

// A half turn has no opposite projections, and with few angles a grain moves many bins across the seam, which a
// straight line through each bin's values cannot follow. This file continues the sinogram in Fourier space instead.
//
// At one frequency ω, the projections' spectra are values of the object's 2-D spectrum along a circle. For an object
// within a radius R, two that are d apart are correlated by 2 J₁(R d) / (R d). The axis is the one under which the
// projections before the seam, and the mirror images of those after it, are most likely to be one such series.
// It is the consistency that Vo, Drakopoulos, Atwood and Reinhard (2014) test on a whole sinogram.

// fastSeam is the travel across the seam, in bins, from which straight lines are not trusted.
const fastSeam = 2

// A model is the correlation along a circle of some frequency.
type model struct {
	reach float64 // ω R
	still float64 // the variance of what does not turn, such as a holder about the axis, over that of the rest
	noise float64 // likewise
}

func (m model) covariance(angles []float64) [][]float64 {
	c := newMatrix(len(angles))
	for i, a := range angles {
		for j, b := range angles[:i+1] {
			correlation := 1.0
			if x := 2 * m.reach * math.Abs(math.Sin((a-b)/2)); x > 1e-6 {
				correlation = 2 * math.J1(x) / x
			}
			c[i][j], c[j][i] = correlation+m.still, correlation+m.still
		}
		c[i][i] += m.noise
	}
	return c
}

// seam is the projections on both sides of one view.
type seam struct {
	projections []int
	angles      []float64 // from the view, or for those after the first `before` from its opposite
	before      int
}

func (s *Search) seamAt(view float64) (m seam) {
	for side := range 2 {
		m.before = len(m.projections)
		direction := view + float64(side)*math.Pi
		for _, p := range s.nearest(direction, maxBlend) {
			m.projections, m.angles = append(m.projections, p), append(m.angles, wrap(s.angles[p]-direction))
		}
	}
	return m
}

// crossSeam improves an axis that is right to within the travel across the seam.
func (s *Search) crossSeam(rows []map[int][]float64, axis float64) float64 {
	m, reach := s.seamAt(s.views[0]), s.travel(s.seam)
	for range 2 { // the window has to be about the axis that it finds
		shift := s.likeliestShift(rows, m, axis, reach)
		if axis += shift; math.Abs(shift) < 0.25 {
			break
		}
		reach = 2
	}
	return axis
}

func (s *Search) likeliestShift(rows []map[int][]float64, m seam, axis, reach float64) float64 {
	fft := fourier.NewFFT(powerOfTwo(s.bins * 3 / 2))
	step := 2 * math.Pi / float64(fft.Len())
	// Beyond this frequency the two sides are all but unrelated.
	count := int(min(math.Pi/2, 2*math.Pi/s.travel(s.seam)) / step)
	spectra := make([][][]complex128, len(rows)) // by height, projection and frequency
	slopes, window := make([]float64, fft.Len()), s.window(axis)
	for h, height := range rows {
		for _, p := range m.projections {
			for x, weight := range window {
				slopes[x] = weight * (height[p][x+1] - height[p][x])
			}
			spectra[h] = append(spectra[h], append([]complex128(nil), fft.Coefficients(nil, slopes)[:count+1]...))
		}
	}
	terms := make([]complex128, count+1)
	for k := 1; k <= count; k++ {
		omega := step * float64(k)
		terms[k] = m.crossTerm(spectra, k, omega*float64(s.bins)/2) * cmplx.Rect(1, 2*omega*(axis-0.5))
	}

	best, most := 0.0, 0.0
	for shift := -reach; shift <= reach; shift += max(0.01, math.Abs(shift)/100) {
		likelihood, phase, turn := 0.0, complex(1, 0), cmplx.Rect(1, 2*step*shift)
		for _, term := range terms {
			likelihood, phase = likelihood+real(term*phase), phase*turn
		}
		if likelihood > most {
			best, most = shift, likelihood
		}
	}
	return best
}

// window weighs the slope between each bin and the next, evenly about the axis, so that both sides are cut alike.
func (s *Search) window(axis float64) []float64 {
	const taper = 0.2
	half := max(min(axis, float64(s.bins-1)-axis), 1)
	window := make([]float64, s.bins-1)
	for x := range window {
		inside := min(max((half-math.Abs(float64(x)+0.5-axis))/(taper*half), 0), 1)
		window[x] = inside * inside * (3 - 2*inside)
	}
	return window
}

// crossTerm returns the part of one frequency's log-likelihood that depends on the axis, for an axis at 0.
// The model is the one that best explains each side by itself.
func (m seam) crossTerm(spectra [][][]complex128, k int, reach float64) complex128 {
	n := len(m.projections)
	products := newMatrix(n)
	for _, height := range spectra {
		for i := range n {
			for j := range n {
				products[i][j] += real(height[i][k] * cmplx.Conj(height[j][k]))
			}
		}
	}
	best, variance := m.bestModel(products, reach)
	if !(variance > 0) {
		return 0
	}
	inverse := best.covariance(m.angles)
	invert(inverse)
	var term complex128
	for _, height := range spectra {
		for i := range m.before {
			for j := m.before; j < n; j++ {
				term += complex(inverse[i][j]/variance, 0) * height[i][k] * height[j][k]
			}
		}
	}
	return term
}

// bestModel changes one parameter at a time. reach is that of an object as wide as the detector.
func (m seam) bestModel(products [][]float64, reach float64) (best model, variance float64) {
	least := math.Inf(1)
	try := func(candidate model) {
		squares, logDeterminant := 0.0, 0.0
		for _, side := range [2][2]int{{0, m.before}, {m.before, len(m.angles)}} {
			inverse := candidate.covariance(m.angles[side[0]:side[1]])
			logDeterminant += invert(inverse)
			for i, row := range inverse {
				squares += floats.Dot(row, products[side[0]+i][side[0]:side[1]])
			}
		}
		if cost := float64(len(m.angles))*math.Log(squares) + logDeterminant; cost < least {
			least, best, variance = cost, candidate, squares
		}
	}
	for _, still := range []float64{0, 30} {
		for _, noise := range []float64{0.0003, 0.005, 0.06, 1} {
			try(model{reach, still, noise})
		}
	}
	for _, share := range []float64{0.5, 2} {
		try(model{share * reach, best.still, best.noise})
	}
	return best, variance
}

func newMatrix(n int) [][]float64 {
	rows := make([][]float64, n)
	for i := range rows {
		rows[i] = make([]float64, n)
	}
	return rows
}

// invert works in place on a positive definite matrix, which needs no pivoting.
func invert(a [][]float64) (logDeterminant float64) {
	for k, row := range a {
		pivot := row[k]
		logDeterminant += math.Log(pivot)
		row[k] = 1
		floats.Scale(1/pivot, row)
		for i, other := range a {
			if factor := other[k]; i != k {
				other[k] = 0
				floats.AddScaled(other, -factor, row)
			}
		}
	}
	return logDeterminant
}

func powerOfTwo(least int) int { return 1 << int(math.Ceil(math.Log2(float64(least)))) }
