package interp

import (
	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/ops/array"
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
	c := op.Begin(r, name)
	s := neighbourSizes(c, near, opts)
	s.channels, s.centres = s.checkFeatures(c, "features", features, op.Any)
	s.checkCounts(r, c)
	s.checkIndices(r, name, near.Indices)
	return gather(r, c, dst, features, near, s)
}

func gather(r *engine.Recorder, c op.Call, dst, features *engine.Tensor[float32], near Neighbours, s sizes) *engine.Tensor[float32] {
	dst = op.Output(c, "dst", dst, s.featureShape(s.points)...)
	c.Apart("dst", dst, features, near.Indices, near.Weights)
	if c.Failed() || dst.Len() == 0 {
		return dst
	}
	mapFeatures(r, dst, features, near, s, func(near Neighbours, _ sizes) mapPiece {
		return func(dst, features *engine.Tensor[float32], s sizes) {
			if pairsAreFaster(r, s) {
				gatherPairs(r, dst, features, near, s)
				return
			}
			kernel, grid := s.channelKernel(r, "interp/gather", s.points, 3)
			r.Dispatch(kernel, grid, channelParams{s.points, s.centres, s.channels}, near.Indices, near.Weights, features, dst)
		}
	})
	return dst
}

// pairsAreFaster reports whether gatherPairs suits the device and the sizes. Its transpose must be a small part.
func pairsAreFaster(r *engine.Recorder, s sizes) bool {
	return isSoftware(r) && r.Device().Info().Features.Has(engine.Int64) &&
		!s.channelsLast && s.channels%2 == 0 && s.points%2 == 0 && s.points >= 4*s.centres
}

func gatherPairs(r *engine.Recorder, dst, features *engine.Tensor[float32], near Neighbours, s sizes) {
	const channelsPerThread = 32
	byCentre := array.Transpose(r, nil, features.Reshape(s.clouds, s.channels, s.centres))
	r.Dispatch(op.Kernel("interp/gather_pairs", 24*channelsPerThread), engine.Grid{s.points / 2, op.CeilDiv(s.channels, channelsPerThread), s.clouds},
		channelParams{s.points, s.centres, s.channels},
		near.Indices, near.Weights, engine.Reinterpret[uint64](byCentre), engine.Reinterpret[uint64](dst))
}
