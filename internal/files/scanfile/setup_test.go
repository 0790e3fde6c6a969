package scanfile

import (
	"errors"
	"testing"

	h5 "github.com/scoria/scoria/internal/testkit/hdf5test"
)

func measured(unit string, values ...float32) h5.Dataset {
	return h5.Dataset{Data: values, Attributes: map[string]string{"units": unit}}
}

func TestSettingsComeWithTheirUnits(t *testing.T) {
	nexus := open(t, writeNXtomo(t, h5.Objects{
		"entry/instrument/beam/incident_energy": measured("eV", 25000),
		detector + "distance":                   measured("m", 0.02),
		detector + "x_pixel_size":               measured("micrometer", 0.65),
	}), Options{})
	h5.Write(t, "scan.h5", h5.Objects{
		"exchange/data": stack(3),
		"measurement/instrument/monochromator/energy":         measured("keV", 25.01, 25, 24.99),
		"measurement/instrument/sample/detector_distance":     measured("mm", 20),
		"measurement/instrument/detector/pixel_size_x":        measured("um", 6.5),
		"measurement/instrument/detector/actual_pixel_size_x": measured("nm", 650),
	})
	for _, s := range []*Scan{nexus, open(t, "scan.h5", Options{})} {
		for want, read := range map[float64]func() (Setting, error){25: s.Energy, 0.02: s.DetectorDistance, 0.65e-6: s.PixelSize} {
			if got, err := read(); got.Value != want || err != nil {
				t.Errorf("%s: got %+v, %v, want %v", s.Format, got, err, want)
			}
		}
	}
}

func TestDoubtfulSettingsAreRefused(t *testing.T) {
	for want, distance := range map[string]h5.Dataset{
		"distance is 20, but has no units": {Data: []float64{20}},
		`distance has the unit "steps"`:    measured("steps", 20),
		"distance is 0, want":              measured("mm", 0),
		"distance runs from 20 to 30":      measured("mm", 20, 30),
	} {
		s := open(t, writeNXtomo(t, h5.Objects{detector + "distance": distance}), Options{})
		_, err := s.DetectorDistance()
		wantError(t, err, want)
		if _, err := s.Energy(); !errors.Is(err, ErrNotRecorded) {
			t.Errorf("no energy: error %v", err)
		}
	}
}
