package pipeline_test

import (
	"context"
	"errors"
	"math"
	"slices"
	"sync"
	"testing"

	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/internal/reference"
	"github.com/scoria/scoria/internal/reference/phantom"
	"github.com/scoria/scoria/internal/testkit/gputest"
	"github.com/scoria/scoria/ops/tomo"
	"github.com/scoria/scoria/pipeline"
)

const testBins = 48

// smallScan has an odd number of angles, so that the filter's last row has no partner.
var smallScan = tomo.Geometry{Bins: testBins, Angles: tomo.HalfTurn(21), Axis: []float64{22.3}, Height: 35, Width: 41}

const smallSinogram, smallSlice = 21 * testBins, 35 * 41

func newFBP(t *testing.T, dev *engine.Device, g tomo.Geometry, opts pipeline.FBPOptions) *pipeline.FBP {
	t.Helper()
	fbp, err := pipeline.NewFBP(dev, g, opts)
	gputest.Check(t, err)
	t.Cleanup(fbp.Close)
	return fbp
}

func reconstruct(t *testing.T, fbp *pipeline.FBP, sinograms []float32) []float32 {
	t.Helper()
	volume := make([]float32, len(sinograms)/smallSinogram*smallSlice)
	gputest.Check(t, fbp.Run(t.Context(), volume, sinograms))
	return volume
}

func wantUnitDisc(t *testing.T, dev *engine.Device, angles int, window tomo.Window) {
	t.Helper()
	const side = 8
	g := tomo.Geometry{Bins: testBins, Angles: tomo.HalfTurn(angles), Height: side, Width: side}
	row := phantom.Disc(0.8).Sinogram([]float64{0}, testBins, (testBins-1)/2.0)
	slice := make([]float32, side*side)
	fbp := newFBP(t, dev, g, pipeline.FBPOptions{Filter: tomo.FilterOptions{Window: window}})
	gputest.Check(t, fbp.Run(t.Context(), slice, slices.Repeat(row, angles)))
	// Sampling a disc of 38 bins costs this much. The sum over angles must cost next to nothing more.
	if e := reference.RelativeL2(slice, slices.Repeat([]float32{1}, len(slice))); e > 5e-3 {
		t.Errorf("%s, %d angles: the disc differs from 1 by %.3g", window, angles, e)
	}
	rows := reference.RampFilter(slices.Repeat(row, 2), testBins, string(window), false)
	want, ties := reference.CentredScan(testBins, g.Angles, (testBins-1)/2.0, side, side).Backproject(slices.Repeat(rows[:testBins], angles))
	for i := range want {
		want[i] *= 2 / float64(angles)
	}
	if e := reference.SliceError(slice, want, ties); e > 1e-5 {
		t.Errorf("%s, %d angles: relative error %.3g", window, angles, e)
	}
}

func TestADiscOfDensityOneGivesOne(t *testing.T) {
	gputest.Each(t, func(t *testing.T, dev *engine.Device) {
		for _, window := range []tomo.Window{tomo.RamLak, tomo.SheppLogan, tomo.Cosine, tomo.Hamming, tomo.Hann, tomo.Tukey, tomo.Lanczos} {
			wantUnitDisc(t, dev, 90, window)
		}
		for _, angles := range []int{2048, 4099} {
			wantUnitDisc(t, dev, angles, tomo.RamLak)
		}
	})
	for _, variant := range []engine.Variant{engine.Software, engine.Hardware} {
		gputest.EachDriver(t, engine.Options{Variant: variant}, func(t *testing.T, dev *engine.Device) { wantUnitDisc(t, dev, 70001, tomo.RamLak) })
	}
}

func TestAPlanKeepsNothingBetweenRuns(t *testing.T) {
	a, b := reference.Uniform(1, smallSinogram), reference.Uniform(2, 3*smallSinogram)
	b[5] = float32(math.NaN())
	gputest.Each(t, func(t *testing.T, dev *engine.Device) {
		fbp := newFBP(t, dev, smallScan, pipeline.FBPOptions{})
		first := reconstruct(t, fbp, a)
		for _, other := range [][]float32{b[:smallSinogram], b} {
			reconstruct(t, fbp, other)
			if !slices.Equal(reconstruct(t, fbp, a), first) {
				t.Error("A, B, A gave another A")
			}
		}
	})
}

func TestAnySlabSizeGivesTheSameStack(t *testing.T) {
	const count = 11
	sinograms := reference.Uniform(1, count*smallSinogram)
	gputest.Each(t, func(t *testing.T, dev *engine.Device) {
		want := reconstruct(t, newFBP(t, dev, smallScan, pipeline.FBPOptions{}), sinograms)
		for _, slab := range []int{1, 4, 5, math.MaxInt} {
			fbp := newFBP(t, dev, smallScan, pipeline.FBPOptions{SlabSlices: slab})
			var streamed []float32
			gputest.Check(t, fbp.Stream(t.Context(),
				func(src []float32, first int) error {
					streamed = append(streamed[:first*smallSlice], src...)
					return nil
				},
				func(dst []float32, first int) error {
					copy(dst, sinograms[first*smallSinogram:])
					return nil
				}, count))
			if !slices.Equal(reconstruct(t, fbp, sinograms), want) || !slices.Equal(streamed, want) {
				t.Errorf("slabs of %d give another stack", slab)
			}
		}
	})
}

