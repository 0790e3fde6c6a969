package engine

import (
	"errors"
	"fmt"
	"slices"
	"sync"
	"unsafe"
)

// AllocMapped returns n zeros in host memory that the device reaches by itself, as CUDA's pinned memory is.
// [Tensor.Write] and [Tensor.Read] move any part of it in one submission, with no copy on the host.
//
// data is not Go's memory. It is valid until free is called, even if the device is closed first: the device's
// memory is then given back by the last free. On a host's device, call free before the host destroys its own.
// It counts in [Device.Usage], but not against [Limits.MemoryBytes].
func AllocMapped[T Element](d *Device, n int) (data []T, free func(), err error) {
	if err := d.enter(); err != nil {
		return nil, nil, wrap("AllocMapped", err)
	}
	defer d.calls.Done()
	t := unplaced[T](d, []int{n})
	if t.err != nil {
		return nil, nil, wrap("AllocMapped", t.err)
	}
	if n == 0 {
		return nil, func() {}, nil
	}
	a := t.region.memory
	if err := d.memory.lend(a); err != nil {
		return nil, nil, wrap("AllocMapped", err)
	}
	clear(a.block.mapped)
	data = unsafe.Slice((*T)(unsafe.Pointer(&a.block.mapped[0])), n)
	return data, sync.OnceFunc(func() { d.memory.takeBack(a) }), nil
}

// lend gives an allocation a mapped block of its own.
func (m *allocator) lend(a *allocation) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	b, err := m.newBlock(a.reserved(), forStaging, fastOnly)
	if errors.Is(err, ErrOutOfMemory) {
		m.trim(0)
		b, err = m.newBlock(a.reserved(), forStaging, pastBudget)
	}
	if err != nil {
		return fmt.Errorf("%d bytes: %w", a.size, err)
	}
	a.block = b
	m.lent = append(m.lent, a)
	return nil
}

func (m *allocator) takeBack(a *allocation) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.dev.destroyBlock(a.block)
	m.lent = slices.DeleteFunc(m.lent, func(other *allocation) bool { return other == a })
	if len(m.lent) == 0 && m.afterLastLoan != nil {
		m.afterLastLoan()
	}
}

// findLent returns the region that data is, if it lies in memory from AllocMapped that needs no flushing.
// Flushes work in whole atoms, and would disturb the bytes beside data, which the caller may be using.
func (m *allocator) findLent(data []byte) (region, bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, a := range m.lent {
		offset := addressOf(data) - addressOf(a.block.mapped)
		if offset >= 0 && offset+len(data) <= a.size && a.block.flags&hostCoherent != 0 {
			return region{a, offset, len(data)}, true
		}
	}
	return region{}, false
}

func addressOf(data []byte) int { return int(uintptr(unsafe.Pointer(unsafe.SliceData(data)))) }
