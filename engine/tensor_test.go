package engine_test

import (
	"math"
	"slices"
	"testing"

	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/internal/testkit/gputest"
)

func roundTrip[T engine.Element](t *testing.T, dev *engine.Device, data ...T) {
	t.Helper()
	tensor, err := engine.Upload(t.Context(), dev, data)
	gputest.Check(t, err)
	defer tensor.Close()
	wantContents(t, tensor, data)
}

func TestEveryTypeRoundTrips(t *testing.T) {
	mappedAndStaged(t, engine.Options{}, func(t *testing.T, dev *engine.Device) {
		roundTrip(t, dev, true, false, true)
		roundTrip[int8](t, dev, -1, 2, 3, 4, 5)
		roundTrip[uint16](t, dev, 1, 65535, 3)
		roundTrip[int64](t, dev, math.MinInt64, 2)
		roundTrip(t, dev, 1e300, -0.1)
		roundTrip[complex64](t, dev, 1+2i)
		roundTrip(t, dev, 1+2i, 3-4i)
		roundTrip[float32](t, dev)
	})
}

func TestStagingIsBounded(t *testing.T) {
	gputest.EachDriver(t, engine.Options{ForceStaging: true}, func(t *testing.T, dev *engine.Device) {
		data := ramp(10_000_019, 1)
		tensor := alloc[float32](t, dev, len(data))
		gputest.Check(t, tensor.Write(t.Context(), data))
		wantContents(t, tensor, data)
		if extra := dev.Usage().UsedBytes - 4*len(data); extra > 17<<20 {
			t.Errorf("staging takes %d bytes", extra)
		}
	})
}

func TestReusedMemoryStartsAsZeros(t *testing.T) {
	mappedAndStaged(t, engine.Options{}, func(t *testing.T, dev *engine.Device) {
		roundTrip(t, dev, ramp(1001, 1)...)
		wantContents(t, alloc[float32](t, dev, 1001), make([]float32, 1001))
	})
}

func TestEmptyTensorsTakeNoMemory(t *testing.T) {
	dev := gputest.Open(t, engine.Options{})
	empty := alloc[float32](t, dev, 5, 0, 3)
	gputest.Run(t, dev, func(r *engine.Recorder) {
		scale(r, empty, empty, 2)
		r.Zero(empty)
		r.Copy(empty, engine.Scratch[float32](r, 0))
	})
	if usage := dev.Usage(); usage.ReservedBytes != 0 || !slices.Equal(empty.Index(2).Shape(), []int{0, 3}) {
		t.Errorf("usage %+v, shape %v", usage, empty.Index(2).Shape())
	}
}

func TestViewsShareMemory(t *testing.T) {
	mappedAndStaged(t, engine.Options{}, func(t *testing.T, dev *engine.Device) {
		tensor := gputest.Input(t, dev, []int16{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11}, 4, 3)
		gputest.Check(t, tensor.Slice(1, 3).Index(1).Write(t.Context(), []int16{-1, -2, -3}))
		wantContents(t, tensor.Reshape(-1, 2).Slice(2, 5), []int16{4, 5, -1, -2, -3, 9})
		wantContents(t, engine.Reinterpret[uint8](tensor.Index(2).Index(1)), []uint8{0xfe, 0xff})
		if !engine.Overlap(tensor, tensor.Index(3)) || engine.Overlap(tensor.Index(2), tensor.Index(3)) {
			t.Error("Overlap is wrong")
		}
	})
}

func TestTensorErrors(t *testing.T) {
	dev := gputest.Open(t, engine.Options{Limits: engine.Limits{TensorBytes: 4096}})
	tensor := alloc[float32](t, dev, 2, 3)
	allocErr := func(shape ...int) error {
		_, err := engine.Alloc[float32](dev, shape...)
		return err
	}
	gputest.WantError(t, allocErr(2, -1), "[2 -1]", "negative")
	gputest.WantError(t, allocErr(1<<40, 1<<40), "more than")
	wantIs(t, allocErr(1025), engine.ErrOutOfMemory, "4100 bytes", "4096")
	_, err := engine.Upload(t.Context(), dev, ramp(5, 1), 2, 3)
	gputest.WantError(t, err, "6 elements", "has 5")
	_, err = engine.Alloc[float32](nil, 1)
	gputest.WantError(t, err, "nil")

	gputest.WantError(t, tensor.Slice(1, 3).Err(), "[1:3]", "[2 3]")
	gputest.WantError(t, tensor.Index(-1).Reshape(3).Index(0).Err(), "[-1:0]")
	gputest.WantError(t, tensor.Reshape(4, -1).Err(), "[2 3]", "[4 -1]")
	gputest.WantError(t, tensor.Reshape(-1, -1).Err(), "negative")
	gputest.WantError(t, engine.Reinterpret[complex128](tensor).Err(), "24 bytes", "16")
	gputest.WantError(t, tensor.Read(t.Context(), make([]float32, 5)), "5 elements", "want 6")
	gputest.WantError(t, (*engine.Tensor[float32])(nil).Slice(0, 1).Write(t.Context(), nil), "nil")
}

func TestUseAfterClose(t *testing.T) {
	dev := gputest.Open(t, engine.Options{})
	tensor, other := alloc[float32](t, dev, 8), alloc[float32](t, dev, 8)
	view := tensor.Slice(0, 4)
	first := record(t, dev, func(r *engine.Recorder) { scale(r, tensor, tensor, 2) })
	second := record(t, dev, func(r *engine.Recorder) { scale(r, other, other, 2) })

	tensor.Close()
	tensor.Close()
	wantIs(t, view.Read(t.Context(), make([]float32, 4)), engine.ErrClosed)
	wantIs(t, first.Run(t.Context()), engine.ErrClosed, "tensor")
	wantIs(t, first.Run(engine.WithProfile(t.Context(), new(engine.Profile))), engine.ErrClosed, "tensor")
	second.Close()
	wantIs(t, second.Run(t.Context()), engine.ErrClosed, "program")

	_, err := dev.Record(func(r *engine.Recorder) {
		r.Zero(other)
		dev.Close()
	})
	wantIs(t, err, engine.ErrClosed, "device")
	wantIs(t, other.Write(t.Context(), ramp(8, 1)), engine.ErrClosed)
	wantIs(t, first.Run(t.Context()), engine.ErrClosed, "device")
	if usage := dev.Usage(); usage != (engine.Usage{}) {
		t.Errorf("a closed device holds %+v", usage)
	}
}
