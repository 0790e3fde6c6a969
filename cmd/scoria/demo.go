package main

import (
	"io"
	"math"
	"path/filepath"
	"slices"
	"time"

	"github.com/scoria/scoria/internal/files/arrayfile"
	"github.com/scoria/scoria/internal/files/atomicfile"
	"github.com/scoria/scoria/internal/files/preview"
	"github.com/scoria/scoria/internal/reference"
	"github.com/scoria/scoria/internal/reference/phantom"
	"github.com/scoria/scoria/ops/tomo"
	"github.com/scoria/scoria/pipeline"
)

type demoCommand struct {
	Output string `short:"o" default:"scoria-demo" placeholder:"DIR" help:"The folder for demo.png, sinogram.npy and slice.npy. Default: ${default}."`
	Force  bool   `help:"Replace existing outputs."`
}

const demoSide = 512 // angles, bins and pixels

func (c *demoCommand) Run(a *app) error {
	dev, err := a.openDevice()
	if err != nil {
		return err
	}
	defer dev.Close()
	g := tomo.Geometry{Bins: demoSide, Angles: tomo.HalfTurn(demoSide)}
	fbp, err := pipeline.NewFBP(dev, g, pipeline.FBPOptions{Circle: true}) // the corners are not seen from every angle
	if err != nil {
		return err
	}
	const axis = (demoSide - 1) / 2.0
	truth, sinogram := phantom.Head.Image(demoSide), phantom.Head.Sinogram(g.Angles, demoSide, axis)
	slice := make([]float32, len(truth))
	var elapsed time.Duration
	for range 2 { // the first run compiles the kernels
		start := time.Now()
		if err := fbp.Run(a.ctx, slice, sinogram); err != nil {
			return err
		}
		elapsed = time.Since(start)
	}
	picture := filepath.Join(c.Output, "demo.png")
	if err := c.save(picture, truth, sinogram, slice); err != nil {
		return err
	}

	exact, ties := reference.CentredScan(demoSide, g.Angles, axis, demoSide, demoSide).
		Backproject(reference.RampFilter(sinogram, demoSide, "ram-lak", false))
	for i := range exact {
		if math.Hypot(float64(i%demoSide)-axis, float64(i/demoSide)-axis) > demoSide/2 {
			exact[i] = 0
		}
	}
	arithmeticError, phantomError := reference.SliceError(slice, exact, ties), reference.RelativeL2(slice, truth)
	gups := demoSide * demoSide * demoSide / elapsed.Seconds() / 1e9
	a.notef("Reconstructed %dx%[1]d pixels from %[1]d angles on %s", demoSide, dev.Info().Name)
	a.notef("Speed: %.1f ms, %.2f billion pixel updates a second", 1e3*elapsed.Seconds(), gups)
	a.notef("Error: %.1e against the same method in float64, %.1f%% against the phantom", arithmeticError, 100*phantomError)
	a.notef("Wrote %s: the phantom, its sinogram and the reconstruction", picture)
	return a.summarize(map[string]any{
		"device": dev.Info().Name, "picture": picture, "seconds": elapsed.Seconds(), "gups": gups,
		"rel_error": arithmeticError, "phantom_error": phantomError,
	})
}

func (c *demoCommand) save(picture string, truth, sinogram, slice []float32) error {
	var batch atomicfile.Batch
	defer batch.Abort()
	if err := batch.MkdirAll(c.Output); err != nil {
		return err
	}
	for name, data := range map[string][]float32{"sinogram.npy": sinogram, "slice.npy": slice} {
		opts := arrayfile.CreateOptions{Force: c.Force, Batch: &batch}
		if err := arrayfile.Write(filepath.Join(c.Output, name), data, []int{demoSide, demoSide}, opts); err != nil {
			return err
		}
	}
	// The panels share one grey scale, which ends at the phantom's greatest density of 1.
	scaled, peak := slices.Clone(sinogram), slices.Max(sinogram)
	for i := range scaled {
		scaled[i] /= peak
	}
	panel := func(data []float32) preview.Plane {
		return preview.Plane{Data: data, Height: demoSide, Width: demoSide}
	}
	if err := batch.Write(picture, c.Force, func(w io.Writer) error {
		return preview.WritePNG(w, panel(truth), panel(scaled), panel(slice))
	}); err != nil {
		return err
	}
	return batch.Commit()
}
