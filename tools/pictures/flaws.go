package main

import (
	"bytes"
	"context"
	"math"
	"os"
	"path/filepath"
	"slices"

	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/internal/files/preview"
	"github.com/scoria/scoria/internal/reference/scansim"
	"github.com/scoria/scoria/recon"
)

// drawScanFlaws draws pictures of two panels: the top slice without a mend, and with it.
func drawScanFlaws(dev *engine.Device, folder string) error {
	const bins, axis = 160, 79.5
	setup := scansim.Setup{
		Object: scansim.Grains(5, 70, 1, 14), Angles: scansim.Degrees(0, 0.75, 240),
		Rows: 1, Bins: bins, Axis: axis, Photons: 30000, Flats: 8, Darks: 4,
	}
	hot, lost := setup.Scan(), setup.Scan()
	hot.Flat(1)[50], hot.Flat(4)[125] = 65535, 65535
	for _, projection := range []int{30, 100, 190} {
		lost.Retake(projection, 0.003)
	}
	offset, leaning := setup, setup
	offset.Angles, offset.Bins = scansim.Degrees(0, 0.75, 480), 96
	leaning.Object, leaning.Rows, leaning.Tilt = scansim.Grains(5, 70, 81, 60), 81, 3
	half, tilted := offset.Scan(), leaning.Scan()

	type panel struct {
		scan *scansim.Scan
		opts recon.Options
	}
	for name, panels := range map[string][2]panel{
		"flats":            {{plainIntegrals(hot), recon.Options{NoLog: true}}, {scan: hot}},
		"lost":             {{plainIntegrals(lost), recon.Options{NoLog: true}}, {scan: lost}},
		"half-acquisition": {{scan: half}, {half, recon.Options{HalfAcquisition: true}}},
		"tilt":             {{scan: tilted}, {tilted, recon.Options{Tilt: &tilted.Tilt}}},
	} {
		var planes []preview.Plane
		for _, p := range panels {
			plane, err := topSlice(dev, p.scan, p.opts)
			if err != nil {
				return err
			}
			planes = append(planes, plane)
		}
		var file bytes.Buffer
		if err := preview.WritePNG(&file, planes...); err != nil {
			return err
		}
		if err := os.WriteFile(filepath.Join(folder, name+".png"), file.Bytes(), 0o666); err != nil {
			return err
		}
	}
	return nil
}

// plainIntegrals corrects a scan of one row with the plain mean of its flats, which recon cannot be asked to do.
func plainIntegrals(s *scansim.Scan) *scansim.Scan {
	beam, plain := make([]float32, s.Bins), &scansim.Scan{Setup: s.Setup}
	for i, count := range s.FlatFrames {
		beam[i%s.Bins] += (count - scansim.DarkLevel) / float32(s.Flats)
	}
	for i, count := range s.Projections {
		passed := (count - scansim.DarkLevel) / beam[i%s.Bins]
		plain.Projections = append(plain.Projections, float32(-math.Log(float64(passed))))
	}
	return plain
}

// topSlice is an eighth of the way down the detector.
func topSlice(dev *engine.Device, s *scansim.Scan, opts recon.Options) (slice preview.Plane, err error) {
	scan, err := recon.NewScan(recon.ScanData{Rows: s.Rows, Bins: s.Bins, Projections: s.Projections, Flats: s.FlatFrames, Darks: s.DarkFrames})
	if err != nil {
		return slice, err
	}
	opts.Angles, opts.Axis = s.Angles, &s.Axis
	plan, err := recon.NewPlan(context.Background(), dev, scan, opts)
	if err != nil {
		return slice, err
	}
	_, err = plan.Stream(context.Background(), func(src []float32, _ int) error {
		slice = preview.Plane{Data: slices.Clone(src), Height: plan.Info().Height, Width: plan.Info().Width}
		return nil
	}, s.Rows/8, s.Rows/8+1)
	return slice, err
}
