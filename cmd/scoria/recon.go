package main

import (
	"fmt"

	"github.com/schollz/progressbar/v3"

	"github.com/scoria/scoria/cmd/internal/reconjob"
	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/internal/files/arrayfile"
	"github.com/scoria/scoria/recon"
)

type reconCommand struct {
	Scan   string `arg:"" help:"An NXtomo or Data Exchange file, a folder of frames, or an array of shape (angles, rows, bins) or (angles, bins)."`
	Output string `short:"o" required:"" placeholder:"OUT" help:"The volume: a .npy, .tif or .h5 file, an OME-Zarr store NAME.zarr, or DIR/ for one TIFF for each slice."`

	reconjob.Flags `embed:""`
}

func (c *reconCommand) Run(a *app) error {
	var dev *engine.Device
	defer func() { dev.Close() }()
	var bar *progressbar.ProgressBar
	display := &iterationDisplay{app: a}
	defer display.clear()
	result, err := reconjob.Job{
		Flags: c.Flags, Scan: c.Scan, Output: c.Output,
		Device: func() (_ *engine.Device, err error) {
			dev, err = a.openDevice()
			return dev, err
		},
		OnEvent: func(event recon.Event) { a.notef("%s", event) },
		OnSlices: func(done, total int) {
			if done == 0 {
				bar = a.progress(total, "slices")
			}
			_ = bar.Set(done) // a terminal that cannot be drawn on is no reason to stop
		},
		OnIteration: display.show,
	}.Run(a.ctx)
	if err != nil {
		if bar != nil {
			_ = bar.Clear()
		}
		return err
	}
	a.notef("Wrote %d slices to %s, shape %s, with the axis at %g, in %.2f s on %s.",
		result.Written, c.Output, arrayfile.FormatShape(result.Shape), result.Axis, result.Seconds, dev.Info().Name)
	if result.Kept > 0 {
		a.notef("Kept %d slices that were finished already.", result.Kept)
	}
	if result.Missing > 0 {
		a.notef("%d slices are left to other shards. scoria recon-check tells when all are there.", result.Missing)
	}
	return a.summarize(result.Summary)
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
