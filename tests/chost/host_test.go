//go:build cgo

// Package chost tests embedding against a host that is written in C.
package chost

import (
	"context"
	"errors"
	"math"
	"os"
	"runtime"
	"slices"
	"testing"
	"time"

	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/internal/headless"
	"github.com/scoria/scoria/internal/reference/phantom"
	"github.com/scoria/scoria/internal/testkit/gputest"
	"github.com/scoria/scoria/internal/testkit/hosttest"
	"github.com/scoria/scoria/ops/array"
	"github.com/scoria/scoria/ops/tomo"
	"github.com/scoria/scoria/pipeline"
)

func TestMain(m *testing.M) { gputest.Main(m) }

const angles, bins, axis = 12, 30, 14.25

var (
	geometry = tomo.Geometry{Bins: bins, Angles: tomo.HalfTurn(angles), Axis: []float64{axis}}
	sinogram = phantom.Head.Sinogram(geometry.Angles, bins, axis)
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// plainImage returns a grey image for texels of 1 byte, or a colour one for 4, which has TexelBytes and no Format.
func plainImage(h *headless.Renderer, width, height, texelBytes int) engine.Image {
	image := h.NewImage(engine.Image{
		Width: width, Height: height, Format: map[int]engine.Format{1: engine.R8Unorm, 4: engine.BGRA8Unorm}[texelBytes],
		Usage: headless.UsageTransferSrc | headless.UsageTransferDst,
	})
	return engine.Image{
		Handle: image.Handle, Width: width, Height: height, TexelBytes: texelBytes, LayoutAfter: headless.LayoutTransferSrc,
	}
}

func standAloneSlice(t *testing.T, alone *engine.Device) []float32 {
	slice := make([]float32, bins*bins)
	gputest.Check(t, must(pipeline.NewFBP(alone, geometry, pipeline.FBPOptions{})).Run(t.Context(), slice, sinogram))
	return slice
}

func TestFBPOnTheHostsBuffersEqualsTheStandAloneResult(t *testing.T) {
	for _, opts := range []engine.Options{{Variant: engine.Software}, {Variant: engine.Hardware, ForceStaging: true}} {
		hosttest.Each(t, opts, func(t *testing.T, h *headless.Renderer, dev, alone *engine.Device) {
			want := standAloneSlice(t, alone)
			upload, uploadData := headless.NewBuffer[float32](h, len(sinogram))
			copy(uploadData, sinogram)
			for _, start := range []int{1024, 1021} { // in floats: aligned, and not
				buffer, data := headless.NewBuffer[float32](h, start+len(want)+1)
				src, dst := must(engine.Wrap[float32](dev, buffer, 0, angles, bins)), must(engine.Wrap[float32](dev, buffer, 4*start, bins, bins))
				fbp := must(pipeline.NewFBP(dev, geometry, pipeline.FBPOptions{}))
				program := must(dev.Record(func(r *engine.Recorder) { fbp.Record(r, dst, src) }))

				f := h.Begin(0)
				f.Copy(buffer, 0, upload, 0, 4*len(sinogram))
				release := must(program.Encode(f.Handle()))
				f.Submit()
				f.Wait()
				gputest.Check(t, release())
				if !slices.Equal(data[start-1:], slices.Concat([]float32{0}, want, []float32{0})) || !slices.Equal(gputest.Read(t, dst), want) {
					t.Errorf("from float %d: the slice differs, or its neighbours changed", start)
				}
			}
		})
	}
}

func TestWindowedCopiesToImages(t *testing.T) {
	hosttest.Each(t, engine.Options{}, func(t *testing.T, h *headless.Renderer, dev, alone *engine.Device) {
		slice := standAloneSlice(t, alone)
		grey, colour := plainImage(h, bins, bins-1, 1), plainImage(h, bins, bins, 4)
		program := must(dev.Record(func(r *engine.Recorder) {
			src := engine.Constant(r, slice, bins, bins)
			r.CopyToImage(grey, array.Window[uint8](r, nil, src, 0, 0.5).Slice(1, bins)) // not on a multiple of 4
			r.CopyToImage(colour, array.Window[uint32](r, nil, src, 0, 0.5))
		}))
		greyCopy, levels := headless.NewBuffer[uint8](h, bins*(bins-1))
		colourCopy, texels := headless.NewBuffer[uint32](h, bins*bins)
		f := h.Begin(0)
		release := must(program.Encode(f.Handle()))
		f.ReadImage(greyCopy, grey)
		f.ReadImage(colourCopy, colour)
		f.Submit()
		f.Wait()
		gputest.Check(t, release())
		for i, level := range levels {
			if want := 255 * min(max(2*float64(slice[bins+i]), 0), 1); math.Abs(float64(level)-want) > 0.501 ||
				texels[bins+i] != 0xff000000|0x010101*uint32(level) {
				t.Fatalf("pixel %d is %d and %#x, want %.1f", i, level, texels[bins+i], want)
			}
		}
	})
}

func TestAThousandFramesInFlightOnTheEnginesBuffers(t *testing.T) {
	hosttest.Each(t, engine.Options{ForceStaging: true}, func(t *testing.T, h *headless.Renderer, dev, _ *engine.Device) {
		shift, slice := must(engine.Alloc[float32](dev)), must(engine.Alloc[float32](dev, bins, bins))
		program := must(dev.Record(func(r *engine.Recorder) {
			rows := tomo.Filter(r, nil, engine.Constant(r, sinogram, angles, bins), tomo.FilterOptions{})
			tomo.Backproject(r, slice, rows, geometry, tomo.BackprojectOptions{AxisShift: shift})
		}))
		shifts, shiftData := headless.NewBuffer[float32](h, 4)
		var want [][]float32
		for i := range shiftData {
			shiftData[i] = 0.75 * float32(i)
			gputest.Check(t, errors.Join(shift.Write(t.Context(), shiftData[i:i+1]), program.Run(t.Context())))
			want = append(want, gputest.Read(t, slice))
		}
		shiftBuffer, shiftOffset, shiftErr := shift.Buffer()
		sliceBuffer, sliceOffset, sliceErr := slice.Buffer()
		gputest.Check(t, errors.Join(shiftErr, sliceErr))
		shown, shownData := headless.NewBuffer[float32](h, headless.FramesInFlight*bins*bins)

		var releases [headless.FramesInFlight]func() error
		var usage engine.Usage
		var before, after runtime.MemStats
		const warmUp = 100
		for n := range warmUp + 1000 {
			slot := n % headless.FramesInFlight
			f := h.Begin(slot)
			if earlier := n - headless.FramesInFlight; earlier >= 0 {
				if gputest.Check(t, releases[slot]()); !slices.Equal(shownData[slot*bins*bins:][:bins*bins], want[earlier%4]) {
					t.Fatalf("frame %d shows another frame's slice", earlier)
				}
			}
			f.Copy(shiftBuffer, shiftOffset, shifts, 4*(n%4), 4)
			releases[slot] = must(program.Encode(f.Handle()))
			f.Copy(shown, 4*slot*bins*bins, sliceBuffer, sliceOffset, 4*bins*bins)
			f.Submit()
			if n == warmUp {
				runtime.GC()
				runtime.ReadMemStats(&before)
				usage = dev.Usage()
			}
		}
		runtime.GC()
		runtime.ReadMemStats(&after)
		if growth := int(after.HeapAlloc) - int(before.HeapAlloc); growth > 32<<10 || dev.Usage() != usage {
			t.Errorf("the heap grew by %d bytes, and usage from %+v to %+v", growth, usage, dev.Usage())
		}
		for slot := range headless.FramesInFlight {
			h.Begin(slot).Submit() // which waits for the slot's last frame
		}
	})
}

func TestClosingFreesNothingUntilRelease(t *testing.T) {
	hosttest.Each(t, engine.Options{}, func(t *testing.T, h *headless.Renderer, dev, _ *engine.Device) {
		buffer, data := headless.NewBuffer[uint32](h, 1)
		dst, src := must(engine.Wrap[uint32](dev, buffer, 0, 1)), must(engine.Upload(t.Context(), dev, []uint32{7}))
		seven := errors.New("seven")
		program := must(dev.Record(func(r *engine.Recorder) {
			r.Copy(dst, src)
			r.Check(dst, func(status []uint32) error { return map[uint32]error{7: seven}[status[0]] })
		}))
		f := h.Begin(0)
		first, second := must(program.Encode(f.Handle())), must(program.Encode(f.Handle()))
		held := dev.Usage()
		program.Close()
		src.Close()
		dst.Close()
		if _, err := program.Encode(f.Handle()); !errors.Is(err, engine.ErrClosed) {
			t.Errorf("encoding after Close: %v", err)
		}
		f.Submit()
		f.Wait()
		if once, again := first(), first(); !errors.Is(once, seven) || !errors.Is(again, seven) || dev.Usage() != held || data[0] != 7 {
			t.Errorf("with one of two released: %+v, want %+v; the copy gave %d", dev.Usage(), held, data[0])
		}
		if !errors.Is(second(), seven) || dev.Usage().Programs != 0 || dev.Usage().UsedBytes != held.UsedBytes-512 {
			t.Errorf("with both released: %+v", dev.Usage())
		}
	})
}

func TestTheEngineAndTheHostShareTheQueue(t *testing.T) {
	hosttest.Each(t, engine.Options{}, func(t *testing.T, h *headless.Renderer, dev, _ *engine.Device) {
		tensor := must(engine.Alloc[float32](dev, 16))
		program := must(dev.Record(func(r *engine.Recorder) { r.Zero(tensor) }))
		h.Host().QueueLock.Lock()
		job := must(program.Start(t.Context()))
		brief, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
		defer cancel()
		if err := job.Wait(brief); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("with the queue locked: %v", err)
		}
		h.Host().QueueLock.Unlock()
		for n := range 200 {
			job = must(program.Start(t.Context()))
			h.Begin(n % headless.FramesInFlight).Submit()
		}
		gputest.Check(t, job.Wait(t.Context()))
	})
}

