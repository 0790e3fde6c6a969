// Package units reads lengths and energies, as users type them and as files label them.
package units

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"unicode"
)

// Each unit is a power of ten of a metre, or of a keV.
var (
	lengthPowers = map[string]int{
		"m": 0, "cm": -2, "mm": -3, "um": -6, "µm": -6, "μm": -6, "nm": -9, // the micro sign, and the Greek letter
		"metre": 0, "centimetre": -2, "millimetre": -3, "micrometre": -6, "micron": -6, "nanometre": -9,
	}
	energyPowers = map[string]int{"ev": -3, "kev": 0, "electron_volt": -3, "kiloelectron_volt": 0}
)

// Metres converts a value in a unit such as "um" or "millimeters".
func Metres(value float64, unit string) (float64, error) {
	name := strings.TrimSpace(unit)
	if len(name) > len("µm") { // a word, and not a symbol
		name = strings.TrimSuffix(strings.ReplaceAll(strings.ToLower(name), "meter", "metre"), "s")
	}
	power, known := lengthPowers[name]
	if !known {
		return 0, fmt.Errorf("the unit %q, want nm, um, mm, cm or m", unit)
	}
	return shift(value, power), nil
}

// KeV converts a value in eV or keV.
func KeV(value float64, unit string) (float64, error) {
	power, known := energyPowers[strings.ToLower(strings.TrimSpace(unit))]
	if !known {
		return 0, fmt.Errorf("the unit %q, want eV or keV", unit)
	}
	return shift(value, power), nil
}

// shift moves the decimal point, so that 650nm and 0.65um are the same number.
func shift(value float64, power int) float64 {
	shifted, err := strconv.ParseFloat(fmt.Sprintf("%se%d", strconv.FormatFloat(value, 'f', -1, 64), power), 64)
	if err != nil { // it is not finite
		return value
	}
	return shifted
}

// Length is in metres.
type Length float64

// UnmarshalText reads a positive number and its unit, such as "0.65um".
func (l *Length) UnmarshalText(text []byte) error {
	number := strings.TrimRightFunc(string(text), unicode.IsLetter)
	value, numberErr := strconv.ParseFloat(strings.TrimSpace(number), 64)
	metres, unitErr := Metres(value, string(text[len(number):]))
	if numberErr != nil || unitErr != nil || !(metres > 0) || math.IsInf(metres, 0) {
		return fmt.Errorf("%q, want a length above 0 with its unit (nm, um, mm, cm or m), such as 0.65um", text)
	}
	*l = Length(metres)
	return nil
}

// String uses the unit that suits the length's size.
func (l Length) String() string {
	unit := "nm"
	for _, larger := range []string{"um", "mm", "m"} {
		if shift(math.Abs(float64(l)), -lengthPowers[larger]) >= 0.1 {
			unit = larger
		}
	}
	return fmt.Sprintf("%.6g%s", shift(float64(l), -lengthPowers[unit]), unit)
}
