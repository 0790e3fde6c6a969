// Pictures draws the docs' pictures from simulated scans. Most have three panels: a sinogram with the
// flaw, its slice, and that slice with the flag that mends it.
//
// usage: go run ./tools/pictures docs/images
package main

import (
	"bytes"
	"context"
	"errors"
	"image"
	"image/png"
	"log"
	"os"
	"path/filepath"
	"slices"

	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/internal/reference/scansim"
	"github.com/scoria/scoria/ops/tomo"
	"github.com/scoria/scoria/recon"
)

// A panel is side pixels square, and shows the middle row.
const side, angles, rows, gutter = 192, 2 * side, 17, 6

var artefacts = []struct {
	name  string
	spoil func(*scansim.Scan)
	mend  recon.Options
}{
	{"zingers", func(s *scansim.Scan) { s.AddZingers(3e-4, 0.3, 1.5) }, recon.Options{Zingers: true}},
	{"bad-columns", func(s *scansim.Scan) {
		s.Object.Tubes = []scansim.Tube{{Inner: 14, Outer: 16, Density: 2 * s.Object.Density}}
		*s = *s.Scan()
		s.Stick(55, 56, 0.6)
		s.Flicker(150, 151, 0.3)
	}, recon.Options{Rings: &tomo.RingOptions{Method: tomo.BadColumns}}},
	{"stripes", func(s *scansim.Scan) {
		for bin := 25; bin < 170; bin += 13 {
			s.Stripe(bin, bin+1, 1+0.01*float64(bin%5-2))
		}
		s.Stripe(120, 138, 0.85)
	}, recon.Options{Rings: &tomo.RingOptions{Method: tomo.AllStripes, Window: 5}}},
	{"phase", func(s *scansim.Scan) { s.Propagate(1.4) },
		recon.Options{Paganin: 100, Energy: 25, DetectorDistance: 20e-3, PixelSize: 2e-6}},
}

func main() {
	log.SetFlags(0)
	if len(os.Args) != 2 {
		log.Fatal("usage: pictures FOLDER")
	}
	if err := drawAll(os.Args[1]); err != nil {
		log.Fatal("pictures: ", err)
	}
}

func drawAll(folder string) error {
	dev, err := engine.Open(engine.Options{})
	if err != nil {
		return err
	}
	defer dev.Close()
	for _, artefact := range artefacts {
		setup := scansim.Plain(5, angles, rows, side)
		setup.Photons = 3e5
		s := setup.Scan()
		artefact.spoil(s)
		flawed, flawedErr := middleSlice(dev, s, recon.Options{})
		mended, mendedErr := middleSlice(dev, s, artefact.mend)
		if err := errors.Join(flawedErr, mendedErr); err != nil {
			return err
		}

		picture := image.NewGray(image.Rect(0, 0, 3*side+2*gutter, side))
		copy(picture.Pix, bytes.Repeat([]byte{255}, len(picture.Pix)))
		density := float32(s.Object.Density)
		drawPanel(picture, 0, s.Sinograms()[rows/2*angles*side:][:angles*side], 1.5, -0.2)
		drawPanel(picture, 1, flawed, -0.5*density, 3.5*density)
		drawPanel(picture, 2, mended, -0.5*density, 3.5*density)
		var file bytes.Buffer
		if err := png.Encode(&file, picture); err != nil {
			return err
		}
		if err := os.WriteFile(filepath.Join(folder, artefact.name+".png"), file.Bytes(), 0o666); err != nil {
			return err
		}
	}
	if err := drawDemo(dev, folder); err != nil {
		return err
	}
	if err := drawBeams(dev, folder); err != nil {
		return err
	}
	if err := drawSolvers(dev, folder); err != nil {
		return err
	}
	return drawScanFlaws(dev, folder)
}

func planOf(dev *engine.Device, s *scansim.Scan, opts recon.Options) (*recon.Plan, error) {
	scan, err := recon.NewScan(recon.ScanData{Rows: s.Rows, Bins: s.Bins, Projections: s.Projections, Flats: s.FlatFrames, Darks: s.DarkFrames})
	if err != nil {
		return nil, err
	}
	opts.Angles, opts.Axis = s.Angles, &s.Axis
	return recon.NewPlan(context.Background(), dev, scan, opts)
}

func middleSlice(dev *engine.Device, s *scansim.Scan, opts recon.Options) (slice []float32, err error) {
	plan, err := planOf(dev, s, opts)
	if err != nil {
		return nil, err
	}
	_, err = plan.Stream(context.Background(), func(src []float32, _ int) error {
		slice = slices.Clone(src)
		return nil
	}, s.Rows/2, s.Rows/2+1)
	return slice, err
}

// drawPanel fits an image of side columns to a panel, by skipping rows.
func drawPanel(picture *image.Gray, panel int, values []float32, black, white float32) {
	step := len(values) / (side * side)
	for y := range side {
		for x, value := range values[y*step*side:][:side] {
			picture.Pix[picture.PixOffset(panel*(side+gutter)+x, y)] = uint8(255 * min(max((value-black)/(white-black), 0), 1))
		}
	}
}
