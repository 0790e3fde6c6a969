package main

import (
	"context"
	"slices"

	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/ops/array"
	"github.com/scoria/scoria/ops/tomo"
	"github.com/scoria/scoria/pipeline"
)

var filters = []tomo.Window{tomo.RamLak, tomo.SheppLogan, tomo.Cosine, tomo.Hamming, tomo.Hann, tomo.Tukey, tomo.Lanczos}

// scene reconstructs a sinogram into the window's picture. All its programs are recorded at the start.
type scene struct {
	programs []*engine.Program     // one for each filter
	shift    engine.Param[float32] // how far the axis is from the geometry's
	frames   [framesInFlight]engine.Frame
}

func newScene(ctx context.Context, dev *engine.Device, picture engine.Image, g tomo.Geometry, data []float32) (*scene, error) {
	low, high, err := greyRange(ctx, dev, g, data)
	if err != nil {
		return nil, err
	}
	s := new(scene)
	sinogram, err := engine.Upload(ctx, dev, data, len(g.Angles), g.Bins)
	if err != nil {
		return nil, err
	}
	for _, filter := range filters {
		program, err := dev.Record(func(r *engine.Recorder) {
			rows := tomo.Filter(r, nil, sinogram, tomo.FilterOptions{Window: filter})
			shift := engine.Varying[float32](r, &s.shift)
			slice := tomo.Backproject(r, nil, rows, g, tomo.BackprojectOptions{Circle: true, AxisShift: shift})
			r.CopyToImage(picture, array.Window[uint32](r, nil, slice, low, high))
		})
		if err != nil {
			return nil, err
		}
		s.programs = append(s.programs, program)
	}
	return s, nil
}

// greyRange leaves out the darkest and brightest thousandth of a first slice.
func greyRange(ctx context.Context, dev *engine.Device, g tomo.Geometry, sinogram []float32) (low, high float32, err error) {
	fbp, err := pipeline.NewFBP(dev, g, pipeline.FBPOptions{Circle: true})
	if err != nil {
		return 0, 0, err
	}
	defer fbp.Close()
	slice := make([]float32, g.Bins*g.Bins)
	err = fbp.Run(ctx, slice, sinogram)
	slices.Sort(slice)
	return slice[len(slice)/1000], slice[len(slice)-1-len(slice)/1000], err
}

func (s *scene) draw(f frame, filter int, axisShift float64) error {
	if err := s.frames[f.slot].Release(); err != nil {
		return err
	}
	s.shift.Set(float32(axisShift))
	return s.frames[f.slot].Encode(s.programs[filter], f.handle())
}
