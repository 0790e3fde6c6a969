package fft_test

import (
	"slices"
	"testing"

	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/internal/reference"
	"github.com/scoria/scoria/internal/testkit/gputest"
	"github.com/scoria/scoria/ops/fft"
)

func filterRows(t *testing.T, dev *engine.Device, inPlace bool, rows []float32, opts fft.FilterOptions, shape ...int) []float32 {
	t.Helper()
	src, response := gputest.Input(t, dev, rows, shape...), gputest.Input(t, dev, noise[float32](opts.Length/2+1))
	dst := src
	if !inPlace {
		dst = gputest.Output[float32](t, dev, shape...)
	}
	gputest.Run(t, dev, func(r *engine.Recorder) { fft.FilterRows(r, dst, src, response, opts) })
	return gputest.Read(t, dst)
}

func checkFilter(t *testing.T, dev *engine.Device, inPlace bool, opts fft.FilterOptions, shape ...int) {
	t.Helper()
	rows := noise[float32](count(shape))
	want := reference.FilterRows(rows, noise[float32](opts.Length/2+1), shape[len(shape)-1], opts.Length, opts.EdgePadding)
	if e := reference.RelativeL2(filterRows(t, dev, inPlace, rows, opts, shape...), want); e > 1e-6 {
		t.Errorf("shape %v, %+v: relative error %g", shape, opts, e)
	}
}

func TestFilterRows(t *testing.T) {
	gputest.Each(t, func(t *testing.T, dev *engine.Device) {
		checkFilter(t, dev, false, fft.FilterOptions{Length: 6, EdgePadding: true}, 5)
		checkFilter(t, dev, true, fft.FilterOptions{Length: 60, EdgePadding: true}, 3, 5, 27)
	})
}

func TestFilterLongRows(t *testing.T) {
	inEachVariant(t, engine.Limits{}, func(t *testing.T, dev *engine.Device) {
		checkFilter(t, dev, false, fft.FilterOptions{Length: 131072}, 3, 65536)
	})
}

// A slice's bytes depend neither on the rest of the stack nor on where the binding limit cuts it.
func TestFilterSlicesAreIndependent(t *testing.T) {
	const depth, height, bins = 5, 7, 29
	opts, rows := fft.FilterOptions{Length: 60}, noise[float32](depth*height*bins)
	inEachVariant(t, engine.Limits{BindingBytes: 2 << 10, BindingAlignment: 256}, func(t *testing.T, dev *engine.Device) {
		checkFilter(t, dev, true, opts, depth, height, bins)
		var alone []float32
		for slice := range slices.Chunk(rows, height*bins) {
			alone = append(alone, filterRows(t, dev, false, slice, opts, height, bins)...)
		}
		if !slices.Equal(filterRows(t, dev, true, rows, opts, depth, height, bins), alone) {
			t.Error("the stack differs from its slices filtered alone")
		}
	})
}

func TestFilterBadArguments(t *testing.T) {
	dev := gputest.Open(t, engine.Options{})
	rows, response := gputest.Output[float32](t, dev, 3, 6), gputest.Output[float32](t, dev, 7)
	for message, c := range map[string]struct {
		dst, src *engine.Tensor[float32]
		length   int
	}{
		"length 4, want from the rows' 6":        {nil, rows, 4},
		"length 33554432, want from":             {nil, rows, 1 << 25},
		"length 68 has a prime factor above 13":  {nil, rows, 68},
		"response has shape [7], want [9]":       {nil, rows, 16},
		"dst has shape [6 3], want [3 6]":        {rows.Reshape(6, 3), rows, 12},
		"dst overlaps":                           {rows.Slice(1, 3), rows.Slice(0, 2), 12},
		"src has no dimensions":                  {nil, response.Index(0), 12},
		"fft.FilterRows: src: the tensor is nil": {nil, nil, 12},
	} {
		gputest.WantRecordError(t, dev, func(r *engine.Recorder) {
			fft.FilterRows(r, c.dst, c.src, response, fft.FilterOptions{Length: c.length})
		}, message)
	}
}
