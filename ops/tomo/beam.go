package tomo

import (
	"cmp"
	"errors"
	"fmt"
	"math"
)

// Limits of a beam.
const (
	maxRows           = 1 << 16
	maxSourceDistance = 1e12
)

// Beam says how the rays spread from the source. The zero value is a parallel beam. See [FanBeam] and [ConeBeam].
//
// Lengths are in voxels. A voxel is a detector pixel scaled to the axis: the pixel's size times the distance from the
// source to the axis, over that from the source to the detector. The detector is flat.
//
// A point x to the right of the axis, y down from it, and z slices past the level of the source has
//
//	t = x*cos(angle) - y*sin(angle)
//	s = x*sin(angle) + y*cos(angle)
//
// The source is at t = 0, s = -SourceDistance, so the point's shadow falls at
//
//	bin = axis + t*SourceDistance/(SourceDistance+s)
//	row = CentreRow + z*SourceDistance/(SourceDistance+s)
//
// A scanner that turns the other way takes negated angles.
type Beam struct {
	// SourceDistance is from the source to the axis, and must clear the slice's corners. 0 is a parallel beam.
	SourceDistance float64
	// Rows is the height of a cone beam's detector, at most 65,536. Its projections are (Rows, angles, bins).
	// 0 is a fan or parallel beam, in which each sinogram makes one slice, and the fields below are 0.
	Rows int
	// CentreRow is the row that is level with the source, with rows' centres at whole numbers.
	// It may be off the detector.
	CentreRow float64
	// FirstSlice and Slices place a cone beam's volume: slice k is level with row FirstSlice+k, so its z is
	// FirstSlice+k-CentreRow. A Slices of 0 means Rows.
	FirstSlice, Slices int
}

// FanBeam returns a beam that spreads within each slice, from a source that is sourceDistance voxels from the axis.
func FanBeam(sourceDistance float64) Beam { return Beam{SourceDistance: sourceDistance} }

// ConeBeam returns a beam from a source that is sourceDistance voxels from the axis, and level with the middle of the
// detector's rows. Its volume has a slice for each row.
func ConeBeam(sourceDistance float64, rows int) Beam {
	return Beam{SourceDistance: sourceDistance, Rows: rows, CentreRow: float64(rows-1) / 2}
}

// IsParallel reports whether the rays do not spread.
func (b Beam) IsParallel() bool { return b.SourceDistance == 0 }

// IsCone reports whether the rays cross from slice to slice.
func (b Beam) IsCone() bool { return b.Rows != 0 }

// sliceCount is the depth of a cone beam's volume.
func (b Beam) sliceCount() int { return cmp.Or(b.Slices, b.Rows) }

// check reports the first field that is out of range, for a slice whose corners are reach pixels from the axis.
func (b Beam) check(reach float64) error {
	switch {
	case !(b.SourceDistance >= 0 && b.SourceDistance <= maxSourceDistance):
		return fmt.Errorf("a source distance of %v voxels, want 0 to %g", b.SourceDistance, maxSourceDistance)
	case b.IsParallel() && b != Beam{}:
		return errors.New("the beam has a cone's rows or slices, but no source distance")
	case b.IsParallel():
		return nil
	case b.SourceDistance < reach+1:
		return fmt.Errorf("the source is inside the volume: it is %.4g voxels from the axis, and the slice's corners need %.4g",
			b.SourceDistance, reach+1)
	case !b.IsCone() && b != FanBeam(b.SourceDistance):
		return errors.New("the beam has a cone's centre row or slices, but no rows")
	case b.Rows < 0 || b.Rows > maxRows:
		return fmt.Errorf("%d detector rows, want 1 to %d", b.Rows, maxRows)
	case b.Slices < 0 || b.Slices > maxRows:
		return fmt.Errorf("%d slices, want 1 to %d", b.Slices, maxRows)
	case !(math.Abs(b.CentreRow) <= maxAxis):
		return fmt.Errorf("centre row %v, want %d to %d", b.CentreRow, -maxAxis, maxAxis)
	case b.FirstSlice < -maxAxis || b.FirstSlice > maxAxis:
		return fmt.Errorf("first slice %d, want %d to %d", b.FirstSlice, -maxAxis, maxAxis)
	}
	return nil
}

// reach is the distance from the axis to the centre of the slice's furthest pixel.
func (g Geometry) reach() float64 {
	height, width := g.SliceShape()
	x, y := g.axisPixel()
	return math.Hypot(max(x, float64(width-1)-x), max(y, float64(height-1)-y))
}
