// Package sparse moves features through a sparse linear map, in either direction. Interpolation, grouping and
// voxels are all such maps: each item has a few taps, and a tap names one source and may have a weight.
//
// Callers check their arguments' shapes first.
package sparse

import (
	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/ops/array"
	"github.com/scoria/scoria/ops/internal/op"
)

// Map joins the items of each cloud to its sources. An index out of range counts as the last source:
// see [CheckRange].
type Map[T op.Real] struct {
	// Indices is (clouds, taps, items), or (clouds, items, taps) with TapsLast. Only with TapsLast may a cloud's taps
	// be too many to bind.
	Indices *engine.Tensor[int32]
	// Weights has the same shape, or is nil for weights of 1.
	Weights  *engine.Tensor[T]
	TapsLast bool
	// Sources is at most [MaxSources].
	Sources int
	// ChannelsLast makes features (clouds, items or sources, channels). By default the channels come before those.
	ChannelsLast bool
}

// MaxSources is the most sources in a cloud.
func MaxSources(r *engine.Recorder) int { return r.Device().Info().Limits.BindingBytes / 8 }

func (m Map[T]) clouds() int { return m.Indices.Shape()[0] }

func (m Map[T]) counts() (items, taps int) {
	shape := m.Indices.Shape()
	if m.TapsLast {
		return shape[1], shape[2]
	}
	return shape[2], shape[1]
}

func (m Map[T]) weightWords() int {
	if m.Weights == nil {
		return 0
	}
	return op.SizeOf[T]() / 4
}

// weightsOr returns something to bind as the weights, which a kernel does not read if there are none.
func (m Map[T]) weightsOr(standIn engine.AnyTensor) engine.AnyTensor {
	if m.Weights == nil {
		return standIn
	}
	return m.Weights
}

// cloudRange returns the map of some clouds.
func (m Map[T]) cloudRange(from, to int) Map[T] {
	m.Indices = m.Indices.Slice(from, to)
	if m.Weights != nil {
		m.Weights = m.Weights.Slice(from, to)
	}
	return m
}

// itemRange returns the map of some items of the only cloud.
func (m Map[T]) itemRange(from, to int) Map[T] {
	m.Indices = m.Indices.Index(0).Slice(from, to).Reshape(1, to-from, -1)
	if m.Weights != nil {
		m.Weights = m.Weights.Index(0).Slice(from, to).Reshape(1, to-from, -1)
	}
	return m
}

// features are a tensor at the items and one at the sources, of the same channels.
type features[T op.Real] struct {
	atItems, atSources *engine.Tensor[T]
	channels           int
}

// preparer records what serves all channels of a map that can be bound whole, and returns what records a range of
// channels. continues says that earlier items of the same cloud have been done.
type preparer[T op.Real] func(piece Map[T], continues bool) func(features[T])

// inPieces cuts the work into pieces that can be bound: by cloud, then by channel, and last by item.
func (m Map[T]) inPieces(r *engine.Recorder, f features[T], prepare preparer[T]) {
	items, taps := m.counts()
	size := op.SizeOf[T]()
	// An item's share of lists.glsl, where a byte for each tap covers the blocks, or else of a channel.
	itemBytes, startBytes := max(taps*(5+4*m.weightWords()), size), 4*(m.Sources+1)
	mostItems := (r.Device().Info().Limits.BindingBytes - startBytes) / itemBytes
	itemRows, sourceRows := f.atItems.Reshape(-1, items), f.atSources.Reshape(-1, m.Sources)

	if items > mostItems {
		const aligned = 64
		step := max(1, mostItems/aligned*aligned)
		for cloud := range m.clouds() {
			for from := 0; from < items && r.Err() == nil; from += step {
				to := min(from+step, items)
				record := prepare(m.cloudRange(cloud, cloud+1).itemRange(from, to), from > 0)
				for row := cloud * f.channels; row < (cloud+1)*f.channels; row++ {
					record(features[T]{itemRows.Index(row).Slice(from, to), sourceRows.Index(row), 1})
				}
			}
		}
		return
	}

	listBytes := op.CeilDiv(startBytes+items*itemBytes, 256) * 256
	for from, to := range r.Split(m.clouds(), listBytes, 4*taps*items, size*f.channels*items, size*f.channels*m.Sources) {
		record := prepare(m.cloudRange(from, to), false)
		// This gives one range, unless a cloud's features are too large to bind. Such a cloud comes alone.
		for first, end := range r.Split(f.channels, size*items, size*m.Sources) {
			firstRow, endRow := from*f.channels+first, (to-1)*f.channels+end
			record(features[T]{itemRows.Slice(firstRow, endRow), sourceRows.Slice(firstRow, endRow), end - first})
		}
	}
}

