package engine_test

import (
	"sync"
	"testing"
	"unsafe"

	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/internal/testkit/gputest"
	"github.com/scoria/scoria/vk"
)

// makeIncoherent gives the host a copy of each mapping, which only flushes and invalidations keep current.
func makeIncoherent(t *testing.T, dev *engine.Device) {
	dev.ClearMemoryFlags(vk.MemoryPropertyHostCoherentBit)
	type mapping struct{ host, device []byte }
	var mappings sync.Map
	calls := dev.Calls()
	mapMemory := calls.MapMemory
	calls.MapMemory = func(d vk.Device, memory vk.DeviceMemory, offset, size uint64, flags vk.MemoryMapFlags, start *unsafe.Pointer) vk.Result {
		result := mapMemory(d, memory, offset, size, flags, start)
		m := mapping{make([]byte, size), unsafe.Slice((*byte)(*start), size)}
		mappings.Store(memory, m)
		*start = unsafe.Pointer(&m.host[0])
		return result
	}
	cut := func(r *vk.MappedMemoryRange) (host, device []byte) {
		if r.Offset%256 != 0 || r.Size%256 != 0 {
			t.Errorf("range %d+%d is not whole atoms", r.Offset, r.Size)
		}
		m, _ := mappings.Load(r.Memory)
		return m.(mapping).host[r.Offset:][:r.Size], m.(mapping).device[r.Offset:][:r.Size]
	}
	calls.FlushMappedMemoryRanges = func(_ vk.Device, _ uint32, r *vk.MappedMemoryRange) vk.Result {
		host, device := cut(r)
		copy(device, host)
		return vk.Success
	}
	calls.InvalidateMappedMemoryRanges = func(_ vk.Device, _ uint32, r *vk.MappedMemoryRange) vk.Result {
		copy(cut(r))
		return vk.Success
	}
}

func TestNonCoherentMemory(t *testing.T) {
	mappedAndStaged(t, engine.Options{}, func(t *testing.T, dev *engine.Device) {
		makeIncoherent(t, dev)
		gputest.Check(t, cycle(t.Context(), dev, 777))
		wantContents(t, alloc[float32](t, dev, 777), make([]float32, 777))

		// A write to part of an atom must keep what the device put in the rest.
		data := gputest.Input(t, dev, ramp(5, 1))
		gputest.Run(t, dev, func(r *engine.Recorder) { scale(r, data, data, 2) })
		gputest.Check(t, data.Index(2).Write(t.Context(), []float32{-1}))
		wantContents(t, data, []float32{2, 4, -1, 8, 10})
	})
}

func TestUncachedMemoryIsWrittenInPlaceAndReadThroughStaging(t *testing.T) {
	dev := gputest.Open(t, engine.Options{})
	dev.ClearMemoryFlags(vk.MemoryPropertyHostCachedBit)
	calls := countCalls(dev)
	data, err := engine.Upload(t.Context(), dev, ramp(100, 1))
	gputest.Check(t, err)
	afterWrite := calls.of("CmdCopyBuffer")
	wantContents(t, data, ramp(100, 1))
	if !dev.Info().Staging && afterWrite != 0 || calls.of("CmdCopyBuffer") != afterWrite+1 {
		t.Errorf("%d copies to write and %d in all", afterWrite, calls.of("CmdCopyBuffer"))
	}
}

func TestSmallTensorsShareAllocations(t *testing.T) {
	for limit, want := range map[int]int{0: 1, 32 << 20: 3} {
		dev := gputest.Open(t, engine.Options{Limits: engine.Limits{MemoryBytes: limit}})
		calls := countCalls(dev)
		for range 5000 { // more than the 4,096 allocations that a driver must allow
			alloc[float32](t, dev, 100)
		}
		if n := calls.of("AllocateMemory"); n != want {
			t.Errorf("with a limit of %d: %d allocations, want %d", limit, n, want)
		}
	}
}

func TestFreedMemoryGoesBackToTheDriver(t *testing.T) {
	dev := gputest.Open(t, engine.Options{ForceStaging: true})
	var programs []*engine.Program
	for range 4 {
		programs = append(programs, record(t, dev, func(r *engine.Recorder) { r.Zero(engine.Scratch[uint8](r, 100<<20)) }))
	}
	for _, program := range programs {
		program.Close()
	}
	if usage := dev.Usage(); usage != (engine.Usage{ReservedBytes: 200 << 20}) {
		t.Errorf("usage %+v, want two idle blocks", usage)
	}
}
