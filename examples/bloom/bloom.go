//go:build cgo

package main

//go:generate go run ../../tools/spvgen .

import (
	"context"
	"embed"
	"errors"
	"math"

	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/ops/array"
	"github.com/scoria/scoria/ops/fft"
)

//go:embed *.spv
var shaders embed.FS

func kernel(name string) engine.Kernel {
	code, _ := shaders.ReadFile(name + ".spv") // Record reports a missing one
	return engine.Kernel{Name: name, SPIRV: code}
}

// radius is the glow's, in pixels. A wider one costs only its margin.
const radius = 24

// bloom turns a scene of linear light into a picture for a display. Closing its device frees it.
type bloom struct {
	program      *engine.Program
	strength     engine.Param[float32] // the share of the light that is scattered
	compensation engine.Param[float32] // in stops
}

func newBloom(ctx context.Context, dev *engine.Device, display, scene engine.Image) (*bloom, error) {
	// The black margin keeps the glow from wrapping round, and makes the lengths ones that transform fast.
	width, height := (scene.Width+radius+63)/64*64, (scene.Height+radius+63)/64*64
	size := [2]int{width, height}
	plan, planErr := fft.NewPlan[float32, complex64](ctx, dev, []int{3, height, width}, fft.Options{Axes: []int{1, 2}})
	glow, glowErr := glowSpectrum(ctx, dev, height, width)
	if err := errors.Join(planErr, glowErr); err != nil {
		return nil, err
	}

	b := new(bloom)
	var err error
	b.program, err = dev.Record(func(r *engine.Recorder) {
		planes := engine.Scratch[float32](r, 3, height, width)
		r.Dispatch(kernel("unpack"), size[:], size, planes, scene.Sampled(engine.Nearest, engine.ZeroEdge))
		spectra := plan.Forward(r, nil, planes)
		r.Dispatch(kernel("scatter"), engine.Grid{glow.Len(), 3}, []any{glow.Len(), &b.strength}, spectra, glow)
		plan.Inverse(r, planes, spectra)

		stops, bins := engine.Scratch[float32](r, scene.Shape()...), array.Bins{Count: 1024, Low: -16, High: 16}
		r.Dispatch(kernel("meter"), scene.Grid(), []any{size, scene.Grid(), bins.Low, bins.High}, stops, planes)
		median := array.Quantiles(r, nil, array.Histogram(r, nil, stops, bins), bins, 0.5)
		r.Dispatch(kernel("expose"), display.Grid(), []any{size, &b.compensation}, display, planes, median)
	})
	return b, err
}

// glowAt is how much of a point's light lands at an offset from it, but for a factor.
func glowAt(x, y int) float64 {
	distance := math.Hypot(float64(x), float64(y))
	return max(1-distance/radius, 0) / (4 + distance*distance)
}

// glowSpectrum transforms the glow of a point at the origin, scaled so that no light is gained or lost.
func glowSpectrum(ctx context.Context, dev *engine.Device, height, width int) (*engine.Tensor[complex64], error) {
	plan, err := fft.NewPlan[float32, complex64](ctx, dev, []int{height, width}, fft.Options{})
	if err != nil {
		return nil, err
	}
	defer plan.Close()
	weights, spectrum := make([]float32, height*width), make([]complex64, height*(width/2+1))
	for i := range weights {
		x, y := i%width, i/width
		weights[i] = float32(glowAt(min(x, width-x), min(y, height-y)))
	}
	if err := plan.RunForward(ctx, spectrum, weights); err != nil {
		return nil, err
	}
	total := spectrum[0]
	for i := range spectrum {
		spectrum[i] /= total
	}
	return engine.Upload(ctx, dev, spectrum)
}
