package recon_test

import (
	"errors"
	"log/slog"
	"slices"
	"testing"

	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/internal/reference"
	"github.com/scoria/scoria/internal/reference/scansim"
	"github.com/scoria/scoria/internal/testkit/gputest"
	"github.com/scoria/scoria/ops/tomo"
	"github.com/scoria/scoria/recon"
)

func framesOf(s *scansim.Scan) recon.ScanData {
	return recon.ScanData{Rows: s.Rows, Bins: s.Bins, Projections: s.Projections, Flats: s.FlatFrames, Darks: s.DarkFrames}
}

// slicesAndWarnings reconstructs the rows [first, end) of a simulated scan.
func slicesAndWarnings(t *testing.T, dev *engine.Device, s *scansim.Scan, opts recon.Options, first, end int) (volume []float32, warnings []recon.Kind) {
	t.Helper()
	opts.Angles, opts.Axis = s.Angles, &s.Axis
	opts.OnEvent = func(e recon.Event) {
		if e.Level >= slog.LevelWarn {
			warnings = append(warnings, e.Kind)
		}
	}
	volume, _ = volumeOf(t.Context(), t, planOf(t, dev, s, opts), first, end)
	return volume, warnings
}

func planOf(t *testing.T, dev *engine.Device, s *scansim.Scan, opts recon.Options) *recon.Plan {
	t.Helper()
	scan, err := recon.NewScan(framesOf(s))
	gputest.Check(t, err)
	plan, err := recon.NewPlan(t.Context(), dev, scan, opts)
	gputest.Check(t, err)
	return plan
}

func TestEachArtefactIsWarnedOfAndMended(t *testing.T) {
	setup := scansim.Plain(1, 200, 2, 160)
	setup.Object.Tubes = []scansim.Tube{{Inner: 11, Outer: 12.5, Density: 0.02}}
	dev := gputest.Open(t, engine.Options{})
	columns, all := &tomo.RingOptions{Method: tomo.BadColumns}, &tomo.RingOptions{Method: tomo.AllStripes, Window: 3}
	clean, warnings := slicesAndWarnings(t, dev, setup.Scan(), recon.Options{}, 0, 2)
	unharmed, _ := slicesAndWarnings(t, dev, setup.Scan(), recon.Options{Zingers: true, Rings: columns}, 0, 2)
	if len(warnings) > 0 || !slices.Equal(unharmed, clean) {
		t.Errorf("a clean scan has the warnings %v, and mending moves it by %.3g", warnings, reference.RelativeL2(unharmed, clean))
	}
	for _, c := range []struct {
		kind  recon.Kind
		spoil func(*scansim.Scan)
		mend  recon.Options
	}{
		{recon.ZingersFound, func(s *scansim.Scan) { s.AddZingers(5e-4, 0.2, 1.5) }, recon.Options{Zingers: true}},
		{recon.BadColumnsFound, func(s *scansim.Scan) { s.Stick(50, 52, 0.8) }, recon.Options{Rings: columns}},
		{recon.BadColumnsFound, func(s *scansim.Scan) { s.Flicker(110, 111, 0.3) }, recon.Options{Rings: columns}},
		{recon.StripesFound, func(s *scansim.Scan) { s.Stripe(40, 56, 0.6) }, recon.Options{Rings: all}},
	} {
		s := setup.Scan()
		c.spoil(s)
		flawed, warnings := slicesAndWarnings(t, dev, s, recon.Options{}, 0, 2)
		if !slices.Equal(warnings, []recon.Kind{c.kind}) {
			t.Errorf("%s: the warnings are %v", c.kind, warnings)
		}
		mended, warnings := slicesAndWarnings(t, dev, s, c.mend, 0, 2)
		before, after := reference.RelativeL2(flawed, clean), reference.RelativeL2(mended, clean)
		if len(warnings) > 0 || after > before/3 {
			t.Errorf("%s: mending takes the error from %.3g to %.3g, with the warnings %v", c.kind, before, after, warnings)
		}
	}
}

// phaseOptions blur over 1.4 pixels, and reach 48 rows.
func phaseOptions() recon.Options {
	return recon.Options{Paganin: 100, Energy: 25, DetectorDistance: 0.02, PixelSize: 2e-6, NoCircle: true}
}

