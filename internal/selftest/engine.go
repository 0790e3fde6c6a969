package selftest

import (
	"context"

	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/internal/reference"
)

func init() {
	register(Check{Name: "transfer", Run: func(ctx context.Context, dev *engine.Device) (float64, error) {
		data := reference.Uniform(1, 5_000_011) // more than the staging buffers hold
		got, err := compute(ctx, dev, []int{len(data)}, func(r *engine.Recorder, dst *engine.Tensor[float32]) {
			r.Copy(dst, engine.Constant(r, data))
			r.Zero(dst.Slice(1001, 9002))
		})
		clear(data[1001:9002])
		return reference.RelativeL2(got, data), err
	}})
}
