package tomo_test

import (
	"math"
	"slices"
	"testing"

	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/internal/reference"
	"github.com/scoria/scoria/internal/testkit/gputest"
	"github.com/scoria/scoria/ops/tomo"
)

func between(seed uint64, n int, low, high float32) []float32 {
	data := reference.Uniform(seed, n)
	for i := range data {
		data[i] = low + (high-low)*data[i]
	}
	return data
}

func lowerBindings(o *engine.Options) { o.Limits.BindingBytes = 8192 }

func TestCorrectWithDriftingFlatsAndBadPixels(t *testing.T) {
	const count, angles, bins = 3, 23, 131
	counts, darks, flats := between(1, count*angles*bins, 500, 900), between(2, count*bins, 90, 110), between(3, count*2*bins, 1000, 1200)
	nan, inf := float32(math.NaN()), float32(math.Inf(1))
	for at, value := range map[int]float32{0: 0, 1: nan, 40: -5, 41: inf, 42: 50, bins - 1: -inf, 7*bins + 60: darks[60], len(counts) - 1: 0} {
		counts[at] = value
	}
	flats[2*bins+9], flats[3*bins+9] = darks[bins+9], darks[bins+9] // dead in every projection of the second sinogram

	var want []float64
	wantRepaired := 0
	for s := range count {
		sinogram, repaired := reference.LineIntegrals(counts[s*angles*bins:][:angles*bins], darks[s*bins:][:bins], func(angle, bin int) float64 {
			later := min(max((float64(angle)+0.5-2)/18, 0), 1)
			return (1-later)*float64(flats[2*s*bins+bin]) + later*float64(flats[(2*s+1)*bins+bin])
		})
		want, wantRepaired = append(want, sinogram...), wantRepaired+repaired
	}
	test := func(t *testing.T, dev *engine.Device) {
		inPlace, repairs := gputest.Input(t, dev, counts, count, angles, bins), gputest.Output[uint32](t, dev, 2)
		gputest.Run(t, dev, func(r *engine.Recorder) {
			tomo.Correct(r, inPlace, inPlace, tomo.CorrectOptions{
				Darks: engine.Constant(r, darks, count, bins), Flats: engine.Constant(r, flats, count, 2, bins),
				FlatPositions: []int{2, 20}, Repairs: repairs,
			})
		})
		if e := reference.RelativeL2(gputest.Read(t, inPlace), want); e > 1e-6 {
			t.Errorf("relative error %.3g", e)
		}
		if got := gputest.Read(t, repairs); !slices.Equal(got, []uint32{uint32(wantRepaired), 0}) || wantRepaired != 8+angles {
			t.Errorf("repairs %v, want %d", got, wantRepaired)
		}
	}
	gputest.Each(t, test)
	gputest.EachWith(t, lowerBindings, test)
}

func TestCorrectWithoutFlats(t *testing.T) {
	nan, e := float32(math.NaN()), float32(math.E)
	gputest.Each(t, func(t *testing.T, dev *engine.Device) {
		for name, c := range map[string]struct {
			counts, want []float32
			opts         tomo.CorrectOptions
			repairs      []uint32
		}{
			"an open beam":   {[]float32{10, 10 / e, 10}, []float32{0, 1, 0}, tomo.CorrectOptions{OpenBeam: 10}, []uint32{0, 0}},
			"line integrals": {[]float32{-1, nan, 0}, []float32{-1, -0.5, 0}, tomo.CorrectOptions{NoLog: true}, []uint32{1, 0}},
			"air":            {[]float32{1, 7, 3}, []float32{-1, 5, 1}, tomo.CorrectOptions{NoLog: true, AirBins: 1}, []uint32{0, 0}},
			"nothing good":   {[]float32{0, nan, -1}, []float32{0, 0, 0}, tomo.CorrectOptions{}, []uint32{3, 3}},
			"a lost frame": {
				[]float32{1, 2, 3, nan, nan, nan, 3, 4, 5}, []float32{1, 2, 3, 2, 3, 4, 3, 4, 5},
				tomo.CorrectOptions{NoLog: true}, []uint32{3, 0},
			},
		} {
			dst := gputest.Output[float32](t, dev, len(c.counts)/3, 3)
			c.opts.Repairs = gputest.Output[uint32](t, dev, 2)
			gputest.Run(t, dev, func(r *engine.Recorder) { tomo.Correct(r, dst, engine.Constant(r, c.counts, dst.Shape()...), c.opts) })
			got, repairs := gputest.Read(t, dst), gputest.Read(t, c.opts.Repairs)
			near := func(a, b float32) bool { return math.Abs(float64(a-b)) < 1e-6 }
			if !slices.EqualFunc(got, c.want, near) || !slices.Equal(repairs, c.repairs) {
				t.Errorf("%s: got %v with repairs %v, want %v with %v", name, got, repairs, c.want, c.repairs)
			}
		}
	})
}

