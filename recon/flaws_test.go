package recon_test

import (
	"encoding/json"
	"fmt"
	"image/png"
	"log/slog"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/internal/files/arrayfile"
	"github.com/scoria/scoria/internal/reference"
	"github.com/scoria/scoria/internal/reference/scansim"
	"github.com/scoria/scoria/internal/testkit/gputest"
	"github.com/scoria/scoria/ops/tomo"
	"github.com/scoria/scoria/recon"
)

func grainSetup(rows int) scansim.Setup {
	return scansim.Setup{
		Object: scansim.Grains(1, 26, rows, 8+rows), Angles: scansim.Degrees(0, 2, 90),
		Rows: rows, Bins: 64, Axis: 30.6, Photons: 20000, Flats: 6, Darks: 5, Seed: 1,
	}
}

// A trial is a plan for a simulated scan, with what it has told so far.
type trial struct {
	*recon.Plan
	events   map[recon.Kind]recon.Event
	warnings []recon.Event
	rows     int
}

func tryScan(t *testing.T, dev *engine.Device, s *scansim.Scan, opts recon.Options) *trial {
	t.Helper()
	tr := &trial{events: map[recon.Kind]recon.Event{}, rows: s.Rows}
	opts.Angles, opts.OnEvent = s.Angles, func(e recon.Event) {
		if tr.events[e.Kind] = e; e.Level >= slog.LevelWarn {
			tr.warnings = append(tr.warnings, e)
		}
	}
	tr.Plan = newPlan(t, dev, recon.ScanData{Rows: s.Rows, Bins: s.Bins, Projections: s.Projections, Flats: s.FlatFrames, Darks: s.DarkFrames}, opts)
	return tr
}

func (tr *trial) volume(t *testing.T) []float32 {
	t.Helper()
	volume, _ := volumeOf(t.Context(), t, tr.Plan, 0, tr.rows)
	return volume
}

func (tr *trial) wantValue(t *testing.T, kind recon.Kind, name string, want any) {
	t.Helper()
	if got := tr.events[kind].Values[name]; fmt.Sprint(got) != fmt.Sprint(want) {
		t.Errorf("%s: %s is %v, want %v", kind, name, got, want)
	}
}

func wantWithin(t *testing.T, what string, got, want []float32, tolerance float64) {
	t.Helper()
	if e := reference.RelativeL2(got, reference.Widen(want)); !(e <= tolerance) || len(got) != len(want) {
		t.Errorf("%s: relative error %.3g in %d of %d values, at most %g", what, e, len(got), len(want), tolerance)
	}
}

func TestOutliersAmongTheFlatsAndDarksAreLeftOut(t *testing.T) {
	dev, s := gputest.Open(t, engine.Options{}), grainSetup(2).Scan()
	opts := recon.Options{Axis: &s.Axis}
	want := tryScan(t, dev, s, opts).volume(t)
	s.Expose(s.Dark(0), 1)
	s.Expose(s.Dark(1), 1)
	s.Expose(s.Dark(2), 0.05)
	s.Expose(s.Flat(4), 0.6)
	s.Expose(s.Flat(5), 0)
	s.Flat(1)[30], s.Dark(4)[100] = 65535, 9000
	tr := tryScan(t, dev, s, opts)
	wantWithin(t, "the volume", tr.volume(t), want, 0.03)
	tr.wantValue(t, recon.DarksLeftOut, "frames", []int{0, 1, 2})
	tr.wantValue(t, recon.FlatsLeftOut, "frames", []int{4, 5})
	tr.wantValue(t, recon.FieldOutliers, "pixels", 2)
}

func TestProjectionsWithNoBeamAreLeftOut(t *testing.T) {
	dev, s := gputest.Open(t, engine.Options{}), grainSetup(3).Scan()
	lost := []int{0, 1, 2, 40, 41, 89}
	whole := tryScan(t, dev, s, recon.Options{Axis: &s.Axis}).volume(t)
	skipped := tryScan(t, dev, s, recon.Options{Axis: &s.Axis, Skip: lost}).volume(t)
	for _, projection := range lost {
		s.Retake(projection, 0.02*float64(projection%2))
	}
	tr := tryScan(t, dev, s, recon.Options{Axis: &s.Axis, SlabRows: 1})
	wantWithin(t, "against skipping them", tr.volume(t), skipped, 0)
	wantWithin(t, "against the whole scan", skipped, whole, 0.06) // a fifteenth of its projections is gone
	tr.wantValue(t, recon.ProjectionsLost, "projections", lost)
	if got := tryScan(t, dev, s, recon.Options{}).Info(); math.Abs(got.Axis-s.Axis) > 0.3 || got.AxisDoubt != "" {
		t.Errorf("%+v, want the axis at %v", got, s.Axis)
	}
}

