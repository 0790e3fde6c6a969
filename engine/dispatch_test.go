package engine_test

import (
	"bytes"
	"slices"
	"testing"
	"unsafe"

	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/internal/testkit/gputest"
	"github.com/scoria/scoria/vk"
)

type layoutParams struct {
	Offset    int32
	Direction [3]float32
	On        bool
	Turn      [2][2]float32
	Weights   []float32
}

var someLayoutParams = layoutParams{-7, [3]float32{1, 2, 3}, true, [2][2]float32{{4, 5}, {6, 7}}, []float32{8, 9}}

func TestPushConstantsUniformsAndSpecialization(t *testing.T) {
	gputest.Each(t, func(t *testing.T, dev *engine.Device) {
		dst := gputest.Output[float32](t, dev, 12)
		gputest.Run(t, dev, func(r *engine.Recorder) {
			r.Dispatch(kernel("layouts", 100, nil, true), engine.Grid{1}, &someLayoutParams, dst, engine.Constant(r, ramp(4, 10)))
			r.Dispatch(kernel("scale", uint32(8), float32(0.5)), engine.Grid{1}, scaleParams{1, 2}, dst, dst)
		})
		wantContents(t, dst, []float32{-13.5, 1, 2, 3, 1, 4, 5, 6, 7, 8, 9, -40})
	})
}

func TestOptionalFeatures(t *testing.T) {
	gputest.Each(t, func(t *testing.T, dev *engine.Device) {
		dst := gputest.Output[float64](t, dev, 1)
		program, err := dev.Record(func(r *engine.Recorder) { r.Dispatch(kernel("thirds"), engine.Grid{1}, 3e200, dst) })
		if !dev.Info().Features.Has(engine.Float64) {
			wantIs(t, err, engine.ErrUnsupported, "thirds", "float64")
			return
		}
		gputest.Check(t, err)
		gputest.Check(t, program.Run(t.Context()))
		if got := gputest.Read(t, dst)[0]; !(got > 0.999999999999e200 && got < 1.000000000001e200) {
			t.Errorf("got %v", got)
		}
	})
}

func TestSplitDispatchesCoverTheGridOnce(t *testing.T) {
	for name, c := range map[string]struct {
		limits      engine.Limits
		size        [3]int
		submissions int
	}{
		"at the device's own group count": {size: [3]int{4*65535 + 9, 1, 1}, submissions: 1},
		"on every axis":                   {engine.Limits{GroupCount: [3]int{3, 2, 2}}, [3]int{29, 9, 11}, 1},
		"at the work budget":              {engine.Limits{SubmissionWork: 3 * 16 * 32}, [3]int{24, 4, 4}, 8},
	} {
		t.Run(name, func(t *testing.T) {
			gputest.EachDriver(t, engine.Options{Limits: c.limits}, func(t *testing.T, dev *engine.Device) {
				want := make([]uint32, c.size[0]*c.size[1]*c.size[2])
				cells := gputest.Input(t, dev, want)
				program := gputest.Run(t, dev, func(r *engine.Recorder) { r.Dispatch(kernel("stamp"), c.size[:], c.size, cells) })
				for i := range want {
					want[i] = uint32(i + 1)
				}
				wantContents(t, cells, want)
				if program.Submissions() != c.submissions {
					t.Errorf("%d submissions, want %d", program.Submissions(), c.submissions)
				}
			})
		})
	}
}

func TestViewsOfAnyAlignmentLeaveTheirNeighboursAlone(t *testing.T) {
	gputest.Each(t, func(t *testing.T, dev *engine.Device) {
		for _, view := range [][2]int{{0, 601}, {0, 6}, {1, 2}, {3, 300}, {256, 259}, {512, 601}, {7, 7}} {
			want := bytes.Repeat([]byte{0x0f}, 601)
			tensor, err := engine.Upload(t.Context(), dev, want)
			gputest.Check(t, err)
			gputest.Run(t, dev, func(r *engine.Recorder) {
				r.Dispatch(kernel("invert"), engine.Grid{200}, nil, tensor.Slice(view[0], view[1]))
			})
			copy(want[view[0]:view[1]], bytes.Repeat([]byte{0xf0}, 601))
			wantContents(t, tensor, want)
			tensor.Close()
		}
	})
}

func TestZeroTakesAnyRangeAndAlignsItsFills(t *testing.T) {
	gputest.EachDriver(t, engine.Options{}, func(t *testing.T, dev *engine.Device) {
		fill := dev.Calls().CmdFillBuffer
		dev.Calls().CmdFillBuffer = func(commands vk.CommandBuffer, buffer vk.Buffer, offset, size uint64, word uint32) {
			if offset%16 != 0 {
				t.Errorf("a fill starts at %d", offset)
			}
			fill(commands, buffer, offset, size, word)
		}
		for _, view := range [][2]int{{0, 5000}, {1, 3}, {4, 4999}, {15, 18}, {17, 4200}, {32, 35}} {
			want := bytes.Repeat([]byte{1}, 5000)
			tensor := gputest.Input(t, dev, want)
			gputest.Run(t, dev, func(r *engine.Recorder) { r.Zero(tensor.Slice(view[0], view[1])) })
			clear(want[view[0]:view[1]])
			wantContents(t, tensor, want)
		}
	})
}

