package engine_test

import (
	"bytes"
	"math"
	"math/rand/v2"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"
	"unsafe"

	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/internal/testkit/gputest"
	"github.com/scoria/scoria/vk"
)

// These tests are of the changes that the engine makes to a shader, and of what it does for faulty drivers.

// listings keeps what the driver is given, for tests that compile one kernel at a time.
type listings struct{ latest []byte }

func (l *listings) keep(k engine.CompiledKernel) { l.latest = k.SPIRV }

// count returns how often some text is in the latest module's disassembly.
func (l *listings) count(t *testing.T, text string) int {
	t.Helper()
	disassemble := exec.CommandContext(t.Context(), "spirv-dis", "-")
	disassemble.Stdin = bytes.NewReader(l.latest)
	listing, err := disassemble.Output()
	gputest.Check(t, err)
	return strings.Count(string(listing), text)
}

func run(t *testing.T, dev *engine.Device, k engine.Kernel, grid engine.Grid, push any, tensors ...engine.AnyTensor) {
	t.Helper()
	program := record(t, dev, func(r *engine.Recorder) { r.Dispatch(k, grid, push, tensors...) })
	gputest.Check(t, program.Run(t.Context()))
}

func filled[T engine.Element](t *testing.T, dev *engine.Device, data ...T) *engine.Tensor[T] {
	t.Helper()
	tensor := alloc[T](t, dev, len(data))
	gputest.Check(t, tensor.Write(t.Context(), data))
	return tensor
}

// A group that does not fill lavapipe's vectors leaves idle lanes, which read a limit of 0 and so never stop.
func TestIdleLanesDoNotUseUpTheLoops(t *testing.T) {
	gputest.EachDriver(t, engine.Options{}, func(t *testing.T, dev *engine.Device) {
		for _, group := range [][2]int{{1, 1}, {3, 1}, {18, 1}, {2, 8}} {
			var limits, want []uint32
			for thread := range uint32(group[0] * group[1]) {
				limits, want = append(limits, 5+thread), append(want, 2*(5+thread))
			}
			counts := alloc[uint32](t, dev, len(want))
			run(t, dev, kernel("count", group[0], group[1]), engine.Grid{1}, nil, counts, filled(t, dev, limits...))
			wantContents(t, counts, want)
		}
	})
}

func TestLongLoopsAreRightOrAnError(t *testing.T) {
	gputest.EachDriver(t, engine.Options{}, func(t *testing.T, dev *engine.Device) {
		for _, threads := range []int{16, 3} {
			short := filled(t, dev, slices.Repeat([]uint32{7}, threads)...)
			limits, counts := alloc[uint32](t, dev, threads), alloc[uint32](t, dev, threads)
			program := record(t, dev, func(r *engine.Recorder) {
				k := kernel("count", threads, 1)
				r.Dispatch(k, engine.Grid{1}, nil, counts, short)
				k.Name = "marathon"
				r.Dispatch(k, engine.Grid{1}, nil, counts, limits)
			})
			for _, longest := range []uint32{32_000, 40_000, 9} { // the last shows that an error does not last
				data := slices.Repeat([]uint32{1}, threads)
				data[threads-1] = longest
				gputest.Check(t, limits.Write(t.Context(), data))
				err := program.Run(t.Context())
				if err != nil && 2*longest > 65_535 {
					gputest.WantError(t, err, "marathon", "65,535")
					continue
				}
				gputest.Check(t, err)
				if got := gputest.Read(t, counts)[threads-1]; got != 2*longest {
					t.Errorf("%d threads counted to %d, want %d or an error", threads, got, 2*longest)
				}
			}
		}
	})
}

func TestOtherDriversGetNoAlarm(t *testing.T) {
	var given listings
	gputest.EachDriver(t, engine.Options{Compiled: given.keep}, func(t *testing.T, dev *engine.Device) {
		run(t, dev, kernel("count", 1, 1), engine.Grid{1}, nil, alloc[uint32](t, dev, 1), filled[uint32](t, dev, 1))
		if loops := given.count(t, "OpLoopMerge"); loops != 2 && !strings.Contains(dev.Info().Name, "llvmpipe") {
			t.Errorf("the driver got %d loops, want the shader's 2", loops)
		}
	})
}

func TestTheDriverGetsPlainConstants(t *testing.T) {
	var given listings
	dev := gputest.Open(t, engine.Options{Compiled: given.keep})
	record(t, dev, func(r *engine.Recorder) {
		r.Dispatch(kernel("layouts", 321, nil, true), engine.Grid{1}, someLayoutParams,
			engine.Scratch[float32](r, 12), engine.Scratch[float32](r, 4))
	})
	if given.count(t, "OpSpecConstant") != 0 || given.count(t, "OpConstant %int 642") != 1 {
		t.Error("the size of the shared array is not a plain 642")
	}
}

