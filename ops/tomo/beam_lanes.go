package tomo

import (
	"math"

	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/ops/internal/op"
)

// The sizes of shaders/tomo/beam_lanes.glsl.
const (
	laneTile   = 8
	laneAngles = 8
	// The most rows that a cone's shadow may move from slice to slice, and columns a fan's from pixel to pixel.
	laneMagnification = 1.7
	laneSpread        = 2.2
)

// suitsLanes reports whether a block of so many slices from first on goes to the kernel whose lanes are slices. The two
// kernels round a cone differently, so there the block matters only if its shadow is mostly far off the detector.
func (b beamBackprojection) suitsLanes(first, count int) bool {
	const mostRepeatedRows = 4096 // which this kernel needs packed
	if !b.hasLanes() {
		return false
	}
	if b.beam.IsCone() {
		top, end := b.beam.rowsUnder(b.beam.FirstSlice+first, count, b.magnifications)
		return b.magnifications[1] <= laneMagnification && end-top <= b.beam.Rows+mostRepeatedRows
	}
	return count > 1
}

func (b beamBackprojection) hasLanes() bool {
	return op.HasVectorAccess(b.r.Device().Info()) && b.laneBandRows(blockSlices) > 0
}

// suitsPatches reports whether so many slices go, one at a time, to the kernel whose lanes are a patch of pixels.
func (b beamBackprojection) suitsPatches(count int) bool {
	const patch = 4 // pixels by which one may reach past the circle
	most := b.magnifications[1]
	slant := most - 1 + patch*most/b.beam.SourceDistance
	return b.hasLanes() && !b.beam.IsCone() && count <= op.Lanes/2 && most*math.Hypot(1, slant) <= laneSpread
}

// laneBandRows is how many rows of pixels have sums that fit a binding.
func (b beamBackprojection) laneBandRows(depth int) int {
	return spanFloats(b.r) / (op.CeilDiv(b.params.Size[0], laneTile) * laneTile * laneTile * depth) * laneTile
}

// A laneBand is some rows of pixels, with their sums for a block of slices.
type laneBand struct {
	top, rows int
	sums      *engine.Tensor[float32]
	tiles     *engine.Tensor[int32] // nil if none meets the circle
}

// A laneKernel is one of the kernels of shaders/tomo/beam_lanes.glsl, with the layouts that it takes.
type laneKernel struct {
	kernel        engine.Kernel
	groups, depth int // for each tile, and the sums for each pixel
	layout        packing
}

// blockInLanes records count slices from first on.
func (b beamBackprojection) blockInLanes(first, count int) {
	runs := op.CeilPowerOfTwo(op.CeilDiv(count, op.Lanes))
	layout := b.lanePacking(first, runs*op.Lanes)
	kernel := op.Kernel("tomo/beam_backproject_lanes", beamUpdateWork*runs*laneAngles, runs, b.beam.IsCone(), layout.columnStep)
	b.recordLanes(laneKernel{kernel, laneTile * laneTile, runs * op.Lanes, layout}, first, count)
}

// sliceInPatches records one slice of a fan.
func (b beamBackprojection) sliceInPatches(slice int) {
	kernel := op.Kernel("tomo/beam_fan_lanes", beamUpdateWork*laneTile*laneAngles)
	b.recordLanes(laneKernel{kernel, 1, 1, packing{first: slice, rows: 1, room: 1, columnStep: 1}}, slice, 1)
}

func (b beamBackprojection) recordLanes(k laneKernel, first, count int) {
	depth, width, height := k.depth, b.params.Size[0], b.params.Size[1]
	var bands []laneBand
	for top, step := 0, b.laneBandRows(depth); top < height; top += step {
		band := laneBand{top: top, rows: min(step, height-top)}
		band.sums = engine.Scratch[float32](b.r, op.CeilDiv(band.rows, laneTile)*op.CeilDiv(width, laneTile)*laneTile*laneTile*depth)
		if tiles := b.tilesInCircle(band); len(tiles) > 0 {
			band.tiles = engine.Constant(b.r, tiles)
		}
		b.r.Zero(band.sums)
		if b.params.Accumulate {
			b.moveSums(band, first, count, depth, false)
		}
		bands = append(bands, band)
	}

	for run := range b.packRuns(k.layout) {
		p := run.params
		p.FirstSlice = b.beam.FirstSlice + first - b.origin
		for p.FirstAngle = 0; p.FirstAngle < p.AngleCount; p.FirstAngle += laneAngles {
			for _, band := range bands {
				if p.Top = band.top; band.tiles != nil {
					b.r.Dispatch(k.kernel, engine.Grid{op.Lanes * k.groups, band.tiles.Len() / 2}, p,
						band.sums, run.packed, run.rays, band.tiles, engine.Reinterpret[uint64](band.sums))
				}
			}
		}
	}
	for _, band := range bands {
		b.moveSums(band, first, count, depth, true)
	}
}

// lanePacking has every row that the kernel loads for so many slices from first on, since it does not clamp.
func (b beamBackprojection) lanePacking(first, depth int) packing {
	if !b.beam.IsCone() {
		return packing{first: first, rows: depth, room: depth, columnStep: depth, pairStep: 2, oddStep: 1}
	}
	top, end := b.beam.rowsUnder(b.beam.FirstSlice+first, depth, b.magnifications)
	top -= (top - b.origin) & 1
	// Each step is another kernel, so there are few. A load may reach past the rows, into lanes that nothing picks.
	pairs := 56
	for pairs < op.CeilDiv(end-top, 2)+op.Lanes {
		pairs = 2*pairs - op.Lanes
	}
	return packing{first: top, rows: end - top, room: 2 * pairs, columnStep: 2 * pairs, pairStep: 1, oddStep: pairs}
}

// tilesInCircle lists the column and row of each.
func (b beamBackprojection) tilesInCircle(band laneBand) (tiles []int32) {
	away := func(first int, axis float32) float64 {
		return max(float64(first)-float64(axis), float64(axis)-float64(first+laneTile-1), 0)
	}
	for y := 0; y < band.rows; y += laneTile {
		for x := 0; x < b.params.Size[0]; x += laneTile {
			if math.Hypot(away(x, b.params.AxisPixel[0]), away(band.top+y, b.params.AxisPixel[1])) <= float64(b.params.CircleRadius)+1 {
				tiles = append(tiles, int32(x/laneTile), int32(y/laneTile))
			}
		}
	}
	return tiles
}

// moveSums copies between a band's sums and count slices from first on.
func (b beamBackprojection) moveSums(band laneBand, first, count, depth int, toSlices bool) {
	type params struct {
		SliceCount                             int
		Size                                   [2]int
		AxisPixel                              [2]float32
		Top                                    int
		CircleRadius                           float32
		Offset, SliceStride, FirstSlice, Depth int
	}
	size := [2]int{b.params.Size[0], band.rows}
	for part := range b.bandSpans(first, count, band.top, band.rows, count) {
		b.r.Dispatch(op.Kernel("tomo/beam_sums_lanes", 4*part.count, toSlices), engine.Grid{size[0], size[1]},
			params{part.count, size, b.params.AxisPixel, band.top, b.params.CircleRadius, part.offset, part.stride, part.first, depth},
			part.view, band.sums)
	}
}
