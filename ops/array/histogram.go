package array

import (
	"math"

	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/ops/internal/op"
)

// maxBins keeps the error of a float32 place well under one bin.
const maxBins = 1 << 20

// Bins are intervals of equal width, side by side. Each holds its lower edge, and the last its upper one too.
type Bins struct {
	// Count is from 1 to 2²⁰.
	Count int
	// Low and High are the outer edges: finite, with Low the less.
	Low, High float32
	// Range, of shape (2), gives the edges from the device in their place, as [Range] makes them. If they are equal,
	// that value goes in the first bin. If they are reversed or not finite, the bins hold nothing.
	Range *engine.Tensor[float32]
}

// bounds checks the bins, and returns their outer edges.
func (b Bins) bounds(r *engine.Recorder, c op.Call) *engine.Tensor[float32] {
	if b.Count < 1 || b.Count > maxBins {
		c.Failf("%d bins, want 1 to %d", b.Count, maxBins)
	}
	if b.Range != nil {
		c.Shape("Range", b.Range, 2)
		if b.Low != 0 || b.High != 0 {
			c.Failf("the bins have a Range, and also run from %v to %v: give only one", b.Low, b.High)
		}
		return b.Range
	}
	if width := float64(b.High) - float64(b.Low); !(width > 0) || math.IsInf(width, 0) {
		c.Failf("the bins run from %v to %v, want two finite numbers in rising order, or a Range", b.Low, b.High)
	}
	return engine.Constant(r, []float32{b.Low, b.High})
}

// Histogram counts the elements of src in each bin. Those outside the bins are left out, as are NaN and infinities.
//
// src has any shape, with at most 2³¹-2 elements. dst is (bins.Count), and nil gives scratch. It returns dst.
// A value's distance from the low edge is rounded to float32, so one that close to an edge may fall on either side.
func Histogram(r *engine.Recorder, dst *engine.Tensor[uint32], src *engine.Tensor[float32], bins Bins) *engine.Tensor[uint32] {
	c := op.Begin(r, "array.Histogram")
	c.Usable("src", src)
	flat := src.Reshape(-1)
	vectorLen(c, "src", flat)
	bounds := bins.bounds(r, c)
	dst = op.Output(c, "dst", dst, bins.Count)
	c.Apart("dst", dst, src, bounds)
	if c.Failed() {
		return dst
	}

	threads, items := 8, 4096 // a group of one SIMD vector needs no switching at its barriers
	if onHardware(r) {
		threads, items = groupThreads, 64
	}
	tileSize := threads * items
	// Private counts must be cleared and added up again, which pays only if a tile has more elements than bins.
	sharedBins := max(op.CeilPowerOfTwo(bins.Count), 256)
	shared := 4*sharedBins <= r.Device().Info().Limits.SharedBytes && 2*sharedBins <= tileSize
	if !shared {
		sharedBins = 1
	}
	kernel := op.Kernel("array/histogram", 32*items, threads, sharedBins, shared)
	type params struct{ TileSize, Count, Bins int }
	r.Zero(dst)
	for from, to := range r.Split(flat.Len(), 4) {
		r.Dispatch(kernel, engine.Grid{op.CeilDiv(to-from, tileSize) * threads}, params{tileSize, to - from, bins.Count},
			dst, flat.Slice(from, to), bounds)
	}
	return dst
}

// Quantiles finds the value below which each fraction of a histogram's elements lies: 0.5 gives the median, and
// 0.01 and 0.99 a window for [WindowBy]. It takes a bin's elements as evenly spread, so it is right to a bin's width.
//
// counts is what [Histogram] made with the same bins. If they are all zero, the results are NaN.
// dst has one element for each fraction, and nil gives scratch. It returns dst.
func Quantiles(r *engine.Recorder, dst *engine.Tensor[float32], counts *engine.Tensor[uint32], bins Bins, fractions ...float32) *engine.Tensor[float32] {
	c := op.Begin(r, "array.Quantiles")
	bounds := bins.bounds(r, c)
	c.Shape("counts", counts, bins.Count)
	dst = op.Output(c, "dst", dst, len(fractions))
	c.Apart("dst", dst, counts, bounds)
	for _, fraction := range fractions {
		if !(fraction >= 0 && fraction <= 1) {
			c.Failf("the fraction %v, want 0 to 1", fraction)
		}
	}
	if c.Failed() {
		return dst
	}
	type params struct{ Count, Bins int }
	r.Dispatch(op.Kernel("array/quantiles", 256), engine.Grid{len(fractions)}, params{len(fractions), bins.Count},
		dst, Scan(r, nil, counts), bounds, engine.Constant(r, fractions))
	return dst
}
