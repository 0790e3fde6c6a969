package catalog

import (
	"context"
	"fmt"
	"math"

	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/internal/reference"
	"github.com/scoria/scoria/ops/fft"
)

type fftOptions struct {
	Axes []int    `json:"axes"`
	Norm fft.Norm `json:"norm"`
}

// The tolerances in float32, for lengths with no prime factor above 13 and for the rest.
const smoothFFTTolerance, primeFFTTolerance = 1e-6, 3e-6

func init() {
	signal := []Argument{{Name: "signal", Dimensions: "...", Types: []Type{Float32, Float64, Complex64, Complex128}}}
	spectrum := []Argument{{Name: "spectrum", Dimensions: "...", Types: []Type{Complex64, Complex128}}}
	register(Op{
		Name: "fft_inverse", Public: true,
		Outputs: signal, Inputs: spectrum, Options: fftOptions{},
		record: recordFFT,
		compare: func(c Call) float64 {
			if c.Arrays["signal"].Type == Complex128 {
				return compareInverseFFT[complex128](c)
			}
			return compareInverseFFT[complex64](c)
		},
		checks: []Check{
			inverseFFTCheck[complex64]("fft smooth length", smoothFFTTolerance, 2*3*5*7*11*13),
			inverseFFTCheck[complex64]("fft prime length", primeFFTTolerance, 67),
			inverseFFTCheck[complex64]("fft large factor", primeFFTTolerance, 2*31),
			inverseFFTCheck[complex128]("fft float64", 1e-14, 60),
		},
	}, Op{
		Name: "fft", Public: true,
		Outputs: spectrum, Inputs: signal, Options: fftOptions{},
		record:  recordFFT,
		compare: compareFFTOfImage,
		checks: []Check{checkOf("fft real 2-D", smoothFFTTolerance, func() []Call {
			const height, width = 48, 45
			image := reference.Uniform(1, height*width)
			for i := range image {
				image[i] -= 0.5 // or else the mean would hide the other frequencies
			}
			arrays := Arrays{"spectrum": zeros[complex64](height, width/2+1), "signal": ArrayOf(image, height, width)}
			return []Call{{"fft", arrays, nil}}
		})},
		workloads: func(scale int) []Workload {
			return []Workload{
				fftWorkload("fft", smoothFFTTolerance, 4096*scale, 1024),
				extra(fftWorkload("fft-smooth", smoothFFTTolerance, 4096*scale, 1000)),
				extra(fftWorkload("fft-prime", primeFFTTolerance, 4096*scale, 1021)),
				extra(fftWorkload("fft-2d", smoothFFTTolerance, scale, 2048, 2048)),
				extra(fftWorkload("fft-long", smoothFFTTolerance, scale, fftPoints)),
			}
		},
	})
}

func recordFFT(r *recording) {
	switch r.Arrays["signal"].Type {
	case Float32:
		recordFFTOf[float32, complex64](r, Complex64)
	case Complex64:
		recordFFTOf[complex64, complex64](r, Complex64)
	case Float64:
		recordFFTOf[float64, complex128](r, Complex128)
	default:
		recordFFTOf[complex128, complex128](r, Complex128)
	}
}

func recordFFTOf[S float32 | float64 | complex64 | complex128, C complex64 | complex128](r *recording, spectrum Type) {
	r.Fail(CheckType("spectrum", r.Arrays["spectrum"].Type, spectrum))
	opts := optionsOf[fftOptions](r.Call)
	plan, err := fft.NewPlan[S, C](r.ctx, r.Device(), r.Arrays["signal"].Shape, fft.Options{Axes: opts.Axes, Norm: opts.Norm})
	if err != nil {
		r.Fail(err)
		return
	}
	r.program.owned = append(r.program.owned, plan)
	if r.Op == "fft" {
		plan.Forward(r.Recorder, tensor[C](r, "spectrum"), tensor[S](r, "signal"))
	} else {
		plan.Inverse(r.Recorder, tensor[S](r, "signal"), tensor[C](r, "spectrum"))
	}
}

func compareFFTOfImage(c Call) float64 {
	var image []complex64
	for _, value := range c.floats("signal") {
		image = append(image, complex(value, 0))
	}
	shape := c.Arrays["signal"].Shape
	want := reference.HalfSpectrum(reference.DFT(image, shape, []int{0, 1}, false), shape, 1)
	return reference.RelativeL2(c.floats("spectrum"), reference.Parts(want))
}

func compareInverseFFT[C complex64 | complex128](c Call) float64 {
	signal, spectrum := c.Arrays["signal"], c.Arrays["spectrum"]
	want := reference.DFT(Elements[C](spectrum), spectrum.Shape, optionsOf[fftOptions](c).Axes, true)
	return reference.RelativeL2(reference.Parts(Elements[C](signal)), reference.Parts(want))
}

func inverseFFTCheck[C complex64 | complex128](name string, tolerance float64, n int) Check {
	return checkOf(name, tolerance, func() []Call {
		arrays := Arrays{"signal": zeros[C](3, n), "spectrum": ArrayOf(reference.ComplexNoise[C](1, 3*n), 3, n)}
		return []Call{{"fft_inverse", arrays, fftOptions{Axes: []int{1}, Norm: fft.None}}}
	})
}

// Every FFT workload has about this many points at scale 1, so its device time compares with limit-transfer's.
const fftPoints = 4096 * 1024

// fftOperations is the customary count for a complex transform: that of radix 2.
func fftOperations(points int) float64 { return 5 * float64(points) * math.Log2(float64(points)) }

// fftWorkload times a plan's own call on host slices, which transforms in place on the device. It counts each point
// as read and written once, as a copy would. Planning is part of the first run.
func fftWorkload(name string, tolerance float64, batch int, sides ...int) Workload {
	shape, size := append([]int{batch}, sides...), product(sides)
	var axes []int
	for i := range sides {
		axes = append(axes, i+1)
	}
	points := batch * size
	prepare := func(_ context.Context, dev *engine.Device) (Case, error) {
		signal, spectrum := reference.ComplexNoise[complex64](1, points), make([]complex64, points)
		var plan *fft.Plan[complex64, complex64]
		run := func(ctx context.Context) (err error) {
			if plan == nil {
				plan, err = fft.NewPlan[complex64, complex64](ctx, dev, shape, fft.Options{Axes: axes})
			}
			if err != nil {
				return err
			}
			return plan.RunForward(ctx, spectrum, signal)
		}
		relativeError := func() (worst float64) {
			for start := 0; start < points; start += (1 + batch/3) * size {
				want := reference.DFT(signal[start:][:size], append([]int{1}, sides...), axes, false)
				worst = max(worst, reference.RelativeL2(reference.Parts(spectrum[start:][:size]), reference.Parts(want)))
			}
			return worst
		}
		return Case{run, relativeError}, nil
	}
	return Workload{
		Name: name, About: fmt.Sprintf("%d transforms of %v complex64", batch, sides),
		Amount: 16e-9 * float64(points), Unit: "GB/s",
		Bytes: 16 * float64(points), Operations: float64(batch) * fftOperations(size),
		Tolerance: tolerance, Prepare: prepare,
	}
}
