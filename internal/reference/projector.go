package reference

import "math"

// Projector is the matrix of Joseph's method (1982) for a parallel, fan or cone beam. A volume is
// (Slices, Height, Width), and its projections are (Rows, angles, Bins).
type Projector struct {
	Scan
	SourceDistance float64 // 0 for a parallel beam
	Slices, Rows   int     // equal, unless Cone
	Cone           bool
	// FirstZ and FirstV are the heights above the source of a cone's first slice and first detector row.
	FirstZ, FirstV float64
}

// Project returns the line integrals of a volume.
func (p Projector) Project(volume []float64) []float64 {
	rays := make([]float64, p.Rows*len(p.Angles)*p.Bins)
	for ray := range rays {
		p.trace(ray, func(voxel int, weight float64) { rays[ray] += weight * volume[voxel] })
	}
	return rays
}

// Adjoint applies the transpose of Project.
func (p Projector) Adjoint(rays []float64) []float64 {
	volume := make([]float64, p.Slices*p.Height*p.Width)
	for ray, value := range rays {
		p.trace(ray, func(voxel int, weight float64) { volume[voxel] += weight * value })
	}
	return volume
}

// trace visits the voxels of one ray. In a cone, each column of voxels is read at the height that the ray has at that
// column's depth along the beam.
func (p Projector) trace(ray int, visit func(voxel int, weight float64)) {
	row, angle, bin := ray/p.Bins/len(p.Angles), ray/p.Bins%len(p.Angles), ray%p.Bins
	sin, cos := math.Sincos(p.Angles[angle])
	u, v := float64(bin)-p.Axis[angle], float64(row)+p.FirstV

	// The ray passes through t = u, s = 0, and these are its changes for a unit of s.
	var dt, dz float64
	if p.SourceDistance != 0 {
		dt = u / p.SourceDistance
	}
	if p.Cone {
		dz = v / p.SourceDistance
	}
	through := [2]float64{p.AxisX + u*cos, p.AxisY - u*sin}
	direction := [2]float64{dt*cos + sin, cos - dt*sin}
	along, across, size := 1, 0, [2]int{p.Width, p.Height}
	if math.Abs(direction[0]) > math.Abs(direction[1]) {
		along, across = 0, 1
	}
	length := math.Sqrt(1+dt*dt+dz*dz) / math.Abs(direction[along])

	for step := range size[along] {
		crossing := through[across] + (float64(step)-through[along])*direction[across]/direction[along]
		interpolate(crossing, size[across], func(index int, weight float64) {
			var pixel [2]int
			pixel[along], pixel[across] = step, index
			column := pixel[1]*p.Width + pixel[0]
			if !p.Cone {
				visit(row*p.Height*p.Width+column, weight*length)
				return
			}
			s := (float64(pixel[0])-p.AxisX)*sin + (float64(pixel[1])-p.AxisY)*cos
			interpolate(v+dz*s-p.FirstZ, p.Slices, func(slice int, share float64) {
				visit(slice*p.Height*p.Width+column, share*weight*length)
			})
		})
	}
}

// interpolate visits the two samples around a position, of those in [0, count).
func interpolate(position float64, count int, visit func(index int, weight float64)) {
	below := math.Floor(position)
	if below >= 0 && below < float64(count) {
		visit(int(below), 1-(position-below))
	}
	if below >= -1 && below < float64(count-1) {
		visit(int(below)+1, position-below)
	}
}
