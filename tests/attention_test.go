package tests

import (
	"math"
	"slices"
	"testing"

	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/internal/testkit/gputest"
	"github.com/scoria/scoria/ops/attention"
)

// The expected results are those of mmcv's PyTorch reference in float64.
func TestAttentionGolden(t *testing.T) {
	eachCase(t, "msda", 18, func(t *testing.T, dir string, params struct{ Tolerance float64 }) {
		shapes, _ := load[int64](t, dir, "spatial_shapes")
		starts, _ := load[int64](t, dir, "level_start_index")
		levels, err := attention.Levels(shapes, starts)
		gputest.Check(t, err)

		gputest.Each(t, func(t *testing.T, dev *engine.Device) {
			input := func(name string) *engine.Tensor[float32] {
				data, shape := load[float32](t, dir, name)
				return gputest.Input(t, dev, data, shape...)
			}
			value, gradOutput := input("value"), input("grad_output")
			locations, weights := input("sampling_locations"), input("attention_weights")
			for _, opts := range []attention.Options{{}, {Reproducible: true}} {
				results := map[string]*engine.Tensor[float32]{}
				result := func(name string, like *engine.Tensor[float32]) *engine.Tensor[float32] {
					results[name] = gputest.Output[float32](t, dev, like.Shape()...)
					return results[name]
				}
				gputest.Run(t, dev, func(r *engine.Recorder) {
					attention.Forward(r, result("output", gradOutput), value, locations, weights, levels)
					attention.Backward(r, attention.Gradients{
						Value:     result("grad_value", value),
						Locations: result("grad_sampling_locations", locations),
						Weights:   result("grad_attention_weights", weights),
					}, gradOutput, value, locations, weights, levels, opts)
				})
				for name, tensor := range results {
					want, shape := load[float64](t, dir, "expected_"+name)
					if !slices.Equal(shape, tensor.Shape()) {
						t.Fatalf("%s has shape %v, want %v", name, tensor.Shape(), shape)
					}
					var worst, largest float64
					for i, got := range gputest.Read(t, tensor) {
						worst, largest = max(worst, math.Abs(float64(got)-want[i])), max(largest, math.Abs(want[i]))
					}
					if !(worst <= params.Tolerance*largest) {
						t.Errorf("%+v: %s is off by %g, and reaches %g", opts, name, worst, largest)
					}
				}
			}
		})
	})
}
