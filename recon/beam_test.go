package recon_test

import (
	"context"
	"errors"
	"math"
	"path/filepath"
	"slices"
	"testing"

	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/internal/files/arrayfile"
	"github.com/scoria/scoria/internal/reference"
	"github.com/scoria/scoria/internal/reference/scansim"
	"github.com/scoria/scoria/internal/testkit/gputest"
	h5 "github.com/scoria/scoria/internal/testkit/hdf5test"
	"github.com/scoria/scoria/ops/tomo"
	"github.com/scoria/scoria/recon"
)

// coneSetup has a fan of 30°, over an arc in degrees.
func coneSetup(rows int, arc float64) scansim.Setup {
	s := grainSetup(rows)
	s.Angles, s.SourceDistance, s.Photons = scansim.Degrees(17, 3, int(arc/3)), 120, 1e6
	return s
}

// withCone adds the lengths of coneSetup, whose voxels are then 50 µm.
func withCone(opts recon.Options) recon.Options {
	opts.SourceDistance, opts.DetectorDistance, opts.PixelSize = 6e-3, 18e-3, 0.2e-3
	return opts
}

func (tr *trial) slice(t *testing.T, row int) []float32 {
	t.Helper()
	slice, _ := volumeOf(t.Context(), t, tr.Plan, row, row+1)
	return slice
}

func (tr *trial) wantWarnings(t *testing.T, want ...recon.Kind) {
	t.Helper()
	var got []recon.Kind
	for _, warning := range tr.warnings {
		got = append(got, warning.Kind)
	}
	if !slices.Equal(got, want) {
		t.Errorf("warnings %v, want %v", tr.warnings, want)
	}
}

// wantObject compares a slice with the object itself, inside its cylinder.
func wantObject(t *testing.T, slice []float32, s scansim.Setup, row, tolerance float64) {
	t.Helper()
	side := int(math.Sqrt(float64(len(slice))))
	var got []float32
	var want []float64
	for i, density := range s.Object.Slice(side, row-float64(s.Rows-1)/2) {
		if math.Hypot(float64(i%side)-float64(side-1)/2, float64(i/side)-float64(side-1)/2) < s.Object.Radius-2 {
			got, want = append(got, slice[i]), append(want, density)
		}
	}
	e := reference.RelativeL2(got, want)
	t.Logf("relative error %.3g", e)
	if !(e <= tolerance) {
		t.Errorf("relative error %.3g against the object, at most %g", e, tolerance)
	}
}

func TestFanAndConeBeamsGiveTheObjectAndItsAxis(t *testing.T) {
	dev := gputest.Open(t, engine.Options{})
	for name, c := range map[string]struct {
		rows   int
		arc    float64
		adjust func(*scansim.Setup, *recon.Options)
	}{
		"a fan":          {1, 360, nil},
		"a fan's short":  {1, 213, nil},
		"a fan's 300°":   {1, 300, nil},
		"a fan's 400°":   {1, 400, nil},
		"a cone":         {21, 360, nil},
		"a cone's short": {21, 213, nil},
		"falling angles": {1, 213, func(s *scansim.Setup, _ *recon.Options) { slices.Reverse(s.Angles) }},
		"uneven steps": {1, 213, func(s *scansim.Setup, _ *recon.Options) {
			s.Angles = slices.Concat(scansim.Degrees(0, 1.5, 60), scansim.Degrees(90, 3, 43))
		}},
		"a low source": {21, 360, func(s *scansim.Setup, o *recon.Options) { s.SourceDrop, o.CentreRow = 8.5, new(18.5) }},
		"half acquisition": {9, 360, func(s *scansim.Setup, o *recon.Options) {
			s.Bins, s.Axis, o.HalfAcquisition = 42, 11.3, true
		}},
		"cropped columns": {9, 360, func(s *scansim.Setup, o *recon.Options) { s.Bins, s.Axis, o.FirstColumn = 90, 57.6, 26 }},
		"skipped angles":  {1, 213, func(_ *scansim.Setup, o *recon.Options) { o.Skip = []int{2, 30, 66} }},
	} {
		t.Run(name, func(t *testing.T) {
			setup, opts := coneSetup(c.rows, c.arc), withCone(recon.Options{})
			if c.adjust != nil {
				c.adjust(&setup, &opts)
			}
			tr, row := tryScan(t, dev, setup.Scan(), opts), c.rows*3/4
			if axis := tr.Info().Axis; math.Abs(axis-setup.Axis) > 0.15 {
				t.Errorf("the axis is at %v, want %v", axis, setup.Axis)
			}
			wantObject(t, tr.slice(t, row), setup, float64(row), 0.07)
			tr.wantWarnings(t)
		})
	}
}

