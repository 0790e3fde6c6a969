package selftest

import (
	"context"

	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/internal/reference"
	"github.com/scoria/scoria/ops/fft"
)

func init() {
	register(
		Check{"fft smooth length", 1e-6, checkInverseFFT[complex64](2 * 3 * 5 * 7 * 11 * 13)},
		Check{"fft prime length", 3e-6, checkInverseFFT[complex64](67)},
		Check{"fft float64", 1e-14, checkInverseFFT[complex128](60)},
		Check{"fft real 2-D", 1e-6, checkRealFFT},
	)
}

func checkInverseFFT[C complex64 | complex128](n int) func(context.Context, *engine.Device) (float64, error) {
	return func(ctx context.Context, dev *engine.Device) (float64, error) {
		shape, axes := []int{3, n}, []int{1}
		plan, err := fft.NewPlan[C, C](ctx, dev, shape, fft.Options{Axes: axes, Norm: fft.None})
		if err != nil {
			return 0, err
		}
		spectrum, signal := reference.ComplexNoise[C](1, 3*n), make([]C, 3*n)
		err = plan.RunInverse(ctx, signal, spectrum)
		return reference.RelativeL2(reference.Parts(signal), reference.Parts(reference.DFT(spectrum, shape, axes, true))), err
	}
}

func checkRealFFT(ctx context.Context, dev *engine.Device) (float64, error) {
	const height, width = 48, 45
	shape := []int{height, width}
	plan, err := fft.NewPlan[float32, complex64](ctx, dev, shape, fft.Options{})
	if err != nil {
		return 0, err
	}
	image, asComplex := reference.Uniform(1, height*width), make([]complex64, height*width)
	for i := range image {
		image[i] -= 0.5
		asComplex[i] = complex(image[i], 0)
	}
	spectrum := make([]complex64, height*(width/2+1))
	err = plan.RunForward(ctx, spectrum, image)
	want := reference.HalfSpectrum(reference.DFT(asComplex, shape, []int{0, 1}, false), shape, 1)
	return reference.RelativeL2(reference.Parts(spectrum), reference.Parts(want)), err
}
