package engine

import (
	"slices"
	"sync"

	"github.com/scoria/scoria/vk"
)

// queue is a line of jobs, which run in the order in which they joined it.
type queue struct {
	handle vk.Queue
	family uint32
	lock   sync.Locker // held around each submission, since a host or the other line may share the handle

	// Device.mu guards these.
	lastJob *Job
	spare   []*commandList // for commands that are not replayed
}

// openQueues gives staging copies a line of their own, so that they overlap kernels.
// A device with no copy engine has both lines on one VkQueue.
func (d *Device) openQueues() {
	lock := new(sync.Mutex)
	d.work = &queue{family: d.physical.family, lock: lock}
	d.copies = &queue{family: d.physical.copyFamily, lock: lock}
	for _, q := range []*queue{d.work, d.copies} {
		d.vk.GetDeviceQueue(d.handle, q.family, 0, &q.handle)
	}
}

// chooseFamily prefers a queue with timestamps, and then one that the desktop's drawing does not share.
func chooseFamily(families []vk.QueueFamilyProperties) int {
	best, bestScore := -1, -1
	for i, family := range families {
		score := 2*bit(family.TimestampValidBits > 0) + bit(family.QueueFlags&vk.QueueGraphicsBit == 0)
		if family.QueueFlags&vk.QueueComputeBit != 0 && family.QueueCount > 0 && score > bestScore {
			best, bestScore = i, score
		}
	}
	return best
}

// chooseCopyFamily finds a discrete GPU's copy engine, or else returns the family that computes.
// Video and optical-flow engines can copy too, and are told apart by their other flags.
func chooseCopyFamily(families []vk.QueueFamilyProperties, kind Kind, computing int) int {
	const harmless = vk.QueueSparseBindingBit
	at := slices.IndexFunc(families, func(family vk.QueueFamilyProperties) bool {
		return family.QueueFlags&^harmless == vk.QueueTransferBit && family.QueueCount > 0
	})
	if at < 0 || kind != DiscreteGPU {
		return computing
	}
	return at
}

// familiesInUse has one or two members.
func (p *physical) familiesInUse() []uint32 { return slices.Compact([]uint32{p.family, p.copyFamily}) }
