package main

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"runtime/debug"
	"time"

	"github.com/schollz/progressbar/v3"

	"github.com/scoria/scoria/internal/files/arrayfile"
	"github.com/scoria/scoria/internal/files/rowcache"
	"github.com/scoria/scoria/internal/files/volume"
	"github.com/scoria/scoria/internal/units"
	"github.com/scoria/scoria/ops/tomo"
	"github.com/scoria/scoria/recon"
)

type reconCommand struct {
	Scan    string `arg:"" help:"An NXtomo or Data Exchange file, a folder of frames, or an array of shape (angles, rows, bins) or (angles, bins)."`
	Output  string `short:"o" required:"" placeholder:"OUT" help:"The volume: a .npy, .tif or .h5 file, an OME-Zarr store NAME.zarr, or DIR/ for one TIFF for each slice."`
	Force   bool   `help:"Replace existing outputs."`
	Preview string `placeholder:"PNG" help:"Also draw three orthogonal cuts, a sinogram before and after correction, and the axis search."`

	Flats      string `placeholder:"F" help:"Flat fields, in place of the scan's own."`
	FlatsAfter string `placeholder:"F" help:"Flat fields taken after the last projection."`
	Darks      string `placeholder:"F" help:"Dark fields, in place of the scan's own."`
	Monitor    bool   `help:"Divide each frame, less its dark, by the beam monitor of an NXtomo file."`
	Normalised bool   `help:"The scan holds transmissions: use no flats or darks."`
	NoLog      bool   `help:"Take no logarithm: the scan holds line integrals."`
	AirBins    int    `placeholder:"N" help:"Subtract from each row its mean over N bins of air at both ends."`

	artefactFlags `embed:""`

	Energy           positiveFlag `placeholder:"KEV" help:"The beam's energy. Default: the scan's own."`
	DetectorDistance units.Length `placeholder:"L" help:"From the axis to the detector, with its unit, as in 20mm. Default: the scan's own."`
	PixelSize        units.Length `placeholder:"L" help:"A pixel's width, with its unit, as in 0.65um. Default: the scan's own."`
	beamFlags        `embed:""`

	Axis       axisFlag  `default:"auto" placeholder:"X|auto" help:"The rotation axis's detector column, with bin centres at whole numbers. Default: auto."`
	Sweep      sweepFlag `placeholder:"A:B:STEP" help:"Make the middle row's slice for each axis from A to B inclusive, to choose among by eye."`
	flawFlags  `embed:""`
	angleFlags `embed:""`
	sliceFlags `embed:""`
	Padding    string `default:"edge" enum:"zero,edge" help:"How rows are extended for the filter: ${enum}."`
	Circle     bool   `default:"true" negatable:"" help:"Zero the pixels more than half the detector's width from the axis. On by default."`

	solverFlags `embed:""`
	outputFlags `embed:""`

	Rows     rowsFlag  `placeholder:"A:B" help:"Only the detector rows from A up to, but without, B."`
	Memory   sizeFlag  `default:"auto" placeholder:"SIZE|auto" help:"The most that buffers take, on the host and the device together. Default: two thirds of what is free."`
	TempDir  string    `placeholder:"DIR" help:"Where decompressed rows go that do not fit in memory. Default: beside the output."`
	SlabRows int       `placeholder:"N" help:"Rows on the device at a time. Default: what suits the memory."`
	Resume   bool      `help:"Finish the job in a folder."`
	Shard    shardFlag `placeholder:"I/N|slurm" help:"Make part I of N, from 0, in a shared folder. slurm takes both from srun or a job array."`
}

func (c *reconCommand) Validate() error {
	if err := cmp.Or(c.checkArtefactFlags(), c.checkOutputFlags(), c.checkBeamFlags(), c.checkSolverFlags()); err != nil {
		return err
	}
	switch continues := c.Resume || c.Shard.count > 0; {
	case c.Normalised && (c.NoLog || c.Flats != "" || c.FlatsAfter != "" || c.Darks != ""):
		return errors.New("--normalised cannot go with --no-log, --flats, --flats-after or --darks")
	case continues && c.Force:
		return errors.New("--resume and --shard keep finished slices, so they cannot go with --force")
	case continues && c.Sweep != nil:
		return errors.New("--sweep cannot go with --resume or --shard")
	}
	return c.check()
}

// heapSlackBytes is room for the garbage collector, beyond the job's buffers.
const heapSlackBytes = 128 << 20

func (c *reconCommand) Run(a *app) error {
	start := time.Now()
	var bar *progressbar.ProgressBar
	save := recon.SaveOptions{
		FirstRow: c.Rows.first, EndRow: c.Rows.end, Sweep: c.Sweep, Preview: c.Preview, Force: c.Force,
		Type: recon.SampleType(c.Dtype), Low: c.Range.low, High: c.Range.high,
		Resume: c.Resume, Shard: c.Shard.index, Shards: c.Shard.count,
		Progress: func(done, total int) {
			if done == 0 {
				bar = a.progress(total, "slices")
			}
			_ = bar.Set(done) // a terminal that cannot be drawn on is no reason to stop
		},
	}
	if err := c.checkOutputs(); err != nil {
		return err
	}
	scan, err := recon.OpenScan(c.Scan, recon.ScanOptions{Flats: c.Flats, FlatsAfter: c.FlatsAfter, Darks: c.Darks})
	if err != nil {
		return err
	}
	defer scan.Close()
	opts, err := c.options(a, scan)
	if err != nil {
		return err
	}
	if opts.Solver != nil {
		display := &iterationDisplay{app: a}
		defer display.clear()
		opts.Solver.Progress, save.Progress = display.show, nil
	}
	dev, err := a.openDevice()
	if err != nil {
		return err
	}
	defer dev.Close()
	plan, err := recon.NewPlan(a.ctx, dev, scan, opts)
	if err != nil {
		return err
	}
	info := plan.Info()
	heapBytes := max(info.MemoryBytes-info.DeviceBytes, 0) + heapSlackBytes
	defer debug.SetMemoryLimit(debug.SetMemoryLimit(int64(heapBytes)))
	saved, err := plan.Save(a.ctx, c.Output, save)
	if err != nil {
		if bar != nil {
			_ = bar.Clear()
		}
		return err
	}
	return c.report(a, saved, info, dev.Info().Name, time.Since(start).Seconds())
}

