package recon

import (
	"context"
	"math"

	"github.com/scoria/scoria/recon/internal/axis"
)

// settleBeamAxis is the search of settleAxis for a fan or cone beam.
func (j *job) settleBeamAxis(ctx context.Context, s *sample, measuresTilt bool) error {
	column := float64(j.scan.bins-1) / 2
	if j.opts.Axis != nil {
		column = j.scan.binning().fromFile(*j.opts.Axis)
	}
	if measuresTilt {
		o, err := j.newRebinning(s, column, 1).opposites(ctx, (*axis.Search).TiltProjections, s.rowList(), s.bandRows)
		if err == nil {
			err = j.measureTilt(ctx, o)
		}
		if err != nil {
			return err
		}
	}

	rows, bandRows := j.levelRows()
	if j.opts.Axis != nil { // one band tells which way the scanner turns
		rows = rows[len(rows)/bandRows/2*bandRows:][:bandRows]
	}
	estimate, err := j.searchFan(ctx, s, column, 1, rows, bandRows)
	if err == nil && j.opts.Axis == nil && estimate.Doubt != "" && s.rows() > len(rows) { // the object may be elsewhere
		var whole fanEstimate
		whole, err = j.searchFan(ctx, s, column, 1, s.rowList(), s.bandRows)
		if whole.match > estimate.match {
			estimate, rows, bandRows = whole, s.rowList(), s.bandRows
		}
	}
	if err != nil {
		return err
	}
	if j.opts.Axis == nil {
		j.takeAxis(estimate.Estimate)
	}
	return j.checkSense(ctx, s, estimate, rows, bandRows)
}

// checkSense warns if negated angles would fit far better than a search's estimate does.
func (j *job) checkSense(ctx context.Context, s *sample, estimate fanEstimate, rows []int, bandRows int) error {
	const fairMatch, leastGain, leastShare = 0.6, 0.002, 0.4 // the last is of the mismatch
	own := estimate.match
	if 1-own < leastGain {
		return nil
	}
	reversed, err := j.searchFan(ctx, s, estimate.Axis, -1, rows, bandRows)
	if other := reversed.match; err == nil && other > fairMatch && other-own > leastGain+leastShare*(1-own) {
		j.warn(TurnsOtherWay, values{"match": own, "reversed_match": other},
			"opposite rays match better if the scanner turns the other way, with a correlation of %.3f for %.3f.", other, own)
	}
	return err
}

// levelRows returns bands of rows near the source's level. Only there does a cone measure a line from both sides.
func (j *job) levelRows() (rows []int, bandRows int) {
	const mostRows, mostBands = 32, 8
	beam, all := j.beam(), j.scan.rows
	// Within so many rows, the two shadows of a point halfway out are under a row apart.
	count := min(max(int(4*beam.SourceDistance/float64(j.scan.bins)), 4), mostRows, all)
	bandRows = (count + mostBands - 1) / mostBands
	count -= count % bandRows
	centre := beam.CentreRow
	if j.flips().UpDown {
		centre = float64(all-1) - centre
	}
	top := min(max(int(math.Round(centre-float64(count-1)/2)), 0), all-count)
	return indexRange(top, top+count), bandRows
}

// A fanEstimate also has how well the opposite views matched, up to 1.
type fanEstimate struct {
	axis.Estimate
	match float64
}

// searchFan starts from a rough axis, and searches again if that was far off.
func (j *job) searchFan(ctx context.Context, s *sample, rough, sense float64, rows []int, bandRows int) (found fanEstimate, err error) {
	for range 2 {
		o, err := j.newRebinning(s, rough, sense).opposites(ctx, (*axis.Search).Projections, rows, bandRows)
		if err != nil {
			return found, err
		}
		found = fanEstimate{j.searchAxis(o), o.search.Match(o.bands(), j.uprightBands(o))}
		if math.Abs(found.Axis-rough) < float64(j.scan.bins)/16 {
			break
		}
		rough = found.Axis
	}
	return found, nil
}
