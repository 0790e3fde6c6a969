package sparse

import (
	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/ops/internal/op"
)

// The kernels here have no loop or branch, which makes their loads and stores cheap on current lavapipe.

func (m Map[T]) hasLanes(r *engine.Recorder) bool {
	return op.HasVectorAccess(r.Device().Info()) && !op.IsFloat64[T]() && !m.ChannelsLast
}

// lanesTile returns a group's items and channels in gather_lanes.comp. Few rows at a time stay in the cache, while
// more share the reading of their taps.
func (m Map[T]) lanesTile() (items, channels int) {
	switch _, taps := m.counts(); {
	case taps == 1:
		return 16 * op.Lanes, 1
	case taps <= 4:
		return 2 * op.Lanes, 4
	}
	return op.Lanes, 2
}

func (m Map[T]) gathersInLanes(r *engine.Recorder, channels int) bool {
	items, _ := m.counts()
	tileItems, tileChannels := m.lanesTile()
	return m.hasLanes(r) && items%4 == 0 && items >= tileItems && channels >= tileChannels
}

func (m Map[T]) gatherInLanes(r *engine.Recorder, f features[T]) {
	const (
		lineWords     = 16
		mostWarmLines = 64      // beyond this, most lines would go unused
		cachedWords   = 1 << 16 // rows that are longer in all would be gone again before they are used
	)
	items, taps := m.counts()
	tileItems, tileChannels := m.lanesTile()
	groups, rowWords := op.CeilDiv(items, tileItems), tileChannels*m.Sources
	warmLines := op.CeilPowerOfTwo(op.CeilDiv(rowWords, lineWords*groups))
	if warmLines > mostWarmLines || rowWords > cachedWords || f.atSources.Len() < cachedWords {
		warmLines = 0
	}
	params := struct {
		Sizes channelParams
		Zero  int
	}{Sizes: m.params(f.channels)}
	r.Dispatch(op.Kernel("sparse/gather_lanes", taps*tileItems*tileChannels, m.form(tileItems/op.Lanes, tileChannels, warmLines)...),
		engine.Grid{groups * op.Lanes, op.CeilDiv(f.channels, tileChannels), m.clouds()}, params,
		m.Indices, m.weightsOr(f.atSources), f.atSources, engine.Reinterpret[uint64](f.atItems))
}

// These match runs.glsl.
const runLength, runBlock = 32, 4

func (m Map[T]) runs() int { return op.CeilDiv(m.Indices.Len()/m.clouds(), runLength) }

func (m Map[T]) termWords() int { return 3 + m.weightWords() }

// sumsInRuns reports whether sumInRuns suits the device, and has enough terms and not too many to bind.
func (m Map[T]) sumsInRuns(r *engine.Recorder) bool {
	const leastRuns = 4
	termBytes := 4 * m.termWords() * m.clouds() * m.runs() * runLength
	return m.hasLanes(r) && m.runs() >= leastRuns && termBytes <= r.Device().Info().Limits.BindingBytes
}

// sumInRuns sorts the terms by source, once for all channels, and sums them in runs of a fixed length. That order is
// fixed too, but it is not the one in which all devices agree.
func (m Map[T]) sumInRuns(r *engine.Recorder) func(features[T]) {
	items, _ := m.counts()
	clouds, runs := m.clouds(), m.runs()
	params := struct{ Items, Sources, Channels, Runs int }{Items: items, Sources: m.Sources, Runs: runs}
	keys, order := m.sortTerms(r)
	terms := engine.Scratch[uint32](r, clouds, runs*runLength, m.termWords())
	r.Dispatch(op.Kernel("sparse/run_terms", 0, m.form()...), engine.Grid{runs * runLength, clouds}, params,
		keys, order, m.weightsOr(keys), terms)

	return func(f features[T]) {
		params.Channels = f.channels
		blocks := op.CeilDiv(f.channels, runBlock)
		ends := engine.Scratch[float32](r, clouds, blocks, runs, 2, runBlock)
		r.Zero(f.atSources)
		r.Dispatch(op.Kernel("sparse/run_sums_lanes", 8*runLength, m.form()...), engine.Grid{runs * op.Lanes, blocks, clouds}, params,
			terms, f.atItems, f.atSources, engine.Reinterpret[uint64](ends))
		r.Dispatch(op.Kernel("sparse/run_ends", 0, m.form()...), engine.Grid{runs, blocks, clouds}, params, terms, ends, f.atSources)
	}
}
