package recon

import (
	"context"
	"math"
	"slices"

	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/recon/internal/axis"
)

// settleAxis finds the rotation axis, unless it was given.
func (j *job) settleAxis(ctx context.Context, _ *sample) error {
	if j.opts.Axis == nil {
		if err := j.findAxis(ctx); err != nil {
			return err
		}
	}
	if bins := float64(j.scan.bins); math.Abs(j.info.Axis-(bins-1)/2) > bins/4 {
		j.warn(AxisOffCentre, values{"axis": j.info.Axis}, "the axis %g is far from the middle of the detector's %g columns. "+
			"Values are right only as far from it as the detector's nearer end.", j.info.Axis, bins)
	}
	return nil
}

func (j *job) findAxis(ctx context.Context) error {
	bins := j.scan.bins
	search := axis.NewSearch(j.opts.Angles, bins)
	s, err := j.readSample(ctx, search.Projections())
	if err != nil {
		return err
	}
	if err := j.correctSample(ctx, s); err != nil {
		return err
	}
	// The rows of a band are summed, which lowers the noise.
	estimate := search.Find(s.rows()/s.bandRows, func(band, projection int) []float64 {
		at, _ := slices.BinarySearch(s.projections, projection)
		sum := make([]float64, bins)
		for row := band * s.bandRows; row < (band+1)*s.bandRows; row++ {
			for x, value := range s.slice(row, row+1).parts[partCounts][at*bins:][:bins] {
				sum[x] += float64(value)
			}
		}
		return sum
	})
	j.info.Axis, j.info.AxisDoubt = estimate.Axis, estimate.Doubt
	j.note(AxisFound, values{"axis": estimate.Axis}, "Found the rotation axis at column %.2f, %+.2f from the detector's middle.",
		estimate.Axis, estimate.Axis-float64(bins-1)/2)
	if estimate.Doubt != "" {
		j.warn(AxisWeak, values{"axis": estimate.Axis, "doubt": estimate.Doubt}, "that estimate is weak: %s.", estimate.Doubt)
	}
	return nil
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