func TestAConesTiltIsFoundAndMended(t *testing.T) {
	dev, setup := gputest.Open(t, engine.Options{}), coneSetup(61, 360)
	setup.Object = scansim.Grains(1, 26, 61, 30)
	want := tryScan(t, dev, setup.Scan(), withCone(recon.Options{})).slice(t, 48)
	setup.Tilt = 4
	s := setup.Scan()
	left, mended := tryScan(t, dev, s, withCone(recon.Options{})), tryScan(t, dev, s, withCone(recon.Options{FindTilt: true}))
	left.wantWarnings(t, recon.AxisLeans)
	if tilt := mended.Info().Tilt; math.Abs(tilt-4) > 0.2 {
		t.Errorf("a tilt of %v°, want 4°", tilt)
	}
	// Turning a projection blurs it a little.
	if before, after := reference.RelativeL2(left.slice(t, 48), want), reference.RelativeL2(mended.slice(t, 48), want); after > before/2 {
		t.Errorf("the error goes from %.3g to %.3g, want it halved", before, after)
	}
}

func TestAFlippedConeGivesTheUprightVolume(t *testing.T) {
	dev, setup, yes := gputest.Open(t, engine.Options{}), coneSetup(rawRows, 360), h5.Dataset{Data: []int8{1}}
	setup.Angles, setup.SourceDrop, setup.Flats, setup.Darks = scansim.Degrees(0, 2.4, rawAngles), 5, 1, 1
	s := setup.Scan()
	frames := slices.Concat(s.DarkFrames, s.FlatFrames, s.Projections)
	for frame := range slices.Chunk(frames, frameSize) {
		slices.Reverse(frame)
	}
	scan := openNXtomo(t, frames, h5.Objects{detector + "x_flipped": yes, detector + "y_flipped": yes})
	plan, kinds := planAndKinds(t, dev, scan, withCone(recon.Options{Angles: s.Angles, CentreRow: new(14.0)}))
	if axis := plan.Info().Axis; math.Abs(axis-(rawBins-1-s.Axis)) > 0.15 || slices.Contains(kinds, recon.TurnsOtherWay) {
		t.Errorf("the axis is at %v, want %v; the events are %v", axis, rawBins-1-s.Axis, kinds)
	}
	slice, _ := volumeOf(t.Context(), t, plan, 12, 13)
	wantObject(t, slice, setup, 12, 0.07)
}

func TestABinnedConeKeepsItsGeometryAndUnit(t *testing.T) {
	dev, coarse := gputest.Open(t, engine.Options{}), coneSetup(20, 360)
	coarse.SourceDrop = -6
	fine := coarse
	fine.Rows, fine.Bins, fine.Axis, fine.SourceDistance, fine.SourceDrop = 40, 128, 2*coarse.Axis+0.5, 240, -12
	fine.Object = scansim.Object{Radius: 2 * coarse.Object.Radius, Density: coarse.Object.Density / 2}
	for _, s := range coarse.Object.Spheres {
		fine.Object.Spheres = append(fine.Object.Spheres,
			scansim.Sphere{X: 2 * s.X, Y: 2 * s.Y, Z: 2 * s.Z, Radius: 2 * s.Radius, Density: s.Density / 2})
	}
	opts := withCone(recon.Options{Bin: 2, CentreRow: new(7.5), Unit: "um"})
	opts.PixelSize /= 2
	tr := tryScan(t, dev, fine.Scan(), opts)
	slice := tr.slice(t, 24)
	for i := range slice {
		slice[i] *= 50
	}
	wantObject(t, slice, coarse, 12, 0.075)

	saved, err := tr.Save(t.Context(), filepath.Join(t.TempDir(), "v.npy"), recon.SaveOptions{EndRow: 2})
	gputest.Check(t, err)
	for key, want := range map[string]any{"voxel_size_um": 50.0, "beam": "cone", "centre_row": 7.5, "source_distance_m": 6e-3} {
		if saved.Record[key] != want {
			t.Errorf("%s is %v, want %v", key, saved.Record[key], want)
		}
	}
}

