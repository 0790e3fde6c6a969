package recon

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/ops/tomo"
	"github.com/scoria/scoria/recon/internal/axis"
)

// weightStage gives each angle its share of the half turn.
func weightStage(j *job) stage {
	if j.spreads() {
		return beamWeightStage(j)
	}
	return stage{
		name:       "weights",
		parameters: values{"angle_digest": digest(j.opts.Angles)},
		survey: func(context.Context, *sample) error {
			j.warnOfZeroAngles()
			wedge := axis.NewSearch(j.opts.Angles, j.scan.bins).MissingWedge()
			if degrees := wedge * 180 / math.Pi; degrees > 0 {
				j.warn(MissingWedge, values{"degrees": degrees},
					"the angles fall %.3g° short of a half turn, so slices will be streaked.", degrees)
			}
			j.warnOfGaps(wedge)
			return nil
		},
		record: func(r *engine.Recorder, s *deviceSlab) {
			angles := slices.Clone(j.opts.Angles)
			if j.overlaps { // opposite projections see different rays, so they share a full turn
				floats.Scale(0.5, angles)
			}
			if s.lost == nil {
				tomo.WeighAngles(r, s.data, s.data, angles)
			} else {
				tomo.WeighLit(r, s.data, s.data, angles, engine.Reinterpret[uint32](s.lost).Reshape(s.lost.Shape()...))
			}
		},
	}
}

// warnOfZeroAngles looks for a run of zeros among angles that otherwise move at every step. It is what is left of a
// dataset whose writing was cut short, where HDF5 itself shows no sign of that.
func (j *job) warnOfZeroAngles() {
	first, last := 0, 0
	for i, angle := range j.opts.Angles[1:] {
		switch {
		case angle != j.opts.Angles[i]:
		case angle != 0:
			return // several frames are taken at each angle
		case last == 0:
			first, last = i, i+1
		case last == i:
			last++
		}
	}
	if first > 0 {
		j.warn(AnglesZero, values{"first": first, "last": last},
			"projections %d to %d all have the angle 0, as if theirs were never written.", first, last)
	}
}

// filterStage convolves each row with the windowed ramp, or with the user's own response.
func filterStage(j *job) stage {
	opts := j.opts.Filter
	opts.Padding = cmp.Or(opts.Padding, tomo.EdgePadding)
	var filter string
	if opts.Response != nil {
		filter = "response " + digest(opts.Response)
		if g, _ := j.filteredGeometry(); j.overlaps {
			opts.Response = stretchResponse(opts.Response, j.geometry().Bins, g.Bins)
		}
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

// backprojection is that of the filtered rows.
func (j *job) backprojection() (tomo.Geometry, tomo.BackprojectOptions) {
	g, radius := j.filteredGeometry()
	g.Grid = cmp.Or(g.Grid, tomo.Centred)
	return g, tomo.BackprojectOptions{Method: cmp.Or(j.opts.Method, tomo.Direct), Circle: !j.opts.NoCircle, Radius: radius}
}

// backprojectStage turns filtered sinograms into slices, and masks them.
func backprojectStage(j *job) stage {
	g, opts := j.backprojection()
	backproject := stage{
		name:        "backproject",
		parameters:  values{"method": string(opts.Method), "grid": string(g.Grid), "circle": opts.Circle},
		followsAxis: true,
	}
	if j.streamsCone() { // streamCone takes the rows from here
		return backproject
	}
	seen := func(rows *engine.Tensor[float32]) *engine.Tensor[float32] { return rows }
	if g.Beam.IsCone() { // a sweep's one slice has its band as a halo
		slab := j.coneSlab(*j.sweptRow, 1)
		g, backproject.halo = slab.within(g), max(slab.first-slab.top, slab.end-1-slab.first)
		top := slab.top - (slab.first - backproject.halo)
		seen = func(rows *engine.Tensor[float32]) *engine.Tensor[float32] { return rows.Slice(top, top+g.Beam.Rows) }
	}
	backproject.record = func(r *engine.Recorder, s *deviceSlab) {
		opts := opts
		opts.AxisShift = s.axisShift
		s.data = tomo.Backproject(r, s.dst, seen(s.data), g, opts)
	}
	return backproject
}
