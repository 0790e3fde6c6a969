package scansim

import "math"

// coneDepth is the line integral from the source to the point that is u bins from the axis and v rows below the middle.
func (s Setup) coneDepth(sin, cos, u, v float64) float64 {
	o, d := s.Object, s.SourceDistance
	// In the slice's own frame: the source, and the ray's direction.
	x, y, z := -d*sin, -d*cos, s.SourceDrop
	dx, dy, dz := u*cos+d*sin, d*cos-u*sin, v-z
	level, length := math.Hypot(dx, dy), math.Sqrt(dx*dx+dy*dy+dz*dz)

	across := func(atX, atY float64) float64 { return ((atX-x)*dy - (atY-y)*dx) / level }
	sum := Tube{Outer: o.Radius, Density: o.Density}.depth(across(0, 0))
	for _, tube := range o.Tubes {
		sum += tube.depth(across(tube.X, tube.Y))
	}
	sum *= length / level
	for _, ball := range o.Spheres {
		toX, toY, toZ := ball.X-x, ball.Y-y, ball.Z-z
		along := (toX*dx + toY*dy + toZ*dz) / length
		if half := ball.Radius*ball.Radius - (toX*toX + toY*toY + toZ*toZ - along*along); half > 0 {
			sum += 2 * ball.Density * math.Sqrt(half)
		}
	}
	return sum
}

// Slice returns the object's mean density in each pixel of a square about the axis, z rows below the middle.
func (o Object) Slice(side int, z float64) []float64 {
	const samples = 4 // along each side of a pixel
	slice := make([]float64, side*side)
	for i := range len(slice) * samples * samples {
		column, row := i%(side*samples), i/(side*samples)
		x, y := (float64(column)+0.5)/samples-float64(side)/2, (float64(row)+0.5)/samples-float64(side)/2
		slice[row/samples*side+column/samples] += o.densityAt(x, y, z) / (samples * samples)
	}
	return slice
}

func (o Object) densityAt(x, y, z float64) (density float64) {
	if math.Hypot(x, y) < o.Radius {
		density = o.Density
	}
	for _, tube := range o.Tubes {
		if away := math.Hypot(x-tube.X, y-tube.Y); away >= tube.Inner && away < tube.Outer {
			density += tube.Density
		}
	}
	for _, s := range o.Spheres {
		if dx, dy, dz := x-s.X, y-s.Y, z-s.Z; dx*dx+dy*dy+dz*dz < s.Radius*s.Radius {
			density += s.Density
		}
	}
	return density
}
