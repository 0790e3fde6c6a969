package main

// #include "entry.h"
import "C"

import (
	"context"
	"fmt"

	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/ops/interp"
)

func (a *arguments) interpolateOptions(given *C.scoria_interpolate_options) interp.Options {
	options, err := readOptions(given)
	if a.fail(err); err != nil {
		return interp.Options{}
	}
	return interp.Options{Reproducible: options.reproducible != 0, ChannelsLast: options.channels_last != 0}
}

func mirrorNeighbours(m *mirrors, indices, weights *hostArray) interp.Neighbours {
	return interp.Neighbours{Indices: mirror[int32](m, indices), Weights: mirror[float32](m, weights)}
}

//export goInterpolate
func goInterpolate(id C.scoria_device, cOutput, cIndices, cWeights, cPoints, cCentres, cFeatures *C.scoria_array,
	given *C.scoria_interpolate_options,
) C.scoria_status {
	return with(id, func(ctx context.Context, d *device) error {
		var a arguments
		points, centres := a.array("points", cPoints, float32Type), a.array("centres", cCentres, float32Type)
		features, output := a.array("features", cFeatures, float32Type), a.array("output", cOutput, float32Type)
		indices, weights := a.optional("indices", cIndices, int32Type), a.optional("weights", cWeights, float32Type)
		opts := a.interpolateOptions(given)
		if a.err != nil {
			return a.err
		}
		return d.run(ctx, hostCall{
			name:    fmt.Sprint("interpolate", opts),
			outputs: []*hostArray{output, indices, weights}, inputs: []*hostArray{points, centres, features},
			record: func(r *engine.Recorder, m *mirrors) {
				interp.Forward(r, mirror[float32](m, output), mirrorNeighbours(m, indices, weights),
					mirror[float32](m, points), mirror[float32](m, centres), mirror[float32](m, features), opts)
			},
		})
	})
}

//export goInterpolateBackward
func goInterpolateBackward(id C.scoria_device, cGradFeatures, cGradOutput, cIndices, cWeights *C.scoria_array,
	given *C.scoria_interpolate_options,
) C.scoria_status {
	return with(id, func(ctx context.Context, d *device) error {
		var a arguments
		gradFeatures := a.shaped("grad_features", cGradFeatures, float32Type, anySize, anySize, anySize)
		gradOutput := a.array("grad_output", cGradOutput, float32Type)
		indices, weights := a.array("indices", cIndices, int32Type), a.array("weights", cWeights, float32Type)
		opts := a.interpolateOptions(given)
		if a.err != nil {
			return a.err
		}
		centres := gradFeatures.shape[2]
		if opts.ChannelsLast {
			centres = gradFeatures.shape[1]
		}
		return d.run(ctx, hostCall{
			name:    fmt.Sprint("interpolate backward", opts),
			outputs: []*hostArray{gradFeatures}, inputs: []*hostArray{gradOutput, indices, weights},
			record: func(r *engine.Recorder, m *mirrors) {
				interp.Backward(r, mirror[float32](m, gradFeatures), mirror[float32](m, gradOutput),
					mirrorNeighbours(m, indices, weights), centres, opts)
			},
		})
	})
}
