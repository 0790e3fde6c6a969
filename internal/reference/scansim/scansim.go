// Package scansim simulates raw scans, for tests, the docs' pictures and scoria simulate. Objects are spheres in a
// cylinder, projected exactly. A flaw is made by changing a scan's frames in place.
package scansim

import (
	"math"
	"math/rand/v2"
)

// Sphere is measured in bins from the axis and the detector's middle row. Its density is for each bin's length,
// and adds to that of whatever it lies in.
type Sphere struct{ X, Y, Z, Radius, Density float64 }

// Object is some spheres, and a cylinder about the axis that is taller than the detector.
type Object struct {
	Radius, Density float64
	Spheres         []Sphere
	Tubes           []Tube
}

// Grains returns a cylinder that lets through about 40% of the beam, with count spheres that meet some rows.
func Grains(seed uint64, radius float64, rows, count int) Object {
	random := rand.New(rand.NewPCG(seed, 1))
	o := Object{Radius: radius, Density: 0.4 / radius}
	for range count {
		size := radius * (0.06 + 0.12*random.Float64())
		away := (0.95*radius - size) * math.Sqrt(random.Float64())
		sin, cos := math.Sincos(2 * math.Pi * random.Float64())
		o.Spheres = append(o.Spheres, Sphere{
			X: away * cos, Y: away * sin, Z: float64(rows) * (random.Float64() - 0.5),
			Radius: size, Density: o.Density * (0.5 + 1.5*random.Float64()),
		})
	}
	return o
}

// depth is the line integral at an angle, t bins from the axis and z along it.
func (o Object) depth(sin, cos, t, z float64) float64 {
	sum := 2 * o.Density * math.Sqrt(max(o.Radius*o.Radius-t*t, 0))
	for _, tube := range o.Tubes {
		sum += tube.depth(t - (tube.X*cos - tube.Y*sin))
	}
	for _, s := range o.Spheres {
		across, along := t-(s.X*cos-s.Y*sin), z-s.Z
		if half := s.Radius*s.Radius - across*across - along*along; half > 0 {
			sum += 2 * s.Density * math.Sqrt(half)
		}
	}
	return sum
}

// Degrees returns n angles in radians, from one in degrees on.
func Degrees(from, step float64, n int) (radians []float64) {
	for i := range n {
		radians = append(radians, (from+step*float64(i))*math.Pi/180)
	}
	return radians
}

// DarkLevel is the mean count with no beam.
const DarkLevel = 100

// Setup describes a scan.
type Setup struct {
	Object     Object
	Angles     []float64 // radians
	Rows, Bins int
	// Axis is the axis's column at the middle row. Tilt is in degrees, and positive if that grows with the row.
	Axis, Tilt float64
	// SourceDistance, in pixels as they are at the axis, makes the beam a cone. The source is level with the row that
	// is SourceDrop below the middle one.
	SourceDistance, SourceDrop float64
	// Photons is the mean count of the open beam above the dark level. Each pixel has its own gain.
	Photons      float64
	Flats, Darks int
	NoNoise      bool
	Seed         uint64
}

// Scan holds frames of Rows by Bins counts, one after another. With noise they are whole numbers.
type Scan struct {
	Setup
	Projections, FlatFrames, DarkFrames []float32

	random *rand.Rand
	gains  []float64
}

// Scan takes the scan.
func (s Setup) Scan() *Scan { return take(s) }

func take(setup Setup) *Scan {
	s := &Scan{Setup: setup, random: rand.New(rand.NewPCG(setup.Seed, 2))}
	for range s.Rows * s.Bins {
		s.gains = append(s.gains, 1+0.05*s.random.NormFloat64())
	}
	s.Projections = make([]float32, len(s.Angles)*s.Rows*s.Bins)
	s.FlatFrames, s.DarkFrames = make([]float32, s.Flats*s.Rows*s.Bins), make([]float32, s.Darks*s.Rows*s.Bins)
	for i := range s.Angles {
		s.Retake(i, 1)
	}
	for i := range s.Flats {
		s.Expose(s.Flat(i), 1)
	}
	for i := range s.Darks {
		s.Expose(s.Dark(i), 0)
	}
	return s
}

// Projection views one projection.
func (s *Scan) Projection(i int) []float32 { return s.frame(s.Projections, i) }

// Flat views one flat.
func (s *Scan) Flat(i int) []float32 { return s.frame(s.FlatFrames, i) }

// Dark views one dark.
func (s *Scan) Dark(i int) []float32 { return s.frame(s.DarkFrames, i) }

func (s *Scan) frame(frames []float32, i int) []float32 {
	return frames[i*s.Rows*s.Bins:][:s.Rows*s.Bins]
}

// Expose fills a frame with a share of the open beam.
func (s *Scan) Expose(frame []float32, beam float64) {
	for pixel := range frame {
		frame[pixel] = s.count(pixel, beam)
	}
}

// Retake takes a projection again with a share of the beam.
func (s *Scan) Retake(projection int, beam float64) {
	frame := s.Projection(projection)
	for pixel, depth := range s.Depths(projection) {
		frame[pixel] = s.count(pixel, beam*math.Exp(-depth))
	}
}

// Depths returns a projection's exact line integrals.
func (s Setup) Depths(projection int) []float64 {
	sin, cos := math.Sincos(s.Angles[projection])
	leanSin, leanCos := math.Sincos(s.Tilt * math.Pi / 180)
	depths := make([]float64, s.Rows*s.Bins)
	for pixel := range depths {
		x, y := float64(pixel%s.Bins)-s.Axis, float64(pixel/s.Bins)-float64(s.Rows-1)/2
		u, v := x*leanCos-y*leanSin, y*leanCos+x*leanSin
		if s.SourceDistance == 0 {
			depths[pixel] = s.Object.depth(sin, cos, u, v)
		} else {
			depths[pixel] = s.coneDepth(sin, cos, u, v)
		}
	}
	return depths
}

// count has the photons' noise, taken as normal, and that of the read-out.
func (s *Scan) count(pixel int, beam float64) float32 {
	const readNoise = 3
	photons := s.Photons * s.gains[pixel] * beam
	if s.NoNoise {
		return float32(DarkLevel + photons)
	}
	return float32(math.Round(DarkLevel + photons + math.Sqrt(photons+readNoise*readNoise)*s.random.NormFloat64()))
}
