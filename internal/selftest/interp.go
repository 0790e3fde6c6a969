package selftest

import (
	"context"

	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/internal/reference"
	"github.com/scoria/scoria/ops/interp"
)

func init() {
	register(
		Check{"interp", 1e-5, checkInterpolation(interp.Options{})},
		Check{"interp exhaustive", 1e-5, checkInterpolation(interp.Options{Method: interp.Exhaustive})},
		Check{"interp tree", 1e-5, checkInterpolation(interp.Options{Method: interp.Tree, Reproducible: true})},
	)
}

// checkInterpolation runs both directions. A fifth of the centres are repeats, which tests the rule for ties.
func checkInterpolation(opts interp.Options) func(context.Context, *engine.Device) (float64, error) {
	return func(ctx context.Context, dev *engine.Device) (float64, error) {
		const b, n, m, c = 2, 4101, 605, 19
		s := reference.Clouds{Batch: b, Points: n, Centres: m, Channels: c, PointRows: 3, CentreRows: 3}
		points, centres := reference.Uniform(1, b*3*n), reference.Uniform(2, b*3*m)
		for row := range b * 3 {
			copy(centres[row*m:][:m/5], centres[row*m+m/2:])
		}
		features, gradOutput := reference.Uniform(3, b*c*m), reference.Uniform(4, b*c*n)

		got, err := compute(ctx, dev, []int{b * c * (n + m)}, func(r *engine.Recorder, dst *engine.Tensor[float32]) {
			output, near := interp.Forward(r, nil, interp.Neighbours{},
				engine.Constant(r, points, b, 3, n), engine.Constant(r, centres, b, 3, m), engine.Constant(r, features, b, c, m), opts)
			r.Copy(dst.Slice(0, b*c*n), output)
			r.Copy(dst.Slice(b*c*n, dst.Len()), interp.Backward(r, nil, engine.Constant(r, gradOutput, b, c, n), near, m, opts))
		})
		indices, weights := reference.ThreeNearest(s, points, centres)
		want := append(reference.Interpolate(s, features, indices, weights), reference.InterpolateBackward(s, gradOutput, indices, weights)...)
		return reference.RelativeL2(got, want), err
	}
}
