package main

// #include "entry.h"
import "C"

import (
	"context"
	"fmt"

	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/ops/attention"
)

// attendCall is the arguments of attention in either direction.
type attendCall struct {
	value, locations, weights *hostArray
	levels                    []attention.Level
	opts                      attention.Options

	output *hostArray // of a forward call

	gradOutput, gradValue, gradLocations, gradWeights *hostArray // of a backward call
}

// attendInputs reads what both directions take.
func (a *arguments) attendInputs(value, levelShapes, levelStarts, locations, weights *C.scoria_array,
	given *C.scoria_attend_options,
) attendCall {
	c := attendCall{
		value:     a.array("value", value, float32Type, float16Type, bfloat16Type),
		locations: a.array("locations", locations, float32Type),
		weights:   a.array("weights", weights, float32Type),
	}
	shapes := elements[int64](a.shaped("level_shapes", levelShapes, int64Type, anySize, 2))
	var starts []int64
	if levelStarts != nil {
		starts = elements[int64](a.shaped("level_starts", levelStarts, int64Type, len(shapes)/2))
	}
	options, err := readOptions(given)
	if a.fail(err); a.err == nil {
		c.opts.Reproducible = options.reproducible != 0
		c.levels, a.err = attention.Levels(shapes, starts)
	}
	return c
}

func (c attendCall) run(ctx context.Context, d *device) error {
	call := hostCall{
		name:    fmt.Sprint("attend", c.levels, c.opts),
		outputs: []*hostArray{c.output, c.gradValue, c.gradLocations, c.gradWeights},
		inputs:  []*hostArray{c.value, c.locations, c.weights},
	}
	if c.gradOutput != nil {
		call.inputs = append(call.inputs, c.gradOutput)
	}
	call.record = func(r *engine.Recorder, m *mirrors) {
		switch c.value.element {
		case float16Type:
			recordAttention[attention.Float16](r, m, c)
		case bfloat16Type:
			recordAttention[attention.BFloat16](r, m, c)
		default:
			recordAttention[float32](r, m, c)
		}
	}
	return d.run(ctx, call)
}

func recordAttention[T attention.Storage](r *engine.Recorder, m *mirrors, c attendCall) {
	value, locations, weights := mirror[T](m, c.value), mirror[float32](m, c.locations), mirror[float32](m, c.weights)
	if c.gradOutput == nil {
		attention.Forward(r, mirror[float32](m, c.output), value, locations, weights, c.levels)
		return
	}
	gradients := attention.Gradients{
		Value:     mirror[float32](m, c.gradValue),
		Locations: mirror[float32](m, c.gradLocations),
		Weights:   mirror[float32](m, c.gradWeights),
	}
	attention.Backward(r, gradients, mirror[float32](m, c.gradOutput), value, locations, weights, c.levels, c.opts)
}

//export goAttend
func goAttend(id C.scoria_device, output, value, levelShapes, levelStarts, locations, weights *C.scoria_array,
	given *C.scoria_attend_options,
) C.scoria_status {
	return with(id, func(ctx context.Context, d *device) error {
		var a arguments
		c := a.attendInputs(value, levelShapes, levelStarts, locations, weights, given)
		if c.output = a.array("output", output, float32Type); a.err != nil {
			return a.err
		}
		return c.run(ctx, d)
	})
}

//export goAttendBackward
func goAttendBackward(id C.scoria_device, gradValue, gradLocations, gradWeights *C.scoria_array,
	gradOutput, value, levelShapes, levelStarts, locations, weights *C.scoria_array, given *C.scoria_attend_options,
) C.scoria_status {
	return with(id, func(ctx context.Context, d *device) error {
		var a arguments
		c := a.attendInputs(value, levelShapes, levelStarts, locations, weights, given)
		c.gradValue = a.optional("grad_value", gradValue, float32Type)
		c.gradLocations = a.optional("grad_locations", gradLocations, float32Type)
		c.gradWeights = a.optional("grad_weights", gradWeights, float32Type)
		if c.gradOutput = a.array("grad_output", gradOutput, float32Type); a.err != nil {
			return a.err
		}
		return c.run(ctx, d)
	})
}
