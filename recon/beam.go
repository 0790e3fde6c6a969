package recon

import (
	"errors"
	"fmt"
	"math"

	"github.com/scoria/scoria/ops/tomo"
)

// spreads reports whether the beam is a fan or a cone.
func (j *job) spreads() bool { return j.opts.SourceDistance != 0 }

// magnification is that of the axis on the detector.
func (j *job) magnification() float64 {
	if !j.spreads() {
		return 1
	}
	return (j.opts.SourceDistance + j.opts.DetectorDistance) / j.opts.SourceDistance
}

// centreRow is in the file's own pixels.
func (j *job) centreRow() float64 {
	if j.opts.CentreRow != nil {
		return *j.opts.CentreRow
	}
	return float64(j.scan.binning().storedRows-1) / 2
}

// beam is in the job's pixels, and a cone has a slice for each of its rows.
func (j *job) beam() tomo.Beam {
	if !j.spreads() {
		return tomo.Beam{}
	}
	b, distance := j.scan.binning(), j.opts.SourceDistance/j.voxelMetres()
	if b.storedRows == 1 {
		return tomo.FanBeam(distance)
	}
	centre := (j.centreRow() - float64(b.Rows-1)/2) / float64(b.Rows)
	return tomo.Beam{SourceDistance: distance, Rows: j.scan.rows, CentreRow: centre}
}

// settleBeam fills in and checks what a fan or cone beam needs.
func (j *job) settleBeam() error {
	switch centre := j.opts.CentreRow; {
	case !j.spreads() && centre != nil:
		return errors.New("a centre row is given, but no source distance, so the beam is parallel")
	case !j.spreads():
		return nil
	case !(j.opts.SourceDistance > 0) || math.IsInf(j.opts.SourceDistance, 0):
		return fmt.Errorf("the source distance is %s, want a finite one above 0", formatLength(j.opts.SourceDistance))
	case j.opts.Method == tomo.Fourier:
		return errors.New("the Fourier method is for parallel beams, whose projections are lines of the slice's spectrum: " +
			"use the direct method")
	case centre != nil && *centre != 0 && j.scan.binning().storedRows == 1:
		return fmt.Errorf("the centre row is %g, but one sinogram is a fan beam, whose row is level with the source", *centre)
	}
	return j.need(j.detectorDistance(), j.pixelSize())
}

// checkGeometry comes again once a beam's axis is known, which can move or widen the slice.
func (j *job) checkGeometry() error {
	g := j.geometry()
	g.Height, g.Width = j.info.Height, j.info.Width
	beam := g.Beam
	g.Beam = tomo.Beam{}
	if err := g.Check(); err != nil {
		return err
	}
	g.Beam = beam
	if err := g.Check(); err != nil {
		return fmt.Errorf("%w (the source distance is %s, and a voxel %s)", err, formatLength(j.opts.SourceDistance),
			formatLength(j.voxelMetres()))
	}
	return j.checkCentreRow()
}

// checkCentreRow refuses a source so far above or below the detector that the slices' shadows mostly miss it.
func (j *job) checkCentreRow() error {
	b := j.beam()
	away, rows := math.Abs(b.CentreRow-float64(b.Rows-1)/2), float64(b.Rows)
	halfwayOut := float64(min(j.scan.bins, max(j.info.Height, j.info.Width))) / 4
	travel := away * (b.SourceDistance/(b.SourceDistance-halfwayOut) - b.SourceDistance/(b.SourceDistance+halfwayOut))
	if b.IsCone() && away > rows/2 && travel > rows {
		return fmt.Errorf("the centre row %g is too far from the detector's %d rows: as a slice turns, its shadow moves over %.0f",
			j.centreRow(), j.scan.binning().storedRows, travel*float64(j.scan.binning().Rows))
	}
	return nil
}

// beamParameters are for the output's record.
func (j *job) beamParameters() values {
	if !j.spreads() {
		return values{}
	}
	parameters := values{"beam": "fan", "source_distance_m": j.opts.SourceDistance, "detector_distance_m": j.opts.DetectorDistance}
	if j.beam().IsCone() {
		parameters["beam"], parameters["centre_row"] = "cone", j.centreRow()
	}
	return parameters
}

// halfFan is the angle from the central ray to the detector's nearer end, past which no ray has an opposite.
func (j *job) halfFan() float64 {
	g := j.geometry()
	return math.Atan(max(min(g.Axis[0], float64(g.Bins-1)-g.Axis[0]), 0) / g.Beam.SourceDistance)
}

func degreesOf(radians float64) float64 { return radians * 180 / math.Pi }

// describeBeam tells the geometry that the lengths come to.
func (j *job) describeBeam() {
	name, g := j.beamParameters()["beam"], j.geometry()
	fan := math.Atan((g.Axis[0]+0.5)/g.Beam.SourceDistance) + math.Atan((float64(g.Bins)-0.5-g.Axis[0])/g.Beam.SourceDistance)
	facts := values{"beam": name, "magnification": j.magnification(), "voxel_size_m": j.voxelMetres(), "fan": degreesOf(fan)}
	j.note(BeamSpreads, facts, "The beam is a %s, %.3g° wide. It magnifies %.4g times, so a voxel is %s.",
		name, facts["fan"], j.magnification(), formatLength(j.voxelMetres()))
}
