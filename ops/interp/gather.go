package interp

import (
	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/ops/internal/nearest"
	"github.com/scoria/scoria/ops/internal/op"
)

// Gather gives each point the weighted sum of its three centres' features:
//
//	dst[b,c,n] = Σ_k near.Weights[b,k,n] · features[b, c, near.Indices[b,k,n]]
//
// features is (B, C, M) and dst is (B, C, N), unless opts.ChannelsLast is set. It returns dst.
//
// An index outside [0, M) makes the program's run return an error. Nothing is read out of bounds,
// but dst is then of no use.
func Gather(r *engine.Recorder, dst, features *engine.Tensor[float32], near Neighbours, opts Options) *engine.Tensor[float32] {
	const name = "interp.Gather"
	c, given := op.Begin(r, name), neighbours[float32](near)
	s := neighbourSizes(c, given, opts)
	s.channels, s.centres = s.checkFeatures(c, "features", features, op.Any)
	s.checkCounts(c, nearest.MaxItems[float32](r))
	given.checkIndices(r, name, s)
	return gather(r, c, dst, features, given, s)
}

func gather[T op.Real](r *engine.Recorder, c op.Call, dst, features *engine.Tensor[T], near neighbours[T], s sizes) *engine.Tensor[T] {
	dst = op.Output(c, "dst", dst, s.featureShape(s.points)...)
	c.Apart("dst", dst, features, near.Indices, near.Weights)
	near.asMap(s).Gather(r, dst, features)
	return dst
}
