package tomo

import (
	"cmp"
	"fmt"
	"math"
)

// Size limits. A stack may have any number of slices.
const (
	maxBins   = 1 << 16
	maxSide   = 1 << 16
	maxAngles = 1 << 20
	maxAxis   = 1 << 17 // either side of bin 0
)

// Grid says where the rotation axis lies in a slice.
type Grid string

// The grids.
const (
	// Centred puts the axis at the middle of the slice. It is the default.
	Centred Grid = "centred"
	// Silx puts it at pixel (axis, axis) whatever the slice's shape, as silx does.
	// With an axis for each angle, their mean is used.
	Silx Grid = "silx"
)

// Geometry describes a scan and the slice to make of it. A pixel is as wide as a bin.
//
// With the axis at pixel (ox, oy), the pixel in column x and row y meets a parallel beam's detector at
//
//	axis + (x-ox)*cos(angle) - (y-oy)*sin(angle)
type Geometry struct {
	// Bins is the width of the detector, at most 65,536.
	Bins int
	// Angles has the angle of each row of the sinogram, in radians and in any order. See [HalfTurn].
	Angles []float64
	// Axis is the detector coordinate of the rotation axis, with bin centres at whole numbers: one value,
	// or one for each angle. Empty means the detector's middle, (Bins-1)/2.
	Axis []float64
	// Height and Width are the slice's, at most 65,536. Zero means Bins.
	Height, Width int
	Grid          Grid
	// Beam is parallel unless it is set.
	Beam Beam

	addedBefore int // bins that Widened put before the detector's first
}

// HalfTurn returns n evenly spaced angles from 0 up to, but without, π.
func HalfTurn(n int) []float64 {
	angles := make([]float64, max(n, 0))
	for i := range angles {
		angles[i] = float64(i) * math.Pi / float64(n)
	}
	return angles
}

// SliceShape returns the height and width of a slice.
func (g Geometry) SliceShape() (height, width int) {
	return cmp.Or(g.Height, g.Bins), cmp.Or(g.Width, g.Bins)
}

// Check reports the first field that is out of range.
func (g Geometry) Check() error {
	if err := checkSinogram(len(g.Angles), g.Bins); err != nil {
		return err
	}
	if height, width := g.SliceShape(); min(height, width) < 1 || max(height, width) > maxSide {
		return fmt.Errorf("slice shape %dx%d, want 1 to %d each way", height, width, maxSide)
	}
	if g.Grid != "" && g.Grid != Centred && g.Grid != Silx {
		return fmt.Errorf("grid %q, want %s or %s", g.Grid, Centred, Silx)
	}
	if len(g.Axis) > 1 && len(g.Axis) != len(g.Angles) {
		return fmt.Errorf("%d axis positions, want 1 or one for each of the %d angles", len(g.Axis), len(g.Angles))
	}
	for _, axis := range g.Axis {
		if !(math.Abs(axis) <= maxAxis) {
			return fmt.Errorf("axis position %v, want %d to %d", axis, -maxAxis, maxAxis)
		}
	}
	for i, angle := range g.Angles {
		if math.IsNaN(angle) || math.IsInf(angle, 0) {
			return fmt.Errorf("angle %d is %v", i, angle)
		}
	}
	return g.Beam.check(g.reach())
}

func checkSinogram(angles, bins int) error {
	if bins < 1 || bins > maxBins {
		return fmt.Errorf("%d bins, want 1 to %d", bins, maxBins)
	}
	if angles < 1 || angles > maxAngles {
		return fmt.Errorf("%d angles, want 1 to %d", angles, maxAngles)
	}
	return nil
}

func (g Geometry) axisAt(angle int) float64 {
	if len(g.Axis) == 0 {
		return float64(g.Bins-1) / 2
	}
	return g.Axis[angle%len(g.Axis)]
}

// axisPixel returns where the axis lies in the slice.
func (g Geometry) axisPixel() (x, y float64) {
	if g.Grid != Silx {
		height, width := g.SliceShape()
		return float64(width-1) / 2, float64(height-1) / 2
	}
	drift := -float64(g.addedBefore)
	for _, axis := range g.Axis {
		drift += (axis - g.Axis[0]) / float64(len(g.Axis))
	}
	return g.axisAt(0) + drift, g.axisAt(0) + drift
}

// floatsPerRay is the size of the Ray in shaders/tomo/ray.glsl.
const floatsPerRay = 8

// referencePixel is the pixel that rays are given for. The middle keeps their products small.
func (g Geometry) referencePixel() (x, y int) {
	height, width := g.SliceShape()
	return width / 2, height / 2
}

// rays works out each angle's Ray in float64, since a shader's sine may be off in the fourth digit.
func (g Geometry) rays() []float32 {
	axisX, axisY := g.axisPixel()
	x, y := g.referencePixel()
	table := make([]float32, floatsPerRay*len(g.Angles))
	for i, angle := range g.Angles {
		sin, cos := math.Sincos(angle)
		for j, value := range [3]float64{cos, -sin, g.axisAt(i) + (float64(x)-axisX)*cos - (float64(y)-axisY)*sin} {
			coarse := float32(math.Round(value*64) / 64)
			table[floatsPerRay*i+j], table[floatsPerRay*i+4+j] = coarse, float32(value-float64(coarse))
		}
	}
	return table
}
