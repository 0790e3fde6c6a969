package tomo_test

import (
	"cmp"
	"math"
	"slices"
	"testing"

	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/internal/reference"
	"github.com/scoria/scoria/internal/testkit/gputest"
	"github.com/scoria/scoria/ops/tomo"
)

var allWindows = []tomo.Window{"", tomo.RamLak, tomo.SheppLogan, tomo.Cosine, tomo.Hamming, tomo.Hann, tomo.Tukey, tomo.Lanczos}

func filter(t *testing.T, dev *engine.Device, sinograms []float32, opts tomo.FilterOptions, shape ...int) []float32 {
	t.Helper()
	src, dst := gputest.Input(t, dev, sinograms, shape...), gputest.Output[float32](t, dev, shape...)
	gputest.Run(t, dev, func(r *engine.Recorder) { tomo.Filter(r, dst, src, opts) })
	if !slices.Equal(gputest.Read(t, src), sinograms) {
		t.Error("the input changed")
	}
	return gputest.Read(t, dst)
}

func TestEveryWindowAndPadding(t *testing.T) {
	gputest.Each(t, func(t *testing.T, dev *engine.Device) {
		const count, angles = 2, 3
		for _, bins := range []int{1, 41} {
			sinograms := reference.Uniform(1, count*angles*bins)
			for _, window := range allWindows {
				for _, padding := range []tomo.Padding{tomo.ZeroPadding, tomo.EdgePadding} {
					var want []float64
					for sinogram := range slices.Chunk(sinograms, angles*bins) {
						want = append(want, reference.RampFilter(sinogram, bins, string(cmp.Or(window, tomo.RamLak)), padding == tomo.EdgePadding)...)
					}
					got := filter(t, dev, sinograms, tomo.FilterOptions{Window: window, Padding: padding}, count, angles, bins)
					if e := reference.RelativeL2(got, want); e > 3e-6 {
						t.Errorf("%d bins, %q, %s: relative error %.3g", bins, window, padding, e)
					}
				}
			}
		}
	})
}

func TestOwnResponseAndNoFilter(t *testing.T) {
	const angles, bins = 4, 41
	sinogram := noise(1, angles*bins)
	hann, err := tomo.Response(bins, tomo.Hann)
	gputest.Check(t, err)
	flat := slices.Repeat([]float64{angles / math.Pi}, len(hann))
	gputest.Each(t, func(t *testing.T, dev *engine.Device) {
		with := func(opts tomo.FilterOptions) []float32 { return filter(t, dev, sinogram, opts, angles, bins) }
		if !slices.Equal(with(tomo.FilterOptions{Response: hann}), with(tomo.FilterOptions{Window: tomo.Hann})) {
			t.Error("a window's own response gives another result")
		}
		if e := reference.RelativeL2(with(tomo.FilterOptions{Response: flat}), sinogram); e > 1e-6 {
			t.Errorf("a flat response: relative error %.3g", e)
		}
		if !slices.Equal(with(tomo.FilterOptions{Window: tomo.NoFilter}), sinogram) {
			t.Error("no filter changes the rows")
		}
	})
}

func TestPaddedLengthIsSilxs(t *testing.T) {
	for bins, length := range map[int]int{1: 4, 5: 12, 80: 160, 101: 216, 128: 256, 513: 1080, 65536: 131072} {
		if response, err := tomo.Response(bins, ""); len(response) != length/2+1 {
			t.Errorf("%d bins: %d entries, want %d (%v)", bins, len(response), length/2+1, err)
		}
	}
}

func TestFilterErrors(t *testing.T) {
	dev := gputest.Open(t, engine.Options{})
	sinogram := gputest.Output[float32](t, dev, 3, 4)
	refuse := func(dst, src *engine.Tensor[float32], opts tomo.FilterOptions, parts ...string) {
		t.Helper()
		gputest.WantRecordError(t, dev, func(r *engine.Recorder) { tomo.Filter(r, dst, src, opts) }, append(parts, "tomo.Filter")...)
	}
	refuse(nil, nil, tomo.FilterOptions{}, "nil")
	refuse(nil, sinogram.Reshape(1, 1, 3, 4), tomo.FilterOptions{}, "[1 1 3 4]")
	refuse(sinogram.Reshape(4, 3), sinogram, tomo.FilterOptions{}, "[4 3], want [3 4]")
	refuse(nil, sinogram, tomo.FilterOptions{Window: "box"}, "box", "shepp-logan")
	refuse(nil, sinogram, tomo.FilterOptions{Padding: "wrap"}, "wrap", "edge")
	refuse(nil, sinogram, tomo.FilterOptions{Response: []float64{1, 2}}, "2 entries, want 5")
	refuse(nil, sinogram, tomo.FilterOptions{Response: []float64{1, 2, math.NaN(), 4, 5}}, "entry 2", "NaN")
	refuse(nil, sinogram, tomo.FilterOptions{Response: make([]float64, 5), Window: tomo.Hann}, "both")
	_, err := tomo.Response(0, tomo.Hann)
	gputest.WantError(t, err, "0 bins")
}
