package tomo_test

import (
	"math"
	"testing"

	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/internal/reference"
	"github.com/scoria/scoria/internal/testkit/gputest"
	"github.com/scoria/scoria/ops/tomo"
)

func TestDivideByMonitor(t *testing.T) {
	const count, frames, bins = 3, 23, 131
	counts, darks := between(1, count*frames*bins, 500, 900), between(2, count*bins, 90, 110)
	var monitor, want, wantWithoutDarks []float64
	for _, strength := range between(3, frames, 0.5, 1.5) {
		monitor = append(monitor, float64(strength))
	}
	for i, value := range counts {
		dark, strength := float64(darks[i/(frames*bins)*bins+i%bins]), monitor[i/bins%frames]
		want = append(want, dark+(float64(value)-dark)/strength)
		wantWithoutDarks = append(wantWithoutDarks, float64(value)/strength)
	}
	test := func(t *testing.T, dev *engine.Device) {
		inPlace, dst := gputest.Input(t, dev, counts, count, frames, bins), gputest.Output[float32](t, dev, count, frames, bins)
		gputest.Run(t, dev, func(r *engine.Recorder) {
			tomo.DivideByMonitor(r, dst, inPlace, nil, monitor)
			tomo.DivideByMonitor(r, inPlace, inPlace, engine.Constant(r, darks, count, bins), monitor)
		})
		if e := reference.RelativeL2(gputest.Read(t, inPlace), want); e > 2e-7 {
			t.Errorf("relative error %.3g", e)
		}
		if e := reference.RelativeL2(gputest.Read(t, dst), wantWithoutDarks); e > 2e-7 {
			t.Errorf("relative error %.3g without darks", e)
		}
	}
	gputest.Each(t, test)
	gputest.EachWith(t, lowerBindings, test)
}

func TestDivideByMonitorErrors(t *testing.T) {
	dev := gputest.Open(t, engine.Options{})
	counts, darks := gputest.Output[float32](t, dev, 2, 8), gputest.Output[float32](t, dev, 7)
	for want, monitor := range map[string][]float64{"1 monitor values for 2": {1}, "value of 0": {1, 0}, "value of NaN": {math.NaN(), 1}} {
		gputest.WantRecordError(t, dev, func(r *engine.Recorder) { tomo.DivideByMonitor(r, nil, counts, nil, monitor) }, want)
	}
	gputest.WantRecordError(t, dev, func(r *engine.Recorder) { tomo.DivideByMonitor(r, nil, counts, darks, []float64{1, 1}) }, "darks has shape [7]")
	gputest.WantRecordError(t, dev, func(r *engine.Recorder) { tomo.DivideByMonitor(r, nil, nil, nil, nil) }, "nil")
}
