package interp

import (
	"math"
	"math/bits"

	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/ops/array"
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
	const name = "interp.Backward"
	c := op.Begin(r, name)
	s := neighbourSizes(c, near, opts)
	s.centres = centres
	s.channels, _ = s.checkFeatures(c, "gradOutput", gradOutput, s.points)
	s.checkCounts(r, c)
	dst = op.Output(c, "dst", dst, s.featureShape(s.centres)...)
	c.Apart("dst", dst, gradOutput, near.Indices, near.Weights)
	s.checkIndices(r, name, near.Indices)
	if c.Failed() {
		return dst
	}

	switch {
	case gradOutput.Len() == 0:
		r.Zero(dst)
	case !opts.Reproducible && atomicsAreFaster(r, s):
		mapFeatures(r, dst, gradOutput, near, s, func(near Neighbours, _ sizes) mapPiece { return scatter(r, near) })
	default:
		mapFeatures(r, dst, gradOutput, near, s, func(near Neighbours, s sizes) mapPiece { return sumByCentre(r, near, s) })
	}
	return dst
}

// atomicsAreFaster reports whether the device has float atomics, and they beat sorting. A software driver runs them
// one lane at a time, which pays only if few channels would share the sort.
func atomicsAreFaster(r *engine.Recorder, s sizes) bool {
	const fewChannels = 4
	return r.Device().Info().Features.Has(engine.FloatAtomicAdd) && (!isSoftware(r) || s.channels <= fewChannels)
}

func scatter(r *engine.Recorder, near Neighbours) mapPiece {
	return func(dst, gradOutput *engine.Tensor[float32], s sizes) {
		r.Zero(dst)
		kernel, grid := s.channelKernel(r, "interp/scatter", s.points, 3)
		r.Dispatch(kernel, grid, channelParams{s.points, s.centres, s.channels}, near.Indices, near.Weights, gradOutput, dst)
	}
}

// sumByCentre sorts the terms by centre, once for all channels, so that each sum belongs to one thread.
// lists.glsl has the layout.
func sumByCentre(r *engine.Recorder, near Neighbours, s sizes) mapPiece {
	terms := 3 * s.points
	// A thread adds at most two part blocks and all whole ones, so this size keeps its loops short.
	blockSize := max(128, int(math.Sqrt(float64(terms/2))))
	blocks := terms / blockSize

	keys := engine.Scratch[uint32](r, s.clouds*terms)
	r.Dispatch(op.Kernel("interp/term_keys", 0), engine.Grid{terms, s.clouds},
		struct{ Terms, Centres int }{terms, s.centres}, near.Indices, keys)
	keys, order := array.Sort(r, nil, nil, keys, nil, array.SortOptions{KeyBits: max(1, bits.Len(uint(s.clouds*s.centres-1)))})
	lists := engine.Scratch[uint32](r, s.clouds, s.centres+1+2*terms+blocks)
	r.Dispatch(op.Kernel("interp/term_lists", 0), engine.Grid{max(terms, s.centres+1), s.clouds},
		struct{ Points, Centres, BlockSize, Blocks int }{s.points, s.centres, blockSize, blocks}, keys, order, near.Weights, lists)

	return func(dst, gradOutput *engine.Tensor[float32], s sizes) {
		params := struct{ Points, Centres, Channels, BlockSize, Blocks int }{s.points, s.centres, s.channels, blockSize, blocks}
		blockSums := engine.Scratch[float32](r, s.featureShape(max(1, blocks))...)
		kernel, grid := s.channelKernel(r, "interp/sum_blocks", blocks, blockSize)
		r.Dispatch(kernel, grid, params, lists, gradOutput, blockSums)
		kernel, grid = s.channelKernel(r, "interp/sum_centres", s.centres, min(op.CeilDiv(terms, s.centres), 2*blockSize+blocks))
		r.Dispatch(kernel, grid, params, lists, gradOutput, dst, blockSums)
	}
}
