package fft_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/internal/reference"
	"github.com/scoria/scoria/internal/testkit/gputest"
	"github.com/scoria/scoria/ops/fft"
)

func TestMain(m *testing.M) { gputest.Main(m) }

type (
	sample interface {
		float32 | float64 | complex64 | complex128
	}
	bin interface{ complex64 | complex128 }
)

// noise has no mean, which would put most of a spectrum's norm in one bin and hide errors in the others.
func noise[T sample](count int) []T {
	random := rand.New(rand.NewPCG(uint64(count), 1))
	data := make([]T, count)
	for i := range data {
		switch z := complex(random.NormFloat64(), random.NormFloat64()); p := any(&data[i]).(type) {
		case *float32:
			*p = float32(real(z))
		case *float64:
			*p = real(z)
		case *complex64:
			*p = complex64(z)
		case *complex128:
			*p = z
		}
	}
	return data
}

func widen[T sample](data []T) []complex128 {
	wide := make([]complex128, len(data))
	for i := range data {
		switch p := any(&data[i]).(type) {
		case *float32:
			wide[i] = complex(float64(*p), 0)
		case *float64:
			wide[i] = complex(*p, 0)
		case *complex64:
			wide[i] = complex128(*p)
		case *complex128:
			wide[i] = *p
		}
	}
	return wide
}

func count(shape []int) int {
	all := 1
	for _, n := range shape {
		all *= n
	}
	return all
}

func smooth(n int) bool {
	for p := 2; p <= 13; p++ {
		for n%p == 0 {
			n /= p
		}
	}
	return n == 1
}

// problem is a plan's arguments.
type problem struct {
	shape []int
	fft.Options
}

func along(axis int, shape ...int) problem { return problem{shape, fft.Options{Axes: []int{axis}}} }

func whole(shape ...int) problem { return problem{shape: shape} }

// axes returns the transformed axes, and the product of their lengths.
func (p problem) axes() (axes []int, points int) {
	for i, axis := range p.Axes {
		axes = append(axes[:i], (axis+len(p.shape))%len(p.shape))
	}
	for axis := 0; len(p.Axes) == 0 && axis < len(p.shape); axis++ {
		axes = append(axes, axis)
	}
	points = 1
	for _, axis := range axes {
		points *= p.shape[axis]
	}
	return axes, points
}

// expect compares a result with the unscaled reference.
func expect[T sample](t *testing.T, p problem, inverse bool, got []T, want []complex128) {
	t.Helper()
	_, points := p.axes()
	scale, tolerance := 1.0, 3e-6
	if p.Norm == fft.Ortho {
		scale = 1 / math.Sqrt(float64(points))
	} else if inverse && p.Norm != fft.None {
		scale = 1 / float64(points)
	}
	if name := fmt.Sprintf("%T", *new(T)); name == "float64" || name == "complex128" {
		tolerance = 1e-14
	} else if smooth(points) {
		tolerance = 1e-6
	}
	for i := range want {
		want[i] *= complex(scale, 0)
	}
	if e := reference.RelativeL2(reference.Parts(widen(got)), reference.Parts(want)); e > tolerance {
		t.Errorf("%T %+v, inverse %v: relative error %.3g, at most %g", *new(T), p, inverse, e, tolerance)
	}
}

func newPlan[S sample, C bin](t *testing.T, dev *engine.Device, p problem) *fft.Plan[S, C] {
	t.Helper()
	plan, err := fft.NewPlan[S, C](t.Context(), dev, p.shape, p.Options)
	gputest.Check(t, err)
	t.Cleanup(plan.Close)
	return plan
}

func isReal[S sample, C bin]() bool {
	_, same := any(*new(S)).(C)
	return !same
}

// apply runs a step between guarded tensors, and checks that it keeps its input.
func apply[To, From sample](
	t *testing.T, dev *engine.Device, input []From, from, to []int,
	step func(*engine.Recorder, *engine.Tensor[To], *engine.Tensor[From]) *engine.Tensor[To],
) []To {
	t.Helper()
	src, dst := gputest.Input(t, dev, input, from...), gputest.Output[To](t, dev, to...)
	gputest.Run(t, dev, func(r *engine.Recorder) { step(r, dst, src) }).Close()
	if !slices.Equal(gputest.Read(t, src), input) {
		t.Errorf("shape %v: the input changed", from)
	}
	return gputest.Read(t, dst)
}

func checkForward[S sample, C bin](t *testing.T, dev *engine.Device, p problem) {
	t.Helper()
	plan, signal := newPlan[S, C](t, dev, p), noise[S](count(p.shape))
	axes, _ := p.axes()
	want := reference.DFT(widen(signal), p.shape, axes, false)
	if isReal[S, C]() {
		want = reference.HalfSpectrum(want, p.shape, axes[len(axes)-1])
	}
	expect(t, p, false, apply(t, dev, signal, p.shape, plan.SpectrumShape(), plan.Forward), want)
}

// checkInverse uses a plan that has never run forwards, on a spectrum that no forward transform made.
func checkInverse[S sample, C bin](t *testing.T, dev *engine.Device, p problem) {
	t.Helper()
	plan := newPlan[S, C](t, dev, p)
	spectrum := noise[C](count(plan.SpectrumShape()))
	axes, _ := p.axes()
	var want []complex128
	if isReal[S, C]() {
		want = reference.InverseRealDFT(widen(spectrum), p.shape, axes)
	} else {
		want = reference.DFT(widen(spectrum), p.shape, axes, true)
	}
	expect(t, p, true, apply(t, dev, spectrum, plan.SpectrumShape(), p.shape, plan.Inverse), want)
}

func check[S sample, C bin](t *testing.T, dev *engine.Device, problems ...problem) {
	t.Helper()
	for _, p := range problems {
		checkForward[S, C](t, dev, p)
		checkInverse[S, C](t, dev, p)
	}
}

// inEachVariant runs a test of what the host arranges twice: each variant once, on a driver of its own.
func inEachVariant(t *testing.T, limits engine.Limits, test func(t *testing.T, dev *engine.Device)) {
	for i, variant := range []engine.Variant{engine.Software, engine.Hardware} {
		opts := engine.Options{Device: gputest.Drivers[i%len(gputest.Drivers)], Variant: variant, Limits: limits}
		t.Run(opts.Device+"/"+string(variant), func(t *testing.T) { test(t, gputest.Open(t, opts)) })
	}
}
