package engine_test

import (
	"bytes"
	"log/slog"
	"sync"
	"testing"
	"unsafe"

	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/internal/testkit/gputest"
	"github.com/scoria/scoria/vk"
)

const mebibyte = 1 << 20

// smallHeap plays a GPU whose device-local heap holds only so much, over a software driver.
type smallHeap struct {
	*engine.Device
	log bytes.Buffer

	mu       sync.Mutex
	capacity int
	fast     map[vk.DeviceMemory]int
	slow     map[vk.DeviceMemory]int
}

func openSmallHeap(t *testing.T, kind engine.Kind, capacity int) *smallHeap {
	h := &smallHeap{capacity: capacity, fast: map[vk.DeviceMemory]int{}, slow: map[vk.DeviceMemory]int{}}
	h.Device = gputest.Open(t, engine.Options{
		ForceStaging: kind == engine.DiscreteGPU, Logger: slog.New(slog.NewTextHandler(&h.log, nil)),
	})
	h.SeemToHaveTwoHeaps(kind)
	calls := h.Calls()
	requirements, allocate, free := calls.GetBufferMemoryRequirements, calls.AllocateMemory, calls.FreeMemory
	calls.GetBufferMemoryRequirements = func(d vk.Device, buffer vk.Buffer, needs *vk.MemoryRequirements) {
		requirements(d, buffer, needs)
		needs.MemoryTypeBits = 0b11
	}
	calls.AllocateMemory = func(d vk.Device, info *vk.MemoryAllocateInfo, a unsafe.Pointer, memory *vk.DeviceMemory) vk.Result {
		h.mu.Lock()
		defer h.mu.Unlock()
		heap := h.slow
		if info.MemoryTypeIndex == 0 {
			if sum(h.fast)+int(info.AllocationSize) > h.capacity {
				return vk.ErrorOutOfDeviceMemory
			}
			heap = h.fast
		}
		info.MemoryTypeIndex = 0
		result := allocate(d, info, a, memory)
		heap[*memory] = int(info.AllocationSize)
		return result
	}
	calls.FreeMemory = func(d vk.Device, memory vk.DeviceMemory, a unsafe.Pointer) {
		h.mu.Lock()
		defer h.mu.Unlock()
		delete(h.fast, memory)
		delete(h.slow, memory)
		free(d, memory, a)
	}
	return h
}

func sum(sizes map[vk.DeviceMemory]int) (total int) {
	for _, size := range sizes {
		total += size
	}
	return total
}

func (h *smallHeap) take(t *testing.T, mebibytes int) *engine.Tensor[uint8] {
	t.Helper()
	return alloc[uint8](t, h.Device, mebibytes*mebibyte)
}

func (h *smallHeap) want(t *testing.T, fast, slow int) {
	t.Helper()
	h.mu.Lock()
	defer h.mu.Unlock()
	if gotFast, gotSlow := sum(h.fast)/mebibyte, sum(h.slow)/mebibyte; gotFast != fast || gotSlow != slow {
		t.Errorf("%d MiB are fast and %d slow, want %d and %d", gotFast, gotSlow, fast, slow)
	}
}

func TestIdleBlocksAreFreedBeforeAnythingSpills(t *testing.T) {
	h := openSmallHeap(t, engine.DiscreteGPU, 50*mebibyte)
	h.take(t, 20).Close()
	h.take(t, 40)
	h.want(t, 40, 0)
	h.take(t, 5) // no room for a shared block, but for the tensor alone
	h.want(t, 45, 0)
	if h.log.Len() > 0 {
		t.Error(h.log.String())
	}
}

func TestSpiltBlocksAreUsedOnlyWhileFastMemoryIsFull(t *testing.T) {
	h := openSmallHeap(t, engine.DiscreteGPU, 40*mebibyte)
	large := h.take(t, 40)
	first, second := h.take(t, 1), h.take(t, 1)
	h.want(t, 40, 32)
	if n := bytes.Count(h.log.Bytes(), []byte("slower")); n != 1 {
		t.Errorf("%d warnings: %s", n, h.log.String())
	}
	large.Close()
	h.take(t, 1)
	first.Close()
	second.Close()
	h.want(t, 32, 0)
	gputest.Check(t, cycle(t.Context(), h.Device, 100))
}

func TestTheDriversBudgetIsKept(t *testing.T) {
	h := openSmallHeap(t, engine.DiscreteGPU, 1000*mebibyte)
	h.SeemToHaveBudget(func() int { return 50*mebibyte - sum(h.fast) })
	h.take(t, 20).Close()
	h.take(t, 40)
	h.want(t, 40, 0)
	h.take(t, 20)
	h.want(t, 40, 20)
}

func TestAnAPUGoesOnInSystemMemoryWithoutAWord(t *testing.T) {
	h := openSmallHeap(t, engine.IntegratedGPU, 20*mebibyte)
	h.take(t, 40).Close()
	h.want(t, 0, 40) // kept for reuse, as fast memory is
	gputest.Check(t, cycle(t.Context(), h.Device, 100))
	if h.log.Len() > 0 {
		t.Error(h.log.String())
	}
}
