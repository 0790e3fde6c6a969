package tomo_test

import (
	"math"
	"testing"

	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/internal/reference"
	"github.com/scoria/scoria/internal/testkit/gputest"
	"github.com/scoria/scoria/ops/tomo"
)

// material blurs over 1.4 pixels at a δ/β of 100, and with the root of that.
func material(deltaOverBeta float64) tomo.Paganin {
	return tomo.Paganin{DeltaOverBeta: deltaOverBeta, Energy: 25, Distance: 0.02, PixelSize: 2e-6}
}

// phaseScene is noise on steps along both axes of each projection, as (rows, angles, bins).
func phaseScene(rows, angles, bins int) []float32 {
	data := between(1, rows*angles*bins, 0, 0.2)
	for i := range data {
		data[i] += float32(i/(angles*bins)*3/rows%2) + float32(i%bins*2/bins)
	}
	return data
}

func retrievePhase(t *testing.T, dev *engine.Device, data []float32, angles, bins int, p tomo.Paganin, opts tomo.PhaseOptions) []float32 {
	t.Helper()
	rows := len(data) / (angles * bins)
	dst := gputest.Output[float32](t, dev, rows-opts.Above-opts.Below, angles, bins)
	gputest.Run(t, dev, func(r *engine.Recorder) {
		tomo.RetrievePhase(r, dst, gputest.Input(t, dev, data, rows, angles, bins), p, opts)
	})
	return gputest.Read(t, dst)
}

func TestRetrievePhase(t *testing.T) {
	lowered := gputest.Open(t, engine.Options{Limits: engine.Limits{BindingBytes: 128 << 10}})
	for i, c := range []struct {
		rows, angles, bins int
		deltaOverBeta      float64
		opts               tomo.PhaseOptions
	}{
		{23, 5, 37, 100, tomo.PhaseOptions{Above: 2, Below: 5}},
		{9, 2, 61, 3, tomo.PhaseOptions{}},
		{30, 1, 50, 5000, tomo.PhaseOptions{Below: 29}},
		{1, 3, 1, 1e-9, tomo.PhaseOptions{}},
		{9, 121, 37, 100, tomo.PhaseOptions{Above: 1}}, // past the lowered binding limit
	} {
		p, data := material(c.deltaOverBeta), phaseScene(c.rows, c.angles, c.bins)
		want := reference.RetrievePhase(data, c.angles, c.bins, p.Reach(), p.DeltaOverBeta, p.Energy, p.Distance, p.PixelSize)
		want = want[c.opts.Above*c.angles*c.bins : (c.rows-c.opts.Below)*c.angles*c.bins]
		test := func(t *testing.T, dev *engine.Device) {
			if e := reference.RelativeL2(retrievePhase(t, dev, data, c.angles, c.bins, p, c.opts), want); e > 1e-4 {
				t.Errorf("%+v: relative error %.3g", c, e)
			}
		}
		if i == 0 {
			gputest.Each(t, test)
		} else {
			test(t, lowered)
		}
	}
}

func TestRowsBeyondTheReachDoNotMatter(t *testing.T) {
	const angles, bins = 2, 20
	dev := gputest.Open(t, engine.Options{})
	for _, deltaOverBeta := range []float64{3, 1000, 2e4} {
		p := material(deltaOverBeta)
		reach := p.Reach()
		data := between(1, (4*reach+1)*angles*bins, 0, 0.2)
		slab := data[reach*angles*bins : (3*reach+1)*angles*bins]
		for i := range slab { // it is darker than the rows beyond
			slab[i] += 2
		}
		whole := retrievePhase(t, dev, data, angles, bins, p, tomo.PhaseOptions{Above: 2 * reach, Below: 2 * reach})
		part := retrievePhase(t, dev, slab, angles, bins, p, tomo.PhaseOptions{Above: reach, Below: reach})
		if e := reference.RelativeL2(part, whole); e > 1e-4 {
			t.Errorf("δ/β of %v: relative error %.3g with %d rows on each side", deltaOverBeta, e, reach)
		}
	}
}

func TestPhaseErrors(t *testing.T) {
	dev := gputest.Open(t, engine.Options{})
	stack := gputest.Output[float32](t, dev, 4, 3, 8)
	for want, p := range map[string]tomo.Paganin{
		"a δ/β of -1, want":                    material(-1),
		"an energy of NaN keV":                 {DeltaOverBeta: 1, Energy: math.NaN()},
		"a pixel size of 0 m":                  {DeltaOverBeta: 1, Energy: 1, Distance: 1},
		"blurs over 1405 pixels, at most 1000": material(1e8),
	} {
		gputest.WantRecordError(t, dev, func(r *engine.Recorder) { tomo.RetrievePhase(r, nil, stack, p, tomo.PhaseOptions{}) }, want)
	}
	gputest.WantRecordError(t, dev, func(r *engine.Recorder) {
		tomo.RetrievePhase(r, nil, stack, material(1), tomo.PhaseOptions{Above: 3, Below: 2})
	}, "3 rows above and 2 below", "the 4")
}
