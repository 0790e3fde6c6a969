package attention_test

import (
	"errors"
	"math"
	"testing"

	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/internal/reference"
	"github.com/scoria/scoria/internal/testkit/gputest"
	"github.com/scoria/scoria/ops/attention"
)

// The first level is sparse and the second crowded, and a low binding limit cuts the queries and the pixels.
func TestFloat64(t *testing.T) {
	p := sizes{batch: 2, heads: 2, channels: 5, queries: 400, points: 3, maps: []int{31, 29, 1, 1}}.random(9)
	p.Locations[0], p.Locations[3], p.Weights[0] = nan, float32(math.Inf(1)), nan
	want := p.expected()
	gputest.EachWith(t, func(o *engine.Options) { o.Limits.BindingBytes = 64 << 10 }, func(t *testing.T, dev *engine.Device) {
		value := gputest.Input(t, dev, reference.Widen(p.Value), p.Batch, p.Pixels, p.Heads, p.Channels)
		weights := gputest.Input(t, dev, reference.Widen(p.Weights), p.Batch, p.Queries, p.Heads, len(p.Levels), p.Points)
		locations := gputest.Input(t, dev, reference.Widen(p.Locations), append(weights.Shape(), 2)...)
		gradOutput := gputest.Input(t, dev, reference.Widen(p.gradOutput), p.Batch, p.Queries, p.Heads*p.Channels)
		like := func(x *engine.Tensor[float64]) *engine.Tensor[float64] {
			return gputest.Output[float64](t, dev, x.Shape()...)
		}
		output, grads := like(gradOutput), attention.Gradients64{Value: like(value), Locations: like(locations), Weights: like(weights)}
		build := func(r *engine.Recorder) {
			attention.Forward64(r, output, value, locations, weights, p.levels())
			attention.Backward64(r, grads, gradOutput, value, locations, weights, p.levels())
		}
		if !dev.Info().Features.Has(engine.Float64) {
			if _, err := dev.Record(build); !errors.Is(err, engine.ErrUnsupported) {
				t.Errorf("without float64 the error is %v", err)
			}
			return
		}
		gputest.Run(t, dev, build)
		compareTo := func(name string, got *engine.Tensor[float64], want []float64) {
			if off := reference.RelativeL2(gputest.Read(t, got), want); !(off <= 1e-14) {
				t.Errorf("the %s is off by %.2g", name, off)
			}
		}
		compareTo("output", output, want.output)
		compareTo("value gradient", grads.Value, want.value)
		compareTo("location gradient", grads.Locations, want.locations)
		compareTo("weight gradient", grads.Weights, want.weights)
	})
}
