package main

import (
	"bytes"
	"context"
	"image"
	"image/png"
	"os"
	"path/filepath"
	"slices"

	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/internal/reference/scansim"
	"github.com/scoria/scoria/ops/tomo"
	"github.com/scoria/scoria/recon"
)

// drawSolvers follows the commands of docs/solvers.md.
func drawSolvers(dev *engine.Device, folder string) error {
	const bins, views = side / 2, 16
	slice, err := middleSlice(dev, scansim.Fan(), recon.Options{
		SourceDistance: scansim.LabSourceDistance, DetectorDistance: scansim.LabDetectorDistance, PixelSize: scansim.LabPixelSize, Bin: 2,
	})
	if err != nil {
		return err
	}
	few := &scansim.Scan{Setup: scansim.Setup{Angles: tomo.HalfTurn(views), Rows: 1, Bins: bins, Axis: (bins - 1) / 2.0}}
	if few.Projections, err = project(dev, slice, tomo.Geometry{Bins: bins, Angles: few.Angles}); err != nil {
		return err
	}
	streaked, err := middleSlice(dev, few, recon.Options{NoLog: true})
	if err != nil {
		return err
	}

	white := slices.Max(slice)
	pairs := map[string][2][]float32{"project": {slice, scaled(few.Projections, white/slices.Max(few.Projections))}}
	for _, opts := range []tomo.SolverOptions{
		{Algorithm: tomo.SIRT, Nonnegative: true}, {Algorithm: tomo.CGLS, Iterations: 12}, {Algorithm: tomo.TV, Nonnegative: true},
	} {
		solved, err := middleSlice(dev, few, recon.Options{NoLog: true, Solver: &opts})
		if err != nil {
			return err
		}
		pairs[string(opts.Algorithm)] = [2][]float32{streaked, solved}
	}
	for name, pair := range pairs {
		picture := image.NewGray(image.Rect(0, 0, 2*side+gutter, side))
		copy(picture.Pix, bytes.Repeat([]byte{255}, len(picture.Pix)))
		for panel, values := range pair {
			drawPanel(picture, panel, enlarged(values, bins), -0.15*white, white)
		}
		var file bytes.Buffer
		if err := png.Encode(&file, picture); err != nil {
			return err
		}
		if err := os.WriteFile(filepath.Join(folder, name+".png"), file.Bytes(), 0o666); err != nil {
			return err
		}
	}
	return nil
}

func project(dev *engine.Device, slice []float32, g tomo.Geometry) ([]float32, error) {
	sinogram, err := engine.Alloc[float32](dev, len(g.Angles), g.Bins)
	if err != nil {
		return nil, err
	}
	defer sinogram.Close()
	program, err := dev.Record(func(r *engine.Recorder) { tomo.Project(r, sinogram, engine.Constant(r, slice, g.Bins, g.Bins), g) })
	if err != nil {
		return nil, err
	}
	defer program.Close()
	if err := program.Run(context.Background()); err != nil {
		return nil, err
	}
	return sinogram.Download(context.Background())
}

func scaled(values []float32, factor float32) (products []float32) {
	for _, value := range values {
		products = append(products, factor*value)
	}
	return products
}

// enlarged fills a panel with an image of some width, by repeating its pixels.
func enlarged(values []float32, width int) []float32 {
	height, panel := len(values)/width, make([]float32, side*side)
	for i := range panel {
		panel[i] = values[i/side*height/side*width+i%side*width/side]
	}
	return panel
}
