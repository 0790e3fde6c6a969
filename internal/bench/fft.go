package bench

import (
	"context"
	"fmt"
	"math"

	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/internal/reference"
	"github.com/scoria/scoria/ops/fft"
)

// Every FFT workload has about this many points at scale 1, so its device time compares with limit-transfer's.
const fftPoints = 4096 * 1024

func init() { register(fftWorkloads) }

func fftWorkloads(scale int) []Workload {
	return append([]Workload{fftWorkload("fft", 4096*scale, 1024)}, extra(
		fftWorkload("fft-smooth", 4096*scale, 1000),
		fftWorkload("fft-prime", 4096*scale, 1021),
		fftWorkload("fft-2d", scale, 2048, 2048),
		fftWorkload("fft-long", scale, fftPoints),
	)...)
}

// fftWorkload counts each point as read and written once, as a copy would. Planning is part of the first run.
func fftWorkload(name string, batch int, sides ...int) Workload {
	shape, axes, size := append([]int{batch}, sides...), []int{}, 1
	for i, side := range sides {
		axes, size = append(axes, i+1), size*side
	}
	points := batch * size
	prepare := func(_ context.Context, dev *engine.Device) (Case, error) {
		signal, spectrum := reference.ComplexNoise[complex64](1, points), make([]complex64, points)
		var plan *fft.Plan[complex64, complex64]
		run := func(ctx context.Context) (err error) {
			if plan == nil {
				if plan, err = fft.NewPlan[complex64, complex64](ctx, dev, shape, fft.Options{Axes: axes}); err != nil {
					return err
				}
			}
			return plan.RunForward(ctx, spectrum, signal)
		}
		relativeError := func() (worst float64) {
			for start := 0; start < points; start += (1 + batch/3) * size {
				want := reference.DFT(signal[start:][:size], append([]int{1}, sides...), axes, false)
				worst = math.Max(worst, reference.RelativeL2(reference.Parts(spectrum[start:][:size]), reference.Parts(want)))
			}
			return worst
		}
		return Case{run, relativeError}, nil
	}
	about := fmt.Sprintf("%d transforms of %v complex64", batch, sides)
	return Workload{Name: name, About: about, Amount: 16e-9 * float64(points), Unit: "GB/s", Prepare: prepare}
}
