package recon

import (
	"errors"
	"fmt"
	"math"

	"github.com/scoria/scoria/internal/files/scanfile"
	"github.com/scoria/scoria/internal/units"
)

// A step needs a fact of the set-up that neither the options nor the scan's file give.
var (
	// ErrNoEnergy asks for [Options.Energy].
	ErrNoEnergy = errors.New("the energy is not known")
	// ErrNoDetectorDistance asks for [Options.DetectorDistance].
	ErrNoDetectorDistance = errors.New("the detector distance is not known")
	// ErrNoPixelSize asks for [Options.PixelSize].
	ErrNoPixelSize = errors.New("the pixel size is not known")
)

// A setting is a fact of the set-up. It is read from the file only when a step needs it, so that a file's faulty
// settings stop nothing else.
type setting struct {
	name    string
	value   *float64 // in the options, where zero means not given
	read    func(*scanfile.Scan) (scanfile.Setting, error)
	format  func(float64) string
	unknown error
}

func formatLength(metres float64) string { return units.Length(metres).String() }

func (j *job) energy() setting {
	format := func(keV float64) string { return fmt.Sprintf("%g keV", keV) }
	return setting{"energy", &j.opts.Energy, (*scanfile.Scan).Energy, format, ErrNoEnergy}
}

func (j *job) detectorDistance() setting {
	read := (*scanfile.Scan).DetectorDistance
	return setting{"detector distance", &j.opts.DetectorDistance, read, formatLength, ErrNoDetectorDistance}
}

func (j *job) pixelSize() setting {
	return setting{"pixel size", &j.opts.PixelSize, (*scanfile.Scan).PixelSize, formatLength, ErrNoPixelSize}
}

// settleSetup checks the settings that are given, and fills in those that the steps need.
func (j *job) settleSetup() error {
	for _, s := range []setting{j.energy(), j.detectorDistance(), j.pixelSize()} {
		if !(*s.value >= 0) || math.IsInf(*s.value, 0) {
			return fmt.Errorf("the %s is %s, want a finite one above 0", s.name, s.format(*s.value))
		}
	}
	if err := j.settleBeam(); err != nil {
		return err
	}
	return j.settleUnit()
}

// need fills in, from the scan's file, those of some settings that the options lack.
func (j *job) need(settings ...setting) error {
	for _, s := range settings {
		if *s.value != 0 {
			continue
		}
		if j.scan.file == nil {
			return s.unknown
		}
		own, err := s.read(j.scan.file)
		if err != nil {
			return fmt.Errorf("%w: %w", s.unknown, err)
		}
		*s.value = own.Value
		j.note(SettingRead, values{"name": s.name, "value": own.Value, "source": own.Source},
			"The %s is %s, from %s.", s.name, s.format(own.Value), own.Source)
	}
	return nil
}
