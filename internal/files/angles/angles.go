// Package angles reads lists of projection angles and settles their unit.
package angles

import (
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"strconv"
	"strings"

	"github.com/scoria/scoria/internal/files/arrayfile"
)

const (
	maxCount     = 1 << 24
	maxTextBytes = 16 << 20
)

// A List is angles as a file gives them.
type List struct {
	Values []float64
	// Unit is the unit that the file states, or Auto.
	Unit Unit
	// otherUnit is a stated unit that is neither degrees nor radians.
	otherUnit string
}

// NewList makes a list of values that must be finite, and of the text that
// their file gives as their unit, which may be empty.
func NewList(values []float64, unit string) (List, error) {
	for i, v := range values {
		if !finite(v) {
			return List{}, fmt.Errorf("the angle at index %d is %v; angles must be finite", i, v)
		}
	}
	list := List{Values: values, Unit: unitNamedIn(unit)}
	if list.Unit == Auto {
		list.otherUnit = strings.TrimSpace(unit)
	}
	return list, nil
}

// Read reads finite angles from an array file or from UTF-8 text, which may
// come through a pipe. Text that can be read in two ways is an error.
func Read(path string) (List, error) {
	a, err := arrayfile.Open(path)
	if errors.Is(err, arrayfile.ErrUnknownFormat) {
		list, err := readText(path)
		if err != nil {
			return List{}, fmt.Errorf("%s: %w", path, err)
		}
		return list, nil
	} else if err != nil {
		return List{}, err
	}
	defer a.Close()
	return fromArray(a)
}

// fromArray reads finite angles from an array with at most one axis longer than 1.
func fromArray(a *arrayfile.Array) (List, error) {
	for _, size := range a.Shape() {
		if size == 0 || size != 1 && size != a.Len() {
			return List{}, fmt.Errorf("%s: shape %s is not a list of angles", a.Name(), arrayfile.FormatShape(a.Shape()))
		}
	}
	if a.Len() > maxCount {
		return List{}, fmt.Errorf("%s: %d angles, at most %d", a.Name(), a.Len(), maxCount)
	}
	values, err := arrayfile.Read[float64](a)
	if err != nil {
		return List{}, err
	}
	list, err := NewList(values, a.Unit())
	if err != nil {
		return List{}, fmt.Errorf("%s: %w", a.Name(), err)
	}
	return list, nil
}

func readText(path string) (List, error) {
	f, err := os.Open(path)
	if err != nil {
		return List{}, err
	}
	defer f.Close()
	text, err := io.ReadAll(io.LimitReader(f, maxTextBytes+1))
	if err != nil {
		return List{}, err
	}
	if len(text) > maxTextBytes {
		return List{}, fmt.Errorf("it is over the limit of %d MiB for angles as text", maxTextBytes>>20)
	}
	return parseText(string(text))
}

// ParseRange returns n evenly spaced angles, in radians, over the range "A:B"
// in degrees. B is the last angle if endpoint is set, else one step past it.
func ParseRange(spec string, n int, endpoint bool) ([]float64, error) {
	from, to, _ := strings.Cut(spec, ":")
	first, errFirst := parseDegrees(from)
	last, errLast := parseDegrees(to)
	switch {
	case errFirst != nil || errLast != nil || !finite(last-first):
		return nil, fmt.Errorf("angle range %q is not two finite numbers of degrees, as in 0:180", spec)
	case n < 1 || n > maxCount:
		return nil, fmt.Errorf("%d angles; there must be 1 to %d", n, maxCount)
	case first == last && n > 1:
		return nil, fmt.Errorf("angle range %q is empty; its ends must differ", spec)
	}
	steps := n
	if endpoint {
		steps = max(n-1, 1)
	}
	radians := make([]float64, n)
	for i := range radians {
		radians[i] = toRadians(first + (last-first)*(float64(i)/float64(steps)))
	}
	return radians, nil
}

func parseDegrees(s string) (float64, error) {
	return strconv.ParseFloat(strings.Trim(typography.Replace(s), " °"), 64)
}

func toRadians(degrees float64) float64 { return degrees / 180 * math.Pi }

func finite(v float64) bool { return !math.IsNaN(v) && !math.IsInf(v, 0) }
