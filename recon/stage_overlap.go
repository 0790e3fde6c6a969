package recon

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/ops/tomo"
	"github.com/scoria/scoria/recon/internal/axis"
)

// overlapStage weighs the rays that a full turn with an off-centre axis measures twice, and widens the rows.
func overlapStage(j *job) stage {
	if !j.overlaps {
		return stage{name: "overlap"}
	}
	parameters := values{"overlap_weights": true}
	if j.opts.HalfAcquisition {
		parameters["half_acquisition"] = true
	}
	return stage{
		name:        "overlap",
		parameters:  parameters,
		followsAxis: true,
		record: func(r *engine.Recorder, s *deviceSlab) {
			s.data = tomo.WeighOverlap(r, nil, s.data, j.geometry(), tomo.OverlapOptions{AxisShift: s.axisShift})
		},
	}
}

// settleOverlap comes once the axis is known.
func (j *job) settleOverlap(ctx context.Context, s *sample) (err error) {
	column, bins := j.info.Axis, float64(j.geometry().Bins)
	offset := math.Abs(j.geometry().Axis[0] - (bins-1)/2)
	switch onDetector := offset <= (bins-1)/2; {
	case j.opts.HalfAcquisition && !onDetector:
		return fmt.Errorf("the axis is at %g, but half acquisition wants it within the detector's %g columns", column, bins)
	case j.opts.HalfAcquisition:
		j.overlaps = true
	case !onDetector || offset < 1 || !axis.FullTurn(j.opts.Angles):
	case offset > bins/4 || offset > bins/32 && len(axis.Gaps(j.opts.Angles, 2*math.Pi)) == 0:
		j.overlaps = true
	default: // even weights have the least noise, and let opposite projections fill a gap
		if j.overlaps, err = j.reachesPastOverlap(ctx, s); err != nil {
			return err
		}
	}
	j.settleSlice()
	offCentre := "The axis of this full turn is off centre, so the overlap is weighed."
	if j.iterates() {
		offCentre = "The axis of this full turn is off centre, which the solver allows for."
	}
	switch facts := (values{"axis": column}); {
	case j.overlaps && !j.opts.HalfAcquisition && offset > bins/8:
		j.note(FarEndUnused, facts, "%s The detector's far end reaches %.0f pixels from it, and the slice's circle %.0f.",
			offCentre, bins/2+offset, bins/2)
	case j.overlaps:
		j.note(OverlapWeighed, facts, "%s", offCentre)
	case offset > bins/4:
		j.warn(AxisOffCentre, facts, "the axis %g is far from the middle of the detector's %g columns. "+
			"Values are right only as far from it as the detector's nearer end.", column, bins)
	}
	return nil
}

// reachesPastOverlap tells whether the object is in the columns that have no opposite.
func (j *job) reachesPastOverlap(ctx context.Context, counts *sample) (bool, error) {
	s := counts.keeping(counts.projections)
	if err := j.correctSample(ctx, s); err != nil {
		return false, err
	}
	sums, beyond, columns := make([]float64, s.bins), 0.0, 0.0
	for i, value := range s.parts[partCounts] {
		sums[i%s.bins] += float64(value)
	}
	for x, sum := range sums {
		if opposite := 2*j.scan.binning().fromFile(j.info.Axis) - float64(x); opposite < 0 || opposite > float64(s.bins-1) {
			beyond, columns = beyond+sum, columns+1
		}
	}
	return beyond/columns > slices.Max(sums)/50, nil
}

// settleSlice gives half acquisition its default shape, which depends on the axis.
func (j *job) settleSlice() {
	if j.opts.HalfAcquisition {
		side := j.geometry().Widened().Bins
		j.info.Height, j.info.Width = cmp.Or(j.opts.Height, side), cmp.Or(j.opts.Width, side)
	}
}

// filteredGeometry is that of the rows that are filtered and backprojected, with the radius of the slice's circle.
func (j *job) filteredGeometry() (g tomo.Geometry, radius float64) {
	g = j.geometry()
	g.Height, g.Width, radius = j.info.Height, j.info.Width, float64(g.Bins)/2
	if j.overlaps {
		g = g.Widened()
	}
	if j.opts.HalfAcquisition {
		radius = float64(g.Bins) / 2
	}
	return g, radius
}

// stretchResponse fits a filter that was made for rows of some bins to wider ones. It interpolates the filter's
// ratio to the ramp, since the ramp's own lowest terms depend on the length, and decide the densities.
func stretchResponse(response []float64, bins, wideBins int) []float64 {
	ramp, err := tomo.Response(bins, tomo.RamLak)
	stretched, wideErr := tomo.Response(wideBins, tomo.RamLak)
	if err != nil || wideErr != nil || len(response) != len(ramp) {
		return response // the filter refuses these
	}
	for k := range stretched {
		at := float64(k*(len(ramp)-1)) / float64(len(stretched)-1)
		below := min(int(at), len(ramp)-2)
		share := at - float64(below)
		stretched[k] *= (1-share)*response[below]/ramp[below] + share*response[below+1]/ramp[below+1]
	}
	return stretched
}

// gaps are those of a half turn, or of the full one where opposite projections cannot stand in for each other.
func (j *job) gaps(angles []float64) []axis.Gap {
	if j.overlaps || j.spreads() {
		return axis.Gaps(angles, 2*math.Pi)
	}
	return axis.Gaps(angles, math.Pi)
}

// warnOfGaps leaves out the wedge by which the angles fall short of a half turn, which has its own warning.
func (j *job) warnOfGaps(wedge float64) {
	gaps := j.gaps(j.opts.Angles)
	if wedge > 0 && len(gaps) > 0 {
		missing := slices.MinFunc(gaps, func(a, b axis.Gap) int { return cmp.Compare(math.Abs(a.Width-wedge), math.Abs(b.Width-wedge)) })
		gaps = slices.DeleteFunc(gaps, func(gap axis.Gap) bool { return gap == missing })
	}
	if len(gaps) == 0 {
		return
	}
	others := ""
	if len(gaps) > 1 {
		others = fmt.Sprintf(", the widest of %d", len(gaps))
	}
	from, degrees := gaps[0].From*180/math.Pi, gaps[0].Width*180/math.Pi
	j.warn(AngleGap, values{"degrees": degrees, "from": from, "gaps": len(gaps)},
		"the angles have a gap of %.3g° from %.4g° on%s, so slices will be streaked.", degrees, from, others)
}