// needsChannelRows reports whether features with their channels last are too large to bind. Any item may use any
// source, so a cloud can only be cut between channels, which must then be rows.
func (m Map[T]) needsChannelRows(r *engine.Recorder, a, b *engine.Tensor[T]) bool {
	return m.ChannelsLast && op.SizeOf[T]()*max(a.Len(), b.Len())/m.clouds() > r.Device().Info().Limits.BindingBytes
}

// byChannelRows records a map between tensors with their channels last, through transposed copies.
func (m Map[T]) byChannelRows(r *engine.Recorder, dst, src *engine.Tensor[T], record func(m Map[T], dst, src *engine.Tensor[T])) {
	m.ChannelsLast = false
	shape := dst.Shape()
	byChannel := engine.Scratch[T](r, shape[0], shape[2], shape[1])
	record(m, byChannel, Transpose(r, nil, src))
	Transpose(r, dst, byChannel)
}

// Transpose is [array.Transpose] of (count, rows, columns), for float64 too.
func Transpose[T op.Real](r *engine.Recorder, dst, src *engine.Tensor[T]) *engine.Tensor[T] {
	if r.Err() != nil {
		return dst
	}
	shape := src.Shape()
	count, rows, columns := shape[0], shape[1], shape[2]
	if dst == nil {
		dst = engine.Scratch[T](r, count, columns, rows)
	}
	words := op.SizeOf[T]() / 4
	from, to := engine.Reinterpret[uint32](src).Reshape(count, rows, columns*words), engine.Reinterpret[uint32](dst)
	if words == 1 {
		array.Transpose(r, to.Reshape(count, columns, rows), from)
		return dst
	}
	// The first step leaves a column's low words before its high ones, and the second pairs them again.
	halves := array.Transpose(r, nil, from).Reshape(count*columns, words, rows)
	array.Transpose(r, to.Reshape(count*columns, rows, words), halves)
	return dst
}

// form returns the constants of form.glsl, and then some more.
func (m Map[T]) form(more ...any) []any {
	_, taps := m.counts()
	return append([]any{taps, m.TapsLast, m.Weights != nil}, more...)
}

// channelKernel returns a kernel built on channels.glsl and its grid. Each of the places sums so many terms.
func (m Map[T]) channelKernel(r *engine.Recorder, name string, places, channels, terms int) (engine.Kernel, engine.Grid) {
	// A software driver pays for each load, so a thread reuses its indices and weights over more channels.
	perThread, spread := 8, 1
	if op.IsSoftware(r) {
		perThread = 16
	}
	if m.ChannelsLast {
		perThread, spread = 4, min(32, op.CeilPowerOfTwo(channels))
		if op.IsSoftware(r) {
			perThread, spread = 16, min(8, spread)
		}
	}
	perThread = min(perThread, op.CeilPowerOfTwo(op.CeilDiv(channels, spread)))
	return op.Kernel(name, 8*perThread*terms, m.form(m.ChannelsLast, perThread, spread)...),
		engine.Grid{places * spread, op.CeilDiv(channels, perThread*spread), m.clouds()}
}

// channelParams are the push constants of channels.glsl.
type channelParams struct{ Items, Sources, Channels int }

func (m Map[T]) params(channels int) channelParams {
	items, _ := m.counts()
	return channelParams{items, m.Sources, channels}
}
