package engine_test

import (
	"math"
	"slices"
	"testing"
	"unsafe"

	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/internal/testkit/gputest"
	"github.com/scoria/scoria/vk"
)

func TestMeasureSaysWhatRecordTakesAndMakesNothing(t *testing.T) {
	const n = 1000
	chain := func(r *engine.Recorder, dst *engine.Tensor[float32]) {
		latest := engine.Constant(r, ramp(n, 1))
		for range 5 {
			next := engine.Scratch[float32](r, n)
			scale(r, next, latest, 2)
			latest = next
		}
		scale(r, dst, latest, 2)
		r.Check(engine.Constant(r, []uint32{1}), func([]uint32) error { return nil })
	}
	standIn := func(r *engine.Recorder) { chain(r, engine.Placeholder[float32](r, n)) }
	dev := gputest.Open(t, engine.Options{})
	calls := countCalls(dev)
	footprint, err := dev.Measure(standIn)
	gputest.Check(t, err)
	if footprint.ScratchBytes != 2*4096 || len(calls.counts) > 0 {
		t.Errorf("%+v, with calls %v", footprint, calls.counts)
	}

	dst := alloc[float32](t, dev, n)
	gputest.Check(t, dst.Write(t.Context(), ramp(n, 1)))
	before := dev.Usage().UsedBytes
	record(t, dev, func(r *engine.Recorder) { chain(r, dst) })
	if taken := dev.Usage().UsedBytes - before; taken != footprint.Bytes() {
		t.Errorf("the program takes %d bytes, but was measured as %+v", taken, footprint)
	}

	gputest.WantRecordError(t, dev, standIn, "scale", "placeholder")
	_, err = dev.Measure(func(r *engine.Recorder) { r.Zero(nil) })
	gputest.WantError(t, err, "nil")
}

func TestCompiledHearsTheDriversStatistics(t *testing.T) {
	var heard []engine.CompiledKernel
	dev := gputest.Open(t, engine.Options{Compiled: func(k engine.CompiledKernel) { heard = append(heard, k) }})
	dev.SeemToHaveStatistics()
	calls := dev.Calls()
	compile := calls.CreateComputePipelines
	calls.CreateComputePipelines = func(d vk.Device, cache vk.PipelineCache, count uint32,
		info *vk.ComputePipelineCreateInfo, a unsafe.Pointer, made *vk.Pipeline,
	) vk.Result {
		if info.Flags != vk.PipelineCreateCaptureStatisticsBitKHR {
			t.Errorf("flags %#x", info.Flags)
		}
		info.Flags = 0
		return compile(d, cache, count, info, a, made)
	}
	answers := []vk.PipelineExecutableStatisticKHR{
		{Format: vk.PipelineExecutableStatisticFormatUint64KHR, Value: 72},
		{Format: vk.PipelineExecutableStatisticFormatFloat64KHR, Value: math.Float64bits(0.75)},
		{Format: vk.PipelineExecutableStatisticFormatBool32KHR, Value: 0xdead<<32 | 1},
	}
	copy(answers[0].Name[:], "VGPRs")
	calls.GetPipelineExecutableStatisticsKHR = func(_ vk.Device, _ *vk.PipelineExecutableInfoKHR,
		count *uint32, list *vk.PipelineExecutableStatisticKHR,
	) vk.Result {
		*count = uint32(len(answers))
		if list != nil {
			copy(unsafe.Slice(list, *count), answers)
		}
		return vk.Success
	}

	gputest.Check(t, cycle(t.Context(), dev, 10))
	want := []engine.Statistic{{Name: "VGPRs", Value: 72}, {Value: 0.75}, {Value: 1}}
	if len(heard) != 1 || heard[0].Name != "scale" || heard[0].GroupSize[0] != 64 || !slices.Equal(heard[0].Statistics, want) {
		t.Errorf("heard %d kernels: %+v", len(heard), heard)
	}
}
