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
	lock   sync.Locker // held around each submission, since a host or another line may share the handle

	// Device.mu guards these.
	lastJob *Job
	spare   []*commandList // for commands that are not replayed
}

// queuePlace names one of a device's VkQueues.
type queuePlace struct{ family, index uint32 }

// queuePlan says where kernels, uploads and downloads run. Two or all three may be one place.
type queuePlan struct{ work, upload, download queuePlace }

func oneQueue(family uint32) queuePlan {
	only := queuePlace{family: family}
	return queuePlan{only, only, only}
}

// openQueues gives kernels, uploads and downloads a line each, so that none waits for another's turn.
func (d *Device) openQueues() {
	locks := map[queuePlace]*sync.Mutex{}
	open := func(place queuePlace) *queue {
		if locks[place] == nil {
			locks[place] = new(sync.Mutex)
		}
		q := &queue{family: place.family, lock: locks[place]}
		d.vk.GetDeviceQueue(d.handle, place.family, place.index, &q.handle)
		return q
	}
	plan := d.physical.queues
	d.work, d.uploads.queue, d.downloads.queue = open(plan.work), open(plan.upload), open(plan.download)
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

// planQueues gives each direction of a discrete GPU's link a queue of its own, as far as there are any: first
// the copy engines, then more queues of the family that computes, then those of another that can.
func planQueues(families []vk.QueueFamilyProperties, kind Kind, computing uint32) queuePlan {
	plan := oneQueue(computing)
	if kind != DiscreteGPU {
		return plan
	}
	var engines, siblings, others []queuePlace
	for i, family := range families {
		for index := range family.QueueCount {
			place := queuePlace{uint32(i), index}
			switch {
			case place == plan.work:
			// Video and optical-flow engines can copy too, and are told apart by their other flags.
			case family.QueueFlags&^vk.QueueSparseBindingBit == vk.QueueTransferBit:
				engines = append(engines, place)
			case place.family == computing:
				siblings = append(siblings, place)
			case family.QueueFlags&vk.QueueComputeBit != 0:
				others = append(others, place)
			}
		}
	}
	if free := slices.Concat(engines, siblings, others); len(free) > 0 {
		plan.upload, plan.download = free[0], free[min(1, len(free)-1)]
	}
	return plan
}

// families lists those in use, in rising order.
func (p queuePlan) families() []uint32 {
	list := []uint32{p.work.family, p.upload.family, p.download.family}
	slices.Sort(list)
	return slices.Compact(list)
}

func (p queuePlan) createInfos() (infos []vk.DeviceQueueCreateInfo) {
	priorities := []float32{1, 1, 1}
	for _, family := range p.families() {
		info := vk.DeviceQueueCreateInfo{
			SType: vk.StructureTypeDeviceQueueCreateInfo, QueueFamilyIndex: family, PQueuePriorities: &priorities[0],
		}
		for _, place := range []queuePlace{p.work, p.upload, p.download} {
			if place.family == family {
				info.QueueCount = max(info.QueueCount, place.index+1)
			}
		}
		infos = append(infos, info)
	}
	return infos
}
