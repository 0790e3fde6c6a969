package recon

import (
	"context"
	"math"

	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/ops/tomo"
)

// beamStage only records a fan or cone beam's geometry.
func beamStage(j *job) stage {
	if !j.spreads() {
		return stage{name: "beam"}
	}
	survey := func(context.Context, *sample) error {
		if err := j.checkGeometry(); err != nil {
			return err
		}
		j.describeBeam()
		return nil
	}
	return stage{name: "beam", parameters: j.beamParameters(), survey: survey}
}

// beamWeightStage is weightStage for a fan or cone beam.
func beamWeightStage(j *job) stage {
	return stage{
		name:        "weights",
		parameters:  values{"angle_digest": digest(j.opts.Angles)},
		followsAxis: true,
		survey: func(context.Context, *sample) error {
			j.warnOfZeroAngles()
			j.reportArc()
			return nil
		},
		record: func(r *engine.Recorder, s *deviceSlab) {
			opts := tomo.BeamOptions{FullTurn: j.overlaps, RowNumbers: s.rowNumbers}
			if s.lost != nil {
				opts.Lost = engine.Reinterpret[uint32](s.lost).Reshape(s.lost.Shape()...)
			}
			tomo.WeighBeam(r, s.data, s.data, j.geometry(), opts)
		},
	}
}

// reportArc tells of a short scan, and warns if it leaves lines unmeasured.
func (j *job) reportArc() {
	_, arc := j.geometry().Arc()
	needed, step := math.Pi+2*j.halfFan(), arc/float64(len(j.opts.Angles))
	switch facts := (values{"arc": degreesOf(arc), "needed": degreesOf(needed)}); {
	case j.overlaps || arc == 2*math.Pi:
		j.warnOfGaps(0)
		return
	case arc < needed-max(2*step, math.Pi/90):
		j.warn(ArcTooShort, facts, "the angles cover %.4g°, short of the %.4g° that are a half turn and the fan, "+
			"so slices will be shaded and streaked away from the axis.", facts["arc"], facts["needed"])
	case !j.iterates():
		j.note(ShortScan, facts, "The angles cover %.4g°, so lines that are measured twice get Parker's weights.", facts["arc"])
	}
	j.warnOfGaps(2*math.Pi - arc)
}