func TestEmbeddingErrors(t *testing.T) {
	hosttest.Each(t, engine.Options{}, func(t *testing.T, h *headless.Renderer, dev, alone *engine.Device) {
		for want, spoil := range map[string]func(*engine.Host){
			"Queue is null":   func(h *engine.Host) { h.Queue = 0 },
			"QueueLock":       func(h *engine.Host) { h.QueueLock = nil },
			"0x400000":        func(h *engine.Host) { h.APIVersion = 1 << 22 },
			"queue family 99": func(h *engine.Host) { h.QueueFamily = 99 },
		} {
			handles := h.Host()
			spoil(&handles)
			_, err := engine.Adopt(handles, engine.Options{})
			gputest.WantError(t, err, want)
		}
		needsFloat64 := engine.Kernel{SPIRV: must(os.ReadFile("../../engine/testdata/thirds.spv"))}
		gputest.WantRecordError(t, dev, func(r *engine.Recorder) {
			r.Dispatch(needsFloat64, engine.Grid{1}, 1.0, engine.Scratch[float64](r))
		}, "float64 is not supported")

		buffer, _ := headless.NewBuffer[uint8](h, 1024)
		_, err := engine.Wrap[float32](dev, buffer, 512, 256)
		gputest.WantError(t, err, "1024 bytes from offset 512")
		_, err = engine.Wrap[float32](alone, buffer, 0, 1)
		gputest.WantError(t, err, "Adopt")
		first, second := must(engine.Wrap[uint8](dev, buffer, 0, 8, 8)), must(engine.Wrap[uint8](dev, buffer, 60, 8, 8))
		gputest.WantRecordError(t, dev, func(r *engine.Recorder) { r.Copy(first, second) }, "overlap")
		gputest.WantRecordError(t, dev, func(r *engine.Recorder) { r.CopyToImage(plainImage(h, 8, 8, 4), first) }, "1 bytes, but a texel 4")
		gputest.WantRecordError(t, dev, func(r *engine.Recorder) { r.CopyToImage(plainImage(h, 4, 16, 1), first) }, "[8 8]", "[16 4]")
		_, err = must(alone.Record(func(*engine.Recorder) {})).Encode(h.Begin(1).Handle())
		gputest.WantError(t, err, "Adopt")
	})
}
