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

	// A band of the grid is gathered, transformed and cropped before the next, and small slices go in batches of
	// about the same size. That is enough to fill a large GPU, and stays in a software driver's cache.
	hardwareBandBytes = 128 << 20
	softwareBandBytes = 4 << 20

	// pointsPerThread is RUN of fourier_window.comp and fourier_finish.comp.
	pointsPerThread = 4
	// teamSize threads share a tile that more spokes than that cross.
	teamSize = 32
	// termWork is the operations that the gather spends on one term for one tile.
	termWork = 128
	// maxFanAngles bounds the float32 sums near the origin, and the time that one thread may take.
	maxFanAngles = 8192
	// laneSlices is SLICES of fourier_gather_lanes.comp.
	laneSlices = 4
)

// gridding is a backprojection by the Fourier method. Each row becomes a spoke of Fourier terms through the
// origin, the spokes are gathered onto a grid, and the grid's inverse transform is the slice.
type gridding struct {
	backprojection
	fourierSizes
	fans        []fan
	columnGains *engine.Tensor[complex64]
	rowGains    *engine.Tensor[float32]
	bindable    int // bytes
	bandBytes   int
	byLanes     bool // whether stacks are gathered by fourier_gather_lanes.comp
	coreTiles   int  // how far the tiles that teams gather reach from the origin
}

// fan is the spokes of angles [from, to), which one dispatch gathers.
type fan struct {
	from, to        int
	steps           *engine.Tensor[float32]
	buckets, places *engine.Tensor[int32]
}

