package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/scoria/scoria/cmd/internal/reconjob"
	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/internal/files/arrayfile"
	"github.com/scoria/scoria/internal/files/volume"
	"github.com/scoria/scoria/internal/units"
	"github.com/scoria/scoria/internal/version"
	"github.com/scoria/scoria/ops/tomo"
)

type projectCommand struct {
	Volume  string   `arg:"" help:"Densities of shape (height, width) or (slices, height, width)."`
	Output  string   `short:"o" required:"" placeholder:"OUT" help:"The line integrals, (angles, bins) or (slices, angles, bins), as .npy, .tif or .h5."`
	Force   bool     `help:"Replace existing outputs."`
	Preview string   `placeholder:"PNG" help:"Also draw the sinogram, or a stack's middle one."`
	Views   int      `required:"" placeholder:"N" help:"The number of angles."`
	Bins    *int     `placeholder:"N" help:"The detector's width. Default: the slice's longer side."`
	Axis    *float64 `placeholder:"X" help:"The rotation axis's detector column, with bin centres at whole numbers. Default: the middle."`
	Grid    string   `default:"centred" enum:"centred,silx" help:"centred puts the axis at the slice's middle, silx at pixel (axis, axis)."`
	Frames  bool     `help:"Write a stack as (angles, rows, bins), as recon reads it. It is then held in memory."`

	reconjob.AngleFlags `embed:""`

	SourceDistance   units.Length `placeholder:"L" help:"From the source to the axis, with its unit, as in 150mm. It selects a cone beam, or a fan beam for one slice."`
	DetectorDistance units.Length `placeholder:"L" help:"From the axis to the detector."`
	PixelSize        units.Length `placeholder:"L" help:"A detector pixel's width. A voxel is that, scaled to the axis."`
	CentreRow        *float64     `placeholder:"Y" help:"The slice, and detector row, that is level with the source. Default: the middle."`
}

// maxViews is the geometry's limit, which has to hold before the angles are made.
const maxViews = 1 << 20

func (c *projectCommand) Validate() error {
	switch spreads := c.SourceDistance != 0; {
	case c.Views < 1 || c.Views > maxViews:
		return fmt.Errorf("--views %d, want 1 to %d", c.Views, maxViews)
	case c.Bins != nil && *c.Bins < 1:
		return fmt.Errorf("--bins %d, want at least 1", *c.Bins)
	case spreads && (c.DetectorDistance == 0 || c.PixelSize == 0):
		return errors.New("--source-distance needs --detector-distance and --pixel-size")
	case !spreads && (c.DetectorDistance != 0 || c.PixelSize != 0 || c.CentreRow != nil):
		return errors.New("--detector-distance, --pixel-size and --centre-row go with --source-distance")
	}
	return c.CheckAngles()
}

func (c *projectCommand) Run(a *app) error {
	start := time.Now()
	writing := volume.Options{Inputs: []string{c.Volume, c.Angles}, Force: c.Force, Preview: c.Preview, MiddleSlice: true}
	if err := writing.CheckFile(c.Output); err != nil {
		return err
	}
	input, err := a.openArray(c.Volume)
	if err != nil {
		return err
	}
	defer input.Close()
	stack, err := newPlaneStack(input, "row", "column")
	if err != nil {
		return err
	}
	radians, unit, err := c.Radians(c.Views, a.notef)
	if err != nil {
		return err
	}
	g, err := c.geometry(stack, radians)
	if err != nil {
		return fmt.Errorf("%s: %w", c.Volume, err)
	}
	if axis := g.Axis[0]; axis < 0 || axis > float64(g.Bins-1) {
		a.notef("Warning: the axis %g is outside the detector's columns, 0 to %d.", axis, g.Bins-1)
	}
	dev, err := a.openDevice()
	if err != nil {
		return err
	}
	defer dev.Close()

	shape := slices.Concat(input.Shape()[:len(input.Shape())-2], []int{c.Views, g.Bins})
	axes := []string{"rows", "angles", "bins"}[3-len(shape):]
	if c.Frames && len(shape) == 3 {
		shape[0], shape[1], axes[0], axes[1] = shape[1], shape[0], axes[1], axes[0]
	}
	record := c.describeBeam(g.Beam)
	record["input"], record["angles"], record["angle_unit"], record["axis"] = c.Volume, c.Views, unit, g.Axis[0]
	record["grid"], record["device"], record["version"] = c.Grid, dev.Info().Name, version.Module()
	if err := c.write(a, projection{dev, g, stack}, shape, record, writing); err != nil {
		return err
	}

	elapsed := time.Since(start).Seconds()
	a.notef("Wrote %s, shape %s as (%s), for a %s beam, in %.2f s on %s.",
		c.Output, arrayfile.FormatShape(shape), strings.Join(axes, ", "), record["beam"], elapsed, dev.Info().Name)
	c.adviseOnBeam(a, g.Beam, len(shape) == 3)
	record["output"], record["shape"], record["seconds"] = c.Output, shape, elapsed
	return a.summarize(record)
}

