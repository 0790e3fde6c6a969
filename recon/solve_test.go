package recon_test

import (
	"context"
	"errors"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"testing"

	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/internal/files/arrayfile"
	"github.com/scoria/scoria/internal/reference"
	"github.com/scoria/scoria/internal/reference/scansim"
	"github.com/scoria/scoria/internal/testkit/gputest"
	"github.com/scoria/scoria/ops/tomo"
	"github.com/scoria/scoria/recon"
)

// sparseScan has few angles, over a full turn. A source distance of 0 makes its beam parallel.
func sparseScan(rows int, axis, sourceDistance float64) *scansim.Scan {
	return scansim.Setup{
		Object: scansim.Grains(3, 17, rows, 4), Angles: scansim.Degrees(0, 360.0/11, 11), Rows: rows, Bins: 44,
		Axis: axis, SourceDistance: sourceDistance, Photons: 1e5, Flats: 2, Darks: 2, Seed: 1,
	}.Scan()
}

func tryToSolve(t *testing.T, dev *engine.Device, s *scansim.Scan, opts recon.Options) (*recon.Plan, error) {
	t.Helper()
	scan, err := recon.NewScan(recon.ScanData{
		Rows: s.Rows, Bins: s.Bins, Projections: s.Projections, Flats: s.FlatFrames, Darks: s.DarkFrames,
	})
	gputest.Check(t, err)
	opts.Angles, opts.Axis = s.Angles, &s.Axis
	if s.SourceDistance != 0 {
		opts.SourceDistance, opts.DetectorDistance, opts.PixelSize = s.SourceDistance*1e-4, s.SourceDistance*1e-4, 2e-4
	}
	return recon.NewPlan(t.Context(), dev, scan, opts)
}

func solved(t *testing.T, dev *engine.Device, s *scansim.Scan, opts recon.Options) []float32 {
	t.Helper()
	volume, _ := volumeOf(t.Context(), t, must(tryToSolve(t, dev, s, opts)), 0, s.Rows)
	return volume
}

func truthOf(s *scansim.Scan, side int) (volume []float64) {
	for row := range s.Rows {
		volume = append(volume, s.Object.Slice(side, float64(row)-float64(s.Rows-1)/2)...)
	}
	return volume
}

func solverDevice(t *testing.T) *engine.Device {
	return gputest.Open(t, engine.Options{Device: gputest.Drivers[0]})
}

// The cylinder is taller than the detector, so a cone's outer slices are right only if the solver's volume is too.
func TestSolversBeatBackprojectionOnFewAngles(t *testing.T) {
	dev := solverDevice(t)
	for name, s := range map[string]*scansim.Scan{
		"parallel": sparseScan(2, 22.3, 0), "fan": sparseScan(1, 22.3, 70), "cone": sparseScan(6, 22.3, 70),
	} {
		truth := truthOf(s, s.Bins)
		plain := reference.RelativeL2(solved(t, dev, s, recon.Options{}), truth)
		for algorithm, opts := range map[tomo.Algorithm]tomo.SolverOptions{
			tomo.SIRT: {Iterations: 25, Nonnegative: true}, tomo.CGLS: {Iterations: 8}, tomo.TV: {Iterations: 40},
		} {
			opts.Algorithm = algorithm
			e := reference.RelativeL2(solved(t, dev, s, recon.Options{Solver: &opts}), truth)
			t.Logf("%s, %s: %.3g against %.3g", name, algorithm, e, plain)
			if !(e < 0.8*plain) {
				t.Errorf("%s, %s: an error of %.3g, and backprojection's is %.3g", name, algorithm, e, plain)
			}
		}
	}
}

func TestASolversSmallSliceIsPartOfTheWhole(t *testing.T) {
	dev, s, solver := solverDevice(t), sparseScan(1, 21.5, 0), &tomo.SolverOptions{Iterations: 5}
	whole := solved(t, dev, s, recon.Options{Solver: solver})
	var want []float32
	for y := range 10 {
		want = append(want, whole[(17+y)*44+14:][:16]...)
	}
	if e := reference.RelativeL2(solved(t, dev, s, recon.Options{Solver: solver, Height: 10, Width: 16}), want); e > 1e-6 {
		t.Errorf("it differs by %.3g", e)
	}
}

