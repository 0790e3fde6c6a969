package recon

import (
	"cmp"
	"sync/atomic"

	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/ops/tomo"
)

// defaultZingerThreshold is passed to the op as well as recorded, so that the record cannot differ from what ran.
const defaultZingerThreshold = 0.05

// zingerStage replaces the pixels that stray photons have brightened.
func zingerStage(j *job) stage {
	if !j.opts.Zingers {
		return stage{name: "zingers"}
	}
	threshold := cmp.Or(j.opts.ZingerThreshold, defaultZingerThreshold)
	var replaced atomic.Int64 // slabs may finish at the same time
	return stage{
		name:       "zingers",
		parameters: values{"zinger_threshold": threshold},
		record: func(r *engine.Recorder, s *deviceSlab) {
			rows, count := s.data.Shape()[0], engine.Scratch[uint32](r, 1)
			cleaned := engine.Scratch[float32](r, s.data.Shape()...)
			clean := func(from, to int, count *engine.Tensor[uint32]) {
				opts := tomo.ZingerOptions{Threshold: threshold, Replaced: count}
				tomo.RemoveZingers(r, cleaned.Slice(from, to), s.data.Slice(from, to), opts)
			}
			clean(s.margin, rows-s.margin, count)
			r.Check(count, func(words []uint32) error {
				replaced.Add(int64(words[0]))
				return nil
			})
			if s.margin > 0 { // those rows are another slab's to count
				clean(0, s.margin, nil)
				clean(rows-s.margin, rows, nil)
			}
			s.data = cleaned
		},
		finish: func(*outcome) {
			j.note(ZingersReplaced, values{"pixels": int(replaced.Load())}, "Replaced %d zingers.", replaced.Load())
		},
	}
}
