package recon

import (
	"cmp"

	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/ops/tomo"
)

// defaultRingWindow is passed to the op as well as recorded, so that the record cannot differ from what ran.
const defaultRingWindow = 21

// ringStage takes out the stripes that would become rings.
func ringStage(j *job) stage {
	if j.opts.Rings == nil {
		return stage{name: "rings", parameters: values{"ring_window": 0}} // as format version 1 has it
	}
	opts := *j.opts.Rings
	opts.Window = cmp.Or(opts.Window, defaultRingWindow)
	return stage{
		name:       "rings",
		parameters: values{"ring_window": opts.Window},
		record:     func(r *engine.Recorder, s *deviceSlab) { tomo.RemoveRings(r, s.data, s.data, opts) },
	}
}