func TestAnAbortedScan(t *testing.T) {
	setup := grainSetup(1)
	setup.Angles = scansim.Degrees(0, 1, 240)
	dev, s := gputest.Open(t, engine.Options{}), setup.Scan()
	clear(s.Projections[160*s.Bins:])
	tr := tryScan(t, dev, s, recon.Options{Axis: &s.Axis})
	tr.volume(t)
	if got, _ := tr.events[recon.LostGap].Values["degrees"].(float64); math.Round(got) != 21 {
		t.Errorf("a gap of %v°, want 21", got)
	}
	got := tryScan(t, dev, s, recon.Options{Axis: &s.Axis, Projections: recon.Range{First: 1, End: 160, Step: 2}}).volume(t)
	taken := *s
	taken.Angles, taken.Projections = nil, nil
	for p := 1; p < 160; p += 2 {
		taken.Angles, taken.Projections = append(taken.Angles, s.Angles[p]), append(taken.Projections, s.Projection(p)...)
	}
	wantWithin(t, "the chosen projections", got, tryScan(t, dev, &taken, recon.Options{Axis: &s.Axis}).volume(t), 0)
}

func TestTransmissionsAndGaps(t *testing.T) {
	setup := grainSetup(1)
	setup.Object.Radius, setup.Flats, setup.Darks = 50, 0, 0
	setup.Angles = slices.Delete(setup.Angles, 20, 34)
	dev, s := gputest.Open(t, engine.Options{}), setup.Scan()
	integrals := setup.Scan()
	for p := range s.Angles {
		for x, depth := range s.Depths(p) {
			s.Projection(p)[x], integrals.Projection(p)[x] = float32(math.Exp(-depth)), float32(depth)
		}
	}
	if _, warned := tryScan(t, dev, s, recon.Options{Axis: &s.Axis}).events[recon.LikeTransmissions]; !warned {
		t.Error("no warning of transmissions")
	}
	opts := recon.Options{Axis: &s.Axis, Filter: tomo.FilterOptions{Padding: tomo.ZeroPadding}, NoLog: true}
	want := tryScan(t, dev, integrals, opts).volume(t)
	opts.NoLog, opts.Normalised = false, true
	tr := tryScan(t, dev, s, opts)
	wantWithin(t, "the volume", tr.volume(t), want, 1e-4)
	if got, _ := tr.events[recon.AngleGap].Values["degrees"].(float64); math.Round(got) != 30 || len(tr.warnings) != 1 {
		t.Errorf("warnings %v, want one of a gap of 30°", tr.warnings)
	}
}

func TestHalfAcquisitionEqualsAWideDetector(t *testing.T) {
	dev, wide := gputest.Open(t, engine.Options{}), grainSetup(1)
	wide.Angles, wide.Bins, wide.Axis, wide.NoNoise = scansim.Degrees(0, 1.5, 241), 61, 30, true
	want := tryScan(t, dev, wide.Scan(), recon.Options{Axis: &wide.Axis}).volume(t)
	for _, axis := range []float64{10, 30} {
		half := wide
		half.Bins, half.Axis = 41, axis
		s := half.Scan()
		got := tryScan(t, dev, s, recon.Options{Axis: &axis, HalfAcquisition: true}).volume(t)
		for i := range got {
			if math.Hypot(float64(i%61-30), float64(i/61-30)) > 29.9 { // the rim's rays leave the detector
				got[i] = want[i]
			}
		}
		wantWithin(t, "given", got, want, 1e-3)
		tr := tryScan(t, dev, s, recon.Options{Filter: tomo.FilterOptions{Response: must(tomo.Response(41, tomo.RamLak))}})
		const middle = 20*41 + 20
		if got := tr.volume(t)[middle+15]; math.Abs(tr.Info().Axis-axis) > 0.1 || math.Abs(float64(got/want[30*61+45]-1)) > 0.05 {
			t.Errorf("by default the axis is %v and a density %v, want %v and %v", tr.Info().Axis, got, axis, want[30*61+45])
		}
	}
}

