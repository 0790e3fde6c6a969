package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/internal/files/arrayfile"
	"github.com/scoria/scoria/internal/version"
	"github.com/scoria/scoria/ops/interp"
)

type interpolateCommand struct {
	Points       string `required:"" placeholder:"F" help:"(B, 3, N) as rows of x, y and z. Further rows are ignored."`
	Centers      string `required:"" aliases:"centres" placeholder:"F" help:"(B, 3, M), likewise."`
	Features     string `required:"" placeholder:"F" help:"The centres' features, (B, C, M)."`
	GradOutput   string `placeholder:"F" help:"The output's gradient, (B, C, N). With it, grad_features.npy is written too."`
	Output       string `short:"o" required:"" placeholder:"DIR" help:"The folder for output.npy, indices.npy and weights.npy."`
	Force        bool   `help:"Replace existing outputs."`
	Reproducible bool   `help:"Give the same grad_features bytes on every run."`
}

// interpolation holds the command's tensors. The gradients are nil without --grad-output.
type interpolation struct {
	points, centres, features, gradOutput *engine.Tensor[float32]
	output, gradFeatures                  *engine.Tensor[float32]
	near                                  interp.Neighbours
}

func (c *interpolateCommand) Run(a *app) error {
	start := time.Now()
	names := []string{"output", "indices", "weights"}
	if c.GradOutput != "" {
		names = append(names, "grad_features")
	}
	inputs := []string{c.Points, c.Centers, c.Features, c.GradOutput}
	folder, err := newOutputFolder(c.Output, c.Force, inputs, names...)
	if err != nil {
		return err
	}
	defer folder.Abort()
	dev, err := a.openDevice()
	if err != nil {
		return err
	}
	defer dev.Close()

	job, err := c.upload(a, dev)
	if err != nil {
		return err
	}
	if err := job.run(a.ctx, dev, interp.Options{Reproducible: c.Reproducible}); err != nil {
		return err
	}
	if err := job.save(a.ctx, folder); err != nil {
		return err
	}

	var files []string
	for _, name := range names {
		files = append(files, folder.path(name))
	}
	elapsed, shape, centres := time.Since(start).Seconds(), job.output.Shape(), job.centres.Shape()[2]
	a.notef("Wrote %s, with an output of shape %s from %d centres, in %.2f s on %s.",
		c.Output, arrayfile.FormatShape(shape), centres, elapsed, dev.Info().Name)
	return a.summarize(map[string]any{
		"output": c.Output, "files": files, "shape": shape, "centers": centres, "reproducible": c.Reproducible,
		"seconds": elapsed, "device": dev.Info().Name, "version": version.Module(),
	})
}

func (c *interpolateCommand) upload(a *app, dev *engine.Device) (job *interpolation, err error) {
	read := func(path, layout string) (t *engine.Tensor[float32]) {
		if err == nil {
			t, err = uploadFile[float32](a, dev, path)
		}
		if err == nil && len(t.Shape()) != 3 {
			err = fmt.Errorf("%s has shape %s, want %s", path, arrayfile.FormatShape(t.Shape()), layout)
		}
		return t
	}
	job = &interpolation{points: read(c.Points, "(B, 3, N)"), centres: read(c.Centers, "(B, 3, M)"), features: read(c.Features, "(B, C, M)")}
	if c.GradOutput != "" {
		job.gradOutput = read(c.GradOutput, "(B, C, N)")
	}
	if err != nil {
		return nil, err
	}
	return job, c.checkGradient(job)
}

// checkGradient names the file, where the op could only say that its destination does not fit.
func (c *interpolateCommand) checkGradient(job *interpolation) error {
	want := job.outputShape()
	if job.gradOutput != nil && !slices.Equal(job.gradOutput.Shape(), want) {
		return fmt.Errorf("%s has shape %s, want the output's %s", c.GradOutput, arrayfile.FormatShape(job.gradOutput.Shape()), arrayfile.FormatShape(want))
	}
	return nil
}

func (job *interpolation) outputShape() []int {
	return []int{job.points.Shape()[0], job.features.Shape()[1], job.points.Shape()[2]}
}

func (job *interpolation) run(ctx context.Context, dev *engine.Device, opts interp.Options) error {
	program, err := dev.Record(func(r *engine.Recorder) {
		allocate := func(shape ...int) *engine.Tensor[float32] {
			t, err := engine.Alloc[float32](dev, shape...)
			r.Fail(err)
			return t
		}
		clouds, points := job.points.Shape()[0], job.points.Shape()[2]
		indices, err := engine.Alloc[int32](dev, clouds, 3, points)
		r.Fail(err)
		job.output, job.near = interp.Forward(r, allocate(job.outputShape()...),
			interp.Neighbours{Indices: indices, Weights: allocate(clouds, 3, points)}, job.points, job.centres, job.features, opts)
		if job.gradOutput != nil {
			job.gradFeatures = interp.Backward(r, allocate(job.features.Shape()...), job.gradOutput, job.near, job.centres.Shape()[2], opts)
		}
	})
	if err != nil {
		return err
	}
	return program.Run(ctx)
}

func (job *interpolation) save(ctx context.Context, folder *outputFolder) error {
	err := saveTensor(ctx, folder, "output", job.output)
	if err == nil {
		err = errors.Join(saveTensor(ctx, folder, "indices", job.near.Indices), saveTensor(ctx, folder, "weights", job.near.Weights))
	}
	if err == nil && job.gradFeatures != nil {
		err = saveTensor(ctx, folder, "grad_features", job.gradFeatures)
	}
	if err != nil {
		return err
	}
	return folder.Commit()
}