// checkOutputs refuses before the scan is opened. It also knows of the angle file, which Save does not.
func (c *reconCommand) checkOutputs() error {
	return volume.Options{
		Inputs: []string{c.Scan, c.Flats, c.FlatsAfter, c.Darks, c.Angles}, Preview: c.Preview,
		Force: c.Force, Resume: c.Resume, Shard: c.Shard.index, Shards: c.Shard.count,
	}.Check(c.Output)
}

func (c *reconCommand) options(a *app, scan *recon.Scan) (opts recon.Options, err error) {
	opts = recon.Options{
		Axis: c.Axis.given, Monitor: c.Monitor, Normalised: c.Normalised, NoLog: c.NoLog, AirBins: c.AirBins, Method: tomo.Method(c.Method),
		Filter: tomo.FilterOptions{Window: tomo.Window(c.Filter), Padding: tomo.Padding(c.Padding)},
		Height: c.SliceShape.height, Width: c.SliceShape.width, Grid: tomo.Grid(c.Grid), NoCircle: !c.Circle,
		Energy: float64(c.Energy), DetectorDistance: float64(c.DetectorDistance), PixelSize: float64(c.PixelSize),
		MemoryBytes: int(c.Memory), SlabRows: c.SlabRows, OnEvent: a.tell,
		TempDir: cmp.Or(c.TempDir, rowcache.DirBeside(c.Output)), // the survey has no output to go by
	}
	c.setArtefactOptions(&opts)
	c.setOutputOptions(&opts)
	c.setFlawOptions(&opts)
	c.setBeamOptions(&opts)
	c.setSolverOptions(&opts, c.findings)
	var note string
	if opts.Angles, note, err = c.angles(a, scan); note != "" {
		a.notef("%s", note)
	}
	return opts, err
}

// angles returns the angles that the flags give, or else the scan's own, with a note on what was assumed.
func (c *reconCommand) angles(a *app, scan *recon.Scan) (radians []float64, note string, err error) {
	if c.Angles != "" {
		return scan.ReadAngles(c.Angles, c.AngleUnit.String())
	}
	if c.AngleRange == "" && !c.Endpoint {
		switch radians, note, err = scan.Angles(c.AngleUnit.String()); {
		case err == nil || errors.Is(err, recon.ErrAngleUnit):
			return radians, note, err
		case !errors.Is(err, recon.ErrNoAngles):
			return nil, "", fmt.Errorf("%w; --angles or --angle-range can stand in for the scan's own angles", err)
		}
		note = "The scan records no angles, so they are taken as even steps over 0:180 degrees. See --angles and --angle-range."
	}
	projections, _, _ := scan.Shape()
	radians, _, err = c.radians(a, projections)
	return radians, note, err
}

func (c *reconCommand) report(a *app, saved recon.Saved, info recon.Info, device string, seconds float64) error {
	a.notef("Wrote %d slices to %s, shape %s, with the axis at %g, in %.2f s on %s.",
		saved.Written, c.Output, arrayfile.FormatShape(saved.Shape), saved.Axis, seconds, device)
	if saved.Kept > 0 {
		a.notef("Kept %d slices that were finished already.", saved.Kept)
	}
	if saved.Missing > 0 {
		a.notef("%d slices are left to other shards. scoria recon-check tells when all are there.", saved.Missing)
	}
	summary := c.findings
	maps.Copy(summary, saved.Record)
	maps.Copy(summary, map[string]any{
		"output": c.Output, "shape": saved.Shape, "seconds": seconds, "axis_doubt": info.AxisDoubt,
		"written": saved.Written, "kept": saved.Kept, "missing": saved.Missing, "clipped_voxels": saved.Clipped,
		"repaired_pixels": saved.Repairs.Repaired, "isolated_pixels": saved.Repairs.Isolated,
	})
	return a.summarize(summary)
}

type reconCheckCommand struct {
	Folder string `arg:"" name:"dir" help:"The folder or .zarr store that was given to recon -o."`
}

func (c *reconCheckCommand) Run(a *app) error {
	status, err := recon.CheckFolder(c.Folder)
	if err != nil {
		return err
	}
	if err := a.summarize(map[string]any{
		"complete": len(status.Missing) == 0, "slices": status.Slices, "missing": append([]string{}, status.Missing...),
		"axis": status.Axis, "run_id": status.RunID,
	}); err != nil {
		return err
	}
	if len(status.Missing) > 0 {
		return fmt.Errorf("%s lacks %d of its %d slices, from %s on; run recon again with --resume",
			c.Folder, len(status.Missing), status.Slices, status.Missing[0])
	}
	a.notef("%s is complete: %d slices, with the axis at %g.", c.Folder, status.Slices, status.Axis)
	return nil
}
