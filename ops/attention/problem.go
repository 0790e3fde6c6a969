package attention

import (
	"iter"

	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/ops/internal/op"
)

// Size limits. docs/attention.md states them too.
const (
	maxSide       = 1 << 22 // float32 still tells half pixels apart
	maxLevels     = 1 << 12 // each takes steps of its own
	maxRowSamples = 1 << 20 // L·P
	maxChannels   = 1 << 20 // D
	maxHeadPixels = 1 << 29 // S·H: four sort keys for each fit in 32 bits
)

// problem is the checked sizes of one call.
type problem struct {
	batch, pixels, heads, channels int // of value
	queries, points                int
	levels                         []Level
	storage                        storage
}

// newProblem checks the inputs against each other. Its result means nothing if call has failed.
func newProblem[T engine.Element, F op.Real](call op.Call, value *engine.Tensor[T], locations, weights *engine.Tensor[F],
	levels []Level,
) problem {
	shape := call.Shape("value", value, op.Any, op.Any, op.Any, op.Any)
	p := problem{
		batch: shape[0], pixels: shape[1], heads: shape[2], channels: shape[3],
		levels: levels, storage: storageOf[T](),
	}
	shape = call.Shape("locations", locations, p.batch, op.Any, p.heads, len(levels), op.Any, 2)
	p.queries, p.points = shape[1], shape[4]
	call.Shape("weights", weights, p.batch, p.queries, p.heads, len(levels), p.points)

	for i, l := range levels {
		call.Fail(checkLevel(i, int64(l.Rows), int64(l.Cols), int64(l.Start), int64(p.pixels)))
	}
	switch {
	case len(levels) > maxLevels:
		call.Failf("%d levels, at most %d", len(levels), maxLevels)
	case p.points > maxRowSamples/max(len(levels), 1):
		call.Failf("%d levels of %d points, at most %d points in all", len(levels), p.points, maxRowSamples)
	case p.channels > maxChannels:
		call.Failf("%d channels in a head, at most %d", p.channels, maxChannels)
	case p.pixels > maxHeadPixels/max(p.heads, 1):
		call.Failf("%d pixels of %d heads, at most %d pixels × heads", p.pixels, p.heads, maxHeadPixels)
	}
	return p
}

// rowSamples is the samples of one row, which is one head of one query.
func (p problem) rowSamples() int { return len(p.levels) * p.points }

// locationBytes is the size of one row's locations.
func (p problem) locationBytes() int { return 2 * p.storage.realBytes() * p.rowSamples() }

// empty reports whether nothing is summed, so that every result is zero.
func (p problem) empty() bool {
	return min(p.batch, p.queries, p.heads, p.channels, p.rowSamples()) == 0
}

// span is the range [from, to).
type span struct{ from, to int }

func (s span) len() int { return s.to - s.from }

// piece is a part of a problem whose rows can be bound at once: several whole batch items, or some queries
// of one. If even one item's value is too large to bind, it is seen through one window of pixels at a time.
type piece struct {
	problem
	items   span
	part    span // of each item's queries
	windows []span
}

// pieces cuts up a problem for kernels that bind elementBytes for each element of value,
// and at most rowBytes for a row in any other tensor.
func (p problem) pieces(r *engine.Recorder, elementBytes, rowBytes int) iter.Seq[piece] {
	pixelBytes := p.heads * p.channels * elementBytes
	var windows []span
	for from, to := range r.Split(p.pixels, pixelBytes) {
		windows = append(windows, span{from, to})
	}
	// The true sizes are there for Split to align: those of a query's weights and output, and the bound.
	realBytes := p.storage.realBytes()
	queryBytes := []int{realBytes * p.heads * p.rowSamples(), realBytes * p.heads * p.channels, p.heads * rowBytes}
	// A head's pixel counts as at least 16 bytes, which keeps a piece within maxHeadPixels.
	itemBytes := []int{p.pixels * pixelBytes, p.pixels * p.heads * 16}
	for _, size := range queryBytes {
		itemBytes = append(itemBytes, p.queries*size)
	}
	return func(yield func(piece) bool) {
		for firstItem, endItem := range r.Split(p.batch, itemBytes...) {
			for from, to := range r.Split(p.queries, queryBytes...) {
				if !yield(piece{p, span{firstItem, endItem}, span{from, to}, windows}) {
					return
				}
			}
		}
	}
}

func (p piece) itemRows() int { return p.part.len() * p.heads }

func (p piece) rows() int { return p.items.len() * p.itemRows() }

// rowsOf returns a piece's part of a tensor of shape [B, Q, ...].
func rowsOf[F op.Real](p piece, t *engine.Tensor[F]) *engine.Tensor[F] {
	return cut(t, p.items, p.part)
}

// cut returns t[items, part], which must be contiguous: one item, or all of each.
func cut[T engine.Element](t *engine.Tensor[T], items, part span) *engine.Tensor[T] {
	if items.len() == 1 {
		return t.Index(items.from).Slice(part.from, part.to)
	}
	return t.Slice(items.from, items.to)
}

func roundUp(a, b int) int { return op.CeilDiv(a, b) * b }
