package points

import (
	"math"

	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/ops/internal/op"
	"github.com/scoria/scoria/ops/internal/sparse"
)

// AvgVoxelize gives each voxel of a grid the mean of the features of the points in it, or 0 if there is none.
//
// features is (B, C, N). coords is (B, 3, N), each point's voxel, from 0 to R-1 on each axis. dst is (B, C, R, R, R),
// with x slowest, where R is the resolution. It returns dst.
func AvgVoxelize[T Float, I Integer](r *engine.Recorder, dst, features *engine.Tensor[T], coords *engine.Tensor[I],
	resolution int, opts Options) *engine.Tensor[T] {
	v := beginVoxels[T](r, "points.AvgVoxelize", coords)
	v.setResolution(resolution)
	channels := v.Shape("features", features, v.atPoints(op.Any)...)[1]
	dst = op.Output(v.Call, "dst", dst, v.atVoxels(channels)...)
	v.Apart("dst", dst, features, coords)
	// Many like terms that are added one by one all round the same way. The fixed order adds them in blocks.
	const mostAddedSingly = 1 << 14
	meanMap[T](v, coords).Scatter(r, dst, features, opts.Reproducible || v.points > mostAddedSingly)
	return dst
}

// AvgVoxelizeBackward gives the gradient of the features, from that of the output of [AvgVoxelize].
//
// gradOutput is (B, C, R, R, R) and dst is (B, C, N). It returns dst.
func AvgVoxelizeBackward[T Float, I Integer](r *engine.Recorder, dst, gradOutput *engine.Tensor[T], coords *engine.Tensor[I]) *engine.Tensor[T] {
	v := beginVoxels[T](r, "points.AvgVoxelizeBackward", coords)
	channels := v.readGrid("gradOutput", gradOutput)
	dst = op.Output(v.Call, "dst", dst, v.atPoints(channels)...)
	v.Apart("dst", dst, gradOutput, coords)
	meanMap[T](v, coords).Gather(r, dst, gradOutput)
	return dst
}

// TrilinearDevoxelize interpolates a grid's features at points.
//
// features is (B, C, R, R, R), with x slowest. coords is (B, 3, N), from 0 to R-1 on each axis, with the voxels'
// centres at whole numbers. An upper corner is read only where the fraction is above 0. It returns dst, which is (B, C, N).
func TrilinearDevoxelize[T Float](r *engine.Recorder, dst, features, coords *engine.Tensor[T]) *engine.Tensor[T] {
	v := beginVoxels[T](r, "points.TrilinearDevoxelize", coords)
	channels := v.readGrid("features", features)
	dst = op.Output(v.Call, "dst", dst, v.atPoints(channels)...)
	v.Apart("dst", dst, features, coords)
	cornerMap(v, coords).Gather(r, dst, features)
	return dst
}

// TrilinearDevoxelizeBackward gives the gradient of the features of a grid of a resolution (R), from that of the
// output of [TrilinearDevoxelize]. gradOutput is (B, C, N) and dst is (B, C, R, R, R). It returns dst.
func TrilinearDevoxelizeBackward[T Float](r *engine.Recorder, dst, gradOutput, coords *engine.Tensor[T], resolution int, opts Options) *engine.Tensor[T] {
	v := beginVoxels[T](r, "points.TrilinearDevoxelizeBackward", coords)
	v.setResolution(resolution)
	channels := v.Shape("gradOutput", gradOutput, v.atPoints(op.Any)...)[1]
	dst = op.Output(v.Call, "dst", dst, v.atVoxels(channels)...)
	v.Apart("dst", dst, gradOutput, coords)
	cornerMap(v, coords).Scatter(r, dst, gradOutput, opts.Reproducible)
	return dst
}

// voxelCall is one call of an op between points and a grid.
type voxelCall struct {
	op.Call
	r                          *engine.Recorder
	name                       string
	clouds, points, resolution int
}

