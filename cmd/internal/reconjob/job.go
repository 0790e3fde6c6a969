package reconjob

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"time"

	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/internal/files/angles"
	"github.com/scoria/scoria/internal/files/rowcache"
	"github.com/scoria/scoria/internal/files/volume"
	"github.com/scoria/scoria/ops/tomo"
	"github.com/scoria/scoria/recon"
)

// Job is one reconstruction. Its functions may be called from any goroutine.
type Job struct {
	Flags
	Scan, Output string

	// Arrays, AngleValues and Sink stand in for the files of the same parts. The angles are in radians, unless the
	// flags give another unit.
	Arrays      recon.ScanArrays
	AngleValues []float64
	Sink        func(samples []byte, first int, shape []int) error

	// Device is called once the scan and the output have been checked. The caller closes the device.
	Device  func() (*engine.Device, error)
	OnEvent func(recon.Event)
	// OnSlices hears of the progress, or with a solver OnIteration does.
	OnSlices    func(done, total int)
	OnIteration func(tomo.SolverProgress)
}

// Result is what a job did.
type Result struct {
	recon.Saved
	Seconds float64
	// Summary is the output's record, with what the run found after it had written that.
	Summary map[string]any
}

// Run reconstructs. If ctx ends it stops at the next slab, and leaves no half-written file.
func (j Job) Run(ctx context.Context) (Result, error) {
	start := time.Now()
	if err := j.checkOutputs(); err != nil {
		return Result{}, err
	}
	scan, err := recon.OpenScanArrays(j.Scan, recon.ScanOptions{Flats: j.Flats, FlatsAfter: j.FlatsAfter, Darks: j.Darks}, j.Arrays)
	if err != nil {
		return Result{}, err
	}
	defer scan.Close()
	opts, save := j.options(), j.saveOptions()
	if opts.Angles, err = j.angles(scan); err != nil {
		return Result{}, err
	}
	if opts.Solver != nil {
		opts.Solver.Progress, save.Progress = j.OnIteration, nil
	}
	dev, err := j.Device()
	if err != nil {
		return Result{}, err
	}
	plan, err := recon.NewPlan(ctx, dev, scan, opts)
	if err != nil {
		return Result{}, err
	}
	info := plan.Info()
	restore := limitHeap(max(info.MemoryBytes-info.DeviceBytes, 0))
	defer restore()
	saved, err := plan.Save(ctx, j.Output, save)
	if err != nil {
		return Result{}, err
	}

	result := Result{Saved: saved, Seconds: time.Since(start).Seconds(), Summary: j.findings}
	maps.Copy(result.Summary, saved.Record)
	maps.Copy(result.Summary, map[string]any{
		"output": j.Output, "shape": saved.Shape, "seconds": result.Seconds, "axis_doubt": info.AxisDoubt,
		"written": saved.Written, "kept": saved.Kept, "missing": saved.Missing, "clipped_voxels": saved.Clipped,
		"repaired_pixels": saved.Repairs.Repaired, "isolated_pixels": saved.Repairs.Isolated,
	})
	return result, nil
}

// checkOutputs refuses before the scan is opened. It also knows of the angle file, which Save does not.
func (j *Job) checkOutputs() error {
	return volume.Options{
		Inputs: []string{j.Scan, j.Flats, j.FlatsAfter, j.Darks, j.Angles}, Preview: j.Preview, Sink: j.Sink,
		Force: j.Force, Resume: j.Resume, Shard: j.Shard.index, Shards: j.Shard.count,
	}.Check(j.Output)
}

func (j *Job) options() recon.Options {
	opts := recon.Options{
		Axis: j.Axis.given, Monitor: j.Monitor, Normalised: j.Normalised, NoLog: j.NoLog, AirBins: j.AirBins, Method: tomo.Method(j.Method),
		Filter: tomo.FilterOptions{Window: tomo.Window(j.Filter), Padding: tomo.Padding(j.Padding)},
		Height: j.SliceShape.height, Width: j.SliceShape.width, Grid: tomo.Grid(j.Grid), NoCircle: !j.Circle,
		Energy: float64(j.Energy), DetectorDistance: float64(j.DetectorDistance), PixelSize: float64(j.PixelSize),
		MemoryBytes: int(j.Memory), SlabRows: j.SlabRows, OnEvent: j.tell,
		TempDir: j.TempDir,
	}
	j.setArtefactOptions(&opts)
	j.setOutputOptions(&opts)
	j.setFlawOptions(&opts)
	j.setBeamOptions(&opts)
	j.setSolverOptions(&opts, j.findings)
	if j.Sink == nil { // the survey has no output to go by
		opts.TempDir = cmp.Or(j.TempDir, rowcache.DirBeside(j.Output))
	}
	return opts
}

func (j *Job) saveOptions() recon.SaveOptions {
	return recon.SaveOptions{
		FirstRow: j.Rows.first, EndRow: j.Rows.end, Sweep: j.Sweep, Preview: j.Preview, Force: j.Force,
		Type: recon.SampleType(j.Dtype), Low: j.Range.low, High: j.Range.high,
		Resume: j.Resume, Shard: j.Shard.index, Shards: j.Shard.count, Progress: j.OnSlices, Sink: j.Sink,
	}
}

func (j *Job) tell(event recon.Event) { j.OnEvent(Mended(event)) }

// noteAngles tells what was assumed about the angles, if anything.
func (j *Job) noteAngles(note string) {
	if note != "" {
		j.tell(recon.Event{Kind: recon.AngleUnit, Message: note})
	}
}

// angles returns those that are given, or else the scan's own.
func (j *Job) angles(scan *recon.Scan) ([]float64, error) {
	ranged := j.AngleRange != "" || j.Endpoint
	switch {
	case j.AngleValues != nil && (ranged || j.Angles != ""):
		return nil, errors.New("the angles are given as numbers, so they cannot go with --angles, --angle-range or --endpoint")
	case j.AngleValues != nil:
		resolved, err := angles.List{Values: j.AngleValues}.Resolve(cmp.Or(j.AngleUnit, angles.Radians))
		return resolved.Radians, err
	case j.Angles != "":
		radians, note, err := scan.ReadAngles(j.Angles, j.AngleUnit.String())
		j.noteAngles(note)
		return radians, err
	case !ranged:
		switch radians, note, err := scan.Angles(j.AngleUnit.String()); {
		case err == nil || errors.Is(err, recon.ErrAngleUnit):
			j.noteAngles(note)
			return radians, err
		case !errors.Is(err, recon.ErrNoAngles):
			return nil, fmt.Errorf("%w; --angles or --angle-range can stand in for the scan's own angles", err)
		}
		j.noteAngles("The scan records no angles, so they are taken as even steps over 0:180 degrees. See --angles and --angle-range.")
	}
	projections, _, _ := scan.Shape()
	return angles.ParseRange(cmp.Or(j.AngleRange, "0:180"), projections, j.Endpoint)
}
