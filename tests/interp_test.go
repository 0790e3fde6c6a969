package tests

import (
	"math"
	"slices"
	"testing"

	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/internal/reference"
	"github.com/scoria/scoria/internal/testkit/gputest"
	"github.com/scoria/scoria/ops/interp"
)

func TestInterpolateGolden(t *testing.T) {
	gputest.Each(t, func(t *testing.T, dev *engine.Device) {
		eachCase(t, "interpolate", 16, func(t *testing.T, dir string, params struct{ Tolerance float64 }) {
			for _, opts := range []interp.Options{{}, {Method: interp.Tree, Reproducible: true, ChannelsLast: true}} {
				checkInterpolation(t, dev, dir, opts, params.Tolerance)
			}
		})
	})
}

func checkInterpolation(t *testing.T, dev *engine.Device, dir string, opts interp.Options, tolerance float64) {
	input := func(name string, swap bool) *engine.Tensor[float32] {
		data, shape := load[float32](t, dir, name)
		if swap {
			return gputest.Input(t, dev, reference.SwapLastAxes(data, shape[1], shape[2]), shape[0], shape[2], shape[1])
		}
		return gputest.Input(t, dev, data, shape...)
	}
	points, centres := input("points", false), input("centers", false)
	features, gradOutput := input("features", opts.ChannelsLast), input("grad_output", opts.ChannelsLast)
	wantIndices, shape := load[int32](t, dir, "expected_indices")
	near := interp.Neighbours{Indices: gputest.Output[int32](t, dev, shape...), Weights: gputest.Output[float32](t, dev, shape...)}
	output, gradFeatures := gputest.Output[float32](t, dev, gradOutput.Shape()...), gputest.Output[float32](t, dev, features.Shape()...)
	gputest.Run(t, dev, func(r *engine.Recorder) {
		interp.Forward(r, output, near, points, centres, features, opts)
		interp.Backward(r, gradFeatures, gradOutput, near, centres.Shape()[2], opts)
	})

	if got := gputest.Read(t, near.Indices); !slices.Equal(got, wantIndices) {
		t.Errorf("%+v: indices are %v, want %v", opts, got, wantIndices)
	}
	for name, got := range map[string]*engine.Tensor[float32]{"weights": near.Weights, "output": output, "grad_features": gradFeatures} {
		want, shape := load[float64](t, dir, "expected_"+name)
		if opts.ChannelsLast && got != near.Weights {
			want = reference.SwapLastAxes(want, shape[1], shape[2])
		}
		var worst, scale float64
		for i, value := range gputest.Read(t, got) {
			worst, scale = max(worst, math.Abs(float64(value)-want[i])), max(scale, math.Abs(want[i]))
		}
		if !(worst <= tolerance*scale) {
			t.Errorf("%+v: %s is off by %g, at most %g", opts, name, worst, tolerance*scale)
		}
	}
}
