package tomo

import (
	"iter"

	"github.com/scoria/scoria/engine"
)

// strided is count runs of a tensor's elements, each of some length, that start stride apart.
type strided struct{ start, length, stride, count int }

// A span is a view that holds some of those runs, and can be bound where it lies.
type span struct {
	view         *engine.Tensor[float32]
	first, count int // among the runs
	offset       int // of the first run in the view
	stride       int // 0 for one run, whose stride may be past 32 bits
}

// spanFloats is the longest run that a span can hold.
func spanFloats(r *engine.Recorder) int {
	limits := r.Device().Info().Limits
	return (limits.BindingBytes - limits.BindingAlignment) / floatBytes
}

// spans cuts runs into spans of at most so many.
func spans(r *engine.Recorder, t *engine.Tensor[float32], runs strided, most int) iter.Seq[span] {
	alignment := max(r.Device().Info().Limits.BindingAlignment/floatBytes, 1)
	most = max(1, min(most, 1+(spanFloats(r)-runs.length)/runs.stride))
	return func(yield func(span) bool) {
		for first := 0; first < runs.count && r.Err() == nil; first += most {
			start, count := runs.start+first*runs.stride, min(most, runs.count-first)
			offset := start % alignment
			view := t.Reshape(-1).Slice(start-offset, start+(count-1)*runs.stride+runs.length)
			if !yield(span{view, first, count, offset, min(count-1, 1) * runs.stride}) {
				return
			}
		}
	}
}
