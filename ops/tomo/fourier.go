package tomo

import (
	"context"
	"iter"

	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/ops/fft"
	"github.com/scoria/scoria/ops/internal/op"
)

const (
	complexBytes = 8

	// A band of the grid is filled, transformed and cropped before the next, and small slices go in batches of
	// about the same size. That is enough to fill a large GPU, and stays in a software driver's cache.
	hardwareBandBytes = 128 << 20
	softwareBandBytes = 4 << 20

	// pointsPerThread is RUN of fourier_window.comp and fourier_finish.comp, and pointsPerLane of their forms for lanes.
	pointsPerThread = 4
	pointsPerLane   = 8
	// maxFanAngles bounds the float32 sums near the origin, and the time that one thread may take.
	maxFanAngles = 8192
)

// gridding is a backprojection by the Fourier method. Each row becomes a spoke of Fourier terms through the
// origin, the spokes are put on a grid, and the grid's inverse transform is the slice.
type gridding struct {
	backprojection
	fourierSizes
	fans        []fan
	columnGains *engine.Tensor[complex64]
	rowGains    *engine.Tensor[float32]
	bindable    int // bytes
	bandBytes   int
	byLanes     bool // whether terms are spread, and not gathered
}

// A fan puts the spokes of some angles on the grid.
type fan interface {
	// take returns what addTo needs of a stack's rows, which it works out for a part of the slices at a time.
	take(rows *engine.Tensor[float32], part int) *engine.Tensor[complex64]
	// addTo adds to a band whose first column of tiles is given. The fan of angle 0 sets it.
	addTo(band *engine.Tensor[complex64], firstTile int, taken *engine.Tensor[complex64])
}

type angleRange struct{ from, to int }

func (a angleRange) len() int   { return a.to - a.from }
func (a angleRange) pairs() int { return op.CeilDiv(a.len(), 2) }

func newGridding(b backprojection, g Geometry, sizes fourierSizes) gridding {
	info := b.r.Device().Info()
	f := gridding{backprojection: b, fourierSizes: sizes, bindable: min(info.Limits.BindingBytes, hardwareBandBytes)}
	f.byLanes = f.canSpread(info)
	switch {
	case info.Variant == engine.Hardware:
		f.bandBytes = f.bindable
	case f.byLanes:
		f.bandBytes = min(f.bindable/canvasGrowth, spreadBandBytes)
	default:
		f.bandBytes = min(f.bindable, softwareBandBytes)
	}
	columnGains, rowGains := f.gains(g)
	f.columnGains, f.rowGains = engine.Constant(b.r, columnGains), engine.Constant(b.r, rowGains)

	most := min(maxFanAngles, f.bindable/max(f.abreast()*complexBytes*f.period, floatBytes*g.Bins))
	if info.Outdated {
		most = min(most, f.anglesWithinLoopLimit())
	}
	for from, to := range evenRanges(len(g.Angles), most) {
		angles := angleRange{from, to}
		if f.byLanes {
			f.fans = append(f.fans, newSpreadFan(f, angles, g))
		} else {
			f.fans = append(f.fans, newGatheredFan(f, angles, g))
		}
	}
	return f
}

// evenRanges cuts n items into ranges of about one size, at most the given one if that is not zero. Long ones start on
// multiples of 64, where a tensor of floats can be bound with no copy.
func evenRanges(n, most int) iter.Seq2[int, int] {
	unit := 1
	if most >= 64 && most < n {
		unit = 64
	}
	units := op.CeilDiv(n, unit)
	size := unit * op.CeilDiv(units, max(1, op.CeilDiv(units, max(1, most/unit))))
	return func(yield func(from, to int) bool) {
		for from := 0; from < n && yield(from, min(from+size, n)); {
			from += size
		}
	}
}

// abreast is how many slices a fan adds for the price of one.
func (f gridding) abreast() int {
	if f.byLanes {
		return laneSlices
	}
	return 1
}

// record takes stacks. Slices share every step if all of them fit in one band, and otherwise only the filling of it.
func (f gridding) record(dst, rows *engine.Tensor[float32]) {
	sliceBytes := max(f.params.Angles*max(complexBytes*f.period, floatBytes*f.params.Bins), complexBytes*f.grid[0]*f.grid[1]/2)
	fitting, count := f.bandBytes/sliceBytes, dst.Shape()[0]
	for from, to := range evenRanges(op.CeilDiv(count, f.abreast()), fitting/f.abreast()) {
		from, to = from*f.abreast(), min(to*f.abreast(), count)
		if f.r.Err() == nil {
			f.batch(dst.Slice(from, to), rows.Slice(from, to), fitting)
		}
	}
}

// strip is some rows of some slices of a batch, as complex lines that hold two rows each.
type strip struct {
	first, end  int // slices
	top, bottom int
	lines       *engine.Tensor[complex64] // (slices, pairs, grid[0])
}