func TestOneViewBoundTwiceIsMarkedAliased(t *testing.T) {
	var given listings
	gputest.EachDriver(t, engine.Options{Compiled: given.keep}, func(t *testing.T, dev *engine.Device) {
		src, dst := filled(t, dev, ramp(5, 1)...), alloc[float32](t, dev, 5)
		for _, c := range []struct {
			dst     *engine.Tensor[float32]
			aliased int
		}{{dst, 0}, {src, 2}} {
			run(t, dev, scaleKernel, engine.Grid{5}, scaleParams{5, 3}, c.dst, src)
			wantContents(t, c.dst, ramp(5, 3))
			if got := given.count(t, "Aliased"); got != c.aliased {
				t.Errorf("%d buffers are marked, want %d", got, c.aliased)
			}
		}
	})
}

func TestPreciseKeepsItsBitsForMetal(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	src, want := make([]float32, 64*6), make([]float32, 64*2)
	for i := range src {
		src[i] = float32(random.NormFloat64())
	}
	negativeZero := float32(math.Copysign(0, -1))
	src[0], src[2], src[4] = 0, -1, negativeZero
	for i := range want {
		a, b, c := src[i/2*6+i%2], src[i/2*6+i%2+2], src[i/2*6+i%2+4]
		want[i] = float32(float32(a*b)+c) - a // the conversions keep Go from fusing
	}
	var given listings
	gputest.EachDriver(t, engine.Options{AsMoltenVK: true, Compiled: given.keep}, func(t *testing.T, dev *engine.Device) {
		dst := alloc[float32](t, dev, len(want))
		run(t, dev, kernel("exact"), engine.Grid{1}, nil, dst, filled(t, dev, src...))
		wantContents(t, dst, want)
		if got := gputest.Read(t, dst)[0]; !math.Signbit(float64(got)) {
			t.Errorf("(0 * -1 + -0) - 0 is %v, want -0", got)
		}
		if left := given.count(t, "OpFAdd") + given.count(t, "OpFSub") + given.count(t, "OpFMul"); left != 0 {
			t.Errorf("%d precise operations are left to become calls", left)
		}
	})
}

func TestMoltenVKCompilesOnePipelineAtATime(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(4))
	dev := gputest.Open(t, engine.Options{AsMoltenVK: true})
	var inside atomic.Int32
	create := dev.Calls().CreateComputePipelines
	dev.Calls().CreateComputePipelines = func(d vk.Device, cache vk.PipelineCache, count uint32,
		info *vk.ComputePipelineCreateInfo, allocator unsafe.Pointer, pipeline *vk.Pipeline,
	) vk.Result {
		if inside.Add(1) > 1 {
			t.Error("two pipelines are being created at once")
		}
		defer inside.Add(-1)
		time.Sleep(20 * time.Millisecond)
		return create(d, cache, count, info, allocator, pipeline)
	}
	data := alloc[float32](t, dev, 1)
	record(t, dev, func(r *engine.Recorder) {
		for threads := range 4 {
			r.Dispatch(kernel("scale", threads+1), engine.Grid{1}, scaleParams{1, 1}, data, data)
		}
	})
}

func TestRowMajorPushConstants(t *testing.T) {
	gputest.EachDriver(t, engine.Options{}, func(t *testing.T, dev *engine.Device) {
		dst := alloc[float32](t, dev, 6)
		run(t, dev, kernel("rows"), engine.Grid{1}, [2][3]float32{{1, 2, 3}, {4, 5, 6}}, dst)
		wantContents(t, dst, ramp(6, 1))
	})
}

func TestSharedFloatAtomicsHaveTheirOwnFeature(t *testing.T) {
	dev := gputest.Open(t, engine.Options{Hide: engine.SharedFloatAtomicAdd})
	_, err := dev.Record(func(r *engine.Recorder) {
		r.Dispatch(kernel("pool"), engine.Grid{1}, nil, engine.Scratch[float32](r, 1))
	})
	wantIs(t, err, engine.ErrUnsupported, "shared-float-atomic-add")

	dev = gputest.Open(t, engine.Options{Hide: engine.FloatAtomicAdd})
	if !dev.Info().Features.Has(engine.SharedFloatAtomicAdd) {
		t.Skip("the device has no float atomics in shared memory")
	}
	dst := alloc[float32](t, dev, 1)
	run(t, dev, kernel("pool"), engine.Grid{1}, nil, dst)
	wantContents(t, dst, []float32{120})
}

func TestPreserveNaN(t *testing.T) {
	k := kernel("nothing")
	k.PreserveNaN = true
	gputest.Each(t, func(t *testing.T, dev *engine.Device) {
		dst := alloc[float32](t, dev, 4)
		run(t, dev, k, engine.Grid{1}, nil, dst, filled(t, dev, 5, -5, float32(math.NaN()), float32(math.Inf(1))))
		got := gputest.Read(t, dst)
		kept := math.Signbit(float64(got[1])) && math.IsNaN(float64(got[2])) && math.IsNaN(float64(got[3]))
		if got[0] != 0 || !kept && dev.Info().Features.Has(engine.PreserveNaN) {
			t.Errorf("5, -5, NaN and infinity times 0 are %v", got)
		}
	})
}
