package engine_test

import (
	"errors"
	"math"
	"reflect"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/internal/testkit/gputest"
	"github.com/scoria/scoria/vk"
)

func TestTenThousandCyclesLeaveMemoryAndHandlesFlat(t *testing.T) {
	dev := gputest.Open(t, engine.Options{})
	calls := countCalls(dev)
	heapAfter := func(cycles int) int {
		for i := range cycles {
			gputest.Check(t, cycle(t.Context(), dev, 1+i%300))
		}
		runtime.GC()
		var stats runtime.MemStats
		runtime.ReadMemStats(&stats)
		return int(stats.HeapAlloc)
	}
	heap, usage, handles, goroutines := heapAfter(300), dev.Usage(), calls.liveHandles(), runtime.NumGoroutine()
	if growth := heapAfter(10_000) - heap; growth > 256<<10 || runtime.NumGoroutine() > goroutines+2 {
		t.Errorf("the heap grew by %d bytes, and goroutines from %d to %d", growth, goroutines, runtime.NumGoroutine())
	}
	if dev.Usage() != usage || calls.liveHandles() != handles {
		t.Errorf("usage went from %+v to %+v, and handles from %d to %d", usage, dev.Usage(), handles, calls.liveHandles())
	}
	if dev.Close(); calls.liveHandles() != 0 {
		t.Errorf("%d handles outlive the device", calls.liveHandles())
	}
}

func TestIdlePipelinesAreBounded(t *testing.T) {
	dev := gputest.Open(t, engine.Options{})
	data := alloc[float32](t, dev, 1)
	calls := countCalls(dev)
	compile := func(bias int) {
		record(t, dev, func(r *engine.Recorder) {
			r.Dispatch(kernel("scale", 1, float32(bias)), engine.Grid{1}, scaleParams{1, 1}, data, data)
		}).Close()
	}
	for bias := range 200 {
		compile(bias)
	}
	compile(199)
	if made, freed := calls.of("CreateComputePipelines"), calls.of("DestroyPipeline"); made != 200 || made-freed != 128 {
		t.Errorf("%d pipelines were made and %d freed", made, freed)
	}
}

func TestMemoryLimit(t *testing.T) {
	mappedAndStaged(t, engine.Options{Limits: engine.Limits{MemoryBytes: 1 << 20}}, func(t *testing.T, dev *engine.Device) {
		first := alloc[uint8](t, dev, 700_000)
		_, err := engine.Alloc[uint8](dev, 800_000)
		wantIs(t, err, engine.ErrOutOfMemory, "800000 bytes", "1048576", "close tensors")
		_, err = dev.Record(func(r *engine.Recorder) { r.Zero(engine.Scratch[uint8](r, 800_000)) })
		wantIs(t, err, engine.ErrOutOfMemory, "scratch")
		first.Close()
		wantContents(t, alloc[uint8](t, dev, 800_000), make([]uint8, 800_000))
	})
}

// Each call that can run out of memory does so once, in turn. The validation layer reports what leaks.
func TestEveryAllocationMayFail(t *testing.T) {
	for failing := int32(1); ; failing++ {
		dev := gputest.Open(t, engine.Options{ForceStaging: true})
		var seen atomic.Int32
		intercept(dev, func(name string, _ []reflect.Value, call func() []reflect.Value) []reflect.Value {
			allocates := strings.HasPrefix(name, "Create") || strings.HasPrefix(name, "Allocate") ||
				name == "MapMemory" || name == "BindBufferMemory" || name == "BeginCommandBuffer"
			if allocates && seen.Add(1) == failing {
				return returning(vk.ErrorOutOfDeviceMemory)
			}
			return call()
		})
		ctx := engine.WithProfile(t.Context(), new(engine.Profile))
		err := cycle(ctx, dev, 100)
		if seen.Load() < failing {
			if gputest.Check(t, err); failing < 25 {
				t.Fatalf("only %d calls were seen", failing)
			}
			return
		}
		if err != nil { // a failed block is tried again at a smaller size
			wantIs(t, err, engine.ErrOutOfMemory, "VK_ERROR_OUT_OF_DEVICE_MEMORY", "close tensors")
		}
		gputest.Check(t, cycle(ctx, dev, 100))
		dev.Close()
	}
}

