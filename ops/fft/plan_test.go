package fft_test

import (
	"context"
	"errors"
	"slices"
	"sync"
	"testing"

	"pgregory.net/rapid"

	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/internal/reference"
	"github.com/scoria/scoria/internal/testkit/gputest"
	"github.com/scoria/scoria/ops/fft"
)

// Compiling is most of these tests' time, so they keep to few and small radices where the length is not the point.

func TestEveryKindOfPass(t *testing.T) {
	gputest.Each(t, func(t *testing.T, dev *engine.Device) {
		// 42 leaves threads idle in a stage, 301 rows are many groups, and 19 and 34 take Rader's and Bluestein's methods.
		check[complex64, complex64](t, dev, along(1, 301, 42), along(1, 3, 42, 5), along(1, 3, 19, 5), along(1, 3, 34, 5))
		// This takes several passes in either variant, and has a split table of roots.
		check[float32, complex64](t, dev, whole(6*11*11*11))
	})
}

func TestLargestButterflies(t *testing.T) {
	dev := gputest.Open(t, engine.Options{Variant: engine.Software})
	check[complex64, complex64](t, dev, whole(64*21), whole(27*25))
}

func TestSeveralPassesAlongAnOuterAxis(t *testing.T) {
	inEachVariant(t, gputest.Floor, func(t *testing.T, dev *engine.Device) {
		check[complex64, complex64](t, dev, along(0, 11*11*11, 3))
		check[float32, complex64](t, dev, along(0, 11*11*11, 3))
	})
}

func TestRealImages(t *testing.T) {
	inEachVariant(t, engine.Limits{}, func(t *testing.T, dev *engine.Device) {
		check[float32, complex64](t, dev, whole(256, 243), whole(256, 237))
	})
}

func TestAnyAxesAndNorm(t *testing.T) {
	dev := gputest.Open(t, engine.Options{})
	problems := rapid.Custom(func(t *rapid.T) problem {
		p := problem{shape: rapid.SliceOfN(rapid.IntRange(1, 4), 1, 5).Draw(t, "shape")}
		rank := len(p.shape)
		p.Axes = rapid.SliceOfDistinct(rapid.IntRange(-rank, rank-1), func(a int) int { return (a + rank) % rank }).Draw(t, "axes")
		p.Norm = rapid.SampledFrom([]fft.Norm{"", fft.Rescale, fft.Ortho, fft.None}).Draw(t, "norm")
		return p
	})
	for seed := range 100 {
		check[complex64, complex64](t, dev, problems.Example(seed))
		check[float32, complex64](t, dev, problems.Example(seed))
	}
}

func TestFloat64(t *testing.T) {
	gputest.Each(t, func(t *testing.T, dev *engine.Device) {
		if !dev.Info().Features.Has(engine.Float64) {
			_, err := fft.NewPlan[float64, complex128](t.Context(), dev, []int{8}, fft.Options{})
			if gputest.WantError(t, err, "float64", "use float32"); !errors.Is(err, engine.ErrUnsupported) {
				t.Errorf("%v is not ErrUnsupported", err)
			}
			return
		}
		check[complex128, complex128](t, dev, whole(7*9*11*13), whole(17), whole(34))
		check[float64, complex128](t, dev, whole(6, 5))
	})
}

// One plan serves several tensors in one program: in place, into scratch, and through views off the alignment.
func TestPlanInAProgram(t *testing.T) {
	gputest.Each(t, func(t *testing.T, dev *engine.Device) {
		p := along(1, 3, 42, 5)
		plan, size := newPlan[complex64, complex64](t, dev, p), count(p.shape)
		data := noise[complex64](2 * size)
		both := gputest.Input(t, dev, data, 2, 3, 42, 5)
		program, err := dev.Record(func(r *engine.Recorder) {
			plan.Forward(r, both.Index(0), both.Index(0))
			plan.Forward(r, both.Index(1), plan.Inverse(r, nil, plan.Forward(r, nil, both.Index(1))))
		})
		gputest.Check(t, err)
		defer program.Close()
		job, err := program.Start(t.Context())
		gputest.Check(t, err)
		gputest.Check(t, job.Wait(t.Context()))
		for i := range 2 {
			expect(t, p, false, gputest.Read(t, both.Index(i)), reference.DFT(widen(data[i*size:][:size]), p.shape, p.Axes, false))
		}
		if program.Submissions() != 1 {
			t.Errorf("%d submissions, want 1", program.Submissions())
		}
	})
}

func TestHostSlices(t *testing.T) {
	dev, p := gputest.Open(t, engine.Options{ForceStaging: true}), whole(3, 4)
	plan := newPlan[float32, complex64](t, dev, p)
	var callers sync.WaitGroup
	for caller := range 4 {
		callers.Go(func() {
			signal, spectrum := noise[float32](12 + caller)[:12], make([]complex64, 9)
			other, back := noise[complex64](9 + caller)[:9], make([]float32, 12)
			// The inverse must not be that of the last forward result.
			if err := errors.Join(plan.RunForward(t.Context(), spectrum, signal), plan.RunInverse(t.Context(), back, other)); err != nil {
				t.Error(err)
			}
			axes := []int{0, 1}
			expect(t, p, false, spectrum, reference.HalfSpectrum(reference.DFT(widen(signal), p.shape, axes, false), p.shape, 1))
			expect(t, p, true, back, reference.InverseRealDFT(widen(other), p.shape, axes))
		})
	}
	callers.Wait()

	data := noise[complex64](12)
	want := reference.DFT(widen(data), p.shape, []int{0, 1}, true)
	gputest.Check(t, newPlan[complex64, complex64](t, dev, p).RunInverse(t.Context(), data, data))
	expect(t, p, true, data, want)
}

