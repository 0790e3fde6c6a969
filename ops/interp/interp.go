package interp

import (
	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/ops/internal/op"
)

// Neighbours holds each point's three nearest centres, nearest first. Both tensors are (B, 3, N).
type Neighbours struct {
	Indices *engine.Tensor[int32]
	Weights *engine.Tensor[float32]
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
	c := op.Begin(r, "interp.Forward")
	c.Apart("dst", dst, points, centres)
	near.checkApart(c, features)
	near, s := search(r, c, near, points, centres, opts.Method)
	s.channelsLast = opts.ChannelsLast
	s.channels, _ = s.checkFeatures(c, "features", features, s.centres)
	return gather(r, c, dst, features, near, s), near
}

func (n Neighbours) checkApart(c op.Call, others ...engine.AnyTensor) {
	c.Apart("indices", n.Indices, others...)
	c.Apart("weights", n.Weights, others...)
}

// slice returns the neighbours of a range of clouds.
func (n Neighbours) slice(from, to int) Neighbours {
	return Neighbours{n.Indices.Slice(from, to), n.Weights.Slice(from, to)}
}

func isSoftware(r *engine.Recorder) bool { return r.Device().Info().Variant == engine.Software }