func TestASolverTakesAnObjectWiderThanTheCircle(t *testing.T) {
	setup := sparseScan(1, 9.2, 0).Setup
	setup.Object, setup.Angles = scansim.Grains(3, 30, 1, 4), scansim.Degrees(0, 4, 90)
	s := setup.Scan()
	truth, got := truthOf(s, s.Bins), solved(t, solverDevice(t), s, recon.Options{Solver: &tomo.SolverOptions{Algorithm: tomo.CGLS, Iterations: 10}})
	for i := range truth {
		if math.Hypot(float64(i%44)-21.5, float64(i/44)-21.5) > 22 {
			truth[i] = 0
		}
	}
	if e := reference.RelativeL2(got, truth); e > 0.08 {
		t.Errorf("an error of %.3g", e)
	}
}

func TestASolverLeavesLostProjectionsOut(t *testing.T) {
	dev, s, solver := solverDevice(t), sparseScan(2, 22.3, 0), &tomo.SolverOptions{Iterations: 5}
	want := solved(t, dev, s, recon.Options{Solver: solver, Projections: recon.Range{End: 8}})
	s.Retake(8, 0)
	if e := reference.RelativeL2(solved(t, dev, s, recon.Options{Solver: solver, Skip: []int{9, 10}}), want); e > 1e-5 {
		t.Errorf("it differs by %.3g from a scan without them", e)
	}
}

func TestATVWeightMeansTheSameInAnyUnit(t *testing.T) {
	dev, s := solverDevice(t), sparseScan(1, 22.3, 0)
	var chosen float64
	opts := recon.Options{Solver: &tomo.SolverOptions{Algorithm: tomo.TV, Iterations: 30}, PixelSize: 1e-6, Unit: "mm"}
	opts.OnEvent = func(event recon.Event) {
		if event.Kind == recon.Solved {
			chosen, _ = event.Values["tv_weight"].(float64)
		}
	}
	want := solved(t, dev, s, opts)
	opts.Solver.TVWeight = chosen
	if e := reference.RelativeL2(solved(t, dev, s, opts), want); opts.Solver.TVWeight == 0 || e > 1e-4 {
		t.Errorf("the weight %v, given again, differs by %.3g", opts.Solver.TVWeight, e)
	}
	opts.Unit = ""
	perPixel := solved(t, dev, s, opts)
	for i := range perPixel {
		perPixel[i] *= 1000
	}
	if e := reference.RelativeL2(perPixel, want); e > 1e-4 {
		t.Errorf("without the unit it differs by %.3g", e)
	}
}

func TestSolvedFoldersResumeAndShard(t *testing.T) {
	dev := solverDevice(t)
	for shards, s := range map[int]*scansim.Scan{3: sparseScan(11, 22.3, 0), 1: sparseScan(4, 22.3, 70)} {
		opts := recon.Options{Solver: &tomo.SolverOptions{Algorithm: tomo.CGLS, Iterations: 3}}
		want, dir := solved(t, dev, s, opts), t.TempDir()
		plan := must(tryToSolve(t, dev, s, opts))
		for shard := range shards {
			must(plan.Save(t.Context(), dir, recon.SaveOptions{Shard: shard, Shards: shards}))
		}
		gputest.Check(t, os.Remove(filepath.Join(dir, "slice_00002.tif")))
		if saved := must(plan.Save(t.Context(), dir, recon.SaveOptions{Resume: true})); saved.Written != 1 {
			t.Errorf("resuming wrote %d slices, want 1", saved.Written)
		}
		if got, _, err := arrayfile.ReadFile[float32](dir); err != nil || !slices.Equal(got, want) {
			t.Errorf("the folder differs from one run by %.3g (%v)", reference.RelativeL2(got, want), err)
		}
		opts.Solver.Iterations++
		for _, other := range []recon.Options{opts, {}} {
			if _, err := must(tryToSolve(t, dev, s, other)).Save(t.Context(), dir, recon.SaveOptions{Resume: true}); !errors.Is(err, recon.ErrOtherJob) {
				t.Errorf("resuming with another solver: %v", err)
			}
		}
	}
}

func TestAConeIsSolvedOnceForIntegerSamples(t *testing.T) {
	dev, s, heard := solverDevice(t), sparseScan(4, 22.3, 70), 0
	opts := recon.Options{Solver: &tomo.SolverOptions{Iterations: 3}}
	want := solved(t, dev, s, opts)[44*44:][:2*44*44]
	opts.Solver.Progress = func(tomo.SolverProgress) { heard++ }
	dir := t.TempDir()
	path, save := filepath.Join(dir, "v.npy"), recon.SaveOptions{Type: recon.Uint16, FirstRow: 1, EndRow: 3, Preview: filepath.Join(dir, "v.png")}
	ends, _ := must(must(tryToSolve(t, dev, s, opts)).Save(t.Context(), path, save)).Record["range"].([]float64)
	got, _, err := arrayfile.ReadFile[float64](path)
	gputest.Check(t, err)
	for i := range got {
		got[i] = ends[0] + got[i]*(ends[1]-ends[0])/65535
	}
	if e := reference.RelativeL2(got, want); e > 1e-3 || heard != 3 {
		t.Errorf("the samples differ by %.3g, after %d iterations", e, heard)
	}
}

