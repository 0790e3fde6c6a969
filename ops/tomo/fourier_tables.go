package tomo

import (
	"math"
	"math/cmplx"
	"slices"
)

const (
	// cutoff is where a row's Fourier series ends, in cycles per bin. Linear interpolation repeats the spectrum
	// past 1/2, and between here and its zero at 1 it passes less than 2%.
	cutoff = 7.0 / 8
	// margin is how many bins the interpolation reaches once its series is cut off.
	margin = 4
	// oversampling is the least size of the frequency grid, over that of the slice.
	oversampling = 1.5
	// bumpRadius and tileSide, in cells, are those of the shaders.
	bumpRadius = 2.5
	tileSide   = 4
)

// bump spreads a term over the grid. Its coefficients are a least-squares fit that keeps what wraps round into
// the slice under 0.07% at this oversampling.
func bump(cells float64) float64 {
	s := 1 - cells*cells/(bumpRadius*bumpRadius)
	return s * (0.046398 + s*(-0.186469+s*(1.192882+s*(-1.361021+s*1.308209))))
}

// fourierSizes are the lengths of the Fourier method's transforms.
type fourierSizes struct {
	period int    // of a row's series, in bins
	terms  int    // of that series, from frequency 0
	grid   [2]int // cells along x and y
}

func newFourierSizes(g Geometry, opts BackprojectOptions) (s fourierSizes) {
	height, width := g.SliceShape()
	x, y := g.referencePixel()
	// A pixel's ray lies within reach of the reference pixel's, and the detector's ends within extent of it.
	reach := math.Hypot(float64(x), float64(y))
	if axisX, axisY := g.axisPixel(); opts.Circle {
		reach = min(reach, opts.radius(g)+math.Hypot(axisX-float64(x), axisY-float64(y)))
	}
	reach += margin
	extent := reach
	if opts.AxisShift == nil {
		extent = 0
		for ray := range slices.Chunk(g.rays(), floatsPerRay) {
			foot := float64(ray[2])
			extent = max(extent, foot, float64(g.Bins)-foot)
		}
	}
	// The row's next repeat must stay out of reach, and bins that are out of reach themselves can be dropped.
	s.period = fastLength(reach + min(extent, reach) + 2)
	s.terms = int(cutoff * float64(s.period))
	for i, side := range [2]int{width, height} {
		// The floor bounds the terms of one spoke that fall on a tile of a narrow slice's grid.
		s.grid[i] = fastLength(max(oversampling*float64(side), float64(s.period)/16))
	}
	return s
}

// leastBindingBytes is what cannot be cut up: a row's window, a line of the grid, or a column of its tiles.
func (s fourierSizes) leastBindingBytes() int {
	return complexBytes * max(s.period, s.grid[0], tileSide*s.grid[1])
}

// fastLength returns a multiple of 2*tileSide that is at least n, and a power of two but for one small factor.
func fastLength(n float64) int {
	for scale := 2 * tileSide; ; scale *= 2 {
		for _, factor := range []int{8, 9, 10, 12, 14, 15} {
			if float64(factor*scale) >= n {
				return factor * scale
			}
		}
	}
}

// stepOf returns the way across the grid from each term of an angle's spoke to the next, in cells.
func (s fourierSizes) stepOf(angle float64) (u, v float64) {
	sin, cos := math.Sincos(angle)
	return offAxis(cos * float64(s.grid[0]) / float64(s.period)), offAxis(-sin * float64(s.grid[1]) / float64(s.period))
}

// offAxis keeps a step from zero, since it is a divisor.
func offAxis(step float64) float64 { return math.Copysign(max(math.Abs(step), 1e-12), step) }

// gains returns the factors for each column and row of a slice. They undo the shading that the bump causes, the
// offsets of the grid's cells, and the scale of the spokes.
func (s fourierSizes) gains(g Geometry) (columns []complex64, rows []float32) {
	// The bump's Fourier transform, by the midpoint rule.
	const nodes, step = 64, bumpRadius / 64
	shading := func(cycles float64) (sum float64) {
		for i := range nodes {
			at := (float64(i) + 0.5) * step
			sum += 2 * step * bump(at) * math.Cos(2*math.Pi*cycles*at)
		}
		return sum
	}
	height, width := g.SliceShape()
	x, y := g.referencePixel()
	for column := range width {
		cycles := float64(column-x) / float64(s.grid[0])
		columns = append(columns, complex64(cmplx.Rect(1/shading(cycles), math.Pi*cycles)))
	}
	for row := range height {
		sign := float64(1 - 2*((row-y)&1))
		rows = append(rows, float32(sign/shading(float64(row-y)/float64(s.grid[1]))/float64(2*s.period)))
	}
	return columns, rows
}