// adviseOnBeam tells where the defaults, which are fbp's, do not suit a beam that only recon can reconstruct.
func (c *projectCommand) adviseOnBeam(a *app, beam tomo.Beam, isStack bool) {
	if beam.IsParallel() {
		return
	}
	if isStack && !c.Frames {
		a.notef("Only recon takes this beam, and it reads a stack as (angles, rows, bins). For that, use --frames.")
	}
	if c.Angles == "" && c.AngleRange == "" {
		a.notef("The angles are 0:180 degrees, which is too short an arc for this beam. For a full turn, use --angle-range 0:360.")
	}
}

func (c *projectCommand) geometry(stack planeStack, radians []float64) (tomo.Geometry, error) {
	bins := *cmp.Or(c.Bins, new(max(stack.height, stack.width)))
	g := tomo.Geometry{
		Bins: bins, Angles: radians, Axis: []float64{*cmp.Or(c.Axis, new(float64(bins-1)/2))},
		Height: stack.height, Width: stack.width, Grid: tomo.Grid(c.Grid),
	}
	// The source's distance over the voxel, which is the pixel times that distance over the detector's from the source.
	voxels := float64((c.SourceDistance + c.DetectorDistance) / cmp.Or(c.PixelSize, 1))
	switch {
	case c.SourceDistance == 0:
	case stack.count > 1:
		g.Beam = tomo.ConeBeam(voxels, stack.count)
		g.Beam.CentreRow = *cmp.Or(c.CentreRow, &g.Beam.CentreRow)
	case c.CentreRow != nil && *c.CentreRow != 0:
		return g, fmt.Errorf("--centre-row is %g, but one slice is a fan beam, which is level with the source", *c.CentreRow)
	default:
		g.Beam = tomo.FanBeam(voxels)
	}
	return g, g.Check()
}

func (c *projectCommand) describeBeam(beam tomo.Beam) arrayfile.Metadata {
	if beam.IsParallel() {
		return arrayfile.Metadata{"beam": "parallel"}
	}
	record := arrayfile.Metadata{
		"beam": "fan", "source_distance_m": float64(c.SourceDistance), "detector_distance_m": float64(c.DetectorDistance),
		"pixel_size_m": float64(c.PixelSize),
	}
	if beam.IsCone() {
		record["beam"], record["centre_row"] = "cone", beam.CentreRow
	}
	return record
}

// maxFramesBytes bounds the output that is held in memory.
const maxFramesBytes = 16 << 30