func TestPhaseRetrievalDoesNotDependOnSlabsOrMemory(t *testing.T) {
	const angles, rows, bins = 30, 704, 32
	setup := scansim.Plain(1, angles, rows, bins)
	setup.Object = scansim.Grains(1, 13, rows, 100)
	s := setup.Scan()
	s.FlatFrames, s.DarkFrames = s.Flat(0), s.Dark(0)
	var integrals []float32
	for row := range rows {
		var counts []float32
		for angle := range angles {
			counts = append(counts, s.Projection(angle)[row*bins:][:bins]...)
		}
		sinogram, _ := reference.LineIntegrals(counts, s.Dark(0)[row*bins:][:bins], func(_, bin int) float64 {
			return float64(s.Flat(0)[row*bins+bin])
		})
		integrals = append(integrals, reference.Narrow(sinogram)...)
	}
	opts, dev := phaseOptions(), gputest.Open(t, engine.Options{})
	retrieved := reference.RetrievePhase(integrals, angles, bins, 48, opts.Paganin, opts.Energy, opts.DetectorDistance, opts.PixelSize)
	check := func(name string, volume []float32, first int) {
		t.Helper()
		for i := range len(volume) / (bins * bins) {
			sinogram := reference.Narrow(retrieved[(first+i)*angles*bins:][:angles*bins])
			want, ties := reference.CentredScan(bins, s.Angles, s.Axis, bins, bins).Backproject(reference.RampFilter(sinogram, bins, "ram-lak", true))
			if e := reference.SliceError(volume[i*bins*bins:][:bins*bins], want, ties); e > 1e-4 {
				t.Fatalf("%s: row %d has a relative error of %.3g", name, first+i, e)
			}
		}
	}
	// The scan takes more than the least memory, so there the window has to move.
	for name, c := range map[string]struct{ memory, slabRows, first, end int }{
		"whole": {0, 0, 0, rows}, "moving": {2 << 20, 3, 0, rows}, "moving inside": {2 << 20, 0, 60, 620}, "one row": {0, 0, 200, 201},
	} {
		opts.MemoryBytes, opts.SlabRows = c.memory, c.slabRows
		volume, _ := slicesAndWarnings(t, dev, s, opts, c.first, c.end)
		check(name, volume, c.first)
	}

	opts.Angles, opts.Axis = s.Angles, &s.Axis
	_, err := planOf(t, dev, s, opts).Sweep(t.Context(), func(slice []float32, _ int) error {
		check("sweep", slice, 100)
		return nil
	}, 100, []float64{s.Axis})
	gputest.Check(t, err)
}

// A later stage's halo is read from the window's results, as it moves.
func TestPhaseRetrievalBeforeATilt(t *testing.T) {
	const rows = 704
	setup := scansim.Plain(1, 30, rows, 32)
	setup.Tilt, setup.Flats, setup.Darks = 0.5, 1, 1
	s, dev, opts := setup.Scan(), gputest.Open(t, engine.Options{}), phaseOptions()
	opts.Tilt = &setup.Tilt
	whole, _ := slicesAndWarnings(t, dev, s, opts, 0, rows)
	opts.MemoryBytes = 2 << 20
	moving, _ := slicesAndWarnings(t, dev, s, opts, 0, rows)
	if e := reference.RelativeL2(moving, whole); e > 1e-4 {
		t.Errorf("relative error %.3g", e)
	}
}

func TestBadColumnsAreFilledBeforeThePhaseIsRetrieved(t *testing.T) {
	dev, opts := gputest.Open(t, engine.Options{}), phaseOptions()
	s := scansim.Plain(1, 60, 3, 32).Scan()
	clean, _ := slicesAndWarnings(t, dev, s, opts, 0, 3)
	s.Stick(9, 10, 1)
	opts.Rings = &tomo.RingOptions{Method: tomo.BadColumns}
	mended, _ := slicesAndWarnings(t, dev, s, opts, 0, 3)
	if e := reference.RelativeL2(mended, clean); e > 0.02 {
		t.Errorf("relative error %.3g", e)
	}
}

func TestPhaseRetrievalAsksForWhatItLacks(t *testing.T) {
	s, dev := scansim.Plain(1, 4, 2, 8).Scan(), gputest.Open(t, engine.Options{})
	scan, err := recon.NewScan(framesOf(s))
	gputest.Check(t, err)
	for want, opts := range map[error]recon.Options{
		recon.ErrNoEnergy:           {DetectorDistance: 1, PixelSize: 1},
		recon.ErrNoDetectorDistance: {Energy: 1, PixelSize: 1},
		recon.ErrNoPixelSize:        {Energy: 1, DetectorDistance: 1},
	} {
		opts.Paganin, opts.Angles = 100, s.Angles
		if _, err := recon.NewPlan(t.Context(), dev, scan, opts); !errors.Is(err, want) {
			t.Errorf("error %v, want %v", err, want)
		}
	}
}
