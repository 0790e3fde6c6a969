package main

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"slices"

	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/internal/files/preview"
	"github.com/scoria/scoria/internal/reference/scansim"
	"github.com/scoria/scoria/ops/tomo"
	"github.com/scoria/scoria/recon"
)

// drawDemo draws the middle row of the scan that scoria simulate writes: its sinogram, and its slice without and
// with the mends that make demo asks for.
func drawDemo(dev *engine.Device, folder string) error {
	s := scansim.Flawed()
	flawed, flawedErr := middleSlice(dev, s, recon.Options{})
	mended, mendedErr := middleSlice(dev, s, recon.Options{Zingers: true, Rings: &tomo.RingOptions{Method: tomo.BadColumns}})
	if err := errors.Join(flawedErr, mendedErr); err != nil {
		return err
	}
	// The panels share one grey scale, so the open beam is given the brightest grain's value.
	scale := slices.Max(mended) / float32(1.3*s.Photons)
	var counts []float32
	for y := range s.Bins {
		for _, count := range s.Projection(y * len(s.Angles) / s.Bins)[s.Rows/2*s.Bins:][:s.Bins] {
			counts = append(counts, scale*count)
		}
	}
	panel := func(data []float32) preview.Plane { return preview.Plane{Data: data, Height: s.Bins, Width: s.Bins} }
	var file bytes.Buffer
	if err := preview.WritePNG(&file, panel(counts), panel(flawed), panel(mended)); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(folder, "scan.png"), file.Bytes(), 0o666)
}