func TestAConeDoesNotDependOnItsSlabsOrMemory(t *testing.T) {
	s := coneSetup(64, 360).Scan()
	opts := withCone(recon.Options{Axis: &s.Axis, Tilt: new(0.0), CentreRow: new(0.0), Height: 9})
	for _, variant := range []engine.Options{{}, {Variant: engine.Hardware, ForceStaging: true}} {
		dev, tight := gputest.Open(t, variant), opts
		whole := tryScan(t, dev, s, opts).volume(t)
		tight.MemoryBytes, tight.TempDir = 1<<20, t.TempDir()
		tr := tryScan(t, dev, s, tight)
		got, _ := volumeOf(t.Context(), t, tr.Plan, 30, 55)
		wantWithin(t, "in little memory", got, whole[30*9*64:55*9*64], 0)
		if _, spilled := tr.events[recon.RowsSpilled]; !spilled {
			t.Error("no rows went through a file")
		}
	}
}

func TestAConesSlicesReadOnlyTheRowsThatTheySee(t *testing.T) {
	dev, s := gputest.Open(t, engine.Options{}), coneSetup(41, 213).Scan()
	for row := range s.Rows {
		s.Projection(5)[row*s.Bins+9] = 0 // is counted as a repair each time that the row is read
	}
	tr := tryScan(t, dev, s, withCone(recon.Options{Axis: &s.Axis, SlabRows: 2}))
	// Slices 30 to 34 are 10 to 14 from the source's level, and are magnified by 120/152 to 120/88: rows 27.9 to 39.1.
	if _, repairs := volumeOf(t.Context(), t, tr.Plan, 30, 35); repairs.Repaired != 14 {
		t.Errorf("%d rows were read, want the 14 from 27 to 40", repairs.Repaired)
	}
}

func TestAConeIsShardedAndResumed(t *testing.T) {
	dev, s, dir := gputest.Open(t, engine.Options{}), coneSetup(12, 213).Scan(), t.TempDir()+"/"
	tr := tryScan(t, dev, s, withCone(recon.Options{}))
	_, err := tr.Save(t.Context(), dir, recon.SaveOptions{Shard: 1, Shards: 3})
	gputest.Check(t, err)
	for _, other := range []recon.Options{withCone(recon.Options{CentreRow: new(3.0)}), {PixelSize: 0.2e-3}} {
		_, err := tryScan(t, dev, s, other).Save(t.Context(), dir, recon.SaveOptions{Resume: true})
		if !errors.Is(err, recon.ErrOtherJob) {
			t.Errorf("resuming with %+v: %v, want ErrOtherJob", other, err)
		}
	}
	saved, err := tr.Save(t.Context(), dir, recon.SaveOptions{Resume: true})
	gputest.Check(t, err)
	if saved.Kept != 4 || saved.Written != 8 {
		t.Errorf("%+v, want 4 kept and 8 written", saved)
	}
	wantVolume(t, dir, tr.volume(t))
}

func TestAConeIsSavedAsIntegers(t *testing.T) {
	dev, s, dir := gputest.Open(t, engine.Options{}), coneSetup(5, 213).Scan(), t.TempDir()
	tr := tryScan(t, dev, s, withCone(recon.Options{Height: 33, Width: 31}))
	saved, err := tr.Save(t.Context(), dir+"/v.npy", recon.SaveOptions{Type: recon.Uint8, Preview: dir + "/v.png"})
	gputest.Check(t, err)
	got, _, err := arrayfile.ReadFile[float32](dir + "/v.npy")
	gputest.Check(t, err)
	ends := saved.Record["range"].([]float64)
	for i, n := range got {
		got[i] = float32(ends[0] + float64(n)*(ends[1]-ends[0])/255)
	}
	wantWithin(t, "the integers", got, tr.volume(t), 0.01)
}

func TestABeamsSweepGivesEachAxisSlice(t *testing.T) {
	dev, axes := gputest.Open(t, engine.Options{}), []float64{29, 31.5}
	for _, rows := range []int{1, 15} {
		s := coneSetup(rows, 213).Scan()
		var got, want []float32
		for _, axis := range axes {
			want = append(want, tryScan(t, dev, s, withCone(recon.Options{Axis: &axis})).slice(t, rows-1)...)
		}
		_, err := tryScan(t, dev, s, withCone(recon.Options{})).Sweep(t.Context(), func(src []float32, _ int) error {
			got = append(got, src...)
			return nil
		}, rows-1, axes)
		gputest.Check(t, err)
		wantWithin(t, "the sweep", got, want, 0)
	}
}

