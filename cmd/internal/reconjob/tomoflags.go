package reconjob

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/scoria/scoria/internal/files/angles"
	"github.com/scoria/scoria/ops/tomo"
)

// AngleFlags say at which angles the projections were taken.
type AngleFlags struct {
	Angles     string      `xor:"angles" placeholder:"FILE" help:"An array or text file with one angle for each projection."`
	AngleRange string      `xor:"angles" placeholder:"A:B" help:"Even angles from A up to, but without, B degrees. Default: 0:180."`
	Endpoint   bool        `help:"Make B the last angle of the range."`
	AngleUnit  angles.Unit `default:"auto" placeholder:"UNIT" help:"The unit in the angle file: auto, rad, deg or mrad."`
}

// CheckAngles reports flags that do not go together.
func (f *AngleFlags) CheckAngles() error {
	if f.Endpoint && f.Angles != "" {
		return errors.New("--endpoint goes with --angle-range, not with --angles")
	}
	if f.AngleRange == "" {
		return nil
	}
	if f.AngleUnit != angles.Auto && f.AngleUnit != angles.Degrees {
		return fmt.Errorf("--angle-range is in degrees, so it cannot go with --angle-unit %v", f.AngleUnit)
	}
	_, err := angles.ParseRange(f.AngleRange, 2, f.Endpoint)
	return err
}

// Radians returns count angles, and the unit that they were given in. notef is told why, if the unit was chosen.
func (f *AngleFlags) Radians(count int, notef func(format string, args ...any)) ([]float64, angles.Unit, error) {
	if f.Angles == "" {
		values, err := angles.ParseRange(cmp.Or(f.AngleRange, "0:180"), count, f.Endpoint)
		return values, angles.Degrees, err
	}
	list, err := angles.Read(f.Angles, angles.Selection{Projections: count})
	if err != nil {
		return nil, 0, err
	}
	resolved, err := list.Resolve(f.AngleUnit)
	if err != nil {
		return nil, 0, fmt.Errorf("%s: %w", f.Angles, err)
	}
	if f.AngleUnit == angles.Auto {
		notef("Angles are taken as %v because %s.", resolved.Unit, resolved.Reason)
	}
	return resolved.Radians, resolved.Unit, nil
}

// SliceFlags say how slices are made.
type SliceFlags struct {
	Filter     string     `default:"ram-lak" enum:"ram-lak,shepp-logan,cosine,hamming,hann,tukey,lanczos,none" help:"One of ${enum}."`
	SliceShape sliceShape `placeholder:"HxW" help:"The slice's height and width. Default: the detector's width for both."`
	Grid       string     `default:"centred" enum:"centred,silx" help:"centred puts the axis at the slice's middle, silx at pixel (axis, axis)."`
	Method     string     `default:"direct" enum:"direct,fourier" help:"direct backprojects; fourier grids the spectra, which is faster for wide slices."`
}

// Geometry returns that of parallel beams.
func (f *SliceFlags) Geometry(bins int, radians []float64, axis float64) tomo.Geometry {
	return tomo.Geometry{
		Bins: bins, Angles: radians, Axis: []float64{axis},
		Height: f.SliceShape.height, Width: f.SliceShape.width, Grid: tomo.Grid(f.Grid),
	}
}

type sliceShape struct{ height, width int }

func (s *sliceShape) UnmarshalText(text []byte) error {
	height, width, _ := strings.Cut(strings.ToLower(string(text)), "x")
	var heightErr, widthErr error
	s.height, heightErr = strconv.Atoi(height)
	s.width, widthErr = strconv.Atoi(width)
	if heightErr != nil || widthErr != nil || min(s.height, s.width) < 1 {
		return fmt.Errorf("%q, want two positive numbers such as 512x640", text)
	}
	return nil
}
