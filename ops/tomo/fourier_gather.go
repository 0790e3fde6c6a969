package tomo

import (
	"cmp"
	"math"
	"slices"

	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/ops/internal/op"
)

const (
	// teamSize threads share a tile that more spokes than that cross.
	teamSize = 32
	// termWork is the operations that the gather spends on one term for one tile.
	termWork = 128
)

// A gatheredFan has each tile of the grid sum the terms that fall on it.
type gatheredFan struct {
	gridding
	angles          angleRange
	steps           *engine.Tensor[float32]
	buckets, places *engine.Tensor[int32]
	coreTiles       int // how far the tiles that teams gather reach from the origin
}

func newGatheredFan(of gridding, angles angleRange, g Geometry) gatheredFan {
	f := gatheredFan{gridding: of, angles: angles}
	if f.r.Device().Info().Variant == engine.Hardware {
		// A tile that is n tiles from the origin meets about 0.8/n of the spokes.
		f.coreTiles = len(g.Angles) * 4 / 5 / teamSize
	}
	bucketCount := min(4*len(g.Angles), 1<<14, f.bindable/4-1)
	steps, buckets, places := f.sortSpokes(g.Angles[angles.from:angles.to], bucketCount)
	f.steps, f.buckets, f.places = engine.Constant(f.r, steps), engine.Constant(f.r, buckets), engine.Constant(f.r, places)
	return f
}

// anglesWithinLoopLimit bounds the gather's loops, which lavapipe 22 cuts short at 65,535 iterations. At worst every spoke
// crosses three images of a tile, each along its diagonal.
func (s fourierSizes) anglesWithinLoopLimit() int {
	crossing := math.Sqrt2 * (tileSide - 1 + 2*bumpRadius) * float64(s.period) / float64(min(s.grid[0], s.grid[1]))
	return int(65000 / (3 * (crossing + 2)))
}

// sortSpokes returns the tables of fourier_gather.comp for some angles, and each angle's place in their order.
func (s fourierSizes) sortSpokes(angles []float64, bucketCount int) (steps []float32, buckets, places []int32) {
	type spoke struct {
		angle         int
		u, v, bearing float64
	}
	spokes := make([]spoke, len(angles))
	for i, angle := range angles {
		u, v := s.stepOf(angle)
		spokes[i] = spoke{i, u, v, v / math.Copysign(math.Abs(u)+math.Abs(v), u)}
	}
	slices.SortStableFunc(spokes, func(a, b spoke) int { return cmp.Compare(a.bearing, b.bearing) })

	buckets, places = make([]int32, bucketCount+1), make([]int32, len(angles))
	for place, sp := range spokes {
		steps, places[sp.angle] = append(steps, float32(sp.u), float32(sp.v)), int32(place)
		buckets[min(int((sp.bearing+1)/2*float64(bucketCount))+1, bucketCount)]++
	}
	for i := range bucketCount {
		buckets[i+1] += buckets[i]
	}
	return steps, buckets, places
}

// take returns the spokes, as (slices, angles, terms).
func (f gatheredFan) take(rows *engine.Tensor[float32], part int) *engine.Tensor[complex64] {
	count, rays := rows.Shape()[0], f.rays.Slice(f.angles.from, f.angles.to)
	spokes := engine.Scratch[complex64](f.r, count, f.angles.len(), f.terms)
	params := struct{ Period, Angles, Terms int }{f.period, f.angles.len(), f.terms}
	for first, end := range evenRanges(count, part) {
		spectra := engine.Scratch[complex64](f.r, end-first, f.angles.pairs(), f.period)
		f.spectra(spectra, f.angles, rows.Slice(first, end))
		f.r.Dispatch(op.Kernel("tomo/fourier_spokes", 128), engine.Grid{f.period/2 + 1, f.angles.pairs(), end - first}, params,
			spokes.Slice(first, end), spectra, rays, f.places)
	}
	return spokes
}

// gatherParams is the push-constant block of shaders/tomo/fourier_gather.comp.
type gatherParams struct {
	Size, FirstTile, EndTile   [2]int
	Core, Cutoff               float32
	FirstColumn, Columns       int
	Angles, Terms, BucketCount int
	Accumulate                 bool
}

func (f gatheredFan) addTo(band *engine.Tensor[complex64], firstTile int, spokes *engine.Tensor[complex64]) {
	count, columns, tilesDown := band.Shape()[0], band.Shape()[1], f.grid[1]/tileSide
	p := gatherParams{
		Size: f.grid, FirstTile: [2]int{firstTile, 0}, EndTile: [2]int{firstTile + columns/tileSide, tilesDown},
		Core: float32(tileSide * f.coreTiles), Cutoff: cutoff, FirstColumn: tileSide * firstTile, Columns: columns,
		Angles: f.angles.len(), Terms: f.terms, BucketCount: f.buckets.Len() - 1, Accumulate: f.angles.from > 0,
	}
	// A term falls on four tiles.
	work := termWork * (1 + 4*p.Angles*f.terms/(f.grid[0]/2/tileSide*tilesDown))
	dispatch := func(k engine.Kernel, threadsPerTile int) {
		grid := engine.Grid{threadsPerTile * (p.EndTile[1] - p.FirstTile[1]), p.EndTile[0] - p.FirstTile[0], count}
		f.r.Dispatch(k, grid, p, band, spokes, f.steps, f.buckets)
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
