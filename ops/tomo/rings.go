package tomo

import (
	"cmp"
	"math/bits"

	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/ops/array"
	"github.com/scoria/scoria/ops/internal/op"
)

const (
	defaultRingWindow = 21
	maxRingWindow     = 127
	// ringBandSamples are sorted at a time: enough to fill a GPU, in about 64 MiB of scratch.
	ringBandSamples = 2 << 20
)

// RingOptions are the options of [RemoveRings].
type RingOptions struct {
	// Window is the width of the median in bins: odd, at most 127, and cut to the detector's width.
	// It should be more than twice as wide as a stripe. Zero means 21.
	Window int
}

// RemoveRings takes out the stripes that uneven detector pixels leave in a sinogram, and that would become
// rings. It sorts each column by value, takes the median across columns, mirrored at the ends, and undoes the
// sort. A thin feature that is centred on the axis looks like a stripe, and is smoothed too.
//
// sinogram is (angles, bins) or (slices, angles, bins), and finite. dst has the same shape, and may be sinogram
// itself. A nil dst gives scratch. It returns dst.
func RemoveRings(r *engine.Recorder, dst, sinogram *engine.Tensor[float32], opts RingOptions) *engine.Tensor[float32] {
	c := op.Begin(r, "tomo.RemoveRings")
	_, angles, bins := sinogramShape(c, "sinogram", sinogram)
	dst = sinogramOutput(c, dst, sinogram)
	window := cmp.Or(opts.Window, defaultRingWindow)
	if window < 1 || window > maxRingWindow || window%2 == 0 {
		c.Failf("a window of %d bins, want an odd number from 1 to %d", window, maxRingWindow)
	}
	reach := (min(window, bins) - 1) / 2
	bindable := r.Device().Info().Limits.BindingBytes / floatBytes
	if most := bindable / (2*reach + 1); angles > most {
		c.Failf("%d angles, at most %d with a window of %d on this device", angles, most, window)
	}
	if c.Failed() {
		return dst
	}
	band := min(max(ringBandSamples/angles, 4*reach+1), bindable/angles) - 2*reach
	for s := range sinogram.Len() / (angles * bins) {
		columns := array.Transpose(r, nil, sinogram.Reshape(-1, angles, bins).Index(s))
		smoothed := engine.Scratch[float32](r, bins, angles)
		for from := 0; from < bins; from += band {
			to, first := min(from+band, bins), max(from-reach, 0)
			sorted, order := sortRows(r, columns.Slice(first, min(to+reach, bins)))
			r.Dispatch(op.Kernel("tomo/ring_median", (2*reach+1)*(2*reach+8), 2*reach+1), engine.Grid{angles, to - from},
				struct{ Angles, Bins, FirstColumn, Halo int }{angles, bins, first, from - first},
				smoothed.Slice(from, to), sorted, order)
		}
		array.Transpose(r, dst.Reshape(-1, angles, bins).Index(s), smoothed)
	}
	return dst
}

// sortRows sorts each row of a matrix: all values together, then stably by row.
// order gives the index in the matrix that each sorted value came from.
func sortRows(r *engine.Recorder, matrix *engine.Tensor[float32]) (sorted *engine.Tensor[float32], order *engine.Tensor[uint32]) {
	count, rows, length := matrix.Len(), matrix.Shape()[0], matrix.Shape()[1]
	keysOf := func(words engine.AnyTensor, divisor int) *engine.Tensor[uint32] {
		keys := engine.Scratch[uint32](r, count)
		r.Dispatch(op.Kernel("tomo/ring_keys", 0), engine.Grid{count}, struct{ Count, Angles int }{count, divisor}, keys, words)
		return keys
	}
	_, order = array.Sort(r, nil, nil, keysOf(matrix, 0), nil, array.SortOptions{})
	_, order = array.Sort(r, nil, nil, keysOf(order, length), order, array.SortOptions{KeyBits: bits.Len(uint(rows))})
	sorted = engine.Scratch[float32](r, count)
	r.Dispatch(op.Kernel("tomo/ring_gather", 0), engine.Grid{count}, count, sorted, matrix, order)
	return sorted, order
}
