package angles

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
)

// A Unit is a unit of angle.
type Unit int

// The units. Auto means that none is given.
const (
	Auto Unit = iota
	Radians
	Degrees
	Milliradians
)

// ErrUnitNeeded is matched by the error for angles whose unit is in doubt.
var ErrUnitNeeded = errors.New("the angles' unit must be given")

// String returns "auto", "radians", "degrees" or "milliradians".
func (u Unit) String() string { return [...]string{"auto", "radians", "degrees", "milliradians"}[u] }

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
	"mrad": Milliradians, "milliradian": Milliradians, "milliradians": Milliradians,
}

// ParseUnit parses "auto", "rad", "deg" or "mrad", or a longer name of those units.
func ParseUnit(s string) (Unit, error) {
	u, ok := unitWords[strings.ToLower(s)]
	if !ok && !strings.EqualFold(s, "auto") {
		return Auto, fmt.Errorf("unknown angle unit %q; use auto, rad, deg or mrad", s)
	}
	return u, nil
}

// adoptUnit takes the unit that a file states, unless it is empty or one was stated before.
func (l *List) adoptUnit(stated string) {
	if l.Unit != Auto || l.otherUnit != "" {
		return
	}
	if l.Unit = unitWords[strings.ToLower(strings.TrimSpace(stated))]; l.Unit == Auto {
		l.otherUnit = strings.TrimSpace(stated)
	}
}

// Resolved is a list of angles whose unit is settled.
type Resolved struct {
	Radians []float64
	// Unit is the unit that the values were taken to be in; never Auto.
	Unit Unit
	// Reason completes the sentence "Angles are taken as <Unit> because ...".
	Reason string
}

// Resolve converts the list to radians. The unit is want if that is not Auto, else the one that the file states,
// else the only one that the values fit. Failing that, the error matches ErrUnitNeeded.
func (l List) Resolve(want Unit) (Resolved, error) {
	if len(l.Values) == 0 {
		return Resolved{}, errors.New("there are no angles")
	}
	r := Resolved{Radians: slices.Clone(l.Values), Unit: want, Reason: "that unit was asked for"}
	switch {
	case want != Auto && l.Unit != Auto && l.Unit != want:
		r.Reason += ", although the file says " + l.Unit.String()
	case want == Auto && l.Unit != Auto:
		r.Unit, r.Reason = l.Unit, "the file says so"
	case want == Auto && l.otherUnit != "":
		return Resolved{}, fmt.Errorf("the file gives the unit as %.40q, so %w", l.otherUnit, ErrUnitNeeded)
	case want == Auto:
		if r.Unit, r.Reason = inferUnit(l.Values); r.Unit == Auto {
			return Resolved{}, fmt.Errorf("%s, so %w", r.Reason, ErrUnitNeeded)
		}
		if len(l.mentioned) > 0 && !slices.Contains(l.mentioned, r.Unit) {
			return Resolved{}, fmt.Errorf("the file speaks of %v, but %s, so %w", l.mentioned[0], r.Reason, ErrUnitNeeded)
		}
	}
	for i, v := range r.Radians {
		switch r.Unit {
		case Degrees:
			r.Radians[i] = toRadians(v)
		case Milliradians:
			r.Radians[i] = v / 1000
		}
	}
	return r, nil
}

// inferUnit returns the only unit that the values fit, or Auto, and says why.
func inferUnit(values []float64) (Unit, string) {
	const turn = 2 * math.Pi * 1.02 // scans often overshoot a little
	low, high := slices.Min(values), slices.Max(values)
	extent := fmt.Sprintf("they run from %.5g to %.5g", low, high)
	switch reach, span := max(-low, high), high-low; {
	case reach <= turn || reach <= 2*turn && span <= turn:
		return Radians, extent + ", within one turn of 2π"
	case !slices.ContainsFunc(values, func(v float64) bool { return v != math.Trunc(v) }):
		return Degrees, extent + " in whole numbers, past 2π"
	case span > 4*turn && !stepsByPi(span, len(values)):
		return Degrees, extent + ", far more than 2π"
	}
	return Auto, fmt.Sprintf("the angles run from %.5g to %.5g, which fits both degrees and radians", low, high)
}

// stepsByPi reports whether count even angles over span are what a scan of many turns has in radians: whole half
// turns, with or without the last angle, or steps of a golden angle.
func stepsByPi(span float64, count int) bool {
	const slack = 1e-4
	step := span / float64(count-1)
	for _, halfTurns := range []float64{span / math.Pi, (span + step) / math.Pi} {
		if math.Abs(halfTurns-math.Round(halfTurns)) < slack {
			return true
		}
	}
	goldenSteps := []float64{math.Pi / math.Phi, 2 * math.Pi / math.Phi, 2 * math.Pi / (math.Phi * math.Phi)}
	return slices.ContainsFunc(goldenSteps, func(golden float64) bool { return math.Abs(step-golden) < slack })
}
