package engine

import (
	"math"

	"github.com/scoria/scoria/vk"
)

func (p *physical) limits(kind Kind, maxAllocation uint64) Limits {
	reported := &p.properties.Limits
	memory := p.memoryBytes(kind)
	l := Limits{
		MemoryBytes:      memory,
		TensorBytes:      int(min(maxAllocation, uint64(memory))),
		BindingBytes:     int(min(reported.MaxStorageBufferRange, math.MaxInt32)), // so that an int indexes any byte
		UniformBytes:     int(reported.MaxUniformBufferRange),
		BindingAlignment: int(max(reported.MinStorageBufferOffsetAlignment, reported.MinUniformBufferOffsetAlignment, 16)),
		Bindings:         int(reported.MaxPerStageDescriptorStorageBuffers),
		SampledImages:    int(min(reported.MaxPerStageDescriptorSampledImages, reported.MaxPerStageDescriptorSamplers)),
		StorageImages:    int(reported.MaxPerStageDescriptorStorageImages),
		PushBytes:        int(reported.MaxPushConstantsSize),
		SharedBytes:      int(reported.MaxComputeSharedMemorySize),
		GroupInvocations: int(reported.MaxComputeWorkGroupInvocations),
		SubmissionWork:   submissionWork(kind, p.properties.VendorID, memory),
	}
	for axis := range 3 {
		l.GroupSize[axis] = int(reported.MaxComputeWorkGroupSize[axis])
		l.GroupCount[axis] = int(reported.MaxComputeWorkGroupCount[axis])
	}
	return l
}

// sharesHostMemory reports whether all of a device's heaps are the same RAM.
func (k Kind) sharesHostMemory() bool { return k == IntegratedGPU || k == CPU }

// memoryBytes is the largest heap that kernels reach at full speed. An APU may call only a small carve-out
// device-local, though the rest of RAM is as near.
func (p *physical) memoryBytes(kind Kind) int {
	var largest uint64
	for _, heap := range p.memory.MemoryHeaps[:p.memory.MemoryHeapCount] {
		if heap.Flags&vk.MemoryHeapDeviceLocalBit != 0 || kind.sharesHostMemory() {
			largest = max(largest, heap.Size)
		}
	}
	return int(largest)
}

// submissionWork aims at under 0.2 s on the slowest device of a sort, since watchdogs act after 0.6 to 2 s.
// Vulkan does not say how fast a device is.
func submissionWork(kind Kind, vendor uint32, memoryBytes int) int {
	const (
		mobile = 1 << 31 // at 10^10 operations a second
		weak   = 1 << 34 // at 10^11
		ample  = 1 << 38
	)
	switch {
	case kind == CPU:
		return ample // there is no watchdog, so only cancelling needs the cuts
	case kind == DiscreteGPU:
		// A card's speed goes with its memory: one of 2 GiB counts as weak, and one of 32 GiB as 16 times that.
		return min(max(8*memoryBytes, weak), ample)
	case vendor == vendorAMD || vendor == vendorIntel || vendor == vendorNVIDIA || vendor == vendorApple:
		return weak
	}
	return mobile
}
