package main

import (
	"fmt"
	"time"

	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/internal/files/arrayfile"
	"github.com/scoria/scoria/internal/version"
	"github.com/scoria/scoria/ops/attention"
)

type attendCommand struct {
	Value             string `required:"" placeholder:"F" help:"The feature maps, (B, S, H, D). float16 stays float16 on the device."`
	SpatialShapes     string `required:"" placeholder:"F" help:"Each level's rows and columns, (L, 2)."`
	LevelStartIndex   string `required:"" placeholder:"F" help:"Each level's first pixel, (L,)."`
	SamplingLocations string `required:"" placeholder:"F" help:"(B, Q, H, L, P, 2) as (x, y), with 0 and 1 at a map's edges."`
	AttentionWeights  string `required:"" placeholder:"F" help:"(B, Q, H, L, P), used as given."`
	GradOutput        string `placeholder:"F" help:"The output's gradient, (B, Q, H·D). With it, the inputs' gradients are written too."`
	Output            string `short:"o" required:"" placeholder:"DIR" help:"The folder for output.npy and grad_*.npy."`
	Force             bool   `help:"Replace existing outputs."`
	BFloat16          bool   `name:"bfloat16" help:"The value file holds the bits of bfloat16 numbers, as uint16 or int16."`
	Reproducible      bool   `help:"Give the same grad_value bytes on every run."`
}

func (c *attendCommand) Run(a *app) error {
	start := time.Now()
	names := []string{"output"}
	if c.GradOutput != "" {
		names = append(names, "grad_value", "grad_sampling_locations", "grad_attention_weights")
	}
	inputs := []string{c.Value, c.SpatialShapes, c.LevelStartIndex, c.SamplingLocations, c.AttentionWeights, c.GradOutput}
	folder, err := newOutputFolder(c.Output, c.Force, inputs, names...)
	if err != nil {
		return err
	}
	defer folder.Abort()
	levels, err := c.readLevels()
	if err != nil {
		return err
	}
	value, err := a.openArray(c.Value)
	if err != nil {
		return err
	}
	defer value.Close()
	dev, err := a.openDevice()
	if err != nil {
		return err
	}
	defer dev.Close()

	run := attendRun{attendCommand: c, app: a, dev: dev, levels: levels}
	results, err := run.withValue(value)
	if err != nil {
		return err
	}
	var files []string
	for i, name := range names {
		if err := saveTensor(a.ctx, folder, name, results[i]); err != nil {
			return err
		}
		files = append(files, folder.path(name))
	}
	if err := folder.Commit(); err != nil {
		return err
	}

	elapsed, shape := time.Since(start).Seconds(), results[0].Shape()
	a.notef("Wrote %s, with an output of shape %s, in %.2f s on %s.", c.Output, arrayfile.FormatShape(shape), elapsed, dev.Info().Name)
	return a.summarize(map[string]any{
		"output": c.Output, "files": files, "shape": shape, "levels": len(levels), "reproducible": c.Reproducible,
		"seconds": elapsed, "device": dev.Info().Name, "version": version.Module(),
	})
}

func (c *attendCommand) readLevels() ([]attention.Level, error) {
	shapes, shape, err := arrayfile.ReadFile[int64](c.SpatialShapes)
	if err != nil {
		return nil, err
	}
	if len(shape) != 2 || shape[1] != 2 {
		return nil, fmt.Errorf("%s has shape %s, want (levels, 2)", c.SpatialShapes, arrayfile.FormatShape(shape))
	}
	starts, shape, err := arrayfile.ReadFile[int64](c.LevelStartIndex)
	if err != nil {
		return nil, err
	}
	if len(shape) != 1 || len(starts) != len(shapes)/2 {
		return nil, fmt.Errorf("%s has shape %s, want (%d,)", c.LevelStartIndex, arrayfile.FormatShape(shape), len(shapes)/2)
	}
	return attention.Levels(shapes, starts)
}

// attendRun is the command with its device open. Its results are the output, then any gradients.
type attendRun struct {
	*attendCommand
	app    *app
	dev    *engine.Device
	levels []attention.Level
}

// withValue chooses the value's storage by its file's type.
func (run attendRun) withValue(file *arrayfile.Array) ([]*engine.Tensor[float32], error) {
	shortInteger := file.Type().IsInteger() && file.Type().Size() == 2
	switch {
	case run.BFloat16 && shortInteger:
		return attendOnBits[attention.BFloat16](run, file)
	case run.BFloat16:
		return nil, fmt.Errorf("%s holds %v, but --bfloat16 wants uint16 or int16", file.Name(), file.Type())
	case shortInteger:
		return nil, fmt.Errorf("%s holds %v: add --bfloat16 if those are its bits, or save it as floats", file.Name(), file.Type())
	case file.Type() == arrayfile.Float16:
		return attendOnBits[attention.Float16](run, file)
	}
	value, err := uploadArray[float32](run.app.ctx, run.dev, file)
	if err != nil {
		return nil, err
	}
	return attend(run, value)
}

func attendOnBits[T attention.Storage](run attendRun, file *arrayfile.Array) ([]*engine.Tensor[float32], error) {
	value, err := engine.Alloc[T](run.dev, file.Shape()...)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", file.Name(), err)
	}
	bits, err := arrayfile.ReadRaw(file)
	if err != nil {
		return nil, err
	}
	if err := engine.Reinterpret[byte](value).Write(run.app.ctx, bits); err != nil {
		return nil, err
	}
	return attend(run, value)
}

func attend[T attention.Storage](run attendRun, value *engine.Tensor[T]) (results []*engine.Tensor[float32], err error) {
	ctx, dev := run.app.ctx, run.dev
	locations, err := uploadFile[float32](run.app, dev, run.SamplingLocations)
	if err != nil {
		return nil, err
	}
	weights, err := uploadFile[float32](run.app, dev, run.AttentionWeights)
	if err != nil {
		return nil, err
	}
	var gradOutput *engine.Tensor[float32]
	if run.GradOutput != "" {
		if gradOutput, err = uploadFile[float32](run.app, dev, run.GradOutput); err != nil {
			return nil, err
		}
	}
	v, w := value.Shape(), weights.Shape()
	if len(v) != 4 {
		return nil, fmt.Errorf("%s has shape %s, want (B, S, H, D)", run.Value, arrayfile.FormatShape(v))
	}
	if len(w) != 5 {
		return nil, fmt.Errorf("%s has shape %s, want (B, Q, H, L, P)", run.AttentionWeights, arrayfile.FormatShape(w))
	}

	program, err := dev.Record(func(r *engine.Recorder) {
		result := func(shape ...int) *engine.Tensor[float32] {
			t, err := engine.Alloc[float32](dev, shape...)
			r.Fail(err)
			results = append(results, t)
			return t
		}
		attention.Forward(r, result(w[0], w[1], w[2]*v[3]), value, locations, weights, run.levels)
		if gradOutput != nil {
			grads := attention.Gradients{Value: result(v...), Locations: result(locations.Shape()...), Weights: result(w...)}
			attention.Backward(r, grads, gradOutput, value, locations, weights, run.levels, attention.Options{Reproducible: run.Reproducible})
		}
	})
	if err != nil {
		return nil, err
	}
	return results, program.Run(ctx)
}