func TestASolverTellsItsProgressAndStops(t *testing.T) {
	dev, s := solverDevice(t), sparseScan(5, 22.3, 0)
	var done []float64
	opts := recon.Options{SlabRows: 2, Solver: &tomo.SolverOptions{Iterations: 2, Progress: func(p tomo.SolverProgress) {
		done = append(done, p.Done)
	}}}
	if solved(t, dev, s, opts); !slices.Equal(done, []float64{0.2, 0.4, 0.6, 0.8, 0.9, 1}) {
		t.Errorf("the shares done were %v", done)
	}

	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	opts.Solver = &tomo.SolverOptions{Iterations: 1_000_000, Progress: func(tomo.SolverProgress) { cancel() }}
	dir := t.TempDir()
	_, err := must(tryToSolve(t, dev, s, opts)).Save(ctx, filepath.Join(dir, "v.npy"), recon.SaveOptions{})
	if left, _ := os.ReadDir(dir); !errors.Is(err, context.Canceled) || len(left) > 0 {
		t.Errorf("%v, and it left %v", err, left)
	}
}

func TestAConeFitsInTheMemoryThatItsRefusalNames(t *testing.T) {
	setup := sparseScan(20, 22.3, 40).Setup
	setup.Angles = scansim.Degrees(0, 4, 90)
	dev, s := solverDevice(t), setup.Scan()
	scan := must(recon.NewScan(recon.ScanData{Rows: s.Rows, Bins: s.Bins, Projections: s.Projections, Flats: s.FlatFrames, Darks: s.DarkFrames}))
	opts := recon.Options{
		Angles: s.Angles, SourceDistance: 4e-3, DetectorDistance: 4e-3, PixelSize: 2e-4,
		Solver: &tomo.SolverOptions{Algorithm: tomo.TV}, MemoryBytes: 1 << 20,
	}
	_, err := recon.NewPlan(t.Context(), dev, scan, opts)
	if !errors.Is(err, recon.ErrConeMemory) {
		t.Fatalf("%v, want ErrConeMemory", err)
	}
	mebibytes := must(strconv.Atoi(regexp.MustCompile(`needs (\d+) MiB`).FindStringSubmatch(err.Error())[1]))
	for spare, want := range map[int]error{-1: recon.ErrConeMemory, 0: nil} {
		opts.MemoryBytes = (mebibytes + spare) << 20
		if _, err := recon.NewPlan(t.Context(), dev, scan, opts); !errors.Is(err, want) {
			t.Errorf("with %d MiB of the %d that it needs: %v", mebibytes+spare, mebibytes, err)
		}
	}
}

func TestWhatASolverRefuses(t *testing.T) {
	dev, cone, solver := solverDevice(t), sparseScan(4, 22.3, 700), new(tomo.SolverOptions)
	for want, opts := range map[string]recon.Options{
		"has no filter":      {Solver: solver, Filter: tomo.FilterOptions{Window: tomo.Hann}},
		"-2 iterations":      {Solver: &tomo.SolverOptions{Iterations: -2}},
		"use NoCircle":       {Solver: &tomo.SolverOptions{Circle: true}},
		"all at once, needs": {Solver: solver, Height: 400, Width: 400, MemoryBytes: 2 << 20},
	} {
		_, err := tryToSolve(t, dev, cone, opts)
		if gputest.WantError(t, err, want); opts.MemoryBytes > 0 && !errors.Is(err, recon.ErrMemory) {
			t.Errorf("%v, want ErrMemory", err)
		}
	}
	plan := must(tryToSolve(t, dev, cone, recon.Options{Solver: solver}))
	_, err := plan.Save(t.Context(), t.TempDir(), recon.SaveOptions{Shards: 2})
	gputest.WantError(t, err, "cannot be cut into shards")
	_, err = plan.Save(t.Context(), t.TempDir(), recon.SaveOptions{Sweep: []float64{20, 21}})
	gputest.WantError(t, err, "a sweep is by filtered backprojection")
}