func TestTheChainIsOneSubmissionAndEqualsItsHalves(t *testing.T) {
	sinograms := reference.Uniform(1, 5*smallSinogram)
	gputest.Each(t, func(t *testing.T, dev *engine.Device) {
		fbp := newFBP(t, dev, smallScan, pipeline.FBPOptions{Circle: true})
		var profile engine.Profile
		chained, halves := make([]float32, 5*smallSlice), make([]float32, 5*smallSlice)
		gputest.Check(t, fbp.Run(engine.WithProfile(t.Context(), &profile), chained, sinograms))

		rows := slices.Clone(sinograms)
		gputest.Check(t, fbp.Filter(t.Context(), rows, rows))
		gputest.Check(t, fbp.Backproject(t.Context(), halves, rows))

		src, dst := gputest.Input(t, dev, sinograms, 5, 21, testBins), gputest.Output[float32](t, dev, 5, 35, 41)
		program := gputest.Run(t, dev, func(r *engine.Recorder) { fbp.Record(r, dst, src) })
		if profile.Submissions() != 1 || program.Submissions() != 1 {
			t.Errorf("%d submissions on host slices and %d on tensors", profile.Submissions(), program.Submissions())
		}
		if !slices.Equal(halves, chained) || !slices.Equal(gputest.Read(t, dst), chained) || !slices.Equal(gputest.Read(t, src), sinograms) {
			t.Error("the three ways differ, or the input changed")
		}
	})
}

func TestAStackLargerThanTheDevice(t *testing.T) {
	dev := gputest.Open(t, engine.Options{ForceStaging: true, Limits: engine.Limits{MemoryBytes: 200_000}})
	sinogram := reference.Uniform(1, smallSinogram)
	fbp := newFBP(t, dev, smallScan, pipeline.FBPOptions{})
	if !slices.Equal(reconstruct(t, fbp, slices.Repeat(sinogram, 101)), slices.Repeat(reconstruct(t, fbp, sinogram), 101)) {
		t.Error("the stack differs from its slices")
	}
}

func TestOnePlanFromManyGoroutines(t *testing.T) {
	dev := gputest.Open(t, engine.Options{})
	fbp := newFBP(t, dev, smallScan, pipeline.FBPOptions{})
	sinograms := reference.Uniform(1, 8*smallSinogram)
	want := reconstruct(t, fbp, sinograms)
	var all sync.WaitGroup
	for from := range 8 {
		all.Go(func() {
			got := make([]float32, (8-from)*smallSlice)
			if err := fbp.Run(t.Context(), got, sinograms[from*smallSinogram:]); err != nil || !slices.Equal(got, want[from*smallSlice:]) {
				t.Errorf("slices from %d differ (%v)", from, err)
			}
		})
	}
	all.Wait()
	if fbp.Close(); dev.Usage().Programs != 0 {
		t.Errorf("a closed plan leaves %+v", dev.Usage())
	}
}

func TestStreamStopsAtTheFirstError(t *testing.T) {
	fbp := newFBP(t, gputest.Open(t, engine.Options{}), smallScan, pipeline.FBPOptions{SlabSlices: 1})
	broken := errors.New("broken")
	fine := func([]float32, int) error { return nil }
	at := func(slab int, do func() error) func([]float32, int) error {
		return func(_ []float32, first int) error {
			if first == slab {
				return do()
			}
			return nil
		}
	}
	const endless = math.MaxInt32
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	for name, c := range map[string]struct{ got, want error }{
		"source": {fbp.Stream(t.Context(), fine, at(3, func() error { return broken }), endless), broken},
		"sink":   {fbp.Stream(t.Context(), at(3, func() error { return broken }), fine, endless), broken},
		"cancel": {fbp.Stream(ctx, at(3, func() error { cancel(); return nil }), fine, endless), context.Canceled},
		"empty":  {fbp.Stream(t.Context(), fine, at(0, func() error { return broken }), 0), nil},
	} {
		if !errors.Is(c.got, c.want) {
			t.Errorf("%s: got %v, want %v", name, c.got, c.want)
		}
	}
}

func TestFBPErrors(t *testing.T) {
	dev := gputest.Open(t, engine.Options{})
	_, err := pipeline.NewFBP(dev, tomo.Geometry{}, pipeline.FBPOptions{})
	gputest.WantError(t, err, "NewFBP", "0 bins")
	_, err = pipeline.NewFBP(dev, smallScan, pipeline.FBPOptions{Filter: tomo.FilterOptions{Window: "box"}})
	gputest.WantError(t, err, "box")
	_, err = pipeline.NewFBP(nil, smallScan, pipeline.FBPOptions{})
	gputest.WantError(t, err, "nil")

	fbp := newFBP(t, dev, smallScan, pipeline.FBPOptions{})
	sinogram, slice := make([]float32, smallSinogram), make([]float32, smallSlice)
	gputest.WantError(t, fbp.Run(t.Context(), slice, sinogram[1:]), "1007 elements", "1008")
	gputest.WantError(t, fbp.Run(t.Context(), slice[1:], sinogram), "1434 elements, want 1435")
	gputest.WantError(t, fbp.Stream(t.Context(), nil, nil, 1), "nil")
	fbp.Close()
	if err := fbp.Run(t.Context(), slice, sinogram); !errors.Is(err, engine.ErrClosed) {
		t.Errorf("after Close: %v", err)
	}
}
