package engine_test

import (
	"context"
	"slices"
	"sync"
	"testing"
	"time"
	"unsafe"

	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/internal/slab"
	"github.com/scoria/scoria/internal/testkit/gputest"
	"github.com/scoria/scoria/vk"
)

// manySlots of floats would take five staging copies.
const manySlots = 4_500_001

func mapped(t *testing.T, dev *engine.Device, n int) []float32 {
	t.Helper()
	data, free, err := engine.AllocMapped[float32](dev, n)
	gputest.Check(t, err)
	t.Cleanup(free)
	return data
}

// thereAndBack moves all of an array but its ends to a tensor and back, and returns the submissions that took.
func thereAndBack(t *testing.T, dev *engine.Device, array []float32) int {
	t.Helper()
	want := ramp(len(array), 1)
	copy(array, want)
	inner := array[3 : len(array)-2]
	tensor := alloc[float32](t, dev, len(inner))
	gputest.Run(t, dev, func(r *engine.Recorder) { r.Zero(tensor.Slice(0, 4)) }) // waits for the first fill
	calls := countCalls(dev)
	gputest.Check(t, tensor.Write(t.Context(), inner))
	clear(inner)
	gputest.Check(t, tensor.Read(t.Context(), inner))
	if !slices.Equal(array, want) {
		t.Error("the array came back changed")
	}
	return calls.of("QueueSubmit")
}

func TestMappedMemoryMovesInOneSubmissionWithNoStaging(t *testing.T) {
	gputest.EachDriver(t, engine.Options{ForceStaging: true, Hide: engine.HostImport}, func(t *testing.T, dev *engine.Device) {
		if n := thereAndBack(t, dev, mapped(t, dev, manySlots)); n != 2 {
			t.Errorf("%d submissions", n)
		}
		if extra := dev.Usage().UsedBytes - 2*4*manySlots; extra < -256 || extra > 512 {
			t.Errorf("%d bytes besides the array and the tensor", extra)
		}
	})
}

func TestMappedMemoryThatNeedsFlushing(t *testing.T) {
	mappedAndStaged(t, engine.Options{}, func(t *testing.T, dev *engine.Device) {
		makeIncoherent(t, dev)
		thereAndBack(t, dev, mapped(t, dev, 1000))
	})
}

func TestMappedMemoryOutlivesItsDevice(t *testing.T) {
	dev := gputest.Open(t, engine.Options{})
	calls := countCalls(dev)
	data, free, err := engine.AllocMapped[float32](dev, manySlots)
	gputest.Check(t, err)
	dev.Close()
	if slices.Max(data) != 0 || calls.of("DestroyDevice") != 0 {
		t.Error("the memory is not zeros, or the device is gone")
	}
	free()
	free()
	if calls.of("DestroyDevice") != 1 || calls.liveHandles() != 0 {
		t.Errorf("the device was destroyed %d times, and %d handles are left", calls.of("DestroyDevice"), calls.liveHandles())
	}
	_, _, err = engine.AllocMapped[float32](dev, 1)
	wantIs(t, err, engine.ErrClosed)
	_, _, err = engine.AllocMapped[float32](gputest.Open(t, engine.Options{}), -1)
	gputest.WantError(t, err, "-1", "negative")
}

func TestLargeArraysAreImportedOrElseStaged(t *testing.T) {
	importers := 0
	gputest.EachDriver(t, engine.Options{ForceStaging: true}, func(t *testing.T, dev *engine.Device) {
		if dev.Info().Features.Has(engine.HostImport) {
			importers++
			// Each way has the whole pages and the two ragged ends.
			if n := thereAndBack(t, dev, make([]float32, manySlots)); n > 6 {
				t.Errorf("%d submissions", n)
			}
			dev.SeemToBeIntels()
			if n := thereAndBack(t, dev, make([]float32, manySlots)); n <= 6 || n >= 10 {
				t.Errorf("%d submissions where only downloads may be imported", n)
			}
		}
		allocate := dev.Calls().AllocateMemory
		dev.Calls().AllocateMemory = func(d vk.Device, info *vk.MemoryAllocateInfo, a unsafe.Pointer, m *vk.DeviceMemory) vk.Result {
			if info.PNext != nil {
				return vk.ErrorInvalidExternalHandle
			}
			return allocate(d, info, a, m)
		}
		if n := thereAndBack(t, dev, make([]float32, manySlots)); n < 10 {
			t.Errorf("%d submissions with imports refused", n)
		}
	})
	if importers == 0 && len(gputest.Drivers) > 1 {
		t.Error("no driver imports")
	}
}

