package engine

import (
	"testing"

	"github.com/scoria/scoria/vk"
)

// Calls returns the device's table of Vulkan calls, for a test to wrap.
func (d *Device) Calls() *vk.DeviceCommands { return d.vk }

// ClearMemoryFlags makes every memory type seem to lack some flags.
func (d *Device) ClearMemoryFlags(flags vk.MemoryPropertyFlags) {
	for i := range d.physical.memory.MemoryTypes {
		d.physical.memory.MemoryTypes[i].PropertyFlags &^= flags
	}
}

// SeemToHaveTwoHeaps makes memory type 0 seem device-local, and adds type 1 in a heap of the host's.
func (d *Device) SeemToHaveTwoHeaps(kind Kind) {
	memory := &d.physical.memory
	memory.MemoryHeaps[1], memory.MemoryHeapCount = memory.MemoryHeaps[0], 2
	memory.MemoryTypes[1], memory.MemoryTypeCount = memory.MemoryTypes[0], 2
	memory.MemoryTypes[1].HeapIndex = 1
	memory.MemoryTypes[1].PropertyFlags &^= deviceLocal
	d.info.Kind = kind
}

// SeemToHaveBudget makes the driver report a budget, with the given room in heap 0 and plenty in the others.
func (d *Device) SeemToHaveBudget(room func() int) {
	d.physical.extensions = append(d.physical.extensions, budgetExtension)
	d.instance.vk.GetPhysicalDeviceMemoryProperties2 = func(_ vk.PhysicalDevice, p *vk.PhysicalDeviceMemoryProperties2) {
		budget := (*vk.PhysicalDeviceMemoryBudgetPropertiesEXT)(p.PNext)
		budget.HeapUsage[0], budget.HeapBudget[0], budget.HeapBudget[1] = 1<<30, uint64(1<<30+room()), 1<<40
	}
}

// SeemToBeIntels gives the device the faults of that vendor's drivers.
func (d *Device) SeemToBeIntels() { d.faults |= quirksOf(vendorIntel, 0, 0).faults }

// SeemToHaveStatistics makes the engine ask for them. The test must answer.
func (d *Device) SeemToHaveStatistics() { d.physical.statistics = true }

// SeemToNeedQualifiers makes the driver deny that it can load or store any format without one.
func (d *Device) SeemToNeedQualifiers() {
	d.physical.extensions = append(d.physical.extensions, formatFlagsExtension)
	ask := d.instance.vk.GetPhysicalDeviceFormatProperties2
	d.instance.vk.GetPhysicalDeviceFormatProperties2 = func(device vk.PhysicalDevice, f vk.Format, p *vk.FormatProperties2) {
		(*vk.FormatProperties3)(p.PNext).OptimalTilingFeatures, p.PNext = 0, nil
		ask(device, f, p)
	}
}

// HideTimestamps makes the queue seem to have none.
func (d *Device) HideTimestamps() { d.physical.families[d.work.family].TimestampValidBits = 0 }

// EmptySubmitter returns a function that submits an empty command buffer and waits, with nothing of the engine's.
func (d *Device) EmptySubmitter(b *testing.B) func() {
	list, err := d.newCommandList(d.work, 1)
	if err != nil {
		b.Fatal(err)
	}
	b.Cleanup(list.destroy)
	d.vk.BeginCommandBuffer(list.buffers[0], &vk.CommandBufferBeginInfo{SType: vk.StructureTypeCommandBufferBeginInfo})
	d.vk.EndCommandBuffer(list.buffers[0])
	info := vk.SubmitInfo{SType: vk.StructureTypeSubmitInfo, CommandBufferCount: 1, PCommandBuffers: &list.buffers[0]}
	return func() {
		d.vk.QueueSubmit(d.work.handle, 1, &info, list.fences[0])
		d.vk.WaitForFences(d.handle, 1, &list.fences[0], 1, 1<<63)
		d.vk.ResetFences(d.handle, 1, &list.fences[0])
	}
}

// Submitter returns the like for a program's own command buffer, which leaves the driver's share of a run.
func (p *Program) Submitter() func() {
	return func() {
		_ = p.commands.submit(0)
		_ = p.commands.wait(0)
	}
}

// EncodeUnsubmitted encodes a program as a host would, into a command buffer that is never submitted.
func (p *Program) EncodeUnsubmitted(t *testing.T) (release func() error) {
	d := p.dev
	list, err := d.newCommandList(d.work, 1)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(list.destroy)
	d.vk.BeginCommandBuffer(list.buffers[0], &vk.CommandBufferBeginInfo{SType: vk.StructureTypeCommandBufferBeginInfo})
	d.adopted = true
	release, err = p.Encode(uintptr(list.buffers[0]))
	d.adopted = false
	if err != nil {
		t.Fatal(err)
	}
	return release
}

// Facts returns a format's row of the table.
func (f Format) Facts() (texelBytes int, qualifier string) {
	return formats[f].texelBytes, formats[f].qualifier
}

// FailLoader makes loading Vulkan fail until the test ends.
func FailLoader(t *testing.T, err error) {
	working := openLoader
	openLoader = func() (vk.Loader, error) { return 0, err }
	t.Cleanup(func() { openLoader = working })
}
