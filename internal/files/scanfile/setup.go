package scanfile

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"path"
	"slices"
	"strconv"

	"github.com/scoria/scoria/internal/units"
)

// ErrNotRecorded is what a scan returns for a setting that its file lacks.
var ErrNotRecorded = errors.New("the scan does not record it")

// A Setting is a positive number that a file records about its set-up.
type Setting struct {
	Value float64
	// Source is the dataset that it came from.
	Source string
}

// Energy reads the beam's energy, in keV.
func (s *Scan) Energy() (Setting, error) {
	return s.where.readMeasure(units.KeV,
		"instrument/beam/incident_energy", "beam/incident_energy", "sample/beam/incident_energy",
		"instrument/monochromator/energy")
}

// DetectorDistance reads the distance from the sample to the detector, in metres. The position of the detector's
// motor does not serve, since its zero may be anywhere.
func (s *Scan) DetectorDistance() (Setting, error) {
	return s.where.readMeasure(units.Metres,
		"sample/propagation_distance", "instrument/detector/distance", "instrument/sample/detector_distance",
		"instrument/sample_motor_stack/detector_distance", "instrument/camera_motor_stack/setup/camera_distance")
}

// PixelSize reads the width of a pixel, in metres. Its size at the sample comes before that on the sensor, which
// differs by the optics' magnification.
func (s *Scan) PixelSize() (Setting, error) {
	return s.where.readMeasure(units.Metres,
		"sample/x_pixel_size", "instrument/detector/actual_pixel_size_x",
		"instrument/detection_system/objective/resolution", "instrument/objective/resolution",
		"instrument/detector/x_pixel_size", "instrument/detector/pixel_size_x", "instrument/detector/pixel_size")
}

// readMeasure reads the first of some datasets that the file has, under a NeXus entry or Data Exchange's measurement.
func (p parts) readMeasure(convert func(value float64, unit string) (float64, error), datasets ...string) (Setting, error) {
	if p.group == "" {
		return Setting{}, ErrNotRecorded
	}
	root := p.group
	if p.format == DataExchange {
		root = path.Join(path.Dir(p.group), "measurement")
	}
	for _, dataset := range datasets {
		if name := p.tree.find(root, dataset); name != "" {
			value, err := p.readInUnits(name, convert)
			return Setting{value, p.tree.entry(name).Path}, err
		}
	}
	return Setting{}, ErrNotRecorded
}

// readInUnits reads a number, or the middle one of a reading for each frame.
func (p parts) readInUnits(name string, convert func(value float64, unit string) (float64, error)) (float64, error) {
	const steady = 1.01
	values, err := readList(name)
	if err != nil {
		return 0, err
	}
	slices.Sort(values)
	low, value, high := values[0], values[len(values)/2], values[len(values)-1]
	if !(value > 0) || math.IsInf(value, 0) {
		return 0, fmt.Errorf("%s is %v, want a finite number above 0", name, value)
	}
	if !(high <= steady*low) {
		return 0, fmt.Errorf("%s runs from %v to %v, want one value for the whole scan", name, low, high)
	}
	if float64(float32(value)) == value { // 0.65 in float32 stands for 0.65, and not for 0.6499999762
		value, _ = strconv.ParseFloat(strconv.FormatFloat(value, 'g', -1, 32), 64) // what was just printed parses
	}
	about := p.tree.attributes(p.tree.entry(name).Path, "units", "unit")
	unit := cmp.Or(about["units"].Text, about["unit"].Text)
	if unit == "" {
		return 0, fmt.Errorf("%s is %v, but has no units attribute", name, value)
	}
	if value, err = convert(value, unit); err != nil {
		return 0, fmt.Errorf("%s has %w", name, err)
	}
	return value, nil
}
