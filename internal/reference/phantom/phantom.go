// Package phantom makes test objects of ellipses, whose sinograms are known exactly.
package phantom

import "math"

// Ellipse is measured in half widths of the image from its middle, with y upwards.
type Ellipse struct {
	Density          float64
	RadiusX, RadiusY float64
	X, Y             float64
	Degrees          float64 // anticlockwise
}

// Phantom is the sum of its ellipses.
type Phantom []Ellipse

// Head is the head section of Shepp and Logan (1974), with the higher contrast of Toft (1996).
var Head = Phantom{
	{1, 0.69, 0.92, 0, 0, 0},
	{-0.8, 0.6624, 0.874, 0, -0.0184, 0},
	{-0.2, 0.11, 0.31, 0.22, 0, -18},
	{-0.2, 0.16, 0.41, -0.22, 0, 18},
	{0.1, 0.21, 0.25, 0, 0.35, 0},
	{0.1, 0.046, 0.046, 0, 0.1, 0},
	{0.1, 0.046, 0.046, 0, -0.1, 0},
	{0.1, 0.046, 0.023, -0.08, -0.605, 0},
	{0.1, 0.023, 0.023, 0, -0.606, 0},
	{0.1, 0.023, 0.046, 0.06, -0.605, 0},
}

// Disc returns a centred disc of density 1.
func Disc(radius float64) Phantom { return Phantom{{Density: 1, RadiusX: radius, RadiusY: radius}} }

// Image returns the mean density of each pixel of a square image, top row first.
func (p Phantom) Image(side int) []float32 {
	const samples = 4 // each way in a pixel
	image := make([]float32, side*side)
	position := func(i int) float64 { return (float64(i)+0.5)/float64(side*samples)*2 - 1 }
	for _, e := range p {
		sin, cos := math.Sincos(e.Degrees * math.Pi / 180)
		for row := range side * samples {
			for column := range side * samples {
				x, y := position(column)-e.X, -position(row)-e.Y
				if u, v := (x*cos+y*sin)/e.RadiusX, (y*cos-x*sin)/e.RadiusY; u*u+v*v <= 1 {
					image[row/samples*side+column/samples] += float32(e.Density / (samples * samples))
				}
			}
		}
	}
	return image
}

// Sinogram returns the line integrals through the bins' centres, in bins, for an image as wide as the detector
// whose middle is on the axis.
func (p Phantom) Sinogram(angles []float64, bins int, axis float64) []float32 {
	sinogram := make([]float32, len(angles)*bins)
	half := float64(bins) / 2
	for a, angle := range angles {
		for _, e := range p {
			sin, cos := math.Sincos(angle - e.Degrees*math.Pi/180)
			shadowSquared := e.RadiusX*e.RadiusX*cos*cos + e.RadiusY*e.RadiusY*sin*sin
			centre := e.X*math.Cos(angle) + e.Y*math.Sin(angle)
			for bin := range bins {
				t := (float64(bin)-axis)/half - centre
				chord := 2 * e.RadiusX * e.RadiusY * math.Sqrt(max(shadowSquared-t*t, 0)) / shadowSquared
				sinogram[a*bins+bin] += float32(e.Density * chord * half)
			}
		}
	}
	return sinogram
}
