package main

import (
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/scoria/scoria/cmd/internal/reconjob"
	"github.com/scoria/scoria/internal/files/arrayfile"
	"github.com/scoria/scoria/internal/files/volume"
	"github.com/scoria/scoria/internal/version"
	"github.com/scoria/scoria/ops/tomo"
	"github.com/scoria/scoria/pipeline"
)

type fbpCommand struct {
	Sinogram string   `arg:"" name:"sino" help:"Line integrals of shape (angles, bins) or (slices, angles, bins)."`
	Output   string   `short:"o" required:"" placeholder:"OUT" help:"The slices, in the format that the extension names: .npy, .tif or .h5."`
	Force    bool     `help:"Replace existing outputs."`
	Preview  string   `placeholder:"PNG" help:"Also draw the slice, or a stack's middle one."`
	Axis     *float64 `placeholder:"X" help:"The rotation axis's detector column, with bin centres at whole numbers. Default: the middle."`

	reconjob.AngleFlags `embed:""`
	reconjob.SliceFlags `embed:""`
	Padding             string `default:"zero" enum:"zero,edge" help:"How rows are extended for the filter: ${enum}."`
	Circle              bool   `help:"Zero the pixels more than half the detector's width from the axis."`
}

func (c *fbpCommand) Validate() error {
	if c.Axis != nil && (math.IsNaN(*c.Axis) || math.IsInf(*c.Axis, 0)) {
		return fmt.Errorf("--axis %v, want a finite number", *c.Axis)
	}
	return c.CheckAngles()
}

func (c *fbpCommand) Run(a *app) error {
	start := time.Now()
	if err := c.writing().CheckFile(c.Output); err != nil {
		return err
	}
	input, err := a.openArray(c.Sinogram)
	if err != nil {
		return err
	}
	defer input.Close()
	stack, err := newPlaneStack(input, "angle", "bin")
	if err != nil {
		return err
	}
	radians, unit, err := c.Radians(stack.height, a.notef)
	if err != nil {
		return err
	}
	axis := float64(stack.width-1) / 2
	if c.Axis != nil {
		axis = *c.Axis
	}
	g := c.Geometry(stack.width, radians, axis)
	if err := g.Check(); err != nil {
		return fmt.Errorf("%s: %w", c.Sinogram, err)
	}
	if axis < 0 || axis > float64(stack.width-1) {
		a.notef("Warning: the axis %g is outside the detector's columns, 0 to %d.", axis, stack.width-1)
	}

	dev, err := a.openDevice()
	if err != nil {
		return err
	}
	defer dev.Close()
	fbp, err := pipeline.NewFBP(dev, g, pipeline.FBPOptions{
		Filter: tomo.FilterOptions{Window: tomo.Window(c.Filter), Padding: tomo.Padding(c.Padding)},
		Method: tomo.Method(c.Method), Circle: c.Circle,
	})
	if err != nil {
		return err
	}
	height, width := g.SliceShape()
	shape := slices.Concat(input.Shape()[:len(input.Shape())-2], []int{height, width})
	record := arrayfile.Metadata{
		"input": c.Sinogram, "angles": stack.height, "angle_unit": unit, "axis": axis, "filter": c.Filter,
		"padding": c.Padding, "grid": c.Grid, "method": c.Method, "circle": c.Circle,
		"device": dev.Info().Name, "version": version.Module(),
	}
	if err := c.reconstruct(a, fbp, stack, shape, record); err != nil {
		return err
	}

	elapsed := time.Since(start).Seconds()
	a.notef("Wrote %s, shape %s, with the axis at %g, in %.2f s on %s.",
		c.Output, arrayfile.FormatShape(shape), axis, elapsed, dev.Info().Name)
	record["output"], record["shape"], record["seconds"] = c.Output, shape, elapsed
	return a.summarize(record)
}

func (c *fbpCommand) writing() volume.Options {
	return volume.Options{Inputs: []string{c.Sinogram, c.Angles}, Force: c.Force, Preview: c.Preview, MiddleSlice: true}
}

// reconstruct streams the stack to the output, which appears together with its preview or not at all.
func (c *fbpCommand) reconstruct(a *app, fbp *pipeline.FBP, stack planeStack, shape []int, record arrayfile.Metadata) error {
	bar := a.progress(stack.count, "slices")
	defer bar.Close()
	opts := c.writing()
	opts.Progress = func(done, _ int) {
		_ = bar.Set(done) // a terminal that cannot be drawn on is no reason to stop
	}
	output, err := volume.CreateFile[float32](c.Output, shape, record, opts)
	if err != nil {
		return err
	}
	defer output.Abort()

	area := shape[len(shape)-2] * shape[len(shape)-1]
	sink := func(slab []float32, first int) error {
		if at := firstNonFinite(slab); at >= 0 {
			return fmt.Errorf("slice %d overflows float32: scale the sinogram down", first+at/area)
		}
		return output.Put(a.ctx, slab)
	}
	if err := fbp.Stream(a.ctx, sink, stack.read, stack.count); err != nil {
		return err
	}
	_, err = output.Commit(a.ctx)
	return err
}
