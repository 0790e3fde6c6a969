package scanfile

import (
	"fmt"
	"maps"
	"math"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/scoria/scoria/internal/files/arrayfile"
)

// Flips say how the stored frames are mirrored.
type Flips struct{ LeftRight, UpDown bool }

// String completes the sentence "The frames are flipped ...".
func (f Flips) String() string {
	switch {
	case f.LeftRight && f.UpDown:
		return "left to right and upside down"
	case f.LeftRight:
		return "left to right"
	case f.UpDown:
		return "upside down"
	}
	return "in no way"
}

// readFlips reads an NXtomo detector's x_flipped and y_flipped, or if it has neither, its half turns.
func (p parts) readFlips() (flips Flips, err error) {
	detectors := p.detectors
	// Frames and keys may be in the entry's data group alone.
	if usual := path.Join(p.group, "instrument/detector"); slices.Equal(detectors, []string{path.Join(p.group, "data")}) {
		detectors = []string{detectors[0], usual}
	}
	for _, detector := range detectors {
		x, y := p.tree.find(detector, "x_flipped"), p.tree.find(detector, "y_flipped")
		if x == "" && y == "" {
			continue
		}
		if flips.LeftRight, err = p.tree.readFlag(x); err != nil {
			return flips, err
		}
		flips.UpDown, err = p.tree.readFlag(y)
		return flips, err
	}
	for _, detector := range detectors {
		if flips, err = p.readHalfTurns(path.Join(detector, "transformations")); err != nil || flips != (Flips{}) {
			return flips, err
		}
	}
	return Flips{}, nil
}

// readFlag reads a truth value, as text or as a number, which may be repeated for each frame.
func (t tree) readFlag(name string) (bool, error) {
	if name == "" {
		return false, nil
	}
	if e := t.entry(name); !e.Type.Valid() {
		text, err := arrayfile.TextHDF5(t.file, e.Path)
		if err != nil {
			return false, err
		}
		flag, err := strconv.ParseBool(text)
		if err != nil {
			return false, fmt.Errorf("%s: it is %.40q, want true or false", name, text)
		}
		return flag, nil
	}
	values, err := readList(name)
	if err != nil {
		return false, err
	}
	if len(slices.Compact(values)) != 1 {
		return false, fmt.Errorf("%s: it must have one value for the whole scan", name)
	}
	return values[0] != 0, nil
}

// readList reads a complete array of at most one value for each frame.
func readList(name string) ([]float64, error) {
	a, err := arrayfile.Open(name)
	if err != nil {
		return nil, err
	}
	defer a.Close()
	if a.Len() > maxFrames {
		return nil, fmt.Errorf("%s: %d values, at most %d", name, a.Len(), maxFrames)
	}
	if err := a.CheckComplete(); err != nil {
		return nil, err
	}
	return arrayfile.Read[float64](a)
}

// readHalfTurns adds up the rotations by 180° in an NXtransformations group. One about the vertical axis swaps left and
// right, one about the level axis swaps up and down, and one about the beam does both.
func (p parts) readHalfTurns(group string) (flips Flips, err error) {
	for _, inner := range slices.Sorted(maps.Keys(p.tree.entries)) {
		if path.Dir(inner) != group {
			continue
		}
		about := p.tree.attributes(inner, "transformation_type", "vector", "units", "unit")
		vector := about["vector"].Numbers
		if about["transformation_type"].Text != "rotation" || len(vector) != 3 {
			continue
		}
		values, err := readList(p.tree.name(inner))
		if err != nil {
			return Flips{}, err
		}
		halfTurn := 180.0
		if strings.HasPrefix(about["units"].Text+about["unit"].Text, "rad") {
			halfTurn = math.Pi
		}
		if len(values) == 0 || math.Abs(math.Abs(values[0])/halfTurn-1) > 1e-3 {
			continue
		}
		vertical, level := p.coordinateAxes()
		flips.LeftRight = flips.LeftRight != (math.Abs(vector[level]) < 0.5)
		flips.UpDown = flips.UpDown != (math.Abs(vector[vertical]) < 0.5)
	}
	return flips, nil
}

// coordinateAxes returns which of x, y and z points up, and which lies level across the beam. NeXus has y up and the
// beam along z. ESRF's nxtomo library had z up and the beam along x, until version 2 of its layout.
func (p parts) coordinateAxes() (vertical, level int) {
	const x, y, z = 0, 1, 2
	entry := p.tree.attributes(p.group, "NeXus_Coordinate_System", "version")
	version, _ := strconv.ParseFloat(entry["version"].Text, 64)
	if numbers := entry["version"].Numbers; len(numbers) == 1 {
		version = numbers[0]
	}
	system := entry["NeXus_Coordinate_System"].Text
	if strings.EqualFold(system, "ESRF") || system == "" && version > 0 && version < 2 {
		return z, y
	}
	return y, x
}