func TestASweepOfAnOffCentreTurnEqualsARunAtEachAxis(t *testing.T) {
	dev, setup := gputest.Open(t, engine.Options{}), grainSetup(1)
	setup.Angles, setup.Bins, setup.Axis = scansim.Degrees(0, 4, 90), 41, 10
	s, axes := setup.Scan(), []float64{15, 10, 29.5}
	for _, half := range []bool{false, true} {
		opts := recon.Options{Axis: &s.Axis, HalfAcquisition: half, Height: 61, Width: 61}
		var swept [][]float32
		must(tryScan(t, dev, s, opts).Sweep(t.Context(), func(slice []float32, i int) error {
			swept = append(swept[:i], slices.Clone(slice))
			return nil
		}, 0, axes))
		for i := range axes {
			opts.Axis = &axes[i]
			wantWithin(t, fmt.Sprint("axis ", axes[i], ", half ", half), swept[i], tryScan(t, dev, s, opts).volume(t), 1e-5)
		}
	}
}

func TestALeaningAxis(t *testing.T) {
	dev, setup := gputest.Open(t, engine.Options{}), grainSetup(24)
	setup.Angles = scansim.Degrees(0, 3, 60)
	upright, _ := volumeOf(t.Context(), t, tryScan(t, dev, setup.Scan(), recon.Options{Axis: &setup.Axis}).Plan, 4, 7)
	setup.Tilt = -3
	s := setup.Scan()
	unmended := tryScan(t, dev, s, recon.Options{Axis: &s.Axis})
	if got, _ := unmended.events[recon.AxisLeans].Values["tilt"].(float64); math.Abs(got+3) > 0.2 {
		t.Errorf("warnings %v, want one of a tilt of -3°", unmended.warnings)
	}
	found := tryScan(t, dev, s, recon.Options{FindTilt: true})
	info := found.Info()
	if math.Abs(info.Tilt+3) > 0.2 || math.Abs(info.Axis-s.Axis) > 0.2 {
		t.Errorf("found %+v", info)
	}
	got, _ := volumeOf(t.Context(), t, found.Plan, 4, 7)
	leaning, _ := volumeOf(t.Context(), t, unmended.Plan, 4, 7)
	wantWithin(t, "turned upright", got, upright, 0.7*reference.RelativeL2(leaning, reference.Widen(upright)))
	rowByRow, _ := volumeOf(t.Context(), t, tryScan(t, dev, s, recon.Options{Axis: &info.Axis, Tilt: &info.Tilt, SlabRows: 1}).Plan, 4, 7)
	wantWithin(t, "row by row", rowByRow, got, 1e-6)
}

func TestCleanScansRaiseNothing(t *testing.T) {
	dev := gputest.Open(t, engine.Options{})
	for seed := range uint64(10) {
		random := rand.New(rand.NewPCG(seed, 9))
		bins, rows, angles := 48+random.IntN(80), 1+random.IntN(24), 60+random.IntN(60)
		setup := scansim.Setup{
			Object: scansim.Grains(seed, 0.4*float64(bins), rows, 12), Angles: scansim.Degrees(0, float64(180+seed%2*180)/float64(angles), angles),
			Rows: rows, Bins: bins, Axis: float64(bins)/2 - 2*random.Float64(), Photons: 3000 * math.Pow(15, random.Float64()),
			Flats: 1 + random.IntN(12), Darks: 1 + random.IntN(6), Seed: seed,
		}
		tr := tryScan(t, dev, setup.Scan(), recon.Options{Height: 8, Width: 8, FindTilt: seed%4 == 0 && rows >= 8})
		volumeOf(t.Context(), t, tr.Plan, 0, 1)
		for _, kind := range []recon.Kind{recon.ScanOpened, recon.AxisFound, recon.TiltFound} {
			delete(tr.events, kind)
		}
		if len(tr.events) > 0 || tr.Info().Tilt != 0 {
			t.Errorf("seed %d: %v, and a tilt of %v", seed, tr.events, tr.Info().Tilt)
		}
	}
}

