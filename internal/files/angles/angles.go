// Package angles reads lists of projection angles and settles their unit.
package angles

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"slices"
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
	// otherUnit is a stated unit that is no Unit.
	otherUnit string
	// mentioned are units that the file speaks of without giving them to the angles.
	mentioned []Unit
}

// A Selection says which frames of a scan are projections. A file may list an angle for each projection, or for
// each frame; the angles of other frames are then ignored, whatever they are. The zero value takes any list whole.
type Selection struct {
	Projections int
	// Frames counts flats, darks and the like too, and Indices places each projection among them.
	// They are needed only if there are more frames than projections.
	Frames  int
	Indices []int
}

// pick returns the entries of the projections.
func pick[T any](entries []T, s Selection) ([]T, error) {
	switch {
	case s.Projections == 0 || len(entries) == s.Projections:
		return entries, nil
	case s.Frames <= s.Projections:
		return nil, fmt.Errorf("it has %d angles, but there are %d projections", len(entries), s.Projections)
	case len(entries) != s.Frames:
		return nil, fmt.Errorf("it has %d angles, but there are %d projections among %d frames",
			len(entries), s.Projections, s.Frames)
	}
	picked := make([]T, len(s.Indices))
	for i, frame := range s.Indices {
		picked[i] = entries[frame]
	}
	return picked, nil
}

// Read reads a finite angle for each projection from an array file or from UTF-8 text, which may come through a
// pipe. Text that can be read in two ways is an error, and so is an array with values that were never written.
func Read(path string, frames Selection) (List, error) {
	a, err := arrayfile.Open(path)
	if errors.Is(err, arrayfile.ErrUnknownFormat) {
		list, err := readText(path, frames)
		if err != nil {
			return List{}, fmt.Errorf("%s: %w", path, err)
		}
		return list, nil
	} else if err != nil {
		return List{}, err
	}
	defer a.Close()
	return fromArray(a, frames)
}

// fromArray reads an array with at most one axis longer than 1.
func fromArray(a *arrayfile.Array, frames Selection) (List, error) {
	for _, size := range a.Shape() {
		if size == 0 || size != 1 && size != a.Len() {
			return List{}, fmt.Errorf("%s: shape %s is not a list of angles", a.Name(), arrayfile.FormatShape(a.Shape()))
		}
	}
	if a.Len() > maxCount {
		return List{}, fmt.Errorf("%s: %d angles, at most %d", a.Name(), a.Len(), maxCount)
	}
	if err := a.CheckComplete(); err != nil {
		return List{}, err
	}
	values, err := arrayfile.Read[float64](a)
	if err != nil {
		return List{}, err
	}
	if values, err = pick(values, frames); err != nil {
		return List{}, fmt.Errorf("%s: %w", a.Name(), err)
	}
	if i := slices.IndexFunc(values, func(v float64) bool { return !finite(v) }); i >= 0 {
		return List{}, fmt.Errorf("%s: the angle of projection %d is %v; angles must be finite", a.Name(), i, values[i])
	}
	list := List{Values: values}
	list.adoptUnit(cmp.Or(declaredUnit(a.Unit()), a.Unit()))
	return list, nil
}

func readText(path string, frames Selection) (List, error) {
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
	return parseText(string(text), frames)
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