func beginVoxels[T Float](r *engine.Recorder, name string, coords engine.AnyTensor) *voxelCall {
	c := op.Begin(r, name)
	shape := c.Shape("coords", coords, op.Any, 3, op.Any)
	checkCount[T](r, c, "points", shape[2])
	return &voxelCall{Call: c, r: r, name: name, clouds: shape[0], points: shape[2]}
}

func (v *voxelCall) setResolution(resolution int) {
	if limit := int(math.Cbrt(float64(sparse.MaxSources(v.r)) + 0.5)); resolution < 1 || resolution > limit {
		v.Failf("a resolution of %d, want 1 to %d on this device", resolution, limit)
		return
	}
	v.resolution = resolution
}

// readGrid takes the resolution from a tensor at the voxels, and returns its channels.
func (v *voxelCall) readGrid(name string, t engine.AnyTensor) (channels int) {
	v.setResolution(v.Shape(name, t, v.clouds, op.Any, op.Any, op.Any, op.Any)[2])
	return v.Shape(name, t, v.atVoxels(op.Any)...)[1]
}

func (v *voxelCall) voxels() int { return v.resolution * v.resolution * v.resolution }

func (v *voxelCall) atPoints(channels int) []int { return []int{v.clouds, channels, v.points} }

func (v *voxelCall) atVoxels(channels int) []int {
	return []int{v.clouds, channels, v.resolution, v.resolution, v.resolution}
}

// meanMap joins each point to its voxel, with its share in the mean as the weight.
func meanMap[T Float, I Integer](v *voxelCall, coords *engine.Tensor[I]) sparse.Map[T] {
	r := v.r
	sparse.CheckRange(r, v.name+": coords", coords, I(v.resolution-1))
	narrow := sparse.Narrow(r, coords)
	m := blankMap[T](v, 1)
	for from, to := range r.Split(v.clouds, 12*v.points, 4*v.voxels()) {
		eachPoint, voxels := engine.Grid{v.points, to - from}, m.Indices.Slice(from, to)
		counts := engine.Scratch[uint32](r, to-from, v.voxels())
		r.Zero(counts)
		r.Dispatch(op.Kernel("points/voxel_count", 0), eachPoint,
			struct{ Points, Resolution int }{v.points, v.resolution}, narrow.Slice(from, to), voxels, counts)
		r.Dispatch(op.Kernel(op.NameFor[T]("points/voxel_shares"), 0), eachPoint,
			struct{ Points, Voxels int }{v.points, v.voxels()}, voxels, counts, m.Weights.Slice(from, to))
	}
	return m
}

// cornerMap joins each point to the eight voxels around it.
func cornerMap[T Float](v *voxelCall, coords *engine.Tensor[T]) sparse.Map[T] {
	const corners = 8
	r := v.r
	sparse.CheckRange(r, v.name+": coords", coords, T(v.resolution-1))
	m := blankMap[T](v, corners)
	voxels, weights := m.Indices.Reshape(-1, corners), m.Weights.Reshape(-1, corners)
	for part := range partsOf(r, v.clouds, v.points, 0, corners*op.SizeOf[T]()) {
		r.Dispatch(op.Kernel(op.NameFor[T]("points/voxel_corners"), 0), engine.Grid{part.items, part.clouds},
			struct{ Points, FirstPoint, RangeSize, Resolution int }{v.points, part.firstItem, part.items, v.resolution},
			cloudsOf(part, coords), rowsOf(part, voxels), rowsOf(part, weights))
	}
	return m
}

func blankMap[T Float](v *voxelCall, taps int) sparse.Map[T] {
	return sparse.Map[T]{
		Indices:  engine.Scratch[int32](v.r, v.clouds, v.points, taps),
		Weights:  engine.Scratch[T](v.r, v.clouds, v.points, taps),
		TapsLast: true,
		Sources:  v.voxels(),
	}
}
