package scansim

import (
	"math"
	"slices"

	"github.com/scoria/scoria/internal/reference"
)

// Tube is upright and taller than the detector. It is measured as a Sphere is. With no inner radius it is a wire.
type Tube struct{ X, Y, Inner, Outer, Density float64 }

func (t Tube) depth(across float64) float64 {
	chord := func(radius float64) float64 { return 2 * math.Sqrt(max(radius*radius-across*across, 0)) }
	return t.Density * (chord(t.Outer) - chord(t.Inner))
}

// AddZingers brightens a share of the projections' pixels, each by between two shares of the open beam.
// It returns how many.
func (s *Scan) AddZingers(share, least, most float64) int {
	count := int(share * float64(len(s.Projections)))
	for range count {
		s.Projections[s.random.IntN(len(s.Projections))] += float32(s.Photons * (least + (most-least)*s.random.Float64()))
	}
	return count
}

// Respond changes what some columns count above the dark level, in the projections only.
func (s *Scan) Respond(first, end int, response func(signal float64) float64) {
	for row := range slices.Chunk(s.Projections, s.Bins) {
		for bin := first; bin < end; bin++ {
			row[bin] = float32(DarkLevel + response(float64(row[bin])-DarkLevel))
		}
	}
}

// Stick holds the columns [first, end) at a share of the open beam.
func (s *Scan) Stick(first, end int, share float64) {
	s.Respond(first, end, func(float64) float64 { return share * s.Photons })
}

// Flicker gives the columns [first, end) a new gain in each frame, within some share of their own.
func (s *Scan) Flicker(first, end int, share float64) {
	s.Respond(first, end, func(signal float64) float64 { return signal * (1 + share*(2*s.random.Float64()-1)) })
}

// Stripe gives the columns [first, end) a gain that the flats do not have.
func (s *Scan) Stripe(first, end int, gain float64) {
	s.Respond(first, end, func(signal float64) float64 { return gain * signal })
}

// Propagate takes the projections again at a distance behind an object of one material. blur is Paganin's length in
// pixels. The transmission gains its Laplacian times -blur², which is the transport of intensity in the near field.
func (s *Scan) Propagate(blur float64) {
	for i := range s.Angles {
		depths := s.Depths(i)
		at := func(row, bin int) float64 {
			return math.Exp(-depths[min(max(row, 0), s.Rows-1)*s.Bins+min(max(bin, 0), s.Bins-1)])
		}
		for pixel := range depths {
			y, x := pixel/s.Bins, pixel%s.Bins
			laplacian := at(y-1, x) + at(y+1, x) + at(y, x-1) + at(y, x+1) - 4*at(y, x)
			s.Projection(i)[pixel] = s.count(pixel, max(at(y, x)-blur*blur*laplacian, 0))
		}
	}
}

// Sinograms returns the line integrals that the true gains and dark level give, as (rows, angles, bins).
func (s *Scan) Sinograms() []float32 {
	integrals := make([]float64, len(s.Projections))
	for i, count := range s.Projections {
		angle, pixel := i/len(s.gains), i%len(s.gains)
		transmission := max(float64(count)-DarkLevel, 1) / (s.Photons * s.gains[pixel])
		integrals[(pixel/s.Bins*len(s.Angles)+angle)*s.Bins+pixel%s.Bins] = -math.Log(transmission)
	}
	return reference.Narrow(integrals)
}

// Plain is a half turn of grains that nearly fill the detector, with a bright beam and ten flats and darks.
func Plain(seed uint64, angles, rows, bins int) Setup {
	return Setup{
		Object: Grains(seed, 0.42*float64(bins), rows, 12),
		Angles: Degrees(0, 180/float64(angles), angles), Rows: rows, Bins: bins, Axis: 0.49 * float64(bins),
		Photons: 30000, Flats: 10, Darks: 10, Seed: seed,
	}
}
