package engine

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/scoria/scoria/engine/internal/suballoc"
	"github.com/scoria/scoria/vk"
)

const (
	// sharedBlockBytes is the size of a block that small tensors share. A larger tensor has its own.
	sharedBlockBytes = 32 << 20
	// maxIdleBytes of freed blocks are kept, since drivers are slow to allocate and fresh pages slow to touch.
	maxIdleBytes = 256 << 20
)

// allocation is the memory behind one tensor and all its views, or behind one image.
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
	dev   *Device
	limit int // on reserved; 0 leaves that to the driver

	mu       sync.Mutex
	blocks   []*block
	used     int
	reserved int

	lent          []*allocation // to callers of AllocMapped, each with a block that is not counted above
	afterLastLoan func()        // set if the device was closed with some outstanding
}

func (d *Device) tensorPurpose() purpose {
	if d.info.Staging {
		return forDevice
	}
	return forSharing
}

// place finds memory for an allocation whose size is set. It takes a slower kind only once idle blocks have been
// given up and the fast kind is still full.
func (m *allocator) place(a *allocation, p purpose) error {
	size := a.reserved()
	if size == 0 {
		return nil
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.takeFromBlocks(a, p, false) {
		return nil
	}
	roomy := size
	if shared := m.sharedSize(); size <= shared/2 {
		roomy = shared
	}
	err := m.grow(a, roomy, p, fastOnly)
	if errors.Is(err, ErrOutOfMemory) {
		m.trim(0)
		err = m.growRoomyOrTight(a, roomy, p, fastOnly)
	}
	if errors.Is(err, ErrOutOfMemory) && m.takeFromBlocks(a, p, true) {
		return nil
	}
	for _, further := range []reach{anyKind, pastBudget} {
		if errors.Is(err, ErrOutOfMemory) {
			err = m.growRoomyOrTight(a, roomy, p, further)
		}
	}
	if err != nil {
		return fmt.Errorf("%d bytes, with %d in use: %w", a.size, m.used, err)
	}
	return nil
}

// sharedSize is that of a block for small tensors. Under a limit it is small enough to waste little of it.
func (m *allocator) sharedSize() int {
	size := min(sharedBlockBytes, m.dev.info.Limits.TensorBytes)
	if m.limit > 0 {
		size = min(size, roundUp(m.limit/32, maxAlignment))
	}
	return size
}

func (m *allocator) takeFromBlocks(a *allocation, p purpose, spilt bool) bool {
	// A small tensor in a large idle block would keep all of it from being freed.
	largest := max(m.sharedSize(), 2*a.reserved())
	for _, b := range m.blocks {
		if b.purpose != p || b.spilt != spilt || b.size > largest {
			continue
		}
		if m.take(a, b) {
			return true
		}
	}
	return false
}

func (m *allocator) take(a *allocation, b *block) bool {
	offset, ok := b.space.Take(a.reserved())
	if ok {
		a.block, a.offset = b, offset
		m.used += a.reserved()
	}
	return ok
}

func (m *allocator) growRoomyOrTight(a *allocation, roomy int, p purpose, r reach) error {
	err := m.grow(a, roomy, p, r)
	if errors.Is(err, ErrOutOfMemory) && roomy > a.reserved() {
		return m.grow(a, a.reserved(), p, r)
	}
	return err
}

// grow puts an allocation in a new block of the given size.
func (m *allocator) grow(a *allocation, size int, p purpose, r reach) error {
	if err := m.checkLimit(size); err != nil {
		return err
	}
	b, err := m.newBlock(size, p, r)
	if err == nil {
		m.startBlock(a, b)
	}
	return err
}

// startBlock takes charge of a new block, and puts an allocation in it.
func (m *allocator) startBlock(a *allocation, b *block) {
	m.blocks = append(m.blocks, b)
	m.reserved += b.size
	m.take(a, b)
}

// placeImage gives an image a block of its own, which keeps it clear of buffers as bufferImageGranularity asks.
// On success the block owns the image.
func (m *allocator) placeImage(a *allocation, image vk.Image) (err error) {
	d := m.dev
	var needs vk.MemoryRequirements
	d.vk.GetImageMemoryRequirements(d.handle, image, &needs)
	a.size = int(needs.Size)
	if limit := d.info.Limits.TensorBytes; a.size > limit {
		return fmt.Errorf("%w: the image takes %d bytes, at most %d", ErrOutOfMemory, a.size, limit)
	}
	b := &block{image: image, size: a.reserved(), purpose: forDevice, space: suballoc.New(a.reserved())}
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, r := range []reach{fastOnly, fastOnly, anyKind, pastBudget} { // again, once idle blocks are given up
		err = cmp.Or(m.checkLimit(b.size), m.checkCount())
		if err == nil {
			err = d.allocateMemory(b, needs, r)
		}
		if !errors.Is(err, ErrOutOfMemory) {
			break
		}
		m.trim(0)
	}
	if err != nil {
		return fmt.Errorf("%d bytes, with %d in use: %w", a.size, m.used, err)
	}
	m.startBlock(a, b)
	return nil
}

func (m *allocator) checkLimit(more int) error {
	if m.limit > 0 && m.reserved+more > m.limit {
		return fmt.Errorf("%w: the limit is %d bytes: %s", ErrOutOfMemory, m.limit, outOfMemoryAdvice)
	}
	return nil
}

func (m *allocator) checkCount() error {
	if most := int(m.dev.physical.properties.Limits.MaxMemoryAllocationCount); len(m.blocks)+len(m.lent) >= most {
		return fmt.Errorf("%w: the driver allows %d allocations: %s", ErrOutOfMemory, most, outOfMemoryAdvice)
	}
	return nil
}

func (m *allocator) newBlock(size int, p purpose, r reach) (*block, error) {
	if err := m.checkCount(); err != nil {
		return nil, err
	}
	b, err := m.dev.newBlock(size, p, r)
	if err == nil && b.spilt {
		m.dev.logger.Warn("the best memory is full, so a slower kind is used", "bytes", size)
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

// trim destroys idle blocks until at most keep bytes of them are left. The newest stay, but not one
// that is spilt or an image's.
func (m *allocator) trim(keep int) {
	for i, b := range slices.Backward(m.blocks) {
		switch {
		case !b.space.Idle():
		case b.size <= keep && !b.spilt && b.image == 0:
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
	used, reserved = m.used, m.reserved
	for _, a := range m.lent {
		used += a.reserved()
		reserved += a.reserved()
	}
	return used, reserved
}

// destroy frees every block, and calls then as soon as none is lent.
func (m *allocator) destroy(then func()) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, b := range m.blocks {
		m.dev.destroyBlock(b)
	}
	m.blocks, m.used, m.reserved = nil, 0, 0
	m.afterLastLoan = then
	if len(m.lent) == 0 {
		then()
	}
}
