package points

import (
	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/ops/internal/op"
	"github.com/scoria/scoria/ops/internal/sparse"
)

// Gather copies the features of some points: dst[b,c,m] = features[b, c, indices[b,m]].
//
// features is (B, C, N), indices is (B, M) and dst is (B, C, M). It returns dst.
func Gather[T Float, I Integer](r *engine.Recorder, dst, features *engine.Tensor[T], indices *engine.Tensor[I]) *engine.Tensor[T] {
	return pick(r, "points.Gather", dst, features, indices, op.Any, op.Any)
}

// Grouping copies the features of each centre's neighbours: dst[b,c,m,u] = features[b, c, indices[b,m,u]].
//
// features is (B, C, N), indices is (B, M, U) and dst is (B, C, M, U). It returns dst.
func Grouping[T Float, I Integer](r *engine.Recorder, dst, features *engine.Tensor[T], indices *engine.Tensor[I]) *engine.Tensor[T] {
	return pick(r, "points.Grouping", dst, features, indices, op.Any, op.Any, op.Any)
}

// GatherBackward gives the gradient of the features of so many points (N), from that of the output of [Gather].
//
// gradOutput is (B, C, M) and dst is (B, C, N). It returns dst, in which a point that no index names has 0.
func GatherBackward[T Float, I Integer](r *engine.Recorder, dst, gradOutput *engine.Tensor[T], indices *engine.Tensor[I],
	points int, opts Options) *engine.Tensor[T] {
	return pickBackward(r, "points.GatherBackward", dst, gradOutput, indices, points, opts, op.Any, op.Any)
}

// GroupingBackward is [GatherBackward] for [Grouping], so gradOutput is (B, C, M, U).
func GroupingBackward[T Float, I Integer](r *engine.Recorder, dst, gradOutput *engine.Tensor[T], indices *engine.Tensor[I],
	points int, opts Options) *engine.Tensor[T] {
	return pickBackward(r, "points.GroupingBackward", dst, gradOutput, indices, points, opts, op.Any, op.Any, op.Any)
}

func pick[T Float, I Integer](r *engine.Recorder, name string, dst, features *engine.Tensor[T], indices *engine.Tensor[I],
	indexShape ...int) *engine.Tensor[T] {
	c := op.Begin(r, name)
	indexShape = c.Shape("indices", indices, indexShape...)
	shape := c.Shape("features", features, indexShape[0], op.Any, op.Any)
	channels, points := shape[1], shape[2]
	checkCount[T](r, c, "points", points)
	dst = op.Output(c, "dst", dst, withChannels(indexShape, channels)...)
	c.Apart("dst", dst, features, indices)
	pickMap[T](r, name, indices, indexShape[0], points).Gather(r, dst, features)
	return dst
}

func pickBackward[T Float, I Integer](r *engine.Recorder, name string, dst, gradOutput *engine.Tensor[T], indices *engine.Tensor[I],
	points int, opts Options, indexShape ...int) *engine.Tensor[T] {
	c := op.Begin(r, name)
	indexShape = c.Shape("indices", indices, indexShape...)
	channels := c.Shape("gradOutput", gradOutput, withChannels(indexShape, op.Any)...)[1]
	checkCount[T](r, c, "points", points)
	dst = op.Output(c, "dst", dst, indexShape[0], channels, points)
	c.Apart("dst", dst, gradOutput, indices)
	pickMap[T](r, name, indices, indexShape[0], points).Scatter(r, dst, gradOutput, opts.Reproducible)
	return dst
}

// withChannels returns the shape of the features that some indices pick.
func withChannels(indexShape []int, channels int) []int {
	return append([]int{indexShape[0], channels}, indexShape[1:]...)
}

func pickMap[T Float, I Integer](r *engine.Recorder, name string, indices *engine.Tensor[I], clouds, points int) sparse.Map[T] {
	return sparse.Map[T]{Indices: checkedIndices(r, name, indices, points).Reshape(clouds, -1, 1), TapsLast: true, Sources: points}
}
