package tomo

import (
	"iter"
	"math"

	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/ops/internal/op"
)

// RowsSeen returns the detector rows [first, end) that [Backproject] reads for a cone beam's slices, with some options.
// There is at least one. A detector that is cut down to them gives the same slices.
func (g Geometry) RowsSeen(opts BackprojectOptions) (first, end int) {
	b := g.Beam
	first, end = b.rowsUnder(b.FirstSlice, b.sliceCount(), g.magnifications(opts))
	first = min(max(first, 0), b.Rows-1)
	return first, min(max(end, first+1), b.Rows)
}

// magnifications returns the least and the most of any pixel that is not masked.
func (g Geometry) magnifications(opts BackprojectOptions) [2]float64 {
	const room = 0.01 // pixels, so that rounding takes none past them
	reach, d := g.reach(), g.Beam.SourceDistance
	if opts.Circle {
		reach = min(reach, opts.radius(g))
	}
	return [2]float64{d / (d + reach + room), d / (d - reach - room)}
}

// rowsUnder returns the rows [first, end) that the shadows of some slices lie between, on a detector with no edges.
// The slices are level with the rows from level on.
func (b Beam) rowsUnder(level, count int, magnifications [2]float64) (first, end int) {
	const rounding = 1e-6 // of a row's coordinate in float32
	low, high := float64(level)-b.CentreRow, float64(level+count-1)-b.CentreRow
	low, high = min(low*magnifications[0], low*magnifications[1]), max(high*magnifications[0], high*magnifications[1])
	slack := rounding * (1 + max(math.Abs(low), math.Abs(high)))
	return int(math.Floor(b.CentreRow + low - slack)), int(math.Floor(b.CentreRow+high+slack)) + 2
}

// beamParams is the push-constant block of shaders/tomo/beam.glsl.
type beamParams struct {
	SliceCount                       int
	Size                             [2]int
	AxisPixel, Magnifications        [2]float32
	Top                              int
	CircleRadius, Nearness, Level    float32
	FirstSlice, FirstRow, PackedRows int
	Bins, FirstAngle, AngleCount     int
	Offset, SliceStride              int
	Accumulate                       bool
}

const (
	// beamBorder is BORDER of shaders/tomo/beam.glsl.
	beamBorder = 2
	// blockSlices share their packed rows.
	blockSlices = 64
	// goodPackedBytes are packed at a time, unless one angle takes more.
	goodPackedBytes = 32 << 20
	// beamUpdateWork is the operations that one voxel takes for one angle.
	beamUpdateWork = 24
)

// beamBackprojection records a fan or cone beam's. It goes through the slices a block at a time, and packs the rows that
// a block sees for a run of angles at a time. So a binding holds them however large the scan is.
type beamBackprojection struct {
	r              *engine.Recorder
	c              op.Call
	beam           Beam
	dst, rows      *engine.Tensor[float32] // (slices, height, width) and (rows, angles, bins)
	rays           *engine.Tensor[float32]
	magnifications [2]float64
	origin         int        // the row that the kernels count from
	params         beamParams // for whole slices
}

func backprojectBeam(r *engine.Recorder, c op.Call, dst, rows *engine.Tensor[float32], g Geometry, opts BackprojectOptions) {
	height, width := g.SliceShape()
	axisX, axisY := g.axisPixel()
	origin, magnifications := math.Floor(g.Beam.CentreRow), g.magnifications(opts)
	b := beamBackprojection{
		r: r, c: c, beam: g.Beam, dst: dst, rows: rows, magnifications: magnifications, origin: int(origin),
		rays: shiftRays(r, engine.Constant(r, g.beamRays(), len(g.Angles), floatsPerRay), opts.AxisShift),
		params: beamParams{
			Size: [2]int{width, height}, AxisPixel: [2]float32{float32(axisX), float32(axisY)}, CircleRadius: 1e9,
			Magnifications: [2]float32{float32(magnifications[0]), float32(magnifications[1])},
			Nearness:       float32(1 / g.Beam.SourceDistance), Level: float32(g.Beam.CentreRow - origin),
			Bins: g.Bins, Accumulate: opts.Add,
		},
	}
	if opts.Circle {
		b.params.CircleRadius = float32(opts.radius(g))
	}
	for first, count := 0, dst.Shape()[0]; first < count && !c.Failed(); first += blockSlices {
		switch inBlock := min(blockSlices, count-first); {
		case b.suitsPatches(inBlock):
			for slice := range inBlock {
				b.sliceInPatches(first + slice)
			}
		case b.suitsLanes(first, inBlock):
			b.blockInLanes(first, inBlock)
		default:
			b.block(first, inBlock)
		}
	}
}

// beamRays lays out the rays of shaders/tomo/beam.glsl.
func (g Geometry) beamRays() []float32 {
	table := make([]float32, floatsPerRay*len(g.Angles))
	for i, angle := range g.Angles {
		sin, cos := math.Sincos(angle)
		copy(table[floatsPerRay*i:], []float32{float32(cos), float32(sin), float32(g.axisAt(i))})
	}
	return table
}

