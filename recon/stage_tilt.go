package recon

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/ops/tomo"
	"github.com/scoria/scoria/recon/internal/axis"
)

const (
	maxTiltDegrees = 20
	// leastTiltRows is the lowest detector on which a tilt can be measured.
	leastTiltRows = 8
)

// tiltStage turns each projection upright. Its survey settles all that concerns the axis.
func tiltStage(j *job) stage {
	s := stage{name: "tilt", survey: j.settleAxis}
	if j.info.Tilt == 0 {
		return s
	}
	g := j.geometry()
	tilt := tomo.Tilt{Degrees: j.info.Tilt, Axis: g.Axis[0], Rows: j.scan.rows, Bins: g.Bins}
	if flips := j.flips(); flips.LeftRight != flips.UpDown {
		tilt.Degrees = -tilt.Degrees
	}
	halo := tilt.Halo()
	s.parameters, s.halo = values{"tilt": j.info.Tilt}, halo
	s.record = func(r *engine.Recorder, s *deviceSlab) {
		s.data = tomo.Upright(r, nil, s.data, tilt, tomo.UprightOptions{RowNumbers: s.rowNumbers, Margin: halo})
	}
	return s
}

// checkAxisOptions comes once the angles are known.
func (j *job) checkAxisOptions() error {
	switch tilt := j.opts.Tilt; {
	case tilt != nil && j.opts.FindTilt:
		return errors.New("a tilt is given and is also to be found, want one of them")
	case tilt != nil && !(math.Abs(*tilt) <= maxTiltDegrees):
		return fmt.Errorf("a tilt of %v°, want %d to %d", *tilt, -maxTiltDegrees, maxTiltDegrees)
	case j.opts.HalfAcquisition && !axis.FullTurn(j.opts.Angles):
		return fmt.Errorf("half acquisition wants a full turn, but the angles run from %.4g° to %.4g° and leave over 36° of one out",
			slices.Min(j.opts.Angles)*180/math.Pi, slices.Max(j.opts.Angles)*180/math.Pi)
	case tilt != nil:
		j.info.Tilt = *tilt
	}
	return nil
}

// measureTilt takes the tilt if that was asked for, and otherwise warns of one. A first guess comes from the bands
// that the survey reads anyway. More rows are read only if that looks like a tilt, or one is wanted.
func (j *job) measureTilt(ctx context.Context, o *opposites) error {
	var heights []float64
	for band := range o.bands() {
		heights = append(heights, o.heightOf(band*o.bandRows, j.scan.rows)+float64(o.bandRows-1)/2)
	}
	guess, doubt := o.search.Lean(heights, func(band, projection int) []float64 { return o.band(band, projection, j.scan.rows, 0) })
	// A tilt that moves no pixel by a quarter of its width does no harm.
	matters := func(tilt float64) bool { return math.Abs(tilt)*float64(max(j.scan.rows, j.scan.bins))/2 > 0.25 }
	if !j.opts.FindTilt && !(math.Abs(guess.Tilt) > 2.5*doubt && matters(guess.Tilt)) {
		return nil
	}
	if math.IsInf(doubt, 1) {
		j.warn(TiltUnknown, nil, "too few rows show features that match, so the tilt is taken as 0.")
		return nil
	}
	line, gain, err := j.refineTilt(ctx, o, guess)
	if err != nil {
		return err
	}
	// In a noisy scan a tilt explains little of the mismatch, but then many rows agree on it.
	agreed := math.Abs(guess.Tilt) > 6*doubt && math.Abs(guess.Tilt)*float64(j.scan.rows) > 1
	degrees := math.Round(line.Tilt*180/math.Pi*1000) / 1000
	if gain < 0.2 && !(agreed && math.Abs(line.Tilt-guess.Tilt) < math.Abs(guess.Tilt)/2) || math.Abs(degrees) > maxTiltDegrees {
		degrees = 0
	}
	switch facts := (values{"tilt": degrees}); {
	case j.opts.FindTilt:
		j.info.Tilt = degrees
		j.note(TiltFound, facts, "Found that the axis leans by %g°.", degrees)
	case matters(degrees * math.Pi / 180):
		j.warn(AxisLeans, facts, "the axis leans by %.3g°, which moves it %.1f columns from the top row to the bottom one.",
			degrees, math.Abs(math.Tan(line.Tilt))*float64(j.scan.rows))
	}
	return nil
}

// refineTilt reads a few windows of rows, each high enough to hold a feature and its mirror image.
func (j *job) refineTilt(ctx context.Context, o *opposites, guess axis.Line) (line axis.Line, gain float64, err error) {
	const windows, leastReach, mostReach = 4, 8, 32
	reach := min(leastReach+int(math.Abs(guess.Tilt)*float64(j.scan.bins)/2), mostReach)
	rows := withHalos(spread(j.scan.rows, windows), reach, j.scan.rows)
	tall, err := o.readRows(ctx, pick(o.lit, o.search.TiltProjections()), rows)
	if err != nil {
		return line, 0, err
	}
	line, gain = o.search.RefineTilt(guess, j.scan.rows, func(row, projection int) []float64 {
		at, found := slices.BinarySearch(rows, row)
		if !found {
			return nil
		}
		values := make([]float64, j.scan.bins)
		for x, value := range tall.line(at, o.lit[projection]) {
			values[x] = float64(value)
		}
		return values
	})
	return line, gain, nil
}