func TestAFolderOfVersion1KeepsPlainMeansAndEveryProjection(t *testing.T) {
	dev, setup := gputest.Open(t, engine.Options{}), grainSetup(2)
	setup.Angles, setup.Axis = scansim.Degrees(0, 4, 90), 20
	s := setup.Scan()
	s.Expose(s.Flat(0), 0)
	s.Retake(7, 0.02)
	dir, tr := t.TempDir()+"/", tryScan(t, dev, s, recon.Options{Axis: &s.Axis})
	saved := must(tr.Save(t.Context(), dir, recon.SaveOptions{}))
	if fmt.Sprint(saved.Record["flats_left_out"], saved.Record["overlap_weights"]) != "[0] true" {
		t.Errorf("the record is %v", saved.Record)
	}
	var record map[string]any
	gputest.Check(t, json.Unmarshal(must(os.ReadFile(dir+"scoria-recon.json")), &record))
	record["format_version"] = 1
	delete(record["parameters"].(map[string]any), "flats_left_out")
	delete(record["parameters"].(map[string]any), "overlap_weights")
	old := t.TempDir() + "/"
	gputest.Check(t, os.WriteFile(old+"scoria-recon.json", must(json.Marshal(record)), 0o600))
	must(tr.Save(t.Context(), old, recon.SaveOptions{Resume: true}))

	mean := func(frames []float32, count, x int) (sum float64) {
		for i := range count {
			sum += float64(frames[i*s.Rows*s.Bins+x]) / float64(count)
		}
		return sum
	}
	sinogram := make([]float32, 0, 90*s.Rows*s.Bins)
	for p := range s.Angles {
		for x, count := range s.Projection(p) {
			dark := mean(s.DarkFrames, s.Darks, x)
			sinogram = append(sinogram, float32(-math.Log((float64(count)-dark)/(mean(s.FlatFrames, s.Flats, x)-dark))))
		}
	}
	want := gputest.Output[float32](t, dev, s.Rows, s.Bins, s.Bins)
	gputest.Run(t, dev, func(r *engine.Recorder) {
		rows := tomo.Sinograms(r, nil, engine.Constant(r, sinogram, 90, s.Rows, s.Bins))
		tomo.Filter(r, rows, rows, tomo.FilterOptions{Padding: tomo.EdgePadding})
		tomo.Backproject(r, want, rows, tomo.Geometry{Bins: s.Bins, Angles: s.Angles, Axis: []float64{20}}, tomo.BackprojectOptions{Circle: true})
	})
	got, _, err := arrayfile.ReadFile[float32](old)
	gputest.Check(t, err)
	wantWithin(t, "the resumed folder", got, gputest.Read(t, want), 1e-4)
}

func TestAPreviewHasTheSinogramsAndTheSearchBeneathItsCuts(t *testing.T) {
	dev, s, dir := gputest.Open(t, engine.Options{}), grainSetup(2).Scan(), t.TempDir()
	path := filepath.Join(dir, "p.png")
	must(tryScan(t, dev, s, recon.Options{}).Save(t.Context(), filepath.Join(dir, "v.npy"), recon.SaveOptions{Preview: path}))
	file := must(os.Open(path))
	defer file.Close()
	picture := must(png.Decode(file))
	grey := func(x, y int) uint32 {
		level, _, _, _ := picture.At(x, 64+8+y).RGBA()
		return level >> 8
	}
	const second, third, peak = 64 + 8, 2 * (64 + 8), 124 // the axis's place across 256 pixels
	if grey(0, 9) <= grey(30, 9) || grey(second, 9) >= grey(second+30, 9) {
		t.Error("air is not bright in the counts and dark in the line integrals")
	}
	if !slices.ContainsFunc([]int{0, 1, 2, 3, 4, 5}, func(y int) bool { return grey(third+peak, y) == 255 }) {
		t.Error("the curve has no peak at the axis")
	}
}

func TestBadChoices(t *testing.T) {
	dev := gputest.Open(t, engine.Options{})
	scan := must(recon.NewScan(recon.ScanData{Rows: 1, Bins: 4, Projections: make([]float32, 8)}))
	for want, opts := range map[string]recon.Options{
		"projections 0:3:0, want at least one within the scan's 0:2": {Projections: recon.Range{End: 3}},
		"projection 2 is to be skipped, want 0 to 1":                 {Skip: []int{2}},
		"all 2 projections":                {Skip: []int{1, 0, 1}},
		"tilt of NaN°, want -20 to 20":     {Tilt: new(math.NaN())},
		"is also to be found":              {Tilt: new(1.0), FindTilt: true},
		"wants a full turn":                {HalfAcquisition: true},
		"transmissions and line integrals": {Normalised: true, NoLog: true},
	} {
		opts.Angles = tomo.HalfTurn(2)
		_, err := recon.NewPlan(t.Context(), dev, scan, opts)
		gputest.WantError(t, err, want)
	}
}
