package angles

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"unicode"
)

// A Unit is a unit of angle.
type Unit int

// The units. Auto means that none is given.
const (
	Auto Unit = iota
	Radians
	Degrees
)

// String returns "auto", "radians" or "degrees".
func (u Unit) String() string { return [...]string{"auto", "radians", "degrees"}[u] }

// MarshalText implements encoding.TextMarshaler, as String.
func (u Unit) MarshalText() ([]byte, error) { return []byte(u.String()), nil }

// UnmarshalText implements encoding.TextUnmarshaler, as ParseUnit.
func (u *Unit) UnmarshalText(text []byte) (err error) {
	*u, err = ParseUnit(string(text))
	return err
}

var unitWords = map[string]Unit{
	"rad": Radians, "rads": Radians, "radian": Radians, "radians": Radians,
	"deg": Degrees, "degs": Degrees, "degree": Degrees, "degrees": Degrees, "°": Degrees,
}

// ParseUnit parses "auto", "rad" or "deg", or a longer name of those units.
func ParseUnit(s string) (Unit, error) {
	u, ok := unitWords[strings.ToLower(s)]
	if !ok && !strings.EqualFold(s, "auto") {
		return Auto, fmt.Errorf("unknown angle unit %q; use auto, rad or deg", s)
	}
	return u, nil
}

// unitNamedIn returns the unit that a label such as "theta_deg" or "Angle (°)"
// names, or Auto if it names neither or both.
func unitNamedIn(label string) Unit {
	named := Auto
	for _, word := range words(label) {
		if u := unitWords[word]; u != Auto {
			if named != Auto && named != u {
				return Auto
			}
			named = u
		}
	}
	return named
}

func words(label string) []string {
	label = strings.ToLower(strings.ReplaceAll(label, "°", " deg "))
	return strings.FieldsFunc(label, func(r rune) bool { return !unicode.IsLetter(r) })
}

// Resolved is a list of angles whose unit is settled.
type Resolved struct {
	Radians []float64
	// Unit is the unit that the values were taken to be in; never Auto.
	Unit Unit
	// Reason completes the sentence "Angles are taken as <Unit> because ...".
	Reason string
}

// Resolve converts the list to radians. The unit is want if that is not Auto,
// else the one that the file states, else the one that the values suggest.
// Values that fit both units are then an error.
func (l List) Resolve(want Unit) (Resolved, error) {
	if len(l.Values) == 0 {
		return Resolved{}, errors.New("there are no angles")
	}
	r := Resolved{Radians: slices.Clone(l.Values), Unit: want, Reason: "--angle-unit says so"}
	switch {
	case want != Auto && l.Unit != Auto && l.Unit != want:
		r.Reason += ", although the file says " + l.Unit.String()
	case want == Auto && l.Unit != Auto:
		r.Unit, r.Reason = l.Unit, "the file says so"
	case want == Auto && l.otherUnit != "":
		return Resolved{}, fmt.Errorf("the file gives the angles' unit as %.40q; if they are degrees or radians, pass --angle-unit deg or --angle-unit rad", l.otherUnit)
	case want == Auto:
		var err error
		if r.Unit, r.Reason, err = inferUnit(l.Values); err != nil {
			return Resolved{}, err
		}
	}
	if r.Unit == Degrees {
		for i, v := range r.Radians {
			r.Radians[i] = toRadians(v)
		}
	}
	return r, nil
}

func inferUnit(values []float64) (Unit, string, error) {
	const turn = 2 * math.Pi * 1.02 // scans often overshoot a little
	low, high := slices.Min(values), slices.Max(values)
	reach := max(-low, high)
	extent := fmt.Sprintf("they run from %.5g to %.5g", low, high)
	switch {
	case reach <= turn || reach <= 2*turn && high-low <= turn:
		return Radians, extent + ", within one turn of 2π", nil
	case reach > 4*turn:
		return Degrees, extent + ", far past 2π", nil
	case !slices.ContainsFunc(values, func(v float64) bool { return v != math.Trunc(v) }):
		return Degrees, extent + " in whole numbers, past 2π", nil
	}
	return Auto, "", fmt.Errorf("the angles could be a narrow arc in degrees or several turns in radians: %s; "+
		"pass --angle-unit deg or --angle-unit rad", extent)
}
