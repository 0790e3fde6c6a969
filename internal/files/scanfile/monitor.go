package scanfile

import (
	"errors"
	"fmt"
	"math"
	"slices"
)

// ErrNoMonitor is what Scan.Monitor returns for a scan that records none.
var ErrNoMonitor = errors.New("the scan has no beam monitor (NXtomo's control/data)")

// A Monitor is the beam's strength, in any unit. Every value is positive and finite.
type Monitor struct {
	// Projections has a value for each projection.
	Projections []float64
	// Flats has a value for each flat, counted on through their groups. A group that the monitor did not see has
	// the value of the projection that is next to it.
	Flats []float64
}

// Monitor reads the beam monitor, which has a value for each frame or for each projection.
// It need not have seen a beam at the projections that are left out, which rise.
func (s *Scan) Monitor(leftOut ...int) (Monitor, error) {
	if s.monitorPath == "" {
		return Monitor{}, ErrNoMonitor
	}
	values, err := readList(s.monitorPath)
	if err != nil {
		return Monitor{}, err
	}
	selection := s.Selection()
	m, perFrame := Monitor{Projections: values}, len(values) == selection.Frames
	if !perFrame && len(values) != selection.Projections {
		return Monitor{}, fmt.Errorf("%s: it has %d values, but there are %d projections among %d frames",
			s.monitorPath, len(values), selection.Projections, selection.Frames)
	}
	if perFrame {
		m.Projections = at(values, selection.Indices)
	}
	fillIn(m.Projections, leftOut)
	if err := s.checkBeam("projection", m.Projections); err != nil {
		return Monitor{}, err
	}
	for _, group := range s.Flats {
		beam := slices.Repeat(m.Projections[min(group.Position, selection.Projections-1):][:1], len(group.indices))
		if perFrame && group.array == s.Projections.array {
			beam = at(values, group.indices)
		}
		if err := s.checkBeam("flat", beam); err != nil {
			return Monitor{}, err
		}
		m.Flats = append(m.Flats, beam...)
	}
	return m, nil
}

func (s *Scan) checkBeam(kind string, values []float64) error {
	for i, v := range values {
		if !isBeam(v) {
			return fmt.Errorf("%s: the monitor is %v at %s %d; it must be positive and finite", s.monitorPath, v, kind, i)
		}
	}
	return nil
}

func isBeam(v float64) bool { return v > 0 && !math.IsInf(v, 0) }

// fillIn gives each of some rising places that has no beam the value before it, or at the start the first good one.
func fillIn(values []float64, places []int) {
	first := slices.IndexFunc(values, isBeam)
	for _, i := range places {
		if first >= 0 && !isBeam(values[i]) {
			values[i] = values[max(i-1, first)]
		}
	}
}

func at(values []float64, indices []int) []float64 {
	picked := make([]float64, len(indices))
	for i, index := range indices {
		picked[i] = values[index]
	}
	return picked
}
