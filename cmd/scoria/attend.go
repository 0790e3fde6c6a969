package main

import (
	"fmt"
	"maps"

	"github.com/scoria/scoria/internal/catalog"
	"github.com/scoria/scoria/internal/files/arrayfile"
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
	shapes, starts, err := c.readLevels()
	if err != nil {
		return err
	}
	files := newOpFiles(a, c.SpatialShapes, c.LevelStartIndex)
	defer files.Close()
	value := files.input(c.Value, "B, S, H, D")
	locations := files.input(c.SamplingLocations, "B, Q, H, L, P, 2")
	weights := files.input(c.AttentionWeights, "B, Q, H, L, P")
	var gradOutput opInput
	if c.GradOutput != "" {
		gradOutput = files.input(c.GradOutput, "B, Q, H·D")
	}
	if files.err != nil {
		return files.err
	}
	value.Type, err = c.storageOf(value.file)
	if err != nil {
		return err
	}

	batch, queries, heads, channels := weights.Shape[0], weights.Shape[1], weights.Shape[2], value.Shape[3]
	forward := catalog.Arrays{
		"output": files.output("output", catalog.Float32, batch, queries, heads*channels),
		"value":  value.Array, "level_shapes": shapes, "level_starts": starts,
		"locations": locations.Array, "weights": weights.Array,
	}
	calls := []catalog.Call{{Op: "attend", Arrays: forward}}
	if c.GradOutput != "" {
		backward := maps.Clone(forward)
		backward["grad_output"] = gradOutput.Array
		backward["grad_value"] = files.output("grad_value", catalog.Float32, value.Shape...)
		backward["grad_locations"] = files.output("grad_sampling_locations", catalog.Float32, locations.Shape...)
		backward["grad_weights"] = files.output("grad_attention_weights", catalog.Float32, weights.Shape...)
		opts := catalog.AttendOptions{Reproducible: c.Reproducible}
		calls = append(calls, catalog.Call{Op: "attend_backward", Arrays: backward, Options: opts})
	}
	return files.run(c.Output, c.Force, calls, map[string]any{"levels": shapes.Shape[0], "reproducible": c.Reproducible})
}

func (c *attendCommand) readLevels() (shapes, starts *catalog.Array, err error) {
	sides, shape, err := arrayfile.ReadFile[int64](c.SpatialShapes)
	if err != nil {
		return nil, nil, err
	}
	if len(shape) != 2 || shape[1] != 2 {
		return nil, nil, fmt.Errorf("%s has shape %s, want (levels, 2)", c.SpatialShapes, arrayfile.FormatShape(shape))
	}
	levels := shape[0]
	pixels, shape, err := arrayfile.ReadFile[int64](c.LevelStartIndex)
	if err != nil {
		return nil, nil, err
	}
	if len(shape) != 1 || shape[0] != levels {
		return nil, nil, fmt.Errorf("%s has shape %s, want (%d,)", c.LevelStartIndex, arrayfile.FormatShape(shape), levels)
	}
	return catalog.ArrayOf(sides, levels, 2), catalog.ArrayOf(pixels, levels), nil
}

// storageOf chooses the value's type on the device by its file's.
func (c *attendCommand) storageOf(file *arrayfile.Array) (catalog.Type, error) {
	shortInteger := file.Type().IsInteger() && file.Type().Size() == 2
	switch {
	case c.BFloat16 && shortInteger:
		return catalog.BFloat16, nil
	case c.BFloat16:
		return 0, fmt.Errorf("%s holds %v, but --bfloat16 wants uint16 or int16", file.Name(), file.Type())
	case shortInteger:
		return 0, fmt.Errorf("%s holds %v: add --bfloat16 if those are its bits, or save it as floats", file.Name(), file.Type())
	case file.Type() == arrayfile.Float16:
		return catalog.Float16, nil
	}
	return catalog.Float32, nil
}
