package recon

import (
	"cmp"
	"context"
	"math"

	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/internal/axis"
	"github.com/scoria/scoria/ops/tomo"
)

// weightStage gives each angle its share of the half turn.
func weightStage(j *job) stage {
	return stage{
		name:       "weights",
		parameters: values{"angle_digest": digest(j.opts.Angles)},
		survey: func(context.Context, *sample) error {
			wedge := axis.NewSearch(j.opts.Angles, j.scan.bins).MissingWedge()
			if degrees := wedge * 180 / math.Pi; degrees > 0 {
				j.warn(MissingWedge, values{"degrees": degrees},
					"the angles fall %.3g° short of a half turn, so slices will be streaked.", degrees)
			}
			return nil
		},
		record: func(r *engine.Recorder, s *deviceSlab) { tomo.WeighAngles(r, s.data, s.data, j.opts.Angles) },
	}
}

// filterStage convolves each row with the windowed ramp, or with the user's own response.
func filterStage(j *job) stage {
	opts := j.opts.Filter
	opts.Padding = cmp.Or(opts.Padding, tomo.EdgePadding)
	var filter string
	if opts.Response != nil {
		filter = "response " + digest(opts.Response)
	} else {
		opts.Window = cmp.Or(opts.Window, tomo.RamLak)
		filter = string(opts.Window)
	}
	return stage{
		name:       "filter",
		parameters: values{"filter": filter, "padding": string(opts.Padding)},
		record:     func(r *engine.Recorder, s *deviceSlab) { tomo.Filter(r, s.data, s.data, opts) },
	}
}

// backprojectStage turns filtered sinograms into slices, and masks them.
func backprojectStage(j *job) stage {
	g := j.geometry()
	g.Grid = cmp.Or(g.Grid, tomo.Centred)
	method, circle := cmp.Or(j.opts.Method, tomo.Direct), !j.opts.NoCircle
	return stage{
		name:        "backproject",
		parameters:  values{"method": string(method), "grid": string(g.Grid), "circle": circle},
		followsAxis: true,
		survey:      j.settleAxis,
		record: func(r *engine.Recorder, s *deviceSlab) {
			opts := tomo.BackprojectOptions{Method: method, Circle: circle, AxisShift: s.axisShift}
			s.data = tomo.Backproject(r, s.dst, s.data, g, opts)
		},
	}
}
