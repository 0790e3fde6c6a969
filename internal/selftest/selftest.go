// Package selftest compares each op with its float64 reference on a user's own device.
// Each op family adds its checks in one file.
package selftest

import (
	"context"
	"slices"

	"github.com/scoria/scoria/engine"
)

// Check is one comparison, small enough to take about a second on a software driver.
type Check struct {
	Name      string
	Tolerance float64
	// Run returns the error against the reference. The device is closed afterwards, so nothing needs freeing.
	// A failure that matches engine.ErrUnsupported counts as neither a pass nor a fail.
	Run func(ctx context.Context, dev *engine.Device) (float64, error)
}

var checks []Check

func register(c ...Check) { checks = append(checks, c...) }

// All lists the checks.
func All() []Check { return slices.Clone(checks) }

// compute records a program around a new output tensor, runs it and returns the output.
// Inputs are best given to the program by engine.Constant.
func compute[T engine.Element](ctx context.Context, dev *engine.Device, shape []int,
	build func(r *engine.Recorder, dst *engine.Tensor[T]),
) ([]T, error) {
	dst, err := engine.Alloc[T](dev, shape...)
	if err != nil {
		return nil, err
	}
	program, err := dev.Record(func(r *engine.Recorder) { build(r, dst) })
	if err != nil {
		return nil, err
	}
	if err := program.Run(ctx); err != nil {
		return nil, err
	}
	return dst.Download(ctx)
}