func TestDeviceLossIsLastingAndOpeningAgainWorks(t *testing.T) {
	for _, fault := range []struct {
		call   string
		result vk.Result
	}{
		{"QueueSubmit", vk.ErrorDeviceLost}, {"QueueSubmit", vk.ErrorOutOfHostMemory},
		{"WaitForFences", vk.ErrorDeviceLost}, {"WaitForFences", vk.Timeout}, {"WaitForFences", vk.NotReady},
	} {
		mappedAndStaged(t, oneStepEach, func(t *testing.T, dev *engine.Device) {
			gputest.Check(t, cycle(t.Context(), dev, 10))
			data := alloc[float32](t, dev, 10)
			wantContents(t, data, make([]float32, 10))
			program := doublings(t, dev, data, 5)
			intercept(dev, func(name string, _ []reflect.Value, call func() []reflect.Value) []reflect.Value {
				if name != fault.call {
					return call()
				}
				if name == "WaitForFences" {
					for call()[0].Interface() != vk.Success { // the real work must end before its memory is freed
						runtime.Gosched()
					}
				}
				return returning(fault.result)
			})
			// The command line and the C library find the option's name in the advice, and put their own in its place.
			parts := []string{fault.result.String(), "open it again", "Limits.SubmissionWork"}
			if fault.result == vk.ErrorOutOfHostMemory { // which is no watchdog's doing
				parts = parts[:2]
			}
			wantIs(t, program.Run(t.Context()), engine.ErrDeviceLost, parts...)
			_, err := data.Download(t.Context())
			wantIs(t, err, engine.ErrDeviceLost)
			wantIs(t, cycle(t.Context(), dev, 10), engine.ErrDeviceLost)
		})
	}
}

// failNextWait lets the next wait for a fence end, and then gives another result.
func failNextWait(dev *engine.Device, result vk.Result) {
	var failed atomic.Bool
	wait := dev.Calls().WaitForFences
	dev.Calls().WaitForFences = func(d vk.Device, count uint32, fences *vk.Fence, all uint32, _ uint64) vk.Result {
		if actual := wait(d, count, fences, all, math.MaxUint64); failed.Swap(true) {
			return actual
		}
		return result
	}
}

// Vulkan lets a wait on a lost device succeed, so the one report must not be dropped.
func TestALossThatOnlyAPollSeesIsAnError(t *testing.T) {
	dev := gputest.Open(t, engine.Options{})
	program := doublings(t, dev, alloc[float32](t, dev, 10), 1)
	gputest.Check(t, program.Run(t.Context()))
	failNextWait(dev, vk.ErrorDeviceLost)
	wantIs(t, program.Run(t.Context()), engine.ErrDeviceLost)
}

func TestAJobFailsIfTheDeviceIsLostWhileItRuns(t *testing.T) {
	dev := gputest.Open(t, engine.Options{ForceStaging: true})
	busy, other := alloc[float32](t, dev, 10), alloc[float32](t, dev, 10)
	program := doublings(t, dev, busy, 1)
	gputest.Check(t, program.Run(t.Context()))
	failNextWait(dev, vk.ErrorDeviceLost) // the download's, since the job's is held back
	waiting, release := holdNextWait(dev)
	defer release()
	job, err := program.Start(t.Context())
	gputest.Check(t, err)
	<-waiting
	_, err = other.Download(t.Context())
	wantIs(t, err, engine.ErrDeviceLost)
	release()
	wantIs(t, job.Wait(t.Context()), engine.ErrDeviceLost)
}

func TestReleasingAnEncodedProgramReportsALostDevice(t *testing.T) {
	dev := gputest.Open(t, engine.Options{})
	program := doublings(t, dev, alloc[float32](t, dev, 10), 1)
	gputest.Check(t, program.Run(t.Context()))
	release := program.EncodeUnsubmitted(t)
	failNextWait(dev, vk.ErrorDeviceLost)
	wantIs(t, program.Run(t.Context()), engine.ErrDeviceLost)
	wantIs(t, release(), engine.ErrDeviceLost)
}

func TestNoLoaderAndNoDriverSayWhatToInstall(t *testing.T) {
	t.Setenv("VK_ICD_FILENAMES", "/no/such/driver.json")
	t.Setenv("VK_DRIVER_FILES", "/no/such/driver.json")
	_, err := engine.Open(engine.Options{})
	wantIs(t, err, engine.ErrNoDevice, "install")
	_, err = engine.Devices()
	wantIs(t, err, engine.ErrNoDevice, "install")

	engine.FailLoader(t, errors.New("no such library"))
	_, err = engine.Open(engine.Options{})
	wantIs(t, err, engine.ErrNoLoader, "install", "no such library")
}
