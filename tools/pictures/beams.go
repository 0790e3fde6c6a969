package main

import (
	"bytes"
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"

	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/internal/files/preview"
	"github.com/scoria/scoria/internal/reference/scansim"
	"github.com/scoria/scoria/recon"
)

// drawBeams draws the laboratory scans that scoria simulate writes, taken as parallel beams and with their geometry.
func drawBeams(dev *engine.Device, folder string) error {
	lengths := recon.Options{
		SourceDistance: scansim.LabSourceDistance, DetectorDistance: scansim.LabDetectorDistance, PixelSize: scansim.LabPixelSize,
	}
	for name, s := range map[string]*scansim.Scan{"fan": scansim.Fan(), "cone": scansim.Cone()} {
		wrong, wrongErr := beamCut(dev, s, recon.Options{})
		right, rightErr := beamCut(dev, s, lengths)
		if err := errors.Join(wrongErr, rightErr); err != nil {
			return err
		}
		var file bytes.Buffer
		if err := preview.WritePNG(&file, wrong, right); err != nil {
			return err
		}
		if err := os.WriteFile(filepath.Join(folder, name+".png"), file.Bytes(), 0o666); err != nil {
			return err
		}
	}
	return nil
}

// beamCut returns a fan's slice, or an upright cut through a cone's volume.
func beamCut(dev *engine.Device, s *scansim.Scan, opts recon.Options) (preview.Plane, error) {
	cut := preview.Plane{Height: s.Rows, Width: s.Bins}
	plan, err := planOf(dev, s, opts)
	if err != nil {
		return cut, err
	}
	_, err = plan.Stream(context.Background(), func(src []float32, _ int) error {
		if s.Rows == 1 {
			cut.Data, cut.Height = slices.Clone(src), s.Bins
			return nil
		}
		for slice := range slices.Chunk(src, s.Bins*s.Bins) {
			cut.Data = append(cut.Data, slice[s.Bins*3/4*s.Bins:][:s.Bins]...)
		}
		return nil
	}, 0, s.Rows)
	return cut, err
}
