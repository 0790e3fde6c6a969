package sparse

import (
	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/ops/internal/op"
)

// Gather gives each item in dst the weighted sum of its sources' features.
func (m Map[T]) Gather(r *engine.Recorder, dst, src *engine.Tensor[T]) {
	if r.Err() != nil || dst.Len() == 0 {
		return
	}
	if m.needsChannelRows(r, dst, src) {
		m.byChannelRows(r, dst, src, func(m Map[T], dst, src *engine.Tensor[T]) { m.Gather(r, dst, src) })
		return
	}
	all := features[T]{dst, src, src.Len() / (m.clouds() * m.Sources)}
	m.inPieces(r, all, func(piece Map[T], _ bool) func(features[T]) {
		return func(f features[T]) { piece.gather(r, f) }
	})
}

func (m Map[T]) gather(r *engine.Recorder, f features[T]) {
	if m.gathersInLanes(r, f.channels) {
		m.gatherInLanes(r, f)
		return
	}
	if m.pairsAreFaster(r, f.channels) {
		m.gatherPairs(r, f)
		return
	}
	items, taps := m.counts()
	kernel, grid := m.channelKernel(r, op.NameFor[T]("sparse/gather"), items, f.channels, taps)
	r.Dispatch(kernel, grid, m.params(f.channels), m.Indices, m.weightsOr(f.atSources), f.atSources, f.atItems)
}

// pairsAreFaster reports whether gatherPairs suits the device and the sizes. Its transpose must be a small part.
func (m Map[T]) pairsAreFaster(r *engine.Recorder, channels int) bool {
	items, _ := m.counts()
	return op.IsSoftware(r) && r.Device().Info().Features.Has(engine.Int64) && !op.IsFloat64[T]() &&
		!m.ChannelsLast && channels%2 == 0 && items%2 == 0 && items >= 4*m.Sources
}

func (m Map[T]) gatherPairs(r *engine.Recorder, f features[T]) {
	const channelsPerThread = 32
	items, taps := m.counts()
	bySource := Transpose(r, nil, f.atSources.Reshape(m.clouds(), f.channels, m.Sources))
	r.Dispatch(op.Kernel("sparse/gather_pairs", 8*taps*channelsPerThread, m.form()...),
		engine.Grid{items / 2, op.CeilDiv(f.channels, channelsPerThread), m.clouds()}, m.params(f.channels),
		m.Indices, m.weightsOr(f.atSources), engine.Reinterpret[uint64](bySource), engine.Reinterpret[uint64](f.atItems))
}
