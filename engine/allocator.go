package engine

import (
	"errors"
	"fmt"
	"slices"
	"sync"
)

const (
	// sharedBlockBytes is the size of a block that small tensors share. A larger tensor has its own.
	sharedBlockBytes = 32 << 20
	// maxIdleBytes of freed blocks are kept, since drivers are slow to allocate and fresh pages slow to touch.
	maxIdleBytes = 256 << 20
)

// allocation is the memory behind one tensor and all its views.
type allocation struct {
	lifetime
	dev    *Device
	block  *block // nil if empty, and for scratch until it is placed
	offset int
	size   int // the bytes asked for

	role  role
	owner *Recorder // nil for a user's tensor

	host sync.RWMutex // held while the host copies to or from it
}

type role int

const (
	roleTensor  role = iota
	roleWrapped      // in a host's buffer
	roleScratch
	roleConstant
	roleCheck
	rolePlaceholder
)

// region is a range of bytes in an allocation.
type region struct {
	memory *allocation
	offset int
	size   int
}

func (a *allocation) whole() region { return region{a, 0, a.size} }

// reserved is the size with its padding.
func (a *allocation) reserved() int { return roundUp(a.size, maxAlignment) }

// start is the offset in the block.
func (r region) start() int { return r.memory.offset + r.offset }

func (r region) part(offset, size int) region { return region{r.memory, r.offset + offset, size} }

func (r region) mapped() []byte { return r.memory.block.mapped[r.start():][:r.size] }

// beside reports whether two regions' starts count from one place. A host's buffer may be wrapped twice.
func (r region) beside(other region) bool {
	a, b := r.memory, other.memory
	return a == b || a.role == roleWrapped && b.role == roleWrapped && a.block.buffer == b.block.buffer
}

func (r region) overlaps(other region) bool {
	return r.beside(other) && max(r.start(), other.start()) < min(r.start()+r.size, other.start()+other.size)
}

func (r region) same(other region) bool {
	return r.beside(other) && r.start() == other.start() && r.size == other.size
}

// allocator carves allocations out of blocks.
type allocator struct {
	dev    *Device
	budget int // 0 leaves the limit to the driver

	mu       sync.Mutex
	blocks   []*block
	used     int
	reserved int
}

func (d *Device) tensorPurpose() purpose {
	if d.info.Staging {
		return forDevice
	}
	return forSharing
}

// place finds memory for an allocation whose size is set.
func (m *allocator) place(a *allocation, p purpose) error {
	size := a.reserved()
	if size == 0 {
		return nil
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	take := func(b *block) (ok bool) {
		// A small tensor in a large idle block would keep all of it from being freed.
		if b.purpose != p || b.size > max(sharedBlockBytes, 2*size) {
			return false
		}
		if a.offset, ok = b.space.Take(size); ok {
			a.block = b
			m.used += size
		}
		return ok
	}
	if slices.ContainsFunc(m.blocks, take) {
		return nil
	}
	blockSize := size
	if size <= sharedBlockBytes/2 && m.budget <= 0 {
		blockSize = min(sharedBlockBytes, m.dev.info.Limits.TensorBytes)
	}
	b, err := m.grow(blockSize, p)
	if errors.Is(err, ErrOutOfMemory) {
		m.trim(0)
		b, err = m.grow(size, p)
	}
	if err != nil {
		return fmt.Errorf("%d bytes, with %d in use: %w", a.size, m.used, err)
	}
	take(b)
	return nil
}

func (m *allocator) grow(size int, p purpose) (*block, error) {
	if m.budget > 0 && m.reserved+size > m.budget {
		return nil, fmt.Errorf("%w: the limit is %d bytes: %s", ErrOutOfMemory, m.budget, outOfMemoryAdvice)
	}
	if most := int(m.dev.physical.properties.Limits.MaxMemoryAllocationCount); len(m.blocks) >= most {
		return nil, fmt.Errorf("%w: the driver allows %d allocations: %s", ErrOutOfMemory, most, outOfMemoryAdvice)
	}
	b, err := m.dev.newBlock(size, p)
	if err == nil {
		m.blocks = append(m.blocks, b)
		m.reserved += size
	}
	return b, err
}

func (m *allocator) free(a *allocation) {
	if a.block == nil || a.role == roleWrapped {
		return
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	a.block.space.Return(a.offset, a.reserved())
	m.used -= a.reserved()
	if a.block.space.Idle() {
		m.trim(maxIdleBytes)
	}
}

// trim destroys idle blocks until at most keep bytes of them are left. The newest stay.
func (m *allocator) trim(keep int) {
	for i, b := range slices.Backward(m.blocks) {
		switch {
		case !b.space.Idle():
		case b.size <= keep:
			keep -= b.size
		default:
			m.dev.destroyBlock(b)
			m.reserved -= b.size
			m.blocks = slices.Delete(m.blocks, i, i+1)
		}
	}
}

func (m *allocator) usage() (used, reserved int) {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.used, m.reserved
}

func (m *allocator) destroy() {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, b := range m.blocks {
		m.dev.destroyBlock(b)
	}
	m.blocks, m.used, m.reserved = nil, 0, 0
}