func TestAConeTakesTheCorrections(t *testing.T) {
	dev, setup := gputest.Open(t, engine.Options{}), coneSetup(24, 360)
	s := setup.Scan()
	// Paganin's length is sqrt(λ z δ/β / 4π), for z = 18 mm / 4. It is 1.2 voxels of 50 µm.
	s.Propagate(1.2)
	deltaOverBeta := 4 * math.Pi * 60e-6 * 60e-6 / (1.239842e-9 / 1 * 4.5e-3)
	s.Retake(40, 0)
	s.Stick(20, 21, 0.5)
	tr := tryScan(t, dev, s, withCone(recon.Options{Paganin: deltaOverBeta, Energy: 1, Rings: &tomo.RingOptions{Method: tomo.BadColumns}}))
	wantObject(t, tr.slice(t, 15), setup, 15, 0.07)
	tr.wantValue(t, recon.ProjectionsLost, "projections", []int{40})
}

func TestDoubtfulBeamsAreWarnedOf(t *testing.T) {
	dev := gputest.Open(t, engine.Options{})
	tryScan(t, dev, coneSetup(1, 180).Scan(), withCone(recon.Options{})).wantWarnings(t, recon.ArcTooShort)

	gapped := coneSetup(1, 240)
	gapped.Angles = slices.Delete(gapped.Angles, 30, 37)
	tryScan(t, dev, gapped.Scan(), withCone(recon.Options{})).wantWarnings(t, recon.AngleGap)

	for _, arc := range []float64{360, 222} {
		reversed := coneSetup(5, arc).Scan()
		for i := range reversed.Angles {
			reversed.Angles[i] *= -1
		}
		for _, axis := range []*float64{nil, &reversed.Axis} {
			tryScan(t, dev, reversed, withCone(recon.Options{Axis: axis})).wantWarnings(t, recon.TurnsOtherWay)
		}
	}
}

func TestImpossibleBeamsAreRefused(t *testing.T) {
	dev := gputest.Open(t, engine.Options{})
	for want, c := range map[string]struct {
		rows   int
		adjust func(*recon.Options)
	}{
		"source is inside the volume":      {3, func(o *recon.Options) { o.PixelSize = 1e-3 }},
		"for parallel beams":               {3, func(o *recon.Options) { o.Method = tomo.Fourier }},
		"source distance is -1m":           {3, func(o *recon.Options) { o.SourceDistance = -1 }},
		"centre row NaN":                   {3, func(o *recon.Options) { o.CentreRow = new(math.NaN()) }},
		"too far from the detector":        {3, func(o *recon.Options) { o.CentreRow = new(100.0) }},
		"no source distance":               {3, func(o *recon.Options) { o.SourceDistance, o.CentreRow = 0, new(1.0) }},
		"one sinogram is a fan":            {1, func(o *recon.Options) { o.CentreRow = new(1.0) }},
		"detector distance is not known":   {3, func(o *recon.Options) { o.DetectorDistance = 0 }},
		"pixel size is not known":          {1, func(o *recon.Options) { o.PixelSize = 0 }},
		"half acquisition wants a full":    {1, func(o *recon.Options) { o.HalfAcquisition = true }},
		"which see up to 40 detector rows": {40, func(o *recon.Options) { o.MemoryBytes, o.SlabRows = 1<<20, 40 }},
	} {
		s := coneSetup(c.rows, 213).Scan()
		scan, err := recon.NewScan(recon.ScanData{Rows: s.Rows, Bins: s.Bins, Projections: s.Projections, Flats: s.FlatFrames})
		gputest.Check(t, err)
		opts := withCone(recon.Options{Angles: s.Angles})
		c.adjust(&opts)
		_, err = recon.NewPlan(t.Context(), dev, scan, opts)
		gputest.WantError(t, err, want)
	}
}

func TestAConeStopsForItsSinkOrContext(t *testing.T) {
	dev, s := gputest.Open(t, engine.Options{}), coneSetup(12, 213).Scan()
	tr, full := tryScan(t, dev, s, withCone(recon.Options{SlabRows: 2})), errors.New("the disk is full")
	for _, failsAt := range []int{0, 10} {
		_, err := tr.Stream(t.Context(), func(_ []float32, first int) error { return map[int]error{failsAt: full}[first] }, 0, 12)
		if !errors.Is(err, full) {
			t.Errorf("a sink that fails at slice %d: %v", failsAt, err)
		}
	}
	ctx, cancel := context.WithCancel(t.Context())
	_, err := tr.Stream(ctx, func([]float32, int) error {
		cancel()
		return nil
	}, 0, 12)
	if !errors.Is(err, context.Canceled) {
		t.Errorf("after a cancel: %v", err)
	}
}
