package sparse

import (
	"math"
	"math/bits"

	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/ops/array"
	"github.com/scoria/scoria/ops/internal/op"
)

// Scatter is the adjoint of Gather: it gives each source in dst the weighted sum of the features of the items that
// name it, or 0. Unless reproducible is set, the order of the sums may vary between runs.
func (m Map[T]) Scatter(r *engine.Recorder, dst, src *engine.Tensor[T], reproducible bool) {
	switch {
	case r.Err() != nil || dst.Len() == 0:
		return
	case src.Len() == 0:
		r.Zero(dst)
		return
	case m.needsChannelRows(r, dst, src):
		m.byChannelRows(r, dst, src, func(m Map[T], dst, src *engine.Tensor[T]) { m.Scatter(r, dst, src, reproducible) })
		return
	}
	all := features[T]{src, dst, dst.Len() / (m.clouds() * m.Sources)}
	m.inPieces(r, all, func(piece Map[T], continues bool) func(features[T]) {
		switch {
		case !reproducible && m.atomicsAreFaster(r, all.channels):
			return func(f features[T]) { piece.addAtomically(r, f, continues) }
		case !reproducible && !continues && piece.sumsInRuns(r):
			return piece.sumInRuns(r)
		}
		return piece.sumBySource(r, continues)
	})
}

// atomicsAreFaster reports whether the device has float atomics, and they beat sorting. A software driver runs them
// one lane at a time, which pays only if few channels would share the sort.
func (m Map[T]) atomicsAreFaster(r *engine.Recorder, channels int) bool {
	const fewChannels = 4
	return r.Device().Info().Features.Has(engine.FloatAtomicAdd) && !op.IsFloat64[T]() &&
		(!op.IsSoftware(r) || channels <= fewChannels)
}

func (m Map[T]) addAtomically(r *engine.Recorder, f features[T], continues bool) {
	if !continues {
		r.Zero(f.atSources)
	}
	items, taps := m.counts()
	kernel, grid := m.channelKernel(r, "sparse/scatter", items, f.channels, taps)
	r.Dispatch(kernel, grid, m.params(f.channels), m.Indices, m.weightsOr(f.atItems), f.atItems, f.atSources)
}

// sortTerms orders the terms by source. It returns the source and the place of each, both counted across clouds.
func (m Map[T]) sortTerms(r *engine.Recorder) (keys, order *engine.Tensor[uint32]) {
	clouds, terms := m.clouds(), m.Indices.Len()/m.clouds()
	keys = engine.Scratch[uint32](r, clouds*terms)
	r.Dispatch(op.Kernel("sparse/term_keys", 0), engine.Grid{terms, clouds},
		struct{ Terms, Sources int }{terms, m.Sources}, m.Indices, keys)
	return array.Sort(r, nil, nil, keys, nil, array.SortOptions{KeyBits: max(1, bits.Len(uint(clouds*m.Sources-1)))})
}

// sumBySource sorts the terms by source, once for all channels, so that each sum belongs to one thread.
// lists.glsl has the layout.
func (m Map[T]) sumBySource(r *engine.Recorder, continues bool) func(features[T]) {
	items, taps := m.counts()
	clouds, terms := m.clouds(), taps*items
	// A thread adds at most two part blocks and all whole ones, so this size keeps its loops short.
	blockSize := max(128, int(math.Sqrt(float64(terms/2))))
	blocks := terms / blockSize

	keys, order := m.sortTerms(r)
	lists := engine.Scratch[uint32](r, clouds, m.Sources+1+(1+m.weightWords())*terms+blocks)
	r.Dispatch(op.Kernel("sparse/term_lists", 0, taps, m.TapsLast, m.weightWords()), engine.Grid{max(terms, m.Sources+1), clouds},
		struct{ Items, Sources, BlockSize, Blocks int }{items, m.Sources, blockSize, blocks}, keys, order, m.weightsOr(keys), lists)

	return func(f features[T]) {
		params := struct {
			Items, Sources, Channels, BlockSize, Blocks int
			Continues                                   bool
		}{items, m.Sources, f.channels, blockSize, blocks, continues}
		blockSums := engine.Scratch[T](r, clouds, f.channels, max(1, blocks))
		kernel, grid := m.channelKernel(r, op.NameFor[T]("sparse/sum_blocks"), blocks, f.channels, blockSize)
		r.Dispatch(kernel, grid, params, lists, f.atItems, blockSums)
		termsEach := min(op.CeilDiv(terms, m.Sources), 2*blockSize+blocks)
		kernel, grid = m.channelKernel(r, op.NameFor[T]("sparse/sum_sources"), m.Sources, f.channels, termsEach)
		r.Dispatch(kernel, grid, params, lists, f.atItems, f.atSources, blockSums)
	}
}
