package engine_test

import (
	"slices"
	"testing"
	"unsafe"

	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/internal/testkit/gputest"
)

// alignedPart returns n floats that start on the binding alignment, but not on a page.
func alignedPart(dev *engine.Device, data []float32, n int) []float32 {
	for at := 1; ; at++ {
		address := int(uintptr(unsafe.Pointer(&data[at])))
		if address%dev.Info().Limits.BindingAlignment == 0 && address%4096 != 0 {
			return data[at:][:n]
		}
	}
}

func TestKernelsWorkOnBorrowedArraysInPlace(t *testing.T) {
	gputest.EachDriver(t, engine.Options{}, func(t *testing.T, dev *engine.Device) {
		const n = 3001
		around := make([]float32, 2*n)
		input, output := alignedPart(dev, make([]float32, 2*n), n), alignedPart(dev, around, n)
		src, giveBackSrc, err := engine.Borrow(dev, input)
		if info := dev.Info(); info.Kind != engine.CPU || !info.Features.Has(engine.HostImport) {
			wantIs(t, err, engine.ErrUnsupported)
			return
		}
		gputest.Check(t, err)
		dst, giveBackDst, err := engine.Borrow(dev, output)
		gputest.Check(t, err)
		copy(input, ramp(n, 1)) // after the loan, so a copy would miss it
		gputest.Run(t, dev, func(r *engine.Recorder) { scale(r, dst, src, 2) })
		if !slices.Equal(output, ramp(n, 2)) {
			t.Error("the output is not twice the input")
		}
		clear(output)
		if slices.Max(around) != 0 {
			t.Error("the output's neighbours were written")
		}
		_, _, err = engine.Borrow(dev, input[1:])
		wantIs(t, err, engine.ErrUnsupported, "in place")

		giveBackSrc()
		wantIs(t, src.Err(), engine.ErrClosed)
		dev.Close()
		giveBackDst()
	})
}
