package interp

import (
	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/ops/internal/nearest"
	"github.com/scoria/scoria/ops/internal/op"
)

// Backward gives the gradient of the features of so many centres (M), from that of the output of [Gather]:
//
//	dst[b,c,m] = Σ near.Weights[b,k,n] · gradOutput[b,c,n], over all k and n where near.Indices[b,k,n] = m
//
// gradOutput is (B, C, N) and dst is (B, C, M), unless opts.ChannelsLast is set. It returns dst,
// in which a centre that no point uses has 0.
//
// On a device that has float atomics, the order of the sums and so their last bits may vary between runs,
// unless opts.Reproducible is set.
//
// An index outside [0, M) makes the program's run return an error. Nothing is written out of bounds,
// but dst is then of no use.
func Backward(r *engine.Recorder, dst, gradOutput *engine.Tensor[float32], near Neighbours, centres int, opts Options) *engine.Tensor[float32] {
	return backward(r, "interp.Backward", dst, gradOutput, neighbours[float32](near), centres, opts)
}

// Backward64 is [Backward] in float64, for the neighbours that [Forward64] gave. It always adds in a fixed order.
func Backward64(r *engine.Recorder, dst, gradOutput *engine.Tensor[float64], near Neighbours64, centres int, opts Options) *engine.Tensor[float64] {
	return backward(r, "interp.Backward64", dst, gradOutput, neighbours[float64](near), centres, opts)
}

func backward[T op.Real](r *engine.Recorder, name string, dst, gradOutput *engine.Tensor[T], near neighbours[T], centres int, opts Options) *engine.Tensor[T] {
	c := op.Begin(r, name)
	s := neighbourSizes(c, near, opts)
	s.centres = centres
	s.channels, _ = s.checkFeatures(c, "gradOutput", gradOutput, s.points)
	s.checkCounts(c, nearest.MaxItems[T](r))
	dst = op.Output(c, "dst", dst, s.featureShape(s.centres)...)
	c.Apart("dst", dst, gradOutput, near.Indices, near.Weights)
	near.checkIndices(r, name, s)
	near.asMap(s).Scatter(r, dst, gradOutput, opts.Reproducible)
	return dst
}
