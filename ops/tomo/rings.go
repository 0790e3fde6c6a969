package tomo

import (
	"cmp"
	"math"

	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/ops/array"
	"github.com/scoria/scoria/ops/internal/op"
)

const (
	defaultRingWindow = 21
	maxRingWindow     = 127
	// ringBandSamples are sorted at a time: four large sinograms, which is more than fills a GPU.
	ringBandSamples = 16 << 20
	// pairBytes hold a sample's key and its angle.
	pairBytes = 8
)

// RingMethod says which stripes [RemoveRings] takes out, and how.
type RingMethod string

// The ring methods, after Vo, Atwood and Drakopoulos (2018).
const (
	// SortColumns sorts each column by value, takes the median across columns, mirrored at the ends, and undoes the
	// sort. It evens out narrow stripes of any strength, but a thin feature that is centred on the axis looks like
	// one, and is smoothed too. It is the default.
	SortColumns RingMethod = "sort"
	// BadColumns interpolates the columns that are stuck, flicker, or do not follow their neighbours, and changes no
	// other. It judges a column by how it varies with the angle, so a tube around the axis survives.
	BadColumns RingMethod = "columns"
	// AllStripes is BadColumns, then the subtraction of stripes that are too wide for the median, then SortColumns.
	AllStripes RingMethod = "all"
)

// RingOptions are the options of [RemoveRings].
type RingOptions struct {
	Method RingMethod
	// Window is the width of the median in bins: odd, at most 127, and cut to the detector's width.
	// It should be more than twice as wide as a stripe. Zero means 21. BadColumns does not use it.
	Window int
	// Axis, if set, is the rotation axis's bin. AllStripes then takes a wide stripe for real if it is mirrored there.
	Axis *float64
}

// RemoveRings takes out the stripes that uneven detector pixels leave in a sinogram, and that would become rings.
// [CountFlaws] says how bad columns and wide stripes are told.
//
// sinogram is (angles, bins) or (slices, angles, bins), and holds finite line integrals. dst has the same shape, and
// may be sinogram itself. A nil dst gives scratch. It returns dst.
func RemoveRings(r *engine.Recorder, dst, sinogram *engine.Tensor[float32], opts RingOptions) *engine.Tensor[float32] {
	c := op.Begin(r, "tomo.RemoveRings")
	_, angles, bins := sinogramShape(c, "sinogram", sinogram)
	dst = sinogramOutput(c, dst, sinogram)
	method, window := cmp.Or(opts.Method, SortColumns), cmp.Or(opts.Window, defaultRingWindow)
	if method != SortColumns && method != BadColumns && method != AllStripes {
		c.Failf("the method %q, want %s, %s or %s", method, SortColumns, BadColumns, AllStripes)
	}
	if window < 1 || window > maxRingWindow || window%2 == 0 {
		c.Failf("a window of %d bins, want an odd number from 1 to %d", window, maxRingWindow)
	}
	checkAxis(c, opts.Axis)
	reach := (min(window, bins) - 1) / 2
	if most := r.Device().Info().Limits.BindingBytes / pairBytes / (2*reach + 1); angles > most && method != BadColumns {
		c.Failf("%d angles, at most %d with a window of %d on this device", angles, most, window)
	}
	if c.Failed() || sinogram.Len() == 0 {
		return dst
	}

	out, in := dst.Reshape(-1, angles, bins), sinogram.Reshape(-1, angles, bins)
	if method != SortColumns {
		if dst != sinogram {
			r.Copy(dst, sinogram)
		}
		in = out
		fillBadColumns(r, out)
	}
	if method == AllStripes {
		subtractStripes(r, out, opts.Axis)
	}
	if method != BadColumns {
		smoothRanks(r, out, in, reach)
	}
	return dst
}

