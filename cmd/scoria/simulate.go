package main

import (
	"math"

	"github.com/scoria/scoria/internal/files/arrayfile"
	"github.com/scoria/scoria/internal/reference/scansim"
)

type simulateCommand struct {
	Output string `short:"o" required:"" placeholder:"OUT" help:"The scan: HDF5, in the Data Exchange layout."`
	Force  bool   `help:"Replace an existing output."`
	Beam   string `default:"parallel" enum:"parallel,fan,cone" help:"A parallel beam with common flaws, or a clean fan or cone beam."`
}

func (c *simulateCommand) Run(a *app) error {
	scan := map[string]func() *scansim.Scan{"parallel": scansim.Flawed, "fan": scansim.Fan, "cone": scansim.Cone}[c.Beam]()
	file := arrayfile.Exchange{
		Rows: scan.Rows, Bins: scan.Bins,
		Projections: counts(scan.Projections), Flats: counts(scan.FlatFrames), Darks: counts(scan.DarkFrames),
	}
	for _, angle := range scan.Angles {
		file.Degrees = append(file.Degrees, angle*180/math.Pi)
	}
	if err := file.Write(c.Output, c.Force); err != nil {
		return err
	}
	a.notef("Wrote %s: %d projections of %dx%d pixels, with the axis at column %g", c.Output, len(scan.Angles), scan.Rows, scan.Bins, scan.Axis)
	return a.summarize(map[string]any{"output": c.Output, "shape": []int{len(scan.Angles), scan.Rows, scan.Bins}, "axis": scan.Axis})
}

// counts saturates as a 16-bit detector does.
func counts(values []float32) []uint16 {
	stored := make([]uint16, len(values))
	for i, value := range values {
		stored[i] = uint16(min(max(value, 0), math.MaxUint16))
	}
	return stored
}
