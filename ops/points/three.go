package points

import (
	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/ops/internal/nearest"
	"github.com/scoria/scoria/ops/internal/op"
	"github.com/scoria/scoria/ops/internal/sparse"
)

// Nearest holds each target's three nearest sources, nearest first. Both tensors are (B, N, 3).
type Nearest[T Float] struct {
	Distances *engine.Tensor[T] // not squared
	Indices   *engine.Tensor[int32]
}

// ThreeNN finds the three nearest sources of each target, exactly. target is (B, N, 3) and source is (B, M, 3).
// It returns dst, with scratch for a nil field.
//
// Ties go to the lower index. A source at a NaN or infinite distance is never taken, and a slot that none fills has
// index 0 and an infinite distance. M may be 0 only if there is no target. In float64 it measures every pair.
func ThreeNN[T Float](r *engine.Recorder, dst Nearest[T], target, source *engine.Tensor[T]) Nearest[T] {
	c := op.Begin(r, "points.ThreeNN")
	shape := c.Shape("target", target, op.Any, op.Any, 3)
	clouds, targets := shape[0], shape[1]
	sources := c.Shape("source", source, clouds, op.Any, 3)[1]
	checkCount[T](r, c, "targets", targets)
	checkCount[T](r, c, "sources", sources)
	if sources == 0 && clouds*targets > 0 {
		c.Failf("%d targets and 0 sources in a cloud, want at least 1 source", targets)
	}
	dst.Distances = op.Output(c, "distances", dst.Distances, shape...)
	dst.Indices = op.Output(c, "indices", dst.Indices, shape...)
	c.Apart("distances", dst.Distances, target, source, dst.Indices)
	c.Apart("indices", dst.Indices, target, source)
	if c.Failed() || target.Len() == 0 {
		return dst
	}

	found := nearest.Search[T]{Indices: engine.Scratch[int32](r, clouds, 3, targets), Values: engine.Scratch[T](r, clouds, 3, targets)}
	found.Record(r, sparse.Transpose(r, nil, target), sparse.Transpose(r, nil, source))
	for from, to := range r.Split(clouds, 12*targets, 3*op.SizeOf[T]()*targets) {
		r.Dispatch(op.NaNKernel(op.NameFor[T]("points/three_finish"), 0), engine.Grid{targets, to - from}, targets,
			found.Indices.Slice(from, to), found.Values.Slice(from, to), dst.Indices.Slice(from, to), dst.Distances.Slice(from, to))
	}
	return dst
}

// ThreeInterpolate gives each point the weighted sum of three centres' features:
//
//	dst[b,c,n] = Σ_k weights[b,n,k] · features[b, c, indices[b,n,k]]
//
// features is (B, C, M), indices and weights are (B, N, 3), and dst is (B, C, N). It returns dst.
func ThreeInterpolate[T Float, I Integer](r *engine.Recorder, dst, features *engine.Tensor[T],
	indices *engine.Tensor[I], weights *engine.Tensor[T]) *engine.Tensor[T] {
	const name = "points.ThreeInterpolate"
	c := op.Begin(r, name)
	clouds, points := checkTriples(c, indices, weights)
	shape := c.Shape("features", features, clouds, op.Any, op.Any)
	channels, centres := shape[1], shape[2]
	checkCount[T](r, c, "centres", centres)
	dst = op.Output(c, "dst", dst, clouds, channels, points)
	c.Apart("dst", dst, features, indices, weights)
	tripleMap(r, name, indices, weights, centres).Gather(r, dst, features)
	return dst
}

// ThreeInterpolateBackward gives the gradient of the features of so many centres (M), from that of the output of
// [ThreeInterpolate]. gradOutput is (B, C, N) and dst is (B, C, M). It returns dst.
func ThreeInterpolateBackward[T Float, I Integer](r *engine.Recorder, dst, gradOutput *engine.Tensor[T],
	indices *engine.Tensor[I], weights *engine.Tensor[T], centres int, opts Options) *engine.Tensor[T] {
	const name = "points.ThreeInterpolateBackward"
	c := op.Begin(r, name)
	clouds, points := checkTriples(c, indices, weights)
	channels := c.Shape("gradOutput", gradOutput, clouds, op.Any, points)[1]
	checkCount[T](r, c, "centres", centres)
	dst = op.Output(c, "dst", dst, clouds, channels, centres)
	c.Apart("dst", dst, gradOutput, indices, weights)
	tripleMap(r, name, indices, weights, centres).Scatter(r, dst, gradOutput, opts.Reproducible)
	return dst
}

func checkTriples(c op.Call, indices, weights engine.AnyTensor) (clouds, points int) {
	shape := c.Shape("indices", indices, op.Any, op.Any, 3)
	c.Shape("weights", weights, shape...)
	return shape[0], shape[1]
}

func tripleMap[T Float, I Integer](r *engine.Recorder, name string, indices *engine.Tensor[I], weights *engine.Tensor[T], centres int) sparse.Map[T] {
	return sparse.Map[T]{Indices: checkedIndices(r, name, indices, centres), Weights: weights, TapsLast: true, Sources: centres}
}