func TestEmptyBatch(t *testing.T) {
	plan := newPlan[float32, complex64](t, gputest.Open(t, engine.Options{}), along(1, 0, 19))
	gputest.Check(t, plan.RunForward(t.Context(), nil, nil))
	gputest.Check(t, plan.RunInverse(t.Context(), nil, nil))
	if shape := plan.SpectrumShape(); !slices.Equal(shape, []int{0, 10}) {
		t.Errorf("spectrum of shape %v, want [0 10]", shape)
	}
}

func TestCloseFreesEverything(t *testing.T) {
	dev := gputest.Open(t, engine.Options{})
	plan, data := newPlan[complex64, complex64](t, dev, whole(19)), make([]complex64, 19)
	gputest.Check(t, plan.RunForward(t.Context(), data, data))
	plan.Close()
	if usage := dev.Usage(); usage.UsedBytes != 0 || usage.Programs != 0 {
		t.Errorf("a closed plan leaves %+v", usage)
	}
	_, recordErr := dev.Record(func(r *engine.Recorder) { plan.Forward(r, nil, engine.Scratch[complex64](r, 19)) })
	for _, err := range []error{plan.RunForward(t.Context(), data, data), recordErr} {
		if !errors.Is(err, engine.ErrClosed) {
			t.Errorf("a closed plan gives %v, want ErrClosed", err)
		}
	}
}

func TestBadPlans(t *testing.T) {
	dev := gputest.Open(t, engine.Options{})
	for message, p := range map[string]problem{
		"axis 2 is outside shape [4 5], want -2 to 1":  along(2, 4, 5),
		"axis -3 is outside shape [4 5], want -2 to 1": along(-3, 4, 5),
		"axes [1 -1] name axis 1 twice":                {[]int{4, 5}, fft.Options{Axes: []int{1, -1}}},
		`norm "forward", want rescale, ortho or none`:  {[]int{4}, fft.Options{Norm: "forward"}},
		"axis 1 has length 0, want 1 to":               whole(4, 0),
		"length 134217729, want 1 to 134217728":        whole(1<<27 + 1),
		"shape [], want at least one dimension":        whole(),
		"shape [-1 4]":                                 along(1, -1, 4),
		"in one tensor":                                along(2, 1<<40, 1<<40, 4),
	} {
		_, err := fft.NewPlan[complex64, complex64](t.Context(), dev, p.shape, p.Options)
		gputest.WantError(t, err, "fft.NewPlan", message)
	}
	_, err := fft.NewPlan[float32, complex128](t.Context(), dev, []int{4}, fft.Options{})
	gputest.WantError(t, err, "a complex128 spectrum for a float32 signal, want complex64")
	_, err = fft.NewPlan[float32, complex64](t.Context(), nil, []int{4}, fft.Options{})
	gputest.WantError(t, err, "the device is nil")
}

func TestBadArguments(t *testing.T) {
	dev := gputest.Open(t, engine.Options{})
	halving, plain := newPlan[float32, complex64](t, dev, whole(2, 4)), newPlan[complex64, complex64](t, dev, whole(4))
	signal, spectrum := gputest.Output[float32](t, dev, 2, 4), gputest.Output[complex64](t, dev, 2, 3)
	for message, build := range map[string]func(*engine.Recorder){
		"fft.Forward: src has shape [8], want [2 4]":   func(r *engine.Recorder) { halving.Forward(r, nil, signal.Reshape(8)) },
		"fft.Forward: dst has shape [3 2], want [2 3]": func(r *engine.Recorder) { halving.Forward(r, spectrum.Reshape(3, 2), signal) },
		"fft.Inverse: src: ":                           func(r *engine.Recorder) { halving.Inverse(r, signal, nil) },
		"fft.Inverse: dst overlaps": func(r *engine.Recorder) {
			halving.Inverse(r, engine.Reinterpret[float32](spectrum).Slice(0, 8).Reshape(2, 4), spectrum)
		},
		"fft.Forward: dst overlaps": func(r *engine.Recorder) {
			plain.Forward(r, spectrum.Reshape(6).Slice(1, 5), spectrum.Reshape(6).Slice(0, 4))
		},
	} {
		gputest.WantRecordError(t, dev, build, message)
	}
	gputest.WantRecordError(t, gputest.Open(t, engine.Options{}), func(r *engine.Recorder) {
		plain.Forward(r, nil, engine.Scratch[complex64](r, 4))
	}, "another device")

	gputest.WantError(t, halving.RunForward(t.Context(), make([]complex64, 6), make([]float32, 7)), "src has 7 elements, want 8")
	gputest.WantError(t, halving.RunForward(t.Context(), make([]complex64, 8), make([]float32, 8)), "dst has 8 elements, want 6")
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	if err := plain.RunForward(ended, make([]complex64, 4), make([]complex64, 4)); !errors.Is(err, context.Canceled) {
		t.Errorf("a cancelled run gives %v", err)
	}
}
