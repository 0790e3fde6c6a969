package interp_test

import (
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/internal/reference"
	"github.com/scoria/scoria/internal/testkit/gputest"
	"github.com/scoria/scoria/ops/interp"
)

// The cloud lies where float32 could not tell its points apart, and has more centres than one dispatch takes.
func TestFloat64(t *testing.T) {
	const channels, n, m = 5, 67, 8200
	random := rand.New(rand.NewPCG(7, 8))
	draw := func(count int, offset float64) []float64 {
		data := make([]float64, count)
		for i := range data {
			data[i] = offset + random.Float64()
		}
		return data
	}
	points, centres, features, gradOutput := draw(3*n, 1e8), draw(3*m, 1e8), draw(channels*m, 0), draw(channels*n, 0)
	points[5], centres[0] = math.NaN(), math.NaN()
	var taps reference.Taps
	for i := range n {
		indices, squared := reference.ThreeClosest([3]float64{points[i], points[n+i], points[2*n+i]}, centres)
		closeness := func(k int) float64 { return 1 / min(squared[k], 1e10) }
		for k, index := range indices {
			taps = append(taps, reference.Tap{To: i, From: int(index), Weight: closeness(k) / (closeness(0) + closeness(1) + closeness(2))})
		}
	}
	var wantOutput, wantGradient []float64
	for c := range channels {
		wantOutput = append(wantOutput, reference.Apply(taps, features[c*m:], n)...)
		wantGradient = append(wantGradient, reference.Apply(taps.Adjoint(), gradOutput[c*n:], m)...)
	}

	gputest.Each(t, func(t *testing.T, dev *engine.Device) {
		output, gradient := gputest.Output[float64](t, dev, 1, channels, n), gputest.Output[float64](t, dev, 1, channels, m)
		p, c := gputest.Input(t, dev, points, 1, 3, n), gputest.Input(t, dev, centres, 1, 3, m)
		f, g := gputest.Input(t, dev, features, 1, channels, m), gputest.Input(t, dev, gradOutput, 1, channels, n)
		build := func(r *engine.Recorder) {
			_, near := interp.Forward64(r, output, interp.Neighbours64{}, p, c, f, interp.Options{})
			interp.Backward64(r, gradient, g, near, m, interp.Options{})
		}
		if !dev.Info().Features.Has(engine.Float64) {
			if _, err := dev.Record(build); !errors.Is(err, engine.ErrUnsupported) {
				t.Errorf("without float64 the error is %v", err)
			}
			return
		}
		gputest.Run(t, dev, build)
		got := slices.Concat(gputest.Read(t, output), gputest.Read(t, gradient))
		if off := reference.RelativeL2(got, slices.Concat(wantOutput, wantGradient)); off > 1e-14 {
			t.Errorf("the results are off by %g", off)
		}
	})
}
