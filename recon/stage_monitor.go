package recon

import (
	"context"
	"fmt"
	"slices"

	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/internal/files/scanfile"
	"github.com/scoria/scoria/ops/tomo"
)

// monitorStage evens out the beam's strength in the projections and the flats, by the scan's own record of it.
func monitorStage(j *job) stage {
	if !j.opts.Monitor {
		return stage{name: "monitor", survey: j.warnOfMovingBeam}
	}
	return stage{
		name:       "monitor",
		parameters: values{"monitor": true, "monitor_digest": digest(j.monitor.Projections, j.flatStrengths(j.monitor))},
		record: func(r *engine.Recorder, s *deviceSlab) {
			if s.lost == nil {
				j.divideByMonitor(r, s, j.monitor.Projections)
			} else { // lostStage has divided the projections
				j.divideFlatsByMonitor(r, s)
			}
		},
	}
}

// readMonitor comes before the stages are first recorded, which is before any survey.
func (j *job) readMonitor() (err error) {
	if j.opts.Monitor {
		j.monitor, err = j.relativeMonitor()
	}
	return err
}

// divideByMonitor works in place. strengths is the monitor at each of the slab's projections.
func (j *job) divideByMonitor(r *engine.Recorder, s *deviceSlab, strengths []float64) {
	tomo.DivideByMonitor(r, s.data, s.data, s.darks, strengths)
	j.divideFlatsByMonitor(r, s)
}

func (j *job) divideFlatsByMonitor(r *engine.Recorder, s *deviceSlab) {
	if s.flats != nil {
		tomo.DivideByMonitor(r, s.flats, s.flats, s.darks, j.flatStrengths(j.monitor))
	}
}

// flatStrengths returns the monitor's mean for each group of flats, over the frames that the group's own mean has.
func (j *job) flatStrengths(m scanfile.Monitor) (means []float64) {
	for _, group := range without(j.input().flats.groups(), j.fieldsInUse().badFlats) {
		mean := 0.0
		for _, flat := range group {
			mean += m.Flats[flat] / float64(len(group))
		}
		means = append(means, mean)
	}
	return means
}

// relativeMonitor returns the monitor over its mean for the projections. Counts then keep their scale, and so does an
// open beam that is found from them.
func (j *job) relativeMonitor() (scanfile.Monitor, error) {
	s := j.scan
	if s.file == nil {
		return scanfile.Monitor{}, ErrNoMonitor
	}
	used := pick(j.chosen, allBut(len(j.chosen), j.skipped))
	m, err := s.file.Monitor(allBut(s.file.Selection().Projections, used)...)
	if err != nil {
		return m, fmt.Errorf("cannot divide by the monitor: %w", err)
	}
	if s.chosen != nil {
		m.Projections = pick(m.Projections, s.chosen)
	}
	mean := 0.0
	for _, strength := range m.Projections {
		mean += strength / float64(len(m.Projections))
	}
	for _, strengths := range [][]float64{m.Projections, m.Flats} {
		for i := range strengths {
			strengths[i] /= mean
		}
	}
	return m, nil
}

func (j *job) warnOfMovingBeam(context.Context, *sample) error {
	const steadyPercent = 2 // room for the monitor's own noise
	// A monitor that is absent or faulty could not be used, so it is no reason to warn.
	if m, err := j.relativeMonitor(); err == nil {
		all := slices.Concat(m.Projections, j.flatStrengths(m))
		if percent := 100 * (1 - slices.Min(all)/slices.Max(all)); percent > steadyPercent {
			j.warn(BeamMoves, values{"percent": percent}, "the scan's monitor shows the beam changing by %.0f%%.", percent)
		}
	}
	return nil
}
