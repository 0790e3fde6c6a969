package recon_test

import (
	"context"
	"errors"
	"math"
	"slices"
	"testing"

	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/internal/reference"
	"github.com/scoria/scoria/internal/reference/phantom"
	"github.com/scoria/scoria/internal/testkit/gputest"
	"github.com/scoria/scoria/ops/tomo"
	"github.com/scoria/scoria/recon"
)

const rawAngles, rawRows, rawBins, rawAxis = 90, 19, 64, 33.4

// rawData is a scan of the head phantom, denser in each row, by an uneven detector with one dead pixel.
func rawData() recon.ScanData {
	data := recon.ScanData{Rows: rawRows, Bins: rawBins}
	for _, gain := range reference.Uniform(1, rawRows*rawBins) {
		data.Darks, data.Flats = append(data.Darks, float32(int(100+20*gain))), append(data.Flats, float32(int(30000+9000*gain)))
	}
	data.Flats[2*rawBins+5] = data.Darks[2*rawBins+5]
	for line := range slices.Chunk(phantom.Head.Sinogram(tomo.HalfTurn(rawAngles), rawBins, rawAxis), rawBins) {
		for i, dark := range data.Darks {
			passed := math.Exp(-float64(line[i%rawBins]) * 0.002 * float64(10+i/rawBins))
			data.Projections = append(data.Projections, dark+float32(math.Round(float64(data.Flats[i]-dark)*passed)))
		}
	}
	return data
}

func newPlan(t *testing.T, dev *engine.Device, data recon.ScanData, opts recon.Options) *recon.Plan {
	t.Helper()
	scan, err := recon.NewScan(data)
	gputest.Check(t, err)
	if opts.Angles == nil {
		opts.Angles = tomo.HalfTurn(rawAngles)
	}
	plan, err := recon.NewPlan(t.Context(), dev, scan, opts)
	gputest.Check(t, err)
	return plan
}

func volumeOf(ctx context.Context, t *testing.T, plan *recon.Plan, first, end int) (volume []float32, repairs recon.Repairs) {
	t.Helper()
	repairs, err := plan.Stream(ctx, func(slab []float32, _ int) error {
		volume = append(volume, slab...)
		return nil
	}, first, end)
	gputest.Check(t, err)
	return volume, repairs
}

func TestReconAgreesWithFloat64InOneSubmissionASlab(t *testing.T) {
	const row = 2
	data := rawData()
	var counts []float32
	for frame := range slices.Chunk(data.Projections, rawRows*rawBins) {
		counts = append(counts, frame[row*rawBins:][:rawBins]...)
	}
	integrals, _ := reference.LineIntegrals(counts, data.Darks[row*rawBins:][:rawBins],
		func(_, bin int) float64 { return float64(data.Flats[row*rawBins+bin]) })
	for i, value := range integrals {
		counts[i] = float32(value)
	}
	want, ties := reference.CentredScan(rawBins, tomo.HalfTurn(rawAngles), rawAxis, rawBins, rawBins).
		Backproject(reference.RampFilter(counts, rawBins, "ram-lak", true))

	gputest.Each(t, func(t *testing.T, dev *engine.Device) {
		var profile engine.Profile
		plan := newPlan(t, dev, data, recon.Options{Axis: new(rawAxis), NoCircle: true, SlabRows: 2})
		volume, repairs := volumeOf(engine.WithProfile(t.Context(), &profile), t, plan, row, row+6)
		if e := reference.SliceError(volume[:len(want)], want, ties); e > 1e-5 {
			t.Errorf("relative error %.3g", e)
		}
		if repairs != (recon.Repairs{Repaired: rawAngles}) || profile.Submissions() != 3 {
			t.Errorf("%+v in %d submissions, want %d repairs in 3", repairs, profile.Submissions(), rawAngles)
		}
	})
}

