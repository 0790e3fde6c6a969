package main

import (
	"fmt"
	"slices"

	"github.com/scoria/scoria/internal/catalog"
	"github.com/scoria/scoria/internal/files/arrayfile"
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

func (c *interpolateCommand) Run(a *app) error {
	files := newOpFiles(a)
	defer files.Close()
	points := files.input(c.Points, "B, 3, N")
	centres := files.input(c.Centers, "B, 3, M")
	features := files.input(c.Features, "B, C, M")
	var gradOutput opInput
	if c.GradOutput != "" {
		gradOutput = files.input(c.GradOutput, "B, C, N")
	}
	if files.err != nil {
		return files.err
	}

	batch, channels, count := points.Shape[0], features.Shape[1], points.Shape[2]
	output := files.output("output", catalog.Float32, batch, channels, count)
	indices := files.output("indices", catalog.Int32, batch, 3, count)
	weights := files.output("weights", catalog.Float32, batch, 3, count)
	opts := catalog.InterpolateOptions{Reproducible: c.Reproducible}
	calls := []catalog.Call{{Op: "interpolate", Options: opts, Arrays: catalog.Arrays{
		"output": output, "indices": indices, "weights": weights,
		"points": points.Array, "centres": centres.Array, "features": features.Array,
	}}}
	if c.GradOutput != "" {
		// The op could only say that its destination does not fit.
		if !slices.Equal(gradOutput.Shape, output.Shape) {
			return fmt.Errorf("%s has shape %s, want the output's %s",
				c.GradOutput, arrayfile.FormatShape(gradOutput.Shape), arrayfile.FormatShape(output.Shape))
		}
		calls = append(calls, catalog.Call{Op: "interpolate_backward", Options: opts, Arrays: catalog.Arrays{
			"grad_features": files.output("grad_features", catalog.Float32, features.Shape...),
			"grad_output":   gradOutput.Array, "indices": indices, "weights": weights,
		}})
	}
	return files.run(c.Output, c.Force, calls, map[string]any{"centers": centres.Shape[2], "reproducible": c.Reproducible})
}
