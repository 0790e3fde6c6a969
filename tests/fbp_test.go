package tests

import (
	"math"
	"slices"
	"testing"

	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/internal/reference"
	"github.com/scoria/scoria/internal/testkit/gputest"
	"github.com/scoria/scoria/internal/testkit/shareddata"
	"github.com/scoria/scoria/ops/tomo"
	"github.com/scoria/scoria/pipeline"
)

type fbpCase struct {
	Angles     *string
	Axis       *float64 `json:"axis_position"`
	SliceShape [2]int   `json:"slice_shape"`
	Grid       tomo.Grid
	Filter     tomo.Window
	Padding    tomo.Padding
	Tolerance  float64 `json:"tolerance_rel_l2"`
}

func TestFBPMatchesSilx(t *testing.T) {
	eachCase(t, "fbp", 24, func(t *testing.T, dir string, c fbpCase) {
		sinogram, shape := load[float32](t, dir, "sino")
		want, _ := load[float32](t, dir, "expected")
		marks, _ := load[uint8](t, dir, "ties")
		var ties []bool
		for _, mark := range marks {
			ties = append(ties, mark != 0)
		}
		g := tomo.Geometry{Bins: shape[1], Angles: tomo.HalfTurn(shape[0]), Height: c.SliceShape[0], Width: c.SliceShape[1], Grid: c.Grid}
		if c.Angles != nil {
			g.Angles, _ = load[float64](t, dir, "angles")
		}
		if c.Axis != nil {
			g.Axis = []float64{*c.Axis}
		}

		gputest.Each(t, func(t *testing.T, dev *engine.Device) {
			fbp, err := pipeline.NewFBP(dev, g, pipeline.FBPOptions{Filter: tomo.FilterOptions{Window: c.Filter, Padding: c.Padding}})
			gputest.Check(t, err)
			defer fbp.Close()
			// The GPU kernels take four slices at a time and the rest singly, so five reach both.
			copies := 1
			if dev.Info().Variant == engine.Hardware {
				copies = 5
			}
			got := make([]float32, copies*len(want))
			gputest.Check(t, fbp.Run(t.Context(), got, slices.Repeat(sinogram, copies)))
			for slice := range slices.Chunk(got, len(want)) {
				if e := reference.SliceError(slice, want, ties); e >= c.Tolerance {
					t.Fatalf("relative error %.3g, want under %g", e, c.Tolerance)
				}
			}
		})
	})
}

func TestToothHasSilxsCheckValue(t *testing.T) {
	sinogram, shape := load[float32](t, shareddata.Dir(t, "data/tomo"), "tooth_row0_repacked")
	gputest.EachDriver(t, engine.Options{}, func(t *testing.T, dev *engine.Device) {
		bins := shape[1]
		fbp, err := pipeline.NewFBP(dev, tomo.Geometry{Bins: bins, Angles: tomo.HalfTurn(shape[0]), Axis: []float64{296}}, pipeline.FBPOptions{})
		gputest.Check(t, err)
		slice := make([]float32, bins*bins)
		gputest.Check(t, fbp.Run(t.Context(), slice, sinogram))
		mean := 0.0
		for i := range 64 {
			mean += float64(slice[(340+i/8)*bins+430+i%8]) / 64
		}
		if !(math.Abs(mean-0.007705) < 1e-6) {
			t.Errorf("the mean of [340:348, 430:438] is %.7f, want 0.007705", mean)
		}
	})
}
