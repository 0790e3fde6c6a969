package phantom

import (
	"math"
	"sync"
)

// Scan is what a detector would count behind a stack of head sections, over half a turn. Neighbouring rows differ
// in density, pixels differ in gain and dark current, and the axis is off the middle, so a reconstruction that
// mistakes any of these is far from the truth.
type Scan struct {
	Angles, Rows, Bins int // Bins is a multiple of 16
}

// Axis is the rotation axis's detector column.
func (s Scan) Axis() float64 { return float64(s.Bins)/2 + 2 }

// density scales the head in a row, to attenuation for each bin of depth.
func (s Scan) density(row int) float64 { return (2 + float64(row*7%16)/8) / float64(s.Bins) }

// Dark returns the counts with the beam off, of shape (rows, bins).
func (s Scan) Dark() []uint16 { return s.frame(func(_, _ int) float64 { return 0 }) }

// Flat returns the counts with nothing in the beam.
func (s Scan) Flat() []uint16 { return s.frame(func(_, _ int) float64 { return 1 }) }

// Projection returns the counts at the angle of that index.
func (s Scan) Projection(index int) []uint16 {
	depths := Head.Sinogram([]float64{math.Pi * float64(index) / float64(s.Angles)}, s.Bins, s.Axis())
	return s.frame(func(row, bin int) float64 { return math.Exp(-s.density(row) * float64(depths[bin])) })
}

func (s Scan) frame(transmission func(row, bin int) float64) []uint16 {
	counts := make([]uint16, 0, s.Rows*s.Bins)
	for row := range s.Rows {
		for bin := range s.Bins {
			dark, beam := 3000+(row+5*bin)%200, 40000+(3*row+bin)*997%9000
			counts = append(counts, uint16(math.Round(float64(dark)+float64(beam)*transmission(row, bin))))
		}
	}
	return counts
}

// ScanTolerance bounds [Scan.Error] for a sound reconstruction from 128 bins or more, and as many angles.
const ScanTolerance = 0.03

// Error compares the reconstruction of a row with the truth, as a relative L2 error. Both are first averaged over
// 16 by 16 blocks, since no reconstruction from sampled rays gets the edges exactly.
func (s Scan) Error(row int, slice []float32) float64 {
	var wrong, whole float64
	got := blockMeans(slice, s.Bins)
	for i, mean := range headBlocks() {
		want := s.density(row) * mean
		wrong += (got[i] - want) * (got[i] - want)
		whole += want * want
	}
	return math.Sqrt(wrong / whole)
}

var headBlocks = sync.OnceValue(func() []float64 { return blockMeans(Head.Image(256), 256) })

func blockMeans(image []float32, side int) []float64 {
	const blocks = 16
	means, width := make([]float64, blocks*blocks), side/blocks
	for i, value := range image {
		means[i/side/width*blocks+i%side/width] += float64(value) / float64(width*width)
	}
	return means
}