// block records count slices from first on.
func (b beamBackprojection) block(first, count int) {
	const mostDepth = 16
	layout := packing{first: first, rows: count}
	if b.beam.IsCone() { // the kernel clamps to these rows, and may touch one more on each side
		top, end := b.beam.rowsUnder(b.beam.FirstSlice+first, count, b.magnifications)
		top = min(max(top, 0), b.beam.Rows-1)
		layout = packing{first: top - 1, rows: min(max(end, top+1), b.beam.Rows) - top + 2}
	}
	columns := b.params.Bins + 2*beamBorder
	layout.columnStep, layout.pairStep, layout.oddStep = 1, 2*columns, columns
	layout.room = layout.rows

	width, height := b.params.Size[0], b.params.Size[1]
	bandRows := max(1, spanFloats(b.r)/width)
	for run := range b.packRuns(layout) {
		for top := 0; top < height; top += bandRows {
			p := run.params
			p.Top, p.Size[1] = top, min(bandRows, height-top)
			for part := range b.bandSpans(first, count, top, p.Size[1], mostDepth) {
				p.SliceCount, p.Offset, p.SliceStride = part.count, part.offset, part.stride
				p.FirstSlice = b.beam.FirstSlice + first + part.first - b.origin
				depth := op.CeilPowerOfTwo(part.count)
				b.r.Dispatch(op.Kernel("tomo/beam_backproject", beamUpdateWork*depth*p.AngleCount, depth, b.beam.IsCone()),
					engine.Grid{width, p.Size[1]}, p, part.view, run.packed, run.rays)
			}
		}
	}
}

// bandSpans views some rows of pixels in count slices, at most so many slices at a time.
func (b beamBackprojection) bandSpans(first, count, top, rows, most int) iter.Seq[span] {
	width, height := b.params.Size[0], b.params.Size[1]
	return spans(b.r, b.dst, strided{start: (first*height + top) * width, length: rows * width, stride: height * width, count: count}, most)
}

// A packing is the layout of one angle's image in shaders/tomo/beam_pack.comp.
type packing struct {
	first, rows                   int // of the detector, which they may reach beyond
	room                          int // for so many rows
	columnStep, pairStep, oddStep int
}

// A packedRun is some angles, ready for a kernel.
type packedRun struct {
	packed, rays *engine.Tensor[float32]
	params       beamParams
}

// packRuns packs each run of angles in turn.
func (b beamBackprojection) packRuns(layout packing) iter.Seq[packedRun] {
	angles, bins := b.rows.Shape()[1], b.rows.Shape()[2]
	image, room := layout.room*(bins+2*beamBorder), spanFloats(b.r)-op.Lanes
	if image > room {
		b.c.Failf("%d slices see %d rows of %d bins, at most %d in one binding on this device",
			blockSlices, layout.room, bins, room/(bins+2*beamBorder))
	}
	step := max(1, min(anglesPerPass, room/image, room/floatsPerRay, max(goodPackedBytes/floatBytes/image, laneAngles)))
	if step > laneAngles {
		step -= step % laneAngles
	}
	return func(yield func(packedRun) bool) {
		for from := 0; from < angles && !b.c.Failed(); from += step {
			p := b.params
			p.AngleCount, p.Accumulate = min(step, angles-from), p.Accumulate || from > 0
			p.FirstRow, p.PackedRows = layout.first-b.origin, layout.rows
			packed := engine.Scratch[float32](b.r, p.AngleCount*image+op.Lanes) // a vector load may reach past the end
			b.pack(packed, layout, from, p.AngleCount)
			if !yield(packedRun{packed, b.rays.Slice(from, from+p.AngleCount), p}) {
				return
			}
		}
	}
}

func (b beamBackprojection) pack(packed *engine.Tensor[float32], layout packing, firstAngle, angleCount int) {
	type params struct {
		Bins, Offset, RowStride, RowCount, FirstRow, FirstPacked, PackedRows, ColumnStep, PairStep, OddStep int
	}
	rows, angles, bins := b.rows.Shape()[0], b.rows.Shape()[1], b.rows.Shape()[2]
	top := min(max(layout.first, 0), rows-1)
	count := min(max(layout.first+layout.rows, top+1), rows) - top
	sinograms := strided{start: (top*angles + firstAngle) * bins, length: angleCount * bins, stride: angles * bins, count: count}
	for part := range spans(b.r, b.rows, sinograms, count) {
		from, to := top+part.first-layout.first, top+part.first+part.count-layout.first // in the packed rows
		firstRow := 0
		if part.first == 0 { // the edges repeat
			firstRow, from = -from, 0
		}
		if part.first+part.count == count {
			to = layout.rows
		}
		b.r.Dispatch(op.Kernel("tomo/beam_pack", 0), engine.Grid{bins + 2*beamBorder, to - from, angleCount},
			params{bins, part.offset, part.stride, part.count, firstRow, from, layout.room, layout.columnStep, layout.pairStep, layout.oddStep},
			packed, part.view)
	}
}