func newGridding(b backprojection, g Geometry, sizes fourierSizes) gridding {
	info := b.r.Device().Info()
	f := gridding{backprojection: b, fourierSizes: sizes, bindable: min(info.Limits.BindingBytes, hardwareBandBytes)}
	f.bandBytes = min(f.bindable, softwareBandBytes)
	if info.Variant == engine.Hardware {
		// A tile that is n tiles from the origin meets about 0.8/n of the spokes.
		f.bandBytes, f.coreTiles = f.bindable, len(g.Angles)*4/5/teamSize
	}
	f.byLanes = op.HasVectorAccess(info) && laneSlices*sizes.leastBindingBytes() <= f.bindable
	columnGains, rowGains := f.gains(g)
	f.columnGains, f.rowGains = engine.Constant(b.r, columnGains), engine.Constant(b.r, rowGains)

	bucketCount := min(4*len(g.Angles), 1<<14, f.bindable/4-1)
	most := min(maxFanAngles, f.bindable/max(f.abreast()*complexBytes*f.period, floatBytes*g.Bins))
	if info.Outdated {
		most = min(most, f.anglesWithinLoopLimit())
	}
	for from, to := range evenRanges(len(g.Angles), most) {
		steps, buckets, places := f.sortSpokes(g.Angles[from:to], bucketCount)
		f.fans = append(f.fans, fan{from, to, engine.Constant(b.r, steps), engine.Constant(b.r, buckets), engine.Constant(b.r, places)})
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

// abreast is how many slices the gather takes for the price of one.
func (f gridding) abreast() int {
	if f.byLanes {
		return laneSlices
	}
	return 1
}

// record takes stacks. Slices share every step if all of them fit in one band, and otherwise only the gather.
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

// batch gathers all its slices at once, and takes the other steps for a part of them at a time.
func (f gridding) batch(dst, rows *engine.Tensor[float32], part int) {
	count, height := dst.Shape()[0], f.params.Size[1]
	var spokes []*engine.Tensor[complex64]
	for _, fan := range f.fans {
		made := engine.Scratch[complex64](f.r, count, fan.to-fan.from, f.terms)
		for first, end := range evenRanges(count, part) {
			f.spokes(made.Slice(first, end), fan, rows.Slice(first, end))
		}
		spokes = append(spokes, made)
	}
	var strips []strip
	for first, end := range evenRanges(count, part) {
		for from, to := range evenRanges(op.CeilDiv(height, 2), f.bindable/(complexBytes*f.grid[0])) {
			lines := engine.Scratch[complex64](f.r, end-first, to-from, f.grid[0])
			strips = append(strips, strip{first, end, 2 * from, min(2*to, height), lines})
		}
	}
	for from, to := range evenRanges(f.grid[0]/2/tileSide, f.bandBytes/(count*complexBytes*tileSide*f.grid[1])) {
		band := engine.Scratch[complex64](f.r, count, tileSide*(to-from), f.grid[1])
		for i, fan := range f.fans {
			f.gather(band, from, fan, spokes[i])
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

// spokes fills (slices, the fan's angles, terms).
func (f gridding) spokes(spokes *engine.Tensor[complex64], fan fan, rows *engine.Tensor[float32]) {
	count, angles, bins := rows.Shape()[0], fan.to-fan.from, f.params.Bins
	pairs, rays := op.CeilDiv(angles, 2), f.rays.Slice(fan.from, fan.to)
	windows := engine.Scratch[complex64](f.r, count, pairs, f.period)
	f.r.Dispatch(op.Kernel("tomo/fourier_window", 32*pointsPerThread), engine.Grid{op.CeilDiv(f.period, pointsPerThread), pairs, count},
		struct{ Period, Angles, Bins, SliceStride int }{f.period, angles, bins, min(count-1, 1) * f.params.Angles * bins},
		windows, rowsOf(rows, fan.from, fan.to), rays)
	transformLines(f.r, windows, (*linePlan).Forward)
	f.r.Dispatch(op.Kernel("tomo/fourier_spokes", 128), engine.Grid{f.period/2 + 1, pairs, count},
		struct{ Period, Angles, Terms int }{f.period, angles, f.terms}, spokes, windows, rays, fan.places)
}

// gatherParams is the push-constant block of shaders/tomo/fourier_gather.comp.
type gatherParams struct {
	Size, FirstTile, EndTile   [2]int
	Core, Cutoff               float32
	FirstColumn, Columns       int
	Angles, Terms, BucketCount int
	Accumulate                 bool
	Slices                     int
}

// gather adds a fan to a band whose first column of tiles is given. The first fan sets it.
func (f gridding) gather(band *engine.Tensor[complex64], firstTile int, fan fan, spokes *engine.Tensor[complex64]) {
	count, columns, tilesDown := band.Shape()[0], band.Shape()[1], f.grid[1]/tileSide
	p := gatherParams{
		Size: f.grid, FirstTile: [2]int{firstTile, 0}, EndTile: [2]int{firstTile + columns/tileSide, tilesDown},
		Core: float32(tileSide * f.coreTiles), Cutoff: cutoff, FirstColumn: tileSide * firstTile, Columns: columns,
		Angles: fan.to - fan.from, Terms: f.terms, BucketCount: fan.buckets.Len() - 1, Accumulate: fan.from > 0,
		Slices: count,
	}
	// A term falls on four tiles.
	work := termWork * (1 + 4*p.Angles*f.terms/(f.grid[0]/2/tileSide*tilesDown))
	if f.byLanes && count > laneSlices/2 { // the two kernels give the same bits
		grid := engine.Grid{op.Lanes * columns / tileSide, tilesDown, op.CeilDiv(count, laneSlices)}
		f.r.Dispatch(op.Kernel("tomo/fourier_gather_lanes", work/op.Lanes*laneSlices, p.Accumulate), grid, p,
			band, engine.Reinterpret[uint64](spokes), fan.steps, fan.buckets)
		return
	}
	dispatch := func(k engine.Kernel, threadsPerTile int) {
		grid := engine.Grid{threadsPerTile * (p.EndTile[1] - p.FirstTile[1]), p.EndTile[0] - p.FirstTile[0], count}
		f.r.Dispatch(k, grid, p, band, spokes, fan.steps, fan.buckets)
	}
	dispatch(op.Kernel("tomo/fourier_gather", work, 8, 8, 1), 1)
	if firstTile < f.coreTiles {
		p.FirstTile[1] = max(0, tilesDown/2-f.coreTiles)
		p.EndTile = [2]int{min(p.EndTile[0], f.coreTiles), tilesDown - p.FirstTile[1]}
		teams := op.Kernel("tomo/fourier_gather", work, teamSize, 1, teamSize)
		teams.Name += " core"
		dispatch(teams, teamSize)
	}
}

func (f gridding) pair(s strip, band *engine.Tensor[complex64], firstTile int) {
	count, columns, pairs := band.Shape()[0], band.Shape()[1], op.CeilDiv(s.bottom-s.top, 2)
	f.r.Dispatch(op.Kernel("tomo/fourier_pair", 128), engine.Grid{columns / tileSide, pairs, count}, struct {
		Size                                  [2]int
		FirstColumn, Columns, FirstRow, Pairs int
	}{f.grid, tileSide * firstTile, columns, f.params.Corner[1] + s.top, pairs}, s.lines, band)
}

func (f gridding) finish(dst *engine.Tensor[float32], s strip) {
	p, height := f.params, s.bottom-s.top
	p.CircleCentre[1] -= float32(s.top)
	grid := engine.Grid{op.CeilDiv(p.Size[0], pointsPerThread), op.CeilDiv(height, 2), dst.Shape()[0]}
	f.r.Dispatch(op.Kernel("tomo/fourier_finish", 32*pointsPerThread), grid, struct {
		Size                    [2]int
		LineLength, FirstColumn int
		CircleCentre            [2]float32
		CircleRadius            float32
	}{[2]int{p.Size[0], height}, f.grid[0], p.Corner[0], p.CircleCentre, p.CircleRadius},
		rowsOf(dst, s.top, s.bottom), s.lines, f.columnGains, f.rowGains.Slice(s.top, s.bottom))
}