// batch fills the bands of all its slices at once, and takes the other steps for a part of them at a time.
func (f gridding) batch(dst, rows *engine.Tensor[float32], part int) {
	count, height := dst.Shape()[0], f.params.Size[1]
	var terms []*engine.Tensor[complex64]
	for _, fan := range f.fans {
		terms = append(terms, fan.take(rows, part))
	}
	var strips []strip
	for first, end := range evenRanges(count, part) {
		for from, to := range evenRanges(op.CeilDiv(height, 2), f.bindable/(complexBytes*f.grid[0])) {
			lines := engine.Scratch[complex64](f.r, end-first, to-from, f.grid[0])
			strips = append(strips, strip{first, end, 2 * from, min(2*to, height), lines})
		}
	}
	for from, to := range evenRanges(f.grid[0]/2/tileSide, f.bandBytes/(max(count, f.abreast())*complexBytes*tileSide*f.grid[1])) {
		band := engine.Scratch[complex64](f.r, count, tileSide*(to-from), f.grid[1])
		for i, fan := range f.fans {
			fan.addTo(band, from, terms[i])
		}
		transformLines(f.r, band, (*linePlan).Inverse)
		for _, s := range strips {
			f.pair(s, band.Slice(s.first, s.end), from)
		}
	}
	for _, s := range strips {
		transformLines(f.r, s.lines, (*linePlan).Inverse)
		f.finish(dst.Slice(s.first, s.end), s)
	}
}

type linePlan = fft.Plan[complex64, complex64]

// transformLines takes the unscaled DFT of lines, in place, with a plan's Forward or Inverse.
func transformLines(r *engine.Recorder, lines *engine.Tensor[complex64],
	way func(p *linePlan, r *engine.Recorder, dst, src *engine.Tensor[complex64]) *engine.Tensor[complex64],
) {
	// A plan for a length with small factors uploads nothing, so it neither waits nor has to outlive the program.
	plan, err := fft.NewPlan[complex64, complex64](context.Background(), r.Device(), lines.Shape(), fft.Options{Axes: []int{-1}, Norm: fft.None})
	if r.Fail(err); err == nil {
		way(plan, r, lines, lines)
		plan.Close()
	}
}

// rowsOf returns the flat span of a stack from one row of its first matrix to another of its last.
func rowsOf(stack *engine.Tensor[float32], from, to int) *engine.Tensor[float32] {
	shape := stack.Shape()
	return stack.Reshape(-1, shape[2]).Slice(from, (shape[0]-1)*shape[1]+to)
}

// spectra fills (slices, pairs, period) with the DFTs of the windows of some angles.
func (f gridding) spectra(dst *engine.Tensor[complex64], angles angleRange, rows *engine.Tensor[float32]) {
	count, pairs, bins := rows.Shape()[0], dst.Shape()[1], f.params.Bins
	params := struct{ Period, Angles, Bins, SliceStride int }{f.period, angles.len(), bins, min(count-1, 1) * f.params.Angles * bins}
	rows, rays := rowsOf(rows, angles.from, angles.to), f.rays.Slice(angles.from, angles.to)
	if f.byLanes && bins >= op.Lanes && f.period%(2*op.Lanes) == 0 {
		grid := engine.Grid{op.CeilDiv(f.period, pointsPerLane), pairs, count}
		f.r.Dispatch(op.Kernel("tomo/fourier_window_lanes", 32*pointsPerLane), grid, params, engine.Reinterpret[uint64](dst), rows, rays)
	} else {
		grid := engine.Grid{op.CeilDiv(f.period, pointsPerThread), pairs, count}
		f.r.Dispatch(op.Kernel("tomo/fourier_window", 32*pointsPerThread), grid, params, dst, rows, rays)
	}
	transformLines(f.r, dst, (*linePlan).Forward)
}

func (f gridding) pair(s strip, band *engine.Tensor[complex64], firstTile int) {
	count, columns, pairs := band.Shape()[0], band.Shape()[1], op.CeilDiv(s.bottom-s.top, 2)
	params := struct {
		Size                                  [2]int
		FirstColumn, Columns, FirstRow, Pairs int
	}{f.grid, tileSide * firstTile, columns, f.params.Corner[1] + s.top, pairs}
	if f.byLanes && columns >= op.Lanes && params.FirstRow%op.Lanes == 0 && 2*pairs%op.Lanes == 0 {
		f.r.Dispatch(op.Kernel("tomo/fourier_pair_lanes", 128), engine.Grid{columns, 2 * pairs / op.Lanes, count}, params,
			engine.Reinterpret[uint64](s.lines), engine.Reinterpret[uint64](band))
		return
	}
	f.r.Dispatch(op.Kernel("tomo/fourier_pair", 128), engine.Grid{columns / tileSide, pairs, count}, params, s.lines, band)
}

func (f gridding) finish(dst *engine.Tensor[float32], s strip) {
	p, count, width, height := f.params, dst.Shape()[0], f.params.Size[0], s.bottom-s.top
	p.CircleCentre[1] -= float32(s.top)
	params := struct {
		Size                    [2]int
		LineLength, FirstColumn int
		CircleCentre            [2]float32
		CircleRadius            float32
	}{[2]int{width, height}, f.grid[0], p.Corner[0], p.CircleCentre, p.CircleRadius}
	dst, rowGains := rowsOf(dst, s.top, s.bottom), f.rowGains.Slice(s.top, s.bottom)
	if f.byLanes && width%op.Lanes == 0 && params.FirstColumn%op.Lanes == 0 && height%2 == 0 {
		grid := engine.Grid{op.CeilDiv(width, pointsPerLane), height / 2, count}
		f.r.Dispatch(op.Kernel("tomo/fourier_finish_lanes", 32*pointsPerLane), grid, params,
			engine.Reinterpret[uint64](dst), engine.Reinterpret[uint64](s.lines), engine.Reinterpret[uint64](f.columnGains), rowGains)
		return
	}
	grid := engine.Grid{op.CeilDiv(width, pointsPerThread), op.CeilDiv(height, 2), count}
	f.r.Dispatch(op.Kernel("tomo/fourier_finish", 32*pointsPerThread), grid, params, dst, s.lines, f.columnGains, rowGains)
}