// traffic sorts a device's submissions by stage, and keeps each running until all three stages are, or a while.
type traffic struct {
	mu         sync.Mutex
	mappable   map[vk.Buffer]bool
	stageOf    map[vk.CommandBuffer]string
	running    map[vk.Fence]string
	submitted  map[string]int
	overlapped chan struct{}
}

func watchTraffic(dev *engine.Device) *traffic {
	tr := &traffic{
		mappable: map[vk.Buffer]bool{}, stageOf: map[vk.CommandBuffer]string{}, running: map[vk.Fence]string{},
		submitted: map[string]int{}, overlapped: make(chan struct{}),
	}
	locked := func(change func()) {
		tr.mu.Lock()
		defer tr.mu.Unlock()
		change()
	}
	announce := sync.OnceFunc(func() { close(tr.overlapped) })
	calls := dev.Calls()
	driver := *calls
	bufferOf := map[vk.DeviceMemory]vk.Buffer{}
	calls.BindBufferMemory = func(d vk.Device, buffer vk.Buffer, memory vk.DeviceMemory, offset uint64) vk.Result {
		locked(func() { bufferOf[memory], tr.mappable[buffer] = buffer, false })
		return driver.BindBufferMemory(d, buffer, memory, offset)
	}
	calls.MapMemory = func(d vk.Device, m vk.DeviceMemory, at, size uint64, flags vk.MemoryMapFlags, p *unsafe.Pointer) vk.Result {
		locked(func() { tr.mappable[bufferOf[m]] = true })
		return driver.MapMemory(d, m, at, size, flags, p)
	}
	calls.CmdCopyBuffer = func(commands vk.CommandBuffer, src, dst vk.Buffer, count uint32, regions *vk.BufferCopy) {
		locked(func() { tr.stageOf[commands] = map[bool]string{true: "upload", false: "download"}[tr.mappable[src]] })
		driver.CmdCopyBuffer(commands, src, dst, count, regions)
	}
	calls.CmdDispatch = func(commands vk.CommandBuffer, x, y, z uint32) {
		locked(func() { tr.stageOf[commands] = "compute" })
		driver.CmdDispatch(commands, x, y, z)
	}
	calls.QueueSubmit = func(q vk.Queue, count uint32, info *vk.SubmitInfo, fence vk.Fence) vk.Result {
		locked(func() {
			stage := tr.stageOf[*info.PCommandBuffers]
			tr.running[fence] = stage
			tr.submitted[stage]++
			stages := map[string]bool{}
			for _, stage := range tr.running {
				stages[stage] = true
			}
			if stages["upload"] && stages["compute"] && stages["download"] {
				announce()
			}
		})
		return driver.QueueSubmit(q, count, info, fence)
	}
	calls.WaitForFences = func(d vk.Device, count uint32, fence *vk.Fence, all uint32, _ uint64) vk.Result {
		select {
		case <-tr.overlapped:
		case <-time.After(100 * time.Millisecond):
		}
		locked(func() { delete(tr.running, *fence) })
		return driver.WaitForFences(d, count, fence, all, 1<<63)
	}
	return tr
}

func TestAStreamUploadsComputesAndDownloadsAtOnce(t *testing.T) {
	const slabs, itemLen = 40, 100
	gputest.EachDriver(t, engine.Options{ForceStaging: true}, func(t *testing.T, dev *engine.Device) {
		tr := watchTraffic(dev)
		runner := slab.NewRunner(dev, slab.Chain[float32, float32]{
			DstLen: itemLen, SrcLen: itemLen,
			Record: func(r *engine.Recorder, dst, src *engine.Tensor[float32], _ int) { scale(r, dst, src, 2) },
		}, 1)
		defer runner.Close()
		source := func(_ context.Context, dst []float32, first, _ int) error {
			copy(dst, ramp(itemLen, float32(first)))
			return nil
		}
		sink := func(src []float32, first int) error {
			if !slices.Equal(src, ramp(itemLen, float32(2*first))) {
				t.Errorf("slab %d is wrong", first)
			}
			return nil
		}
		gputest.Check(t, runner.Stream(t.Context(), sink, source, slabs))

		select {
		case <-tr.overlapped:
		default:
			t.Error("an upload, a program and a download were never on the queues together")
		}
		if n := tr.submitted; n["upload"] != slabs || n["compute"] != slabs || n["download"] != slabs {
			t.Errorf("submissions %v, want %d of each", n, slabs)
		}
	})
}
