package engine

import (
	"errors"
	"math/bits"
	"unsafe"

	"github.com/scoria/scoria/vk"
)

const (
	// minImportBytes is where pinning an array's pages starts to cost less than copying them.
	minImportBytes = 4 * maxStagingSlotBytes
	// maxImportBytes bounds the pages that are pinned at once, and how long a cancelled transfer goes on.
	maxImportBytes = 256 << 20

	hostAllocation = vk.ExternalMemoryHandleTypeHostAllocationBitEXT
	importUsage    = vk.BufferUsageTransferSrcBit | vk.BufferUsageTransferDstBit
)

// canImport reports whether a buffer for copies may lie in a program's own memory.
func (inst *instance) canImport(p *physical) bool {
	if p.importAlignment == 0 {
		return false
	}
	answer := vk.ExternalBufferProperties{SType: vk.StructureTypeExternalBufferProperties}
	inst.vk.GetPhysicalDeviceExternalBufferProperties(p.handle, &vk.PhysicalDeviceExternalBufferInfo{
		SType: vk.StructureTypePhysicalDeviceExternalBufferInfo, Usage: importUsage, HandleType: hostAllocation,
	}, &answer)
	const asked = vk.ExternalMemoryFeatureImportableBit | vk.ExternalMemoryFeatureDedicatedOnlyBit
	return answer.ExternalMemoryProperties.ExternalMemoryFeatures&asked == vk.ExternalMemoryFeatureImportableBit
}

// importablePart returns the bounds of the whole pages of data that are worth importing. They may be equal.
// The ragged ends are left out, since their pages belong to other objects too.
func (d *Device) importablePart(data []byte) (from, to int) {
	// A host may declare the feature and not enable the extension.
	if len(data) < minImportBytes || !d.info.Features.Has(HostImport) || d.vk.GetMemoryHostPointerPropertiesEXT == nil {
		return 0, 0
	}
	page, start := d.physical.importAlignment, addressOf(data)
	from = min(roundUp(start, page)-start, len(data))
	return from, from + (len(data)-from)/page*page
}

// importBlock makes a buffer of whole pages of the caller's. Drivers may refuse any, and most do refuse those
// that are read-only or mapped from a file.
func (d *Device) importBlock(pages []byte) (*block, error) {
	return d.importPages(unsafe.Pointer(&pages[0]), len(pages), importUsage)
}

func (d *Device) importPages(pages unsafe.Pointer, size int, usage vk.BufferUsageFlags) (*block, error) {
	external := &vk.ExternalMemoryBufferCreateInfo{
		SType: vk.StructureTypeExternalMemoryBufferCreateInfo, HandleTypes: hostAllocation,
	}
	b := &block{size: size}
	err := create("vkCreateBuffer", d.vk.CreateBuffer, d.handle, &vk.BufferCreateInfo{
		SType: vk.StructureTypeBufferCreateInfo, PNext: unsafe.Pointer(external), Size: uint64(b.size), Usage: usage,
	}, &b.buffer)
	if err != nil {
		return nil, err
	}
	if err := d.backWithPages(b, pages); err != nil {
		d.destroyBlock(b)
		return nil, err
	}
	return b, nil
}

func (d *Device) backWithPages(b *block, pages unsafe.Pointer) error {
	offered := vk.MemoryHostPointerPropertiesEXT{SType: vk.StructureTypeMemoryHostPointerPropertiesEXT}
	result := d.vk.GetMemoryHostPointerPropertiesEXT(d.handle, hostAllocation, pages, &offered)
	if err := check("vkGetMemoryHostPointerPropertiesEXT", result); err != nil {
		return err
	}
	var needs vk.MemoryRequirements
	d.vk.GetBufferMemoryRequirements(d.handle, b.buffer, &needs)
	// Only a mapping can be flushed, and the caller's pointer is none, so the type must be coherent.
	var coherent uint32
	for index := range d.physical.memory.MemoryTypeCount {
		if d.physical.memory.MemoryTypes[index].PropertyFlags&hostCoherent != 0 {
			coherent |= 1 << index
		}
	}
	types := offered.MemoryTypeBits & needs.MemoryTypeBits & coherent
	if types == 0 || needs.Size > uint64(b.size) {
		return errors.New("no coherent memory type can hold the pages as they are")
	}
	imported := &vk.ImportMemoryHostPointerInfoEXT{
		SType: vk.StructureTypeImportMemoryHostPointerInfoEXT, HandleType: hostAllocation, PHostPointer: pages,
	}
	err := create("vkAllocateMemory", d.vk.AllocateMemory, d.handle, &vk.MemoryAllocateInfo{
		SType: vk.StructureTypeMemoryAllocateInfo, PNext: unsafe.Pointer(imported),
		AllocationSize: uint64(b.size), MemoryTypeIndex: uint32(bits.TrailingZeros32(types)),
	}, &b.memory)
	if err != nil {
		return err
	}
	return check("vkBindBufferMemory", d.vk.BindBufferMemory(d.handle, b.buffer, b.memory, 0))
}
