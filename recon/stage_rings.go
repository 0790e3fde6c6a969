package recon

import (
	"cmp"

	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/ops/tomo"
)

// defaultRingWindow is passed to the op as well as recorded, so that the record cannot differ from what ran.
const defaultRingWindow = 21

// ringMethod is empty if rings are left in.
func (j *job) ringMethod() tomo.RingMethod {
	if j.opts.Rings == nil {
		return ""
	}
	return cmp.Or(j.opts.Rings.Method, tomo.SortColumns)
}

// columnStage interpolates bad columns before phase retrieval can blur them into their neighbours.
func columnStage(j *job) stage {
	if method := j.ringMethod(); j.opts.Paganin == 0 || method != tomo.BadColumns && method != tomo.AllStripes {
		return stage{name: "bad columns"}
	}
	return stage{
		name: "bad columns",
		record: func(r *engine.Recorder, s *deviceSlab) {
			tomo.RemoveRings(r, s.data, s.data, tomo.RingOptions{Method: tomo.BadColumns})
		},
	}
}

// ringStage takes out the stripes that would become rings.
func ringStage(j *job) stage {
	if j.opts.Rings == nil {
		return stage{name: "rings", parameters: values{"ring_window": 0}} // as format version 1 has it
	}
	opts := *j.opts.Rings
	opts.Method, opts.Window, opts.Axis = j.ringMethod(), cmp.Or(opts.Window, defaultRingWindow), j.stripeAxis()
	rings := stage{
		name:       "rings",
		parameters: values{"ring_window": opts.Window},
		record:     func(r *engine.Recorder, s *deviceSlab) { tomo.RemoveRings(r, s.data, s.data, opts) },
	}
	if j.formatVersion > 1 || opts.Method != tomo.SortColumns { // version 1 had no other, and does not name it
		rings.parameters["ring_method"] = string(opts.Method)
	}
	if opts.Method == tomo.BadColumns && j.opts.Paganin != 0 {
		rings.record = nil // columnStage has done it
	}
	return rings
}

// stripeAxis is the axis's bin in the sinograms that stripes are looked for in.
func (j *job) stripeAxis() *float64 { return new(j.uprightColumn(j.info.Axis)) }
