package nearest

import (
	"math"
	"math/bits"

	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/ops/array"
	"github.com/scoria/scoria/ops/internal/op"
)

// gridSamples matches SAMPLES in grid_sample.comp and grid_cells.comp.
const gridSamples = 64

// gridIsFaster reports whether searchGrid suits the device and the sizes. Its few, heavy threads pay only on a CPU.
// On the worst clouds it measures every pair, so it stops at a size where that costs about twice the tree.
func gridIsFaster(r *engine.Recorder, s sizes) bool {
	const (
		minPoints, minCentres, maxCentres = 4096, 256, 4096
		needed                            = engine.SubgroupBasic | engine.SubgroupArithmetic | engine.SubgroupBallot | engine.SubgroupShuffle
	)
	info := r.Device().Info()
	return op.IsSoftware(r) && info.Features.Has(needed) && info.SubgroupSize <= 32 && info.Limits.Bindings >= 5 &&
		s.points >= minPoints && s.centres >= minCentres && s.centres <= maxCentres
}

// searchGrid sorts the points into cells, so that a tile of them can rule out most centres at once.
func searchGrid[T op.Real](r *engine.Recorder, dst Search[T], points, centres *engine.Tensor[T], s sizes) {
	const perLane = 16
	lanes := r.Device().Info().SubgroupSize
	tiles := op.CeilDiv(s.points, lanes*perLane)
	order := SortByCell(r, points, tiles)

	// In a uniform cloud, this reach nearly always holds three centres for every point of a tile.
	reachShare := float32(0.35 * math.Pow(float64(tiles)/float64(s.centres), 2.0/3))
	r.Dispatch(op.NaNKernel("nearest/grid_search", 2*perLane*s.centres, lanes, perLane), engine.Grid{tiles * lanes, s.clouds},
		struct {
			Points, PointRows, Centres, CentreRows int
			ReachShare                             float32
			Weigh                                  bool
		}{s.points, points.Shape()[1], s.centres, centres.Shape()[1], reachShare, dst.Weigh},
		points, centres, order, dst.Indices, dst.Values)
}

// SortByCell orders points so that each of so many tiles of a cloud is about a cube. points is float32, of
// (clouds, at least 3, count), and can be bound whole. It returns their places, counted across clouds.
func SortByCell(r *engine.Recorder, points engine.AnyTensor, tiles int) *engine.Tensor[uint32] {
	s := sizes{clouds: points.Shape()[0], points: points.Shape()[2]}
	const maxCells = 1 << 14 // more would be finer than the quantiles
	cellCount, rows := min(2*tiles, maxCells), points.Shape()[1]
	quantiles := engine.Scratch[float32](r, s.clouds, 3, gridSamples)
	r.Dispatch(op.Kernel("nearest/grid_sample", 10*gridSamples), engine.Grid{gridSamples, s.clouds},
		struct{ Points, Rows int }{s.points, rows}, points, quantiles)
	cells := engine.Scratch[uint32](r, s.clouds*s.points)
	r.Dispatch(op.NaNKernel("nearest/grid_cells", 0), engine.Grid{s.points, s.clouds},
		struct{ Points, Rows, Cells int }{s.points, rows, cellCount}, points, quantiles, cells)
	_, order := array.Sort(r, nil, nil, cells, nil, array.SortOptions{KeyBits: bits.Len(uint(s.clouds*cellCount - 1))})
	return order
}