// smoothRanks is the sorting method. It takes several sinograms at a time, or bands of the columns of one.
func smoothRanks(r *engine.Recorder, dst, src *engine.Tensor[float32], reach int) {
	const run = 64
	count, angles, bins := src.Shape()[0], src.Shape()[1], src.Shape()[2]
	room := min(max(ringBandSamples/angles, 4*reach+1), r.Device().Info().Limits.BindingBytes/pairBytes/angles) // in columns
	band := bins
	if room < bins {
		band = room - 2*reach
	}
	window := 2*reach + 1
	median := op.Kernel("tomo/ring_median", (run+window)*(4*window+32), window, run)
	for first, end := range evenRanges(count, max(room/bins, 1)) {
		columns := array.Transpose(r, nil, src.Slice(first, end)).Reshape(-1, angles)
		smoothed := engine.Scratch[float32](r, end-first, bins, angles)
		others := (end - first - 1) * bins // the columns of all sinograms but the last
		for from := 0; from < bins; from += band {
			to, firstColumn := min(from+band, bins), max(from-reach, 0)
			sorted := sortColumns(r, columns.Slice(firstColumn, others+min(to+reach, bins)))
			r.Dispatch(median, engine.Grid{angles, op.CeilDiv(to-from, run), end - first},
				struct{ Angles, Bins, FirstColumn, From, To int }{angles, bins, firstColumn, from, to},
				smoothed.Reshape(-1, angles).Slice(from, others+to), sorted)
		}
		array.Transpose(r, dst.Slice(first, end), smoothed)
	}
}

// sortColumns takes (columns, angles), and returns the pairs of shaders/tomo/ring_sort.glsl in order.
func sortColumns(r *engine.Recorder, columns *engine.Tensor[float32]) *engine.Tensor[uint32] {
	sortTiles := sortTilesShared
	if r.Device().Info().Variant == engine.Software {
		sortTiles = sortTilesSerial
	}
	count, angles := columns.Shape()[0], columns.Shape()[1]
	sorted, run := sortTiles(r, columns)
	for ; run < angles; run *= 2 {
		merged := engine.Scratch[uint32](r, count, angles, 2)
		r.Dispatch(op.Kernel("tomo/ring_merge", 256), engine.Grid{angles, count},
			struct{ Angles, RunLength int }{angles, run}, merged, sorted)
		sorted = merged
	}
	return sorted
}

// maxSortTile is the longest run that one group or thread sorts. Tags in ring_sort_serial.glsl have 12 bits.
const maxSortTile = 4096

func sortTilesShared(r *engine.Recorder, columns *engine.Tensor[float32]) (sorted *engine.Tensor[uint32], tile int) {
	count, angles, limits := columns.Shape()[0], columns.Shape()[1], r.Device().Info().Limits
	tile = min(max(op.CeilPowerOfTwo(angles), 128), maxSortTile)
	for tile*pairBytes > limits.SharedBytes {
		tile /= 2
	}
	threads := min(tile/4, 256)
	for threads > min(limits.GroupInvocations, limits.GroupSize[0]) {
		threads /= 2
	}
	sorted = engine.Scratch[uint32](r, count, angles, 2)
	r.Dispatch(op.Kernel("tomo/ring_sort_shared", 512*tile/threads, threads, tile),
		engine.Grid{threads * op.CeilDiv(angles, tile), count}, angles, sorted, columns)
	return sorted, tile
}

func sortTilesSerial(r *engine.Recorder, columns *engine.Tensor[float32]) (sorted *engine.Tensor[uint32], tile int) {
	const maxWays = 16
	count, angles := columns.Shape()[0], columns.Shape()[1]
	level := func(kernel string, ways int, src engine.AnyTensor) {
		sorted = engine.Scratch[uint32](r, count, angles, 2)
		r.Dispatch(op.Kernel(kernel, 8*ways*ways*tile, ways), engine.Grid{count, op.CeilDiv(angles, ways*tile)},
			struct{ Angles, Columns, RunLength int }{angles, count, tile}, sorted, src)
		tile *= ways
	}
	tile = 1
	level("tomo/ring_sort_first", maxWays, columns)
	// The other levels have as few ways as will do, and the same number, so that they share a kernel.
	ways := op.CeilDiv(angles, maxWays)
	if ways > maxWays {
		ways = min(int(math.Ceil(math.Sqrt(float64(ways)))), maxWays)
	}
	for tile < min(angles, maxSortTile) {
		level("tomo/ring_sort_later", ways, sorted)
	}
	return sorted, tile
}
