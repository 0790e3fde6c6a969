package recon

import (
	"context"
	"math"
	"slices"

	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/recon/internal/axis"
)

// settleAxis finds the rotation axis unless it was given, and looks at its tilt and at how far off centre it is.
func (j *job) settleAxis(ctx context.Context, s *sample) error {
	measuresTilt := j.opts.Tilt == nil && j.scan.rows >= leastTiltRows
	if j.opts.FindTilt && !measuresTilt {
		j.warn(TiltUnknown, nil, "finding a tilt takes %d rows and the detector has %d, so it is taken as 0.", leastTiltRows, j.scan.rows)
	}
	search := j.settleParallelAxis
	if j.spreads() {
		search = j.settleBeamAxis
	}
	if err := search(ctx, s, measuresTilt); err != nil {
		return err
	}
	return j.settleOverlap(ctx, s)
}

func (j *job) settleParallelAxis(ctx context.Context, s *sample, measuresTilt bool) error {
	if j.opts.Axis != nil && !measuresTilt {
		return nil
	}
	o, err := j.readOpposites(ctx, s)
	if err == nil && measuresTilt {
		err = j.measureTilt(ctx, o)
	}
	if err == nil && j.opts.Axis == nil {
		j.takeAxis(j.searchAxis(o))
	}
	return err
}

// opposites are the line integrals that a search compares.
type opposites struct {
	*sample
	search *axis.Search
	lit    []int // the job's projection for each of the search's angles
	// readRows gives the line integrals of some of those in other rows.
	readRows func(ctx context.Context, projections, rows []int) (*sample, error)
}

// readOpposites plans a search again each time that a projection which it wants turns out to have had no beam.
func (j *job) readOpposites(ctx context.Context, first *sample) (*opposites, error) {
	const mostRounds = 32
	lost := slices.Clone(first.lost)
	for round := 1; ; round++ {
		o := &opposites{lit: allBut(len(j.opts.Angles), lost), readRows: j.readIntegrals}
		o.search = axis.NewSearch(pick(j.opts.Angles, o.lit), j.scan.bins)
		needed := o.search.Projections()
		if j.opts.Axis != nil {
			needed = o.search.TiltProjections()
		}
		var err error
		if o.sample, err = j.readLike(ctx, first, pick(o.lit, needed)); err != nil {
			return nil, err
		}
		dark := o.darkProjections()
		if len(dark) == 0 || len(dark) == len(o.lit) || round == mostRounds {
			return o, j.correctSample(ctx, o.sample)
		}
		lost = slices.Sorted(slices.Values(append(lost, dark...)))
	}
}

func (o *opposites) bands() int { return o.rows() / o.bandRows }

// heightOf returns how far one of the sample's rows is from the middle of a detector of so many.
func (o *opposites) heightOf(row, detectorRows int) float64 {
	return float64(o.parts[partRowNumbers][row]) - float64(detectorRows-1)/2
}

// band sums the rows of one band, which lowers the noise. Each is moved along so that an axis of some slope,
// in columns for each row, comes to its column in the middle row.
func (o *opposites) band(band, projection, detectorRows int, slope float64) []float64 {
	sum := make([]float64, o.bins)
	for row := band * o.bandRows; row < (band+1)*o.bandRows; row++ {
		line, shift := o.line(row, o.lit[projection]), slope*o.heightOf(row, detectorRows)
		whole, share := int(math.Floor(shift)), shift-math.Floor(shift)
		for x := range sum {
			left, right := line[min(max(x+whole, 0), o.bins-1)], line[min(max(x+whole+1, 0), o.bins-1)]
			sum[x] += (1-share)*float64(left) + share*float64(right)
		}
	}
	return sum
}

// searchAxis gives one of the job's stored columns.
func (j *job) searchAxis(o *opposites) axis.Estimate {
	return o.search.Find(o.bands(), j.uprightBands(o))
}

// uprightBands gives a search its rows, allowing for the tilt.
func (j *job) uprightBands(o *opposites) func(band, projection int) []float64 {
	slope := math.Tan(j.info.Tilt * math.Pi / 180)
	return func(band, projection int) []float64 { return o.band(band, projection, j.scan.rows, slope) }
}

func (j *job) takeAxis(estimate axis.Estimate) {
	estimate.Axis = j.scan.binning().toFile(estimate.Axis)
	j.info.Axis, j.info.AxisDoubt, j.axisCurve = estimate.Axis, estimate.Doubt, estimate.Curve
	j.note(AxisFound, values{"axis": estimate.Axis}, "Found the rotation axis at column %.2f, %+.2f from the detector's middle.",
		estimate.Axis, estimate.Axis-float64(j.scan.binning().storedBins-1)/2)
	if estimate.Doubt != "" {
		j.warn(AxisWeak, values{"axis": estimate.Axis, "doubt": estimate.Doubt}, "that estimate is weak: %s.", estimate.Doubt)
	}
}

// readIntegrals is readRows, corrected.
func (j *job) readIntegrals(ctx context.Context, projections, rows []int) (*sample, error) {
	s, err := j.readRows(ctx, projections, rows)
	if err != nil {
		return nil, err
	}
	return s, j.correctSample(ctx, s)
}

// correctSample turns a sample's counts into line integrals.
func (j *job) correctSample(ctx context.Context, s *sample) error {
	input, err := engine.Upload(ctx, j.dev, s.input)
	if err != nil {
		return err
	}
	defer input.Close()
	// Each group of flats keeps its place among the projections that are left, which is near enough.
	flatPositions := make([]int, len(j.scan.flatPositions))
	for i, position := range j.scan.flatPositions {
		flatPositions[i], _ = slices.BinarySearch(s.projections, position)
	}
	uploaded := s.onDevice(input, 0)
	err = j.runOnce(ctx, func(r *engine.Recorder) {
		if j.opts.Monitor {
			var strengths []float64
			for _, projection := range s.projections {
				strengths = append(strengths, j.monitor.Projections[projection])
			}
			j.divideByMonitor(r, uploaded, strengths)
		}
		j.correct(r, uploaded, 0, s.rows(), flatPositions, nil)
	})
	if err != nil {
		return err
	}
	return uploaded.data.Read(ctx, s.parts[partCounts])
}
