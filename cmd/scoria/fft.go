package main

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/internal/files/arrayfile"
	"github.com/scoria/scoria/ops/fft"
)

type fftCommand struct {
	Input      string `arg:"" name:"in" help:"An array of any shape. A real one gives the half spectrum."`
	Output     string `short:"o" required:"" placeholder:"OUT" help:"The result, in the format that the extension names. Complex numbers need .npy."`
	Force      bool   `help:"Replace an existing output."`
	Axes       []int  `placeholder:"0,1" help:"The axes to transform; the last one listed is the halved one. Write --axes=-1 to count from the end. Default: all."`
	Inverse    bool   `help:"Transform a spectrum back."`
	RealLength *int   `placeholder:"N" help:"With --inverse: the input is the half spectrum of a real signal of this length."`
	Norm       string `default:"rescale" enum:"rescale,ortho,none" help:"Divide the inverse by N, both directions by its root, or neither: ${enum}."`
	Precision  string `default:"auto" enum:"auto,single,double" help:"One of ${enum}. auto is double for float64 and complex128 files."`
}

func (c *fftCommand) Validate() error {
	if c.RealLength != nil && !c.Inverse {
		return errors.New("--real-length needs --inverse")
	}
	if c.RealLength != nil && *c.RealLength < 1 {
		return fmt.Errorf("--real-length %d, want at least 1", *c.RealLength)
	}
	return nil
}

func (c *fftCommand) Run(a *app) error {
	start := time.Now()
	if err := arrayfile.CheckInputs([]string{c.Input}, c.Output); err != nil {
		return err
	}
	if err := arrayfile.CheckOutput(c.Output, c.Force); err != nil {
		return err
	}
	input, err := a.openArray(c.Input)
	if err != nil {
		return err
	}
	defer input.Close()
	dev, err := a.openDevice()
	if err != nil {
		return err
	}
	defer dev.Close()

	precision := c.Precision
	if precision == "auto" {
		precision = "single"
		if input.Type() == arrayfile.Float64 || input.Type() == arrayfile.Complex128 {
			precision = "double"
		}
	}
	transform := transformFile[complex64, complex64]
	switch isReal := c.RealLength != nil || !c.Inverse && !input.Type().IsComplex(); {
	case isReal && precision == "double":
		transform = transformFile[float64, complex128]
	case isReal:
		transform = transformFile[float32, complex64]
	case precision == "double":
		transform = transformFile[complex128, complex128]
	}
	shape, err := transform(a, c, dev, input)
	if errors.Is(err, engine.ErrUnsupported) {
		return fmt.Errorf("%w, with --precision single", err)
	} else if err != nil {
		return err
	}

	elapsed := time.Since(start).Seconds()
	a.notef("Wrote %s, shape %s, in %s precision, in %.2f s on %s.",
		c.Output, arrayfile.FormatShape(shape), precision, elapsed, dev.Info().Name)
	return a.summarize(map[string]any{
		"input": c.Input, "output": c.Output, "shape": shape, "inverse": c.Inverse, "norm": c.Norm,
		"precision": precision, "device": dev.Info().Name, "seconds": elapsed,
	})
}

// signalShape undoes the halving that --real-length tells of. Bad axes are left for the plan to refuse.
func (c *fftCommand) signalShape(input *arrayfile.Array) ([]int, error) {
	shape, halved := slices.Clone(input.Shape()), -1
	if len(c.Axes) > 0 {
		halved = c.Axes[len(c.Axes)-1]
	}
	if halved < 0 {
		halved += len(shape)
	}
	if c.RealLength == nil || halved < 0 || halved >= len(shape) {
		return shape, nil
	}
	if want := *c.RealLength/2 + 1; shape[halved] != want {
		return nil, fmt.Errorf("%s has %d frequencies along axis %d, want %d for --real-length %d",
			input.Name(), shape[halved], halved, want, *c.RealLength)
	}
	shape[halved] = *c.RealLength
	return shape, nil
}

// transformFile writes the output, and returns its shape.
func transformFile[S float32 | float64 | complex64 | complex128, C complex64 | complex128](
	a *app, c *fftCommand, dev *engine.Device, input *arrayfile.Array,
) ([]int, error) {
	shape, err := c.signalShape(input)
	if err != nil {
		return nil, err
	}
	plan, err := fft.NewPlan[S, C](a.ctx, dev, shape, fft.Options{Axes: c.Axes, Norm: fft.Norm(c.Norm)})
	if err != nil {
		return nil, fmt.Errorf("%s: %w", input.Name(), err)
	}
	if c.Inverse {
		return shape, writeTransformed(c, input, shape, func(dst []S, src []C) error { return plan.RunInverse(a.ctx, dst, src) })
	}
	shape = plan.SpectrumShape()
	return shape, writeTransformed(c, input, shape, func(dst []C, src []S) error { return plan.RunForward(a.ctx, dst, src) })
}

// writeTransformed creates the output first, so that a format that cannot hold it is refused before the work.
func writeTransformed[To, From arrayfile.Number](c *fftCommand, input *arrayfile.Array, shape []int, run func([]To, []From) error) error {
	output, err := arrayfile.Create[To](c.Output, shape, arrayfile.CreateOptions{Force: c.Force})
	if err != nil {
		return err
	}
	defer output.Abort()
	src, err := arrayfile.Read[From](input)
	if err != nil {
		return err
	}
	count := 1
	for _, n := range shape {
		count *= n
	}
	dst := make([]To, count)
	if err := run(dst, src); err != nil {
		return err
	}
	if err := output.Append(dst); err != nil {
		return err
	}
	return output.Commit()
}
