package recon

import (
	"context"
	"errors"
	"fmt"
	"math"
	"sync/atomic"

	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/internal/files/arrayfile"
	"github.com/scoria/scoria/ops/tomo"
)

// Repairs counts bad pixels in projections. See [tomo.Correct].
type Repairs struct {
	// Repaired pixels were dead, negative or not finite.
	Repaired int
	// Isolated ones are those among them that had no good neighbour, and were taken as air.
	Isolated int
}

// repairTally adds up the counts of slabs, which may finish at the same time.
type repairTally struct{ repaired, isolated atomic.Int64 }

func (t *repairTally) add(counts []uint32) error {
	t.repaired.Add(int64(counts[0]))
	t.isolated.Add(int64(counts[1]))
	return nil
}

// correctStage turns counts into line integrals: darks and flats, repair of bad pixels, the logarithm and air.
func correctStage(j *job) stage {
	var tally repairTally
	parameters := values{"flat_positions": append([]int{}, j.scan.flatPositions...), "log": !j.opts.NoLog, "air_bins": j.opts.AirBins}
	if j.opts.Normalised {
		parameters["normalised"] = true
	}
	return stage{
		name:       "correct",
		parameters: parameters,
		survey:     j.findOpenBeam,
		record: func(r *engine.Recorder, s *deviceSlab) {
			rows, counts := s.data.Shape()[0], engine.Scratch[uint32](r, 2)
			j.correct(r, s, s.margin, rows-s.margin, j.scan.flatPositions, counts)
			r.Check(counts, tally.add)
			if s.margin > 0 { // those rows are another slab's to count
				j.correct(r, s, 0, s.margin, j.scan.flatPositions, nil)
				j.correct(r, s, rows-s.margin, rows, j.scan.flatPositions, nil)
			}
		},
		finish: func(o *outcome) {
			o.repairs = Repairs{Repaired: int(tally.repaired.Load()), Isolated: int(tally.isolated.Load())}
			j.reportRepairs(o.repairs, o.rows)
		},
	}
}

// correct works in place on the rows [from, to) of a slab. repairs may be nil.
func (j *job) correct(r *engine.Recorder, s *deviceSlab, from, to int, flatPositions []int, repairs *engine.Tensor[uint32]) {
	opts := tomo.CorrectOptions{
		FlatPositions: flatPositions, OpenBeam: j.info.OpenBeam, NoLog: j.opts.NoLog, AirBins: j.opts.AirBins, Repairs: repairs,
	}
	if s.darks != nil {
		opts.Darks = s.darks.Slice(from, to)
	}
	if s.flats != nil {
		opts.Flats = s.flats.Slice(from, to)
	}
	counts := s.data.Slice(from, to)
	tomo.Correct(r, counts, counts, opts)
}

func (j *job) reportRepairs(repairs Repairs, rows int) {
	const manyPercent = 2
	percent := 100 * float64(repairs.Repaired) / float64(rows*j.scan.projections.count*j.scan.bins)
	facts := values{"pixels": repairs.Repaired, "percent": percent}
	switch {
	case percent > manyPercent:
		j.warn(PixelsRepaired, facts, "repaired %d dead, negative or non-finite pixels, %.1f%% of all. Check the flats and darks.",
			repairs.Repaired, percent)
	case repairs.Repaired > 0:
		j.note(PixelsRepaired, facts, "Repaired %d dead, negative or non-finite pixels from their neighbours.", repairs.Repaired)
	}
	if repairs.Isolated > 0 {
		j.warn(PixelsIsolated, values{"pixels": repairs.Isolated},
			"%d of them had no good neighbour, and were taken as air.", repairs.Isolated)
	}
}

// settleNormalised puts the scan's darks and flats out of view if it holds transmissions.
func (j *job) settleNormalised() error {
	if !j.opts.Normalised {
		return nil
	}
	if j.opts.NoLog {
		return errors.New("the scan is said to hold both transmissions and line integrals, want one of them")
	}
	if j.scan.darks != nil || len(j.scan.flats) > 0 {
		j.note(FieldsUnused, nil, "The scan is taken as transmissions, so its darks and flats are not used.")
	}
	view := *j.scan
	view.darks, view.flats, view.flatPositions = nil, nil, nil
	j.scan, j.info.OpenBeam = &view, 1
	return nil
}

// findOpenBeam stands in for flats, by taking the brightest sixteenth of the detector's width as clear of the object.
func (j *job) findOpenBeam(_ context.Context, s *sample) error {
	if len(j.scan.flats) > 0 || j.opts.Normalised {
		return nil
	}
	if j.opts.NoLog {
		j.note(NotNormalised, nil, "There are no flats and no logarithm is taken, so the values are not normalised.")
		return nil
	}
	width := max(s.bins/16, 1)
	means := windowMeans(s, width)
	brightest := 0
	for x, mean := range means {
		if mean > means[brightest] {
			brightest = x
		}
	}
	beam := float64(float32(means[brightest])) // as the device will have it
	if beam == 0 {
		return fmt.Errorf("%w: there are no flats, and none of %d sampled pixels is above the dark level",
			ErrNoBeam, len(s.parts[partCounts]))
	}
	j.info.OpenBeam = beam
	b := j.scan.binning()
	first, last := b.First+brightest*b.Columns, b.First+(brightest+width)*b.Columns-1
	j.note(OpenBeamFound, values{"open_beam": beam, "first_column": first, "last_column": last},
		"There are no flats, so the scan is normalised by %.6g, the mean of its brightest columns, %d to %d.", beam, first, last)
	if max(means[0], means[len(means)-1]) < beam/2 {
		j.warn(LikeIntegrals, nil, "the scan is darker at both ends than inside.")
	} else if beam < 1.2 && j.scan.projections.pixel == arrayfile.Float32 {
		j.warn(LikeTransmissions, values{"open_beam": beam}, "the values look like transmissions, which need no dividing by %.3g.", beam)
	}
	return nil
}

// windowMeans returns the mean of the counts above the dark level, in the width columns from each one on.
// Counts that are not positive and finite are left out.
func windowMeans(s *sample, width int) []float64 {
	bins, darks := s.bins, s.parts[partDarks]
	sums, counts := make([]float64, bins+1), make([]int, bins+1) // over all the columns before each
	for i, value := range s.parts[partCounts] {
		row, x := i/s.rowLens[partCounts], i%bins
		if len(darks) > 0 {
			value -= darks[row*bins+x]
		}
		if value > 0 && value <= math.MaxFloat32 {
			sums[x+1] += float64(value)
			counts[x+1]++
		}
	}
	for x := range bins {
		sums[x+1] += sums[x]
		counts[x+1] += counts[x]
	}
	means := make([]float64, bins-width+1)
	for x := range means {
		means[x] = (sums[x+width] - sums[x]) / float64(max(counts[x+width]-counts[x], 1))
	}
	return means
}
