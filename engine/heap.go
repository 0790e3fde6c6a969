package engine

import (
	"cmp"
	"slices"
	"unsafe"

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
)

// reach is how far an allocation goes for memory.
type reach int

const (
	fastOnly   reach = iota // the best kind, within its heap's budget
	anyKind                 // a slower kind too, within budget
	pastBudget              // whatever the driver grants, which the system may then page in and out
)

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

// isSlower reports whether a fallback lacks what made the best type fast.
func (d *Device) isSlower(fallback, best uint32, p purpose) bool {
	types := &d.physical.memory.MemoryTypes
	lost := types[best].PropertyFlags &^ types[fallback].PropertyFlags
	if p == forStaging {
		return lost&hostCached != 0
	}
	return lost&deviceLocal != 0 && !d.info.Kind.sharesHostMemory()
}

// heapRoom returns the most that one more allocation may take of each heap. The driver's budget counts what
// other programs hold; with no budget, or past it, the heap's size is the only bound.
func (d *Device) heapRoom(r reach) []uint64 {
	p := d.physical
	var room []uint64
	for _, heap := range p.memory.MemoryHeaps[:p.memory.MemoryHeapCount] {
		room = append(room, heap.Size)
	}
	if r == pastBudget || !slices.Contains(p.extensions, budgetExtension) {
		return room
	}
	budget := &vk.PhysicalDeviceMemoryBudgetPropertiesEXT{SType: vk.StructureTypePhysicalDeviceMemoryBudgetPropertiesEXT}
	d.instance.vk.GetPhysicalDeviceMemoryProperties2(p.handle, &vk.PhysicalDeviceMemoryProperties2{
		SType: vk.StructureTypePhysicalDeviceMemoryProperties2, PNext: unsafe.Pointer(budget),
	})
	for i := range room {
		room[i] = budget.HeapBudget[i] - min(budget.HeapUsage[i], budget.HeapBudget[i])
	}
	return room
}
