package tomo_test

import (
	"testing"

	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/internal/reference"
	"github.com/scoria/scoria/internal/reference/scansim"
	"github.com/scoria/scoria/internal/testkit/gputest"
	"github.com/scoria/scoria/ops/tomo"
)

func TestRemoveZingers(t *testing.T) {
	for _, c := range []struct {
		angles, bins int
		threshold    float64
	}{{101, 131, 0.05}, {40, 30, 1}, {3, 2, 0.05}, {17, 1, 0.05}} {
		s := scansim.Plain(1, c.angles, 2, c.bins).Scan()
		s.AddZingers(0.01, 0.1, 1.5)
		s.Projections[0] *= 3
		s.Projections[len(s.Projections)-1] *= 3
		data, wantReplaced := s.Sinograms(), 0
		want := eachSinogram(data, func(sinogram []float32) []float64 {
			cleaned, replaced := reference.RemoveZingers(sinogram, c.bins, c.threshold)
			wantReplaced += replaced
			return cleaned
		})
		gputest.Each(t, func(t *testing.T, dev *engine.Device) {
			dst, replaced := gputest.Output[float32](t, dev, 2, c.angles, c.bins), gputest.Output[uint32](t, dev, 1)
			gputest.Run(t, dev, func(r *engine.Recorder) {
				src := gputest.Input(t, dev, data, dst.Shape()...)
				tomo.RemoveZingers(r, dst, src, tomo.ZingerOptions{Threshold: c.threshold, Replaced: replaced})
			})
			e, count := reference.RelativeL2(gputest.Read(t, dst), want), gputest.Read(t, replaced)[0]
			if e > 1e-6 || int(count) != wantReplaced {
				t.Errorf("%+v: relative error %.3g with %d replaced, want %d", c, e, count, wantReplaced)
			}
		})
	}
}

func TestZingersGoAndNothingElse(t *testing.T) {
	const angles, bins = 200, 150
	flawed := func() *scansim.Scan {
		s := scansim.Plain(4, angles, 1, bins).Scan()
		s.Stripe(30, 31, 1.5)
		s.Retake(77, 1.3)
		return s
	}
	s := flawed()
	count := s.AddZingers(0.002, 0.2, 1.5)
	dev := gputest.Open(t, engine.Options{})
	if found := countFlaws(t, dev, s, nil); found.Zingers < count/2 || found.Zingers > count || found.BadColumns > 0 {
		t.Errorf("found %+v, with %d zingers in %d rows", found, count, angles)
	}

	for bin := 60; bin < 63; bin++ { // a wide one, and one in two projections
		s.Projection(10)[bin] *= 2
	}
	s.Projection(20)[90] *= 2
	s.Projection(21)[90] *= 3

	data, clean := s.Sinograms(), flawed().Sinograms()
	sinogram := gputest.Input(t, dev, data, angles, bins)
	gputest.Run(t, dev, func(r *engine.Recorder) { tomo.RemoveZingers(r, sinogram, sinogram, tomo.ZingerOptions{}) })
	got := gputest.Read(t, sinogram)
	for i := range got {
		if data[i] == clean[i] && got[i] != clean[i] {
			t.Errorf("angle %d, bin %d changed from %v to %v", i/bins, i%bins, clean[i], got[i])
		}
	}
	if before, after := reference.RelativeL2(data, clean), reference.RelativeL2(got, clean); after > before/20 {
		t.Errorf("the error falls from %.3g only to %.3g", before, after)
	}
}
