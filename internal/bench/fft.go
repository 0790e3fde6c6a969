package bench

import (
	"context"
	"errors"
	"math"

	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/internal/reference"
	"github.com/scoria/scoria/ops/fft"
)

// Every FFT workload has about this many points, so its device time compares with fft-copy's.
const fftPoints = 4096 * 1024

func init() {
	register(fftWorkload("fft", "4096 rows of 1024 complex64", []int{4096, 1024}, 1))
	for _, w := range []Workload{
		fftWorkload("fft-smooth", "4096 rows of 1000 complex64", []int{4096, 1000}, 1),
		fftWorkload("fft-prime", "4096 rows of 1021 complex64", []int{4096, 1021}, 1),
		fftWorkload("fft-2d", "2048 × 2048 complex64", []int{2048, 2048}, 0, 1),
		fftWorkload("fft-long", "one row of 2^22 complex64", []int{1, fftPoints}, 1),
		{Name: "fft-copy", About: "a plain device copy of fft's data", Amount: 16e-9 * fftPoints, Unit: "GB/s", Prepare: prepareCopy},
	} {
		w.Extra = true
		register(w)
	}
}

// fftWorkload counts each point as read and written once, as a copy would. Planning is part of the first run.
func fftWorkload(name, about string, shape []int, axes ...int) Workload {
	points := shape[0] * shape[1]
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
			// A batch is sampled by rows.
			size, step := shape[1], 255*shape[1]
			if len(axes) == 2 {
				size, step = points, points
			}
			for start := 0; start < points; start += step {
				want := reference.DFT(signal[start:][:size], []int{size / shape[1], shape[1]}, axes, false)
				worst = math.Max(worst, reference.RelativeL2(reference.Parts(spectrum[start:][:size]), reference.Parts(want)))
			}
			return worst
		}
		return Case{run, relativeError}, nil
	}
	return Workload{Name: name, About: about, Amount: 16e-9 * float64(points), Unit: "GB/s", Prepare: prepare}
}

func prepareCopy(_ context.Context, dev *engine.Device) (Case, error) {
	data, copied := reference.Uniform(1, 2*fftPoints), make([]float32, 2*fftPoints)
	both, err := engine.Alloc[float32](dev, 2, len(data))
	if err != nil {
		return Case{}, err
	}
	program, err := dev.Record(func(r *engine.Recorder) { r.Copy(both.Index(1), both.Index(0)) })
	return Case{
		Run: func(ctx context.Context) error {
			return errors.Join(both.Index(0).Write(ctx, data), program.Run(ctx), both.Index(1).Read(ctx, copied))
		},
		RelativeError: func() float64 { return reference.RelativeL2(copied, data) },
	}, err
}
