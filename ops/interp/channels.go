package interp

import (
	"iter"

	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/ops/array"
	"github.com/scoria/scoria/ops/internal/op"
)

// mapFeatures records a linear map between the features of centres and points, in pieces that can be bound.
// prepare is called for each range of clouds, and what it returns for each range of their channels.
func mapFeatures(r *engine.Recorder, dst, src *engine.Tensor[float32], near Neighbours, s sizes,
	prepare func(near Neighbours, s sizes) mapPiece) {
	items := max(s.points, s.centres)
	if s.channelsLast && 4*items*s.channels > r.Device().Info().Limits.BindingBytes {
		// Any point may use any centre, so a cloud can only be cut between channels, which must then be rows.
		s.channelsLast = false
		shape := dst.Shape()
		byChannel := engine.Scratch[float32](r, shape[0], shape[2], shape[1])
		mapFeatures(r, byChannel, array.Transpose(r, nil, src), near, s, prepare)
		array.Transpose(r, dst, byChannel)
		return
	}

	dstRows, srcRows := dst.Reshape(s.clouds*s.channels, -1), src.Reshape(s.clouds*s.channels, -1)
	for from, to := range r.Split(s.clouds, itemBytes*items, 12*s.points, 4*s.channels*s.points, 4*s.channels*s.centres) {
		piece := s
		piece.clouds = to - from
		record := prepare(near.slice(from, to), piece)
		for first, end := range s.channelRanges(r) {
			piece.channels = end - first
			firstRow, endRow := from*s.channels+first, (to-1)*s.channels+end
			record(dstRows.Slice(firstRow, endRow), srcRows.Slice(firstRow, endRow), piece)
		}
	}
}

// mapPiece records the steps for tensors that can be bound whole.
type mapPiece func(dst, src *engine.Tensor[float32], s sizes)

// channelRanges gives one range, unless a cloud's features are too large to bind. Such a cloud comes alone.
func (s sizes) channelRanges(r *engine.Recorder) iter.Seq2[int, int] {
	return r.Split(s.channels, 4*s.points, 4*s.centres)
}

// channelKernel returns a kernel built on channels.glsl and its grid. Each of the items sums so many terms.
func (s sizes) channelKernel(r *engine.Recorder, name string, items, terms int) (engine.Kernel, engine.Grid) {
	// A software driver pays for each load, so a thread reuses its indices and weights over more channels.
	perThread, spread := 8, 1
	if isSoftware(r) {
		perThread = 16
	}
	if s.channelsLast {
		perThread, spread = 4, min(32, op.CeilPowerOfTwo(s.channels))
		if isSoftware(r) {
			perThread, spread = 16, min(8, spread)
		}
	}
	perThread = min(perThread, op.CeilPowerOfTwo(op.CeilDiv(s.channels, spread)))
	return op.Kernel(name, 8*perThread*terms, s.channelsLast, perThread, spread),
		engine.Grid{items * spread, op.CeilDiv(s.channels, perThread*spread), s.clouds}
}

// channelParams are the push constants of channels.glsl.
type channelParams struct{ Points, Centres, Channels int }
