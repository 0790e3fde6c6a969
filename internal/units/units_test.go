package units

import (
	"strings"
	"testing"
)

func TestLengthsAsTyped(t *testing.T) {
	for text, want := range map[string]Length{
		"0.65um": 0.65e-6, "650nm": 0.65e-6, "0.65 µm": 0.65e-6, "0.65μm": 0.65e-6, "6.5e-7m": 0.65e-6,
		"20mm": 0.02, "2cm": 0.02, "1.2m": 1.2, "3 Microns": 3e-6, "4millimeter": 4e-3,
	} {
		var got, again Length
		if err := got.UnmarshalText([]byte(text)); err != nil || got != want {
			t.Errorf("%s: got %v, %v, want %v", text, got, err, want)
		}
		if err := again.UnmarshalText([]byte(got.String())); err != nil || again != want {
			t.Errorf("%s prints as %s, which reads as %v, %v", text, got, again, err)
		}
	}
	for _, text := range []string{"20", "", "mm", "0mm", "-1um", "NaNm", "1e999m", "3in", "2ms", "1Mm", "1,5mm"} {
		if err := new(Length).UnmarshalText([]byte(text)); err == nil || !strings.Contains(err.Error(), `"`+text+`", want`) {
			t.Errorf("%q: error %v", text, err)
		}
	}
}

func TestEnergies(t *testing.T) {
	for unit, value := range map[string]float64{"keV": 25.3, "eV": 25300, "KEV": 25.3} {
		if got, err := KeV(value, unit); got != 25.3 || err != nil {
			t.Errorf("%v %s: got %v, %v", value, unit, got, err)
		}
	}
	if _, err := KeV(1, "J"); err == nil {
		t.Error("joules were taken")
	}
}
