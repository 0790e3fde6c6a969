package engine

import (
	"cmp"
	"fmt"
	"slices"
	"unsafe"

	"github.com/scoria/scoria/engine/internal/suballoc"
	"github.com/scoria/scoria/vk"
)

// purpose decides which memory type a block wants.
type purpose int

const (
	forDevice  purpose = iota // tensors that the host reaches through staging
	forSharing                // tensors that the host maps
	forStaging
)

const (
	deviceLocal  = vk.MemoryPropertyDeviceLocalBit
	hostVisible  = vk.MemoryPropertyHostVisibleBit
	hostCoherent = vk.MemoryPropertyHostCoherentBit
	hostCached   = vk.MemoryPropertyHostCachedBit

	bufferUsage = vk.BufferUsageStorageBufferBit | vk.BufferUsageUniformBufferBit |
		vk.BufferUsageVertexBufferBit | vk.BufferUsageIndexBufferBit |
		vk.BufferUsageTransferSrcBit | vk.BufferUsageTransferDstBit
)

// block is one allocation from the driver, with one buffer across all of it.
type block struct {
	memory  vk.DeviceMemory
	buffer  vk.Buffer
	size    int
	purpose purpose
	flags   vk.MemoryPropertyFlags
	mapped  []byte // nil unless the host may touch it
	space   *suballoc.Space
}

// rankMemoryTypes lists the allowed types that can serve a purpose, best first. The later ones are
// fallbacks for when a heap is full.
func rankMemoryTypes(memory *vk.PhysicalDeviceMemoryProperties, allowed uint32, p purpose) []uint32 {
	score := func(index uint32) int {
		has := func(flag vk.MemoryPropertyFlags) int { return bit(memory.MemoryTypes[index].PropertyFlags&flag != 0) }
		switch p {
		case forDevice: // the mappable part of a discrete GPU's memory may be a mere 256 MiB
			return 2*has(deviceLocal) - has(hostVisible)
		case forSharing:
			return 8*has(deviceLocal) + 4*has(hostVisible) + 2*has(hostCached) + has(hostCoherent)
		}
		return 4*has(hostCached) - 2*has(deviceLocal) + has(hostCoherent)
	}
	var types []uint32
	for index := range memory.MemoryTypeCount {
		flags := memory.MemoryTypes[index].PropertyFlags
		// Any other flag marks protected, lazily allocated or debugging memory.
		ordinary := flags&^(deviceLocal|hostVisible|hostCoherent|hostCached) == 0
		if allowed&(1<<index) != 0 && ordinary && (p != forStaging || flags&hostVisible != 0) {
			types = append(types, index)
		}
	}
	slices.SortStableFunc(types, func(a, b uint32) int { return cmp.Compare(score(b), score(a)) })
	return types
}

func (d *Device) newBlock(size int, p purpose) (*block, error) {
	b := &block{size: size, purpose: p, space: suballoc.New(size)}
	info := vk.BufferCreateInfo{SType: vk.StructureTypeBufferCreateInfo, Size: uint64(size), Usage: bufferUsage}
	if families := d.physical.familiesInUse(); len(families) > 1 {
		info.SharingMode, info.QueueFamilyIndexCount, info.PQueueFamilyIndices = vk.SharingModeConcurrent, 2, &families[0]
	}
	if err := check("vkCreateBuffer", d.vk.CreateBuffer(d.handle, &info, nil, &b.buffer)); err != nil {
		return nil, err
	}
	if err := d.backBlock(b); err != nil {
		d.destroyBlock(b)
		return nil, err
	}
	return b, nil
}

func (d *Device) backBlock(b *block) error {
	var needs vk.MemoryRequirements
	d.vk.GetBufferMemoryRequirements(d.handle, b.buffer, &needs)
	memory := &d.physical.memory
	err := fmt.Errorf("%w: no heap can hold %d bytes: %s", ErrOutOfMemory, b.size, outOfMemoryAdvice)
	for choice, index := range rankMemoryTypes(memory, needs.MemoryTypeBits, b.purpose) {
		if needs.Size > memory.MemoryHeaps[memory.MemoryTypes[index].HeapIndex].Size {
			continue
		}
		info := vk.MemoryAllocateInfo{SType: vk.StructureTypeMemoryAllocateInfo, AllocationSize: needs.Size, MemoryTypeIndex: index}
		var allocated vk.DeviceMemory
		if err = check("vkAllocateMemory", d.vk.AllocateMemory(d.handle, &info, nil, &allocated)); err == nil {
			b.memory, b.flags = allocated, memory.MemoryTypes[index].PropertyFlags
			if choice > 0 {
				d.logger.Warn("the best memory is full, so a slower kind is used", "bytes", b.size)
			}
			break
		}
	}
	if err != nil {
		return err
	}
	if err := check("vkBindBufferMemory", d.vk.BindBufferMemory(d.handle, b.buffer, b.memory, 0)); err != nil {
		return err
	}
	if b.purpose == forDevice || b.flags&hostVisible == 0 {
		return nil
	}
	var start unsafe.Pointer
	if err := check("vkMapMemory", d.vk.MapMemory(d.handle, b.memory, 0, uint64(b.size), 0, &start)); err != nil {
		return err
	}
	b.mapped = unsafe.Slice((*byte)(start), b.size)
	return nil
}

func (d *Device) destroyBlock(b *block) {
	d.vk.DestroyBuffer(d.handle, b.buffer, nil)
	d.vk.FreeMemory(d.handle, b.memory, nil)
}

// flush makes the host's writes to a mapped region visible to the device.
func (d *Device) flush(r region) error {
	return d.syncAtoms(r, "vkFlushMappedMemoryRanges", d.vk.FlushMappedMemoryRanges)
}

// invalidate makes the device's writes to a mapped region visible to the host.
func (d *Device) invalidate(r region) error {
	return d.syncAtoms(r, "vkInvalidateMappedMemoryRanges", d.vk.InvalidateMappedMemoryRanges)
}

// syncAtoms widens a region to whole atoms, which never reaches a neighbouring allocation.
func (d *Device) syncAtoms(r region, name string, call func(vk.Device, uint32, *vk.MappedMemoryRange) vk.Result) error {
	b := r.memory.block
	if b.flags&hostCoherent != 0 {
		return nil
	}
	start, end := r.start()/maxAlignment*maxAlignment, roundUp(r.start()+r.size, maxAlignment)
	return check(name, call(d.handle, 1, &vk.MappedMemoryRange{
		SType: vk.StructureTypeMappedMemoryRange, Memory: b.memory, Offset: uint64(start), Size: uint64(end - start),
	}))
}

func ceilDiv(n, by int) int { return (n + by - 1) / by }

func roundUp(n, multiple int) int { return ceilDiv(n, multiple) * multiple }