func TestReconDoesNotDependOnTheSlab(t *testing.T) {
	data := rawData()
	for _, opts := range []engine.Options{{}, {Variant: engine.Hardware, ForceStaging: true}} {
		dev := gputest.Open(t, opts)
		for _, opts := range []recon.Options{{Rings: &tomo.RingOptions{}, AirBins: 2}, {Method: tomo.Fourier}} {
			plan := newPlan(t, dev, data, opts)
			if info := plan.Info(); math.Abs(info.Axis-rawAxis) > 0.25 || info.AxisDoubt != "" {
				t.Errorf("found %+v, want the axis %v", info, rawAxis)
			}
			want, _ := volumeOf(t.Context(), t, plan, 0, rawRows)
			for _, opts.SlabRows = range []int{1, 4, 16} {
				if got, _ := volumeOf(t.Context(), t, newPlan(t, dev, data, opts), 0, rawRows); !slices.Equal(got, want) {
					t.Errorf("%+v gives another volume, by %.3g", opts, reference.RelativeL2(got, want))
				}
			}
		}
	}
}

func TestReconTakesAnglesInAnyOrderAndARepeatedEnd(t *testing.T) {
	dev, data := gputest.Open(t, engine.Options{}), rawData()
	want, _ := volumeOf(t.Context(), t, newPlan(t, dev, data, recon.Options{Axis: new(rawAxis)}), 7, 8)

	frames, angles := slices.Collect(slices.Chunk(data.Projections, rawRows*rawBins)), tomo.HalfTurn(rawAngles)
	frames, angles = append(frames, frames[0]), append(angles, 2*math.Pi)
	slices.Reverse(frames)
	slices.Reverse(angles)
	data.Projections = slices.Concat(frames...)
	got, _ := volumeOf(t.Context(), t, newPlan(t, dev, data, recon.Options{Axis: new(rawAxis), Angles: angles}), 7, 8)
	if e := reference.RelativeL2(got, want); e > 1e-5 {
		t.Errorf("relative difference %.3g", e)
	}
}

func TestASweepEqualsReconstructionsAtItsAxes(t *testing.T) {
	dev, data, axes := gputest.Open(t, engine.Options{ForceStaging: true}), rawData(), []float64{30.5, 33.25, 36.75}
	_, err := newPlan(t, dev, data, recon.Options{}).Sweep(t.Context(), func(slice []float32, i int) error {
		plan, err := recon.NewPlan(t.Context(), dev, must(recon.NewScan(data)), recon.Options{Axis: &axes[i], Angles: tomo.HalfTurn(rawAngles)})
		if err != nil {
			return err
		}
		_, err = plan.Stream(t.Context(), func(want []float32, _ int) error {
			if e := reference.RelativeL2(slice, want); e > 1e-5 {
				t.Errorf("axis %v: relative difference %.3g", axes[i], e)
			}
			return nil
		}, 9, 10)
		return err
	}, 9, axes)
	gputest.Check(t, err)
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestReconErrors(t *testing.T) {
	dev, scan, angles := gputest.Open(t, engine.Options{}), must(recon.NewScan(rawData())), tomo.HalfTurn(rawAngles)
	for want, opts := range map[string]recon.Options{
		"89 angles for 90 projections": {Angles: angles[1:]},
		"axis position NaN":            {Angles: angles, Axis: new(math.NaN())},
		"1000 bytes of memory":         {Angles: angles, MemoryBytes: 1000},
		"a slab of 19 of these rows":   {Angles: angles, MemoryBytes: 1 << 20, SlabRows: 19},
		"window of 4":                  {Angles: angles, Rings: &tomo.RingOptions{Window: 4}},
		`method "art"`:                 {Angles: angles, Method: "art"},
	} {
		_, err := recon.NewPlan(t.Context(), dev, scan, opts)
		gputest.WantError(t, err, want)
	}
	if _, err := recon.NewPlan(t.Context(), dev, scan, recon.Options{}); !errors.Is(err, recon.ErrNoAngles) {
		t.Errorf("with no angles: %v", err)
	}
	_, err := recon.NewScan(recon.ScanData{Rows: 2, Bins: 3, Projections: make([]float32, 7)})
	gputest.WantError(t, err, "7 values", "2 rows and 3 bins")
	_, err = newPlan(t, dev, rawData(), recon.Options{}).Stream(t.Context(), nil, 5, 20)
	gputest.WantError(t, err, "rows 5:20", "0:19", "sink is nil")
}
