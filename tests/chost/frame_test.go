//go:build cgo

package chost

import (
	"errors"
	"slices"
	"testing"
	"time"

	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/internal/headless"
	"github.com/scoria/scoria/internal/testkit/gputest"
	"github.com/scoria/scoria/internal/testkit/hosttest"
	"github.com/scoria/scoria/ops/array"
)

type scaleParams struct {
	Count int
	Gain  float32
}

func TestEachEncodingKeepsItsOwnValues(t *testing.T) {
	const perFrame, n = 2, 2 * headless.FramesInFlight
	hosttest.Each(t, engine.Options{}, func(t *testing.T, h *headless.Renderer, dev, _ *engine.Device) {
		var pushed engine.Param[scaleParams]
		var updated engine.Param[float32]
		product := must(engine.Alloc[float32](dev))
		program := must(dev.Record(func(r *engine.Recorder) {
			r.Dispatch(kernel("scale", 64), engine.Grid{1}, &pushed, product, engine.Varying[float32](r, &updated))
		}))
		buffer, offset, err := product.Buffer()
		gputest.Check(t, err)
		shown, got := headless.NewBuffer[float32](h, n)

		var frames [headless.FramesInFlight]engine.Frame
		var recorded []headless.Commands
		var want []float32
		for slot := range frames { // all are encoded before any runs
			commands := h.Begin(slot)
			for range perFrame {
				i := float32(len(want))
				pushed.Set(scaleParams{1, i + 1})
				updated.Set(i + 100)
				gputest.Check(t, frames[slot].Encode(program, commands.Handle()))
				commands.Copy(shown, 4*len(want), buffer, offset, 4)
				want = append(want, (i+1)*(i+100))
			}
			recorded = append(recorded, commands)
		}
		pushed.Set(scaleParams{Count: -1})
		gputest.WantError(t, frames[0].Encode(program, recorded[0].Handle()), "-1 is outside")
		program.Close()
		for _, commands := range recorded {
			commands.Submit()
		}
		for slot, commands := range recorded {
			commands.Wait()
			if programs := dev.Usage().Programs; programs != 1 {
				t.Errorf("%d programs before frame %d is released", programs, slot)
			}
			gputest.Check(t, errors.Join(frames[slot].Release(), frames[slot].Release()))
		}
		if !slices.Equal(got, want) || dev.Usage().Programs != 0 {
			t.Errorf("got %v, want %v; %+v", got, want, dev.Usage())
		}
	})
}

// openPlain adopts a renderer with no validation layer, whose own time and callbacks would count otherwise.
func openPlain(t testing.TB, driver string) (*headless.Renderer, *engine.Device) {
	alone := must(engine.Open(engine.Options{Device: driver, NoCache: true}))
	defer alone.Close()
	h := must(headless.Open(alone.Info().Name, false))
	dev := must(engine.Adopt(h.Host(), engine.Options{NoCache: true}))
	t.Cleanup(func() {
		dev.Close()
		h.Close()
	})
	return h, dev
}

func TestAFrameAllocatesNothing(t *testing.T) {
	h, dev := openPlain(t, gputest.Drivers[0])
	var params engine.Param[scaleParams]
	var count engine.Param[uint32]
	first, second := must(engine.AllocImage(dev, engine.R32Float, 4, 4)), must(engine.AllocImage(dev, engine.R32Float, 4, 4))
	program := must(dev.Record(func(r *engine.Recorder) { // every kind of step, and a kernel with a loop
		a, b := engine.Scratch[float32](r, 4, 4), engine.Scratch[float32](r, 4, 4)
		r.Zero(a)
		r.DispatchIndirect(kernel("scale", 64), engine.Varying[uint32](r, &count), engine.Grid{16}, &params, b, a)
		r.CopyToImage(first, b)
		paint(r, second, first, 1)
		r.CopyFromImage(a, second)
		r.Copy(b, a)
		array.Scan(r, nil, engine.Reinterpret[uint32](b))
	}))
	var frame engine.Frame
	commands := h.Begin(0).Handle()
	allocations := testing.AllocsPerRun(20, func() {
		params.Set(scaleParams{16, 2})
		count.Set(16)
		gputest.Check(t, frame.Encode(program, commands))
		gputest.Check(t, frame.Release())
	})
	if allocations > 0 {
		t.Errorf("%v allocations in a frame", allocations)
	}
}

// BenchmarkEncode times a frame's Set, Encode and Release for ten steps that each wait for the last and have
// a pipeline and a Param of their own. That should take under 20 µs, with the driver's share, and allocate nothing.
func BenchmarkEncode(b *testing.B) {
	for _, driver := range gputest.Drivers {
		h, dev := openPlain(b, driver)
		var params [10]engine.Param[scaleParams]
		data := must(engine.Alloc[float32](dev, 64))
		program := must(dev.Record(func(r *engine.Recorder) {
			for i := range params {
				r.Dispatch(kernel("scale", 8*(i+1)), engine.Grid{64}, &params[i], data, data)
			}
		}))
		b.Run(driver, func(b *testing.B) {
			b.ReportAllocs()
			var frame engine.Frame
			var spent time.Duration
			for n := 0; b.Loop(); n++ {
				commands := h.Begin(0) // resetting the command buffer is the host's cost
				start := time.Now()
				for i := range params {
					params[i].Set(scaleParams{64, float32(n)})
				}
				err := errors.Join(frame.Encode(program, commands.Handle()), frame.Release())
				spent += time.Since(start)
				gputest.Check(b, err)
				commands.Discard()
			}
			b.ReportMetric(float64(spent)/float64(b.N), "ns/op")
		})
	}
}
