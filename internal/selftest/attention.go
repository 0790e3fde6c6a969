package selftest

import (
	"context"
	"slices"

	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/internal/reference"
	"github.com/scoria/scoria/ops/attention"
)

func init() {
	register(
		attentionCheck("attention", 32, attention.Options{}),
		attentionCheck("attention, reproducible", 32, attention.Options{Reproducible: true}),
		attentionCheck("attention, odd channels", 5, attention.Options{}),
	)
}

// attentionCheck returns the worst error among the output and the three gradients.
func attentionCheck(name string, channels int, opts attention.Options) Check {
	return Check{name, 1e-5, func(ctx context.Context, dev *engine.Device) (worst float64, err error) {
		const batch, pixels, heads, queries, points = 2, 9*13 + 2, 3, 150, 4
		p := reference.Attention{
			Batch: batch, Pixels: pixels, Heads: heads, Channels: channels, Queries: queries, Points: points,
			Levels: []reference.AttentionLevel{{Rows: 9, Cols: 13}, {Rows: 1, Cols: 2, Start: 9 * 13}},
		}.Randomized(1, 0.1)
		levels := []attention.Level{attention.Level(p.Levels[0]), attention.Level(p.Levels[1])}
		gradient := reference.Uniform(2, batch*queries*heads*channels)
		want := [4][]float64{p.Forward()}
		want[1], want[2], want[3] = p.Backward(gradient)

		got, err := compute(ctx, dev, []int{len(slices.Concat(want[:]...))}, func(r *engine.Recorder, dst *engine.Tensor[float32]) {
			value := engine.Constant(r, p.Value, batch, pixels, heads, channels)
			locations := engine.Constant(r, p.Locations, batch, queries, heads, len(levels), points, 2)
			weights := engine.Constant(r, p.Weights, batch, queries, heads, len(levels), points)
			gradOutput := engine.Constant(r, gradient, batch, queries, heads*channels)
			output := attention.Forward(r, nil, value, locations, weights, levels)
			grads := attention.Backward(r, attention.Gradients{}, gradOutput, value, locations, weights, levels, opts)
			for i, result := range []*engine.Tensor[float32]{output, grads.Value, grads.Locations, grads.Weights} {
				r.Copy(dst.Slice(0, len(want[i])), result)
				dst = dst.Slice(len(want[i]), dst.Len())
			}
		})
		if err != nil {
			return 0, err
		}
		for _, w := range want {
			worst, got = max(worst, reference.RelativeL2(got[:len(w)], w)), got[len(w):]
		}
		return worst, nil
	}}
}
