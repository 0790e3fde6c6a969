package interp

import (
	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/ops/internal/op"
	"github.com/scoria/scoria/ops/internal/sparse"
)

// Neighbours holds each point's three nearest centres, nearest first. Both tensors are (B, 3, N).
type Neighbours struct {
	Indices *engine.Tensor[int32]
	Weights *engine.Tensor[float32]
}

// Neighbours64 is [Neighbours] in float64.
type Neighbours64 struct {
	Indices *engine.Tensor[int32]
	Weights *engine.Tensor[float64]
}

// Options serve all ops of the package, each of which reads the fields that concern it.
type Options struct {
	// Method is how centres are searched. It changes the time and memory, never the result.
	Method Method
	// ChannelsLast makes features and their gradient (B, M, C), and the output and its gradient (B, N, C).
	// By default they are (B, C, M) and (B, C, N). Coordinates and neighbours keep their layout.
	ChannelsLast bool
	// Reproducible makes Backward add in a fixed order, so that it gives the same bytes on every run.
	// The other ops always do.
	Reproducible bool
}

// Forward is [Search] followed by [Gather]. It returns the points' features, and the neighbours
// that [Backward] needs.
func Forward(r *engine.Recorder, dst *engine.Tensor[float32], near Neighbours,
	points, centres, features *engine.Tensor[float32], opts Options) (*engine.Tensor[float32], Neighbours) {
	dst, found := forward(r, "interp.Forward", dst, neighbours[float32](near), points, centres, features, opts)
	return dst, Neighbours(found)
}

// Forward64 is [Forward] with the search, the weights and the sums in float64. It needs [engine.Float64], and
// measures every point against every centre, whatever opts.Method is.
func Forward64(r *engine.Recorder, dst *engine.Tensor[float64], near Neighbours64,
	points, centres, features *engine.Tensor[float64], opts Options) (*engine.Tensor[float64], Neighbours64) {
	dst, found := forward(r, "interp.Forward64", dst, neighbours[float64](near), points, centres, features, opts)
	return dst, Neighbours64(found)
}

func forward[T op.Real](r *engine.Recorder, name string, dst *engine.Tensor[T], near neighbours[T],
	points, centres, features *engine.Tensor[T], opts Options) (*engine.Tensor[T], neighbours[T]) {
	c := op.Begin(r, name)
	c.Apart("dst", dst, points, centres)
	near.checkApart(c, features)
	near, s := search(r, c, near, points, centres, opts.Method)
	s.channelsLast = opts.ChannelsLast
	s.channels, _ = s.checkFeatures(c, "features", features, s.centres)
	return gather(r, c, dst, features, near, s), near
}

// neighbours is Neighbours or Neighbours64.
type neighbours[T op.Real] struct {
	Indices *engine.Tensor[int32]
	Weights *engine.Tensor[T]
}

func (n neighbours[T]) checkApart(c op.Call, others ...engine.AnyTensor) {
	c.Apart("indices", n.Indices, others...)
	c.Apart("weights", n.Weights, others...)
}

// checkIndices makes a run fail, in the name of an op, if an index is not that of a centre.
func (n neighbours[T]) checkIndices(r *engine.Recorder, name string, s sizes) {
	sparse.CheckRange(r, name+": indices", n.Indices, int32(s.centres-1))
}

func (n neighbours[T]) asMap(s sizes) sparse.Map[T] {
	return sparse.Map[T]{Indices: n.Indices, Weights: n.Weights, Sources: s.centres, ChannelsLast: s.channelsLast}
}