// write makes the output, which appears together with its preview or not at all.
func (c *projectCommand) write(a *app, p projection, shape []int, record arrayfile.Metadata, opts volume.Options) error {
	rows, bins := p.stack.count, p.g.Bins
	var frames []float32
	if bytes := 4 * rows * c.Views * bins; c.Frames && len(shape) == 3 {
		if bytes > maxFramesBytes {
			return fmt.Errorf("the frames take %d MiB, at most %d with --frames", bytes>>20, maxFramesBytes>>20)
		}
		frames = make([]float32, bytes/4)
	}
	output, err := volume.CreateFile[float32](c.Output, shape, record, opts)
	if err != nil {
		return err
	}
	defer output.Abort()
	bar := a.progress(rows, "rows")
	defer bar.Close()

	for first, step := 0, p.slabRows(); first < rows; first += step {
		count := min(step, rows-first)
		sinograms, err := p.rows(a.ctx, first, count)
		if err != nil {
			return err
		}
		if frames == nil {
			if err := output.Put(a.ctx, sinograms); err != nil {
				return err
			}
		}
		for line := 0; frames != nil && line < count*c.Views; line++ {
			copy(frames[(line%c.Views*rows+first+line/c.Views)*bins:], sinograms[line*bins:][:bins])
		}
		_ = bar.Add(count) // a terminal that cannot be drawn on is no reason to stop
	}
	if frames != nil {
		if err := output.Put(a.ctx, frames); err != nil {
			return err
		}
	}
	_, err = output.Commit(a.ctx)
	return err
}

// A projection takes a volume from its file through the device, a slab of detector rows at a time.
type projection struct {
	dev   *engine.Device
	g     tomo.Geometry
	stack planeStack
}

// projectionSlabBytes is about what a slab's slices and sinograms take. Tests lower it.
var projectionSlabBytes = 256 << 20

func (p projection) slabRows() int {
	const multiple = 8 // of the slices that kernels take at once
	room := min(projectionSlabBytes, p.dev.Info().Limits.MemoryBytes/8)
	rows := room / (4 * (p.g.Height*p.g.Width + len(p.g.Angles)*p.g.Bins))
	if rows > multiple {
		rows -= rows % multiple
	}
	return max(rows, 1)
}

// slicesSeen returns the slices [top, end) that the rays of some detector rows cross. There is at least one.
func (p projection) slicesSeen(first, count int) (top, end int) {
	b := p.g.Beam
	if !b.IsCone() {
		return first, first + count
	}
	reach := math.Hypot(float64(p.g.Height), float64(p.g.Width)) / 2
	if p.g.Grid == tomo.Silx {
		reach = b.SourceDistance // the axis may be anywhere
	}
	drift := func(row int) float64 { return math.Abs(float64(row)-b.CentreRow) * reach / b.SourceDistance }
	last := first + count - 1
	return max(first-int(drift(first))-1, 0), min(last+int(drift(last))+2, p.stack.count)
}

// rows returns the sinograms of some detector rows.
func (p projection) rows(ctx context.Context, first, count int) ([]float32, error) {
	top, end := p.slicesSeen(first, count)
	g := p.g
	if g.Beam.IsCone() {
		g.Beam.Rows, g.Beam.CentreRow, g.Beam.FirstSlice, g.Beam.Slices = count, g.Beam.CentreRow-float64(first), top-first, end-top
	}
	src, err := engine.Alloc[float32](p.dev, end-top, g.Height, g.Width)
	if err != nil {
		return nil, fmt.Errorf("the %d slices that %d detector rows see: %w", end-top, count, err)
	}
	defer src.Close()
	dst, err := engine.Alloc[float32](p.dev, count, len(g.Angles), g.Bins)
	if err != nil {
		return nil, err
	}
	defer dst.Close()
	program, err := p.dev.Record(func(r *engine.Recorder) { tomo.Project(r, dst, src, g) })
	if err != nil {
		return nil, err
	}
	defer program.Close()

	densities := make([]float32, src.Len())
	if err := p.stack.read(densities, top); err != nil {
		return nil, err
	}
	if err := src.Write(ctx, densities); err != nil {
		return nil, err
	}
	if err := program.Run(ctx); err != nil {
		return nil, err
	}
	sinograms, err := dst.Download(ctx)
	if at := firstNonFinite(sinograms); at >= 0 {
		return nil, fmt.Errorf("row %d overflows float32: scale the volume down", first+at/(len(g.Angles)*g.Bins))
	}
	return sinograms, err
}
