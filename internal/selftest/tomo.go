package selftest

import (
	"context"
	"math"

	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/internal/reference"
	"github.com/scoria/scoria/ops/tomo"
)

func init() {
	register(Check{"tomo filter", 1e-5, checkTomoFilter}, Check{"tomo backproject", 1e-5, checkBackproject},
		Check{"tomo fourier", 3e-3, checkFourier}, Check{"tomo correct", 1e-5, checkCorrect}, Check{"tomo rings", 1e-7, checkRings})
}

func checkTomoFilter(ctx context.Context, dev *engine.Device) (float64, error) {
	const angles, bins = 37, 203
	sinogram := reference.Uniform(1, angles*bins)
	got, err := compute(ctx, dev, []int{angles, bins}, func(r *engine.Recorder, dst *engine.Tensor[float32]) {
		tomo.Filter(r, dst, engine.Constant(r, sinogram, angles, bins), tomo.FilterOptions{Window: tomo.Hann, Padding: tomo.EdgePadding})
	})
	return reference.RelativeL2(got, reference.RampFilter(sinogram, bins, "hann", true)), err
}

func checkBackproject(ctx context.Context, dev *engine.Device) (worst float64, err error) {
	const count, angles, bins, height, width, axis = 5, 141, 83, 70, 91, 39.3
	g := tomo.Geometry{Bins: bins, Angles: tomo.HalfTurn(angles), Axis: []float64{axis}, Height: height, Width: width}
	rows := reference.Uniform(1, count*angles*bins)
	got, err := compute(ctx, dev, []int{count, height, width}, func(r *engine.Recorder, dst *engine.Tensor[float32]) {
		tomo.Backproject(r, dst, engine.Constant(r, rows, count, angles, bins), g, tomo.BackprojectOptions{})
	})
	if err != nil {
		return 0, err
	}
	for s := range count {
		want, ties := reference.CentredScan(bins, g.Angles, axis, height, width).Backproject(reference.Widen(rows[s*angles*bins:]))
		worst = max(worst, reference.SliceError(got[s*height*width:][:height*width], want, ties))
	}
	return worst, nil
}

func checkFourier(ctx context.Context, dev *engine.Device) (float64, error) {
	const angles, bins, height, width, axis = 141, 83, 70, 91, 39.3
	g := tomo.Geometry{Bins: bins, Angles: tomo.HalfTurn(angles), Axis: []float64{axis}, Height: height, Width: width}
	rows := reference.Uniform(1, angles*bins)
	got, err := compute(ctx, dev, []int{height, width}, func(r *engine.Recorder, dst *engine.Tensor[float32]) {
		tomo.Backproject(r, dst, engine.Constant(r, rows, angles, bins), g, tomo.BackprojectOptions{Method: tomo.Fourier})
	})
	return reference.RelativeL2(got, reference.CentredScan(bins, g.Angles, axis, height, width).BackprojectBandLimited(reference.Widen(rows))), err
}

func checkCorrect(ctx context.Context, dev *engine.Device) (float64, error) {
	const angles, bins, beam = 37, 203, 2
	counts, dark := reference.Uniform(1, angles*bins), make([]float32, bins)
	counts[5], counts[300] = 0, float32(math.NaN())
	got, err := compute(ctx, dev, []int{angles, bins}, func(r *engine.Recorder, dst *engine.Tensor[float32]) {
		tomo.Correct(r, dst, engine.Constant(r, counts, angles, bins), tomo.CorrectOptions{OpenBeam: beam})
	})
	want, _ := reference.LineIntegrals(counts, dark, func(_, _ int) float64 { return beam })
	return reference.RelativeL2(got, want), err
}

func checkRings(ctx context.Context, dev *engine.Device) (float64, error) {
	const angles, bins, window = 137, 203, 21
	sinogram := reference.Uniform(1, angles*bins)
	got, err := compute(ctx, dev, []int{angles, bins}, func(r *engine.Recorder, dst *engine.Tensor[float32]) {
		tomo.RemoveRings(r, dst, engine.Constant(r, sinogram, angles, bins), tomo.RingOptions{Window: window})
	})
	return reference.RelativeL2(got, reference.RemoveRings(sinogram, bins, window)), err
}