func TestSplitRangesFitAndAlign(t *testing.T) {
	dev := gputest.Open(t, engine.Options{Limits: engine.Limits{BindingBytes: 4000, BindingAlignment: 256}})
	record(t, dev, func(r *engine.Recorder) {
		for _, c := range []struct {
			n         int
			itemBytes []int
			ends      []int
		}{
			{1000, []int{4}, []int{1000}},
			{2000, []int{4}, []int{960, 1920, 2000}},
			{200, []int{8, 40}, []int{96, 192, 200}},
			{7, []int{1300}, []int{3, 6, 7}},
			{2, []int{5000, 0}, []int{1, 2}},
			{0, nil, nil},
		} {
			var ends []int
			for _, to := range r.Split(c.n, c.itemBytes...) {
				ends = append(ends, to)
			}
			if !slices.Equal(ends, c.ends) {
				t.Errorf("Split(%d, %v) ends at %v, want %v", c.n, c.itemBytes, ends, c.ends)
			}
		}
	})
}

func TestWrongArgumentsFailWhenRecording(t *testing.T) {
	limits := gputest.Floor
	limits.BindingBytes = 1024
	dev, elsewhere := gputest.Open(t, engine.Options{Limits: limits}), gputest.Open(t, engine.Options{})
	floats, large, integers := alloc[float32](t, dev, 16), alloc[float32](t, dev, 257), alloc[int32](t, dev, 16)
	var stale *engine.Tensor[float32]
	record(t, dev, func(r *engine.Recorder) { stale = engine.Scratch[float32](r, 16) })
	gputest.WantError(t, stale.Read(t.Context(), ramp(16, 1)), "scratch")

	one, params := engine.Grid{1}, scaleParams{1, 1}
	refuse := func(k engine.Kernel, grid engine.Grid, push any, tensors []engine.AnyTensor, parts ...string) {
		t.Helper()
		gputest.WantRecordError(t, dev, func(r *engine.Recorder) {
			r.Dispatch(k, grid, push, tensors...)
			r.Zero(nil) // a later error must not hide the first
		}, append(parts, k.Name)...)
	}
	args := func(tensors ...engine.AnyTensor) []engine.AnyTensor { return tensors }
	both := args(floats, floats)

	refuse(scaleKernel, one, params, args(floats), "1 tensors, want 2", "dst src")
	refuse(scaleKernel, one, params, args(floats, nil), "argument 1 (src)", "nil")
	refuse(scaleKernel, one, params, args(floats, integers), "int32", "float")
	refuse(scaleKernel, one, params, args(floats, large), "1028 bytes, at most 1024")
	refuse(scaleKernel, one, params, args(floats, floats.Slice(1, 9)), "partly overlaps dst")
	refuse(scaleKernel, one, params, args(floats, floats.Slice(1, 99)), "[1:99]")
	refuse(scaleKernel, one, params, args(floats, alloc[float32](t, elsewhere, 16)), "another device")
	refuse(scaleKernel, one, params, args(floats, stale), "another program")

	refuse(scaleKernel, one, nil, both, "0 numbers, want 2", "uint count, float gain")
	refuse(scaleKernel, one, scaleParams{-1, 1}, both, "count", "-1", "4294967295")
	refuse(scaleKernel, one, struct{ Count, Gain float64 }{}, both, "count", "float64", "uint")
	refuse(scaleKernel, one, struct{ Gain, Count uint32 }{}, both, "Gain stands where the shader has count")
	refuse(scaleKernel, one, struct{ A, B unsafe.Pointer }{}, both, "unsafe.Pointer")
	refuse(scaleKernel, one, (*scaleParams)(nil), both, "want 2")

	refuse(scaleKernel, nil, params, both, "0 axes")
	refuse(scaleKernel, engine.Grid{1, -1}, params, both, "[1 -1]")
	refuse(scaleKernel, engine.Grid{1 << 30, 1 << 30, 1 << 30}, params, both, "steps")
	refuse(kernel("invert"), engine.Grid{64 * 38}, nil, args(floats), "[38 1 1] groups", "firstGroup")

	refuse(kernel("scale", 129), one, params, both, "[129 1 1]", "128")
	refuse(kernel("scale", 0), one, params, both, "[0 1 1]")
	refuse(kernel("scale", 64, 1), one, params, both, "constant 1", "int", "float")
	refuse(kernel("scale", 64, nil, 3), one, params, both, "no constant_id 2")
	refuse(kernel("layouts", 2049), one, someLayoutParams, both, "16392 bytes of shared memory, at most 16384")
	refuse(kernel("layouts"), one, someLayoutParams, args(floats.Slice(0, 11), large), "44 bytes", "48")
	refuse(engine.Kernel{Name: "text", SPIRV: []byte("#version 450\n")}, one, nil, nil, "not SPIR-V")
	refuse(engine.Kernel{Name: "cut", SPIRV: scaleKernel.SPIRV[:600]}, one, params, both, "truncated")

	gputest.WantRecordError(t, dev, func(r *engine.Recorder) { scale(r, engine.Constant(r, ramp(16, 1)), floats, 1) }, "constant")
	gputest.WantRecordError(t, dev, func(r *engine.Recorder) { r.Copy(floats, integers) }, "float32 [16]", "int32 [16]")
	gputest.WantRecordError(t, dev, func(r *engine.Recorder) { r.Copy(floats.Slice(0, 9), floats.Slice(7, 16)) }, "overlap")
	gputest.WantRecordError(t, dev, func(r *engine.Recorder) { engine.Scratch[float32](r, -1) }, "negative")
	gputest.WantRecordError(t, gputest.Open(t, engine.Options{Limits: engine.Limits{Bindings: 1}}),
		func(r *engine.Recorder) { scale(r, nil, nil, 1) }, "2 buffers, at most 1")
}
