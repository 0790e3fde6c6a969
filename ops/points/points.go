package points

import (
	"iter"

	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/ops/internal/nearest"
	"github.com/scoria/scoria/ops/internal/op"
	"github.com/scoria/scoria/ops/internal/sparse"
)

// Float is a type of coordinates and features.
type Float interface{ float32 | float64 }

// Integer is a type of indices and voxel coordinates that go in. Those that come out are int32.
type Integer interface{ int32 | int64 }

// Options adjust the ops that add many points' features into one place.
type Options struct {
	// Reproducible makes them add in a fixed order, so that they give the same bytes on every run. The other ops
	// always do. Without it, the last bits may vary on a device that has float atomics.
	Reproducible bool
}

// checkCount refuses a number of points or centres that is negative, or too large for the device.
func checkCount[T Float](r *engine.Recorder, c op.Call, what string, count int) {
	if limit := nearest.MaxItems[T](r); count < 0 || count > limit {
		c.Failf("%d %s in a cloud, want 0 to %d on this device", count, what, limit)
	}
}

// checkedIndices returns indices as int32, and makes a run fail if one is not that of so many points.
func checkedIndices[I Integer](r *engine.Recorder, name string, indices *engine.Tensor[I], points int) *engine.Tensor[int32] {
	if r.Err() == nil && points == 0 && indices.Len() > 0 {
		op.Begin(r, name).Failf("indices of shape %v into clouds of 0 points, want at least 1 point", indices.Shape())
	}
	sparse.CheckRange(r, name+": indices", indices, I(points-1))
	return sparse.Narrow(r, indices)
}

// work returns what so many operations in T count for in [engine.Kernel.Work]. Most GPUs are far slower in float64.
func work[T Float](r *engine.Recorder, operations int) int {
	if op.IsFloat64[T]() && !op.IsSoftware(r) {
		return 16 * operations
	}
	return operations
}

// sortByCell is [nearest.SortByCell] for either type of coordinates.
func sortByCell[T Float](r *engine.Recorder, coords *engine.Tensor[T], tiles int) *engine.Tensor[uint32] {
	if !op.IsFloat64[T]() {
		return nearest.SortByCell(r, coords, tiles)
	}
	clouds, points := coords.Shape()[0], coords.Shape()[2]
	narrow := engine.Scratch[float32](r, clouds, 3, points)
	r.Dispatch(op.Kernel("points/recentre64", 0), engine.Grid{points, 3 * clouds}, points, coords, narrow)
	return nearest.SortByCell(r, narrow, tiles)
}

// part is some whole clouds, or some of the items of one, such that a row for each item can be bound.
type part struct{ firstCloud, clouds, firstItem, items, firstRow int }

// partsOf cuts clouds of so many items into parts. A part also binds cloudBytes for each of its clouds.
func partsOf(r *engine.Recorder, clouds, items, cloudBytes, rowBytes int) iter.Seq[part] {
	return func(yield func(part) bool) {
		for from, to := range r.Split(clouds, cloudBytes, items*rowBytes) {
			for first, end := range r.Split(items, rowBytes) {
				if !yield(part{from, to - from, first, end - first, from*items + first}) {
					return
				}
			}
		}
	}
}

func cloudsOf[T engine.Element](p part, t *engine.Tensor[T]) *engine.Tensor[T] {
	return t.Slice(p.firstCloud, p.firstCloud+p.clouds)
}

// rowsOf takes a tensor with a row for each item of every cloud.
func rowsOf[T engine.Element](p part, t *engine.Tensor[T]) *engine.Tensor[T] {
	return t.Slice(p.firstRow, p.firstRow+p.clouds*p.items)
}