func TestRemoveRings(t *testing.T) {
	gputest.EachWith(t, lowerBindings, func(t *testing.T, dev *engine.Device) {
		for _, c := range []struct{ angles, bins, window, used int }{{37, 150, 0, 21}, {9, 6, 21, 5}, {1, 1, 5, 1}} {
			area := c.angles * c.bins
			data := noise(1, 2*area)
			for i := 0; i < len(data); i += 3 {
				data[i] = float32(i % 2) // ties keep the order of their angles
			}
			sinograms := gputest.Input(t, dev, data, 2, c.angles, c.bins)
			gputest.Run(t, dev, func(r *engine.Recorder) {
				tomo.RemoveRings(r, sinograms, sinograms, tomo.RingOptions{Window: c.window})
			})
			want := slices.Concat(reference.RemoveRings(data[:area], c.bins, c.used), reference.RemoveRings(data[area:], c.bins, c.used))
			if e := reference.RelativeL2(gputest.Read(t, sinograms), want); e != 0 {
				t.Errorf("%+v: relative error %.3g", c, e)
			}
		}
	})
}

func TestWeighAngles(t *testing.T) {
	gputest.Each(t, func(t *testing.T, dev *engine.Device) {
		for name, c := range map[string]struct{ degrees, shares []float64 }{
			"a half turn":    {[]float64{135, 90, 45, 0}, []float64{45, 45, 45, 45}},
			"a full turn":    {[]float64{0, 90, 180, 270}, []float64{45, 45, 45, 45}},
			"a repeated end": {[]float64{-90, -30, 30, 90}, []float64{30, 60, 60, 30}},
			"uneven steps":   {[]float64{0, 100, 20, 60, 140}, []float64{30, 40, 30, 40, 40}},
			"a wedge":        {[]float64{0, 10, 20}, []float64{60, 60, 60}},
			"one angle":      {[]float64{7}, []float64{180}},
		} {
			n, data := len(c.degrees), noise(1, 2*len(c.degrees)*5)
			var angles, want []float64
			for _, degrees := range c.degrees {
				angles = append(angles, degrees*math.Pi/180)
			}
			for i, value := range data {
				want = append(want, float64(value)*c.shares[i/5%n]/180*float64(n))
			}
			dst := gputest.Output[float32](t, dev, 2, n, 5)
			gputest.Run(t, dev, func(r *engine.Recorder) { tomo.WeighAngles(r, dst, engine.Constant(r, data, 2, n, 5), angles) })
			if e := reference.RelativeL2(gputest.Read(t, dst), want); e > 1e-6 {
				t.Errorf("%s: relative error %.3g", name, e)
			}
		}
	})
}

func TestPreprocessingErrors(t *testing.T) {
	dev := gputest.Open(t, engine.Options{})
	counts := gputest.Output[float32](t, dev, 3, 8)
	for want, opts := range map[string]tomo.CorrectOptions{
		"Darks has shape [7], want [8]":       {Darks: gputest.Output[float32](t, dev, 7)},
		"Flats has shape [1 8], want [2 8]":   {Flats: gputest.Output[float32](t, dev, 1, 8), FlatPositions: []int{0, 3}},
		"positions [4], want rising ones":     {FlatPositions: []int{4}},
		"open beam of -1":                     {OpenBeam: -1},
		"5 bins of air on each side, want 0 ": {AirBins: 5},
	} {
		gputest.WantRecordError(t, dev, func(r *engine.Recorder) { tomo.Correct(r, nil, counts, opts) }, "tomo.Correct", want)
	}
	overDarks := func(r *engine.Recorder) { tomo.Correct(r, counts, counts, tomo.CorrectOptions{Darks: counts.Index(0)}) }
	gputest.WantRecordError(t, dev, overDarks, "dst overlaps")
	gputest.WantRecordError(t, dev, func(r *engine.Recorder) { tomo.Correct(r, nil, nil, tomo.CorrectOptions{}) }, "nil")
	gputest.WantRecordError(t, dev, func(r *engine.Recorder) { tomo.RemoveRings(r, nil, nil, tomo.RingOptions{}) }, "nil")
	gputest.WantRecordError(t, dev, func(r *engine.Recorder) { tomo.RemoveRings(r, nil, counts, tomo.RingOptions{Window: 4}) }, "4 bins", "odd")
	gputest.WantRecordError(t, dev, func(r *engine.Recorder) { tomo.WeighAngles(r, nil, counts, tomo.HalfTurn(4)) }, "3 rows", "4 angles")
}
