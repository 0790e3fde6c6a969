package fft_test

import (
	"testing"

	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/internal/gputest"
	"github.com/scoria/scoria/internal/reference"
	"github.com/scoria/scoria/ops/fft"
)

func checkFilter(t *testing.T, dev *engine.Device, inPlace bool, opts fft.FilterOptions, shape ...int) {
	t.Helper()
	dst := gputest.Output[float32](t, dev, shape...)
	rows, response := noise(dst.Len()), noise(opts.Length/2+1)
	src := gputest.Input(t, dev, rows, shape...)
	if inPlace {
		dst = src
	}
	gputest.Run(t, dev, func(r *engine.Recorder) { fft.FilterRows(r, dst, src, gputest.Input(t, dev, response), opts) })
	want := reference.FilterRows(rows, response, shape[len(shape)-1], opts.Length, opts.EdgePadding)
	if e := relativeError(gputest.Read(t, dst), want); !(e <= 1e-6) {
		t.Errorf("shape %v, %+v: relative error %g", shape, opts, e)
	}
}

func TestFilterRows(t *testing.T) {
	gputest.Each(t, func(t *testing.T, dev *engine.Device) {
		checkFilter(t, dev, false, fft.FilterOptions{Length: 12, EdgePadding: true}, 9)
		checkFilter(t, dev, true, fft.FilterOptions{Length: 140, EdgePadding: true}, 3, 5, 67)
		checkFilter(t, dev, true, fft.FilterOptions{Length: 1024}, 3, 5, 512)
		checkFilter(t, dev, false, fft.FilterOptions{Length: 9000}, 3, 4500)
	})
}
