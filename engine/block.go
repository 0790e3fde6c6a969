package engine

import (
	"errors"
	"fmt"
	"unsafe"

	"github.com/scoria/scoria/engine/internal/suballoc"
	"github.com/scoria/scoria/vk"
)

const bufferUsage = vk.BufferUsageStorageBufferBit | vk.BufferUsageUniformBufferBit |
	vk.BufferUsageVertexBufferBit | vk.BufferUsageIndexBufferBit | vk.BufferUsageIndirectBufferBit |
	vk.BufferUsageTransferSrcBit | vk.BufferUsageTransferDstBit

// block is one allocation from the driver, with one buffer or image across all of it.
type block struct {
	memory  vk.DeviceMemory
	buffer  vk.Buffer
	image   vk.Image
	size    int
	purpose purpose
	spilt   bool // in a slower kind of memory than its purpose wants
	flags   vk.MemoryPropertyFlags
	mapped  []byte // nil unless the host may touch it
	space   *suballoc.Space
}

func (d *Device) newBlock(size int, p purpose, r reach) (*block, error) {
	b := &block{size: size, purpose: p, space: suballoc.New(size)}
	info := vk.BufferCreateInfo{SType: vk.StructureTypeBufferCreateInfo, Size: uint64(size), Usage: bufferUsage}
	if families := d.physical.queues.families(); len(families) > 1 {
		info.SharingMode = vk.SharingModeConcurrent
		info.QueueFamilyIndexCount, info.PQueueFamilyIndices = uint32(len(families)), &families[0]
	}
	if err := create("vkCreateBuffer", d.vk.CreateBuffer, d.handle, &info, &b.buffer); err != nil {
		return nil, err
	}
	var needs vk.MemoryRequirements
	d.vk.GetBufferMemoryRequirements(d.handle, b.buffer, &needs)
	err := d.allocateMemory(b, needs, r)
	if err == nil {
		err = d.bindAndMap(b)
	}
	if err != nil {
		d.destroyBlock(b)
		return nil, err
	}
	return b, nil
}

// allocateMemory takes the best type that is within reach and has room.
func (d *Device) allocateMemory(b *block, needs vk.MemoryRequirements, r reach) error {
	memory, room := &d.physical.memory, d.heapRoom(r)
	ranked := rankMemoryTypes(memory, needs.MemoryTypeBits, b.purpose)
	err := fmt.Errorf("%w: no heap can hold %d bytes: %s", ErrOutOfMemory, b.size, outOfMemoryAdvice)
	for _, index := range ranked {
		slower := d.isSlower(index, ranked[0], b.purpose)
		if slower && r == fastOnly || needs.Size > room[memory.MemoryTypes[index].HeapIndex] {
			continue
		}
		info := vk.MemoryAllocateInfo{SType: vk.StructureTypeMemoryAllocateInfo, AllocationSize: needs.Size, MemoryTypeIndex: index}
		err = create("vkAllocateMemory", d.vk.AllocateMemory, d.handle, &info, &b.memory)
		if err == nil {
			b.flags, b.spilt = memory.MemoryTypes[index].PropertyFlags, slower
		}
		if !errors.Is(err, ErrOutOfMemory) {
			break
		}
	}
	return err
}

func (d *Device) bindAndMap(b *block) error {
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
	d.vk.DestroyImage(d.handle, b.image, nil)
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
