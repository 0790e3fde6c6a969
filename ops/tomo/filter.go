package tomo

import (
	"fmt"
	"math"

	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/ops/fft"
	"github.com/scoria/scoria/ops/internal/op"
)

// Padding says how a row is extended for the filter.
type Padding string

// The paddings.
const (
	// ZeroPadding suits an object that fits the detector. It is the default.
	ZeroPadding Padding = "zero"
	// EdgePadding repeats each end's value, which spares a wider object its bright rim.
	EdgePadding Padding = "edge"
)

// FilterOptions are the options of [Filter].
type FilterOptions struct {
	Window Window
	// Response is a frequency response to use in place of a window and the ramp, laid out as the
	// function [Response] returns it. It too is scaled by π over the number of angles.
	Response []float64
	Padding  Padding
}

// Filter convolves each row with the windowed ramp and scales it by π over the number of angles,
// ready for [Backproject]. That scale is right for angles spread evenly over a half turn or a full one.
//
// sinogram is (angles, bins) or (slices, angles, bins). dst has the same shape, and may be sinogram itself.
// A nil dst gives scratch. It returns dst.
func Filter(r *engine.Recorder, dst, sinogram *engine.Tensor[float32], opts FilterOptions) *engine.Tensor[float32] {
	c := op.Begin(r, "tomo.Filter")
	_, angles, bins := sinogramShape(c, "sinogram", sinogram)
	dst = op.Output(c, "dst", dst, sinogram.Shape()...)
	if opts.Padding != "" && opts.Padding != ZeroPadding && opts.Padding != EdgePadding {
		c.Failf("padding %q, want %s or %s", opts.Padding, ZeroPadding, EdgePadding)
	}
	if opts.Response != nil && opts.Window != "" {
		c.Failf("both a Response and the window %q, want one of them", opts.Window)
	}
	if c.Failed() {
		return dst
	}
	if opts.Window == NoFilter {
		if dst != sinogram {
			r.Copy(dst, sinogram)
		}
		return dst
	}
	response, err := opts.scaledResponse(angles, bins)
	if c.Fail(err); c.Failed() {
		return dst
	}
	return fft.FilterRows(r, dst, sinogram, engine.Constant(r, response),
		fft.FilterOptions{Length: paddedLength(bins), EdgePadding: opts.Padding == EdgePadding})
}

func (o FilterOptions) scaledResponse(angles, bins int) (scaled []float32, err error) {
	response := o.Response
	if response == nil {
		if response, err = windowedRamp(bins, o.Window); err != nil {
			return nil, err
		}
	}
	if want := paddedLength(bins)/2 + 1; len(response) != want {
		return nil, fmt.Errorf("the response has %d entries, want %d for %d bins", len(response), want, bins)
	}
	for k, gain := range response {
		if !(math.Abs(gain) < math.MaxFloat32/math.Pi) {
			return nil, fmt.Errorf("entry %d of the response is %v, want a finite float32", k, gain)
		}
		scaled = append(scaled, float32(gain*math.Pi/float64(angles)))
	}
	return scaled, nil
}
