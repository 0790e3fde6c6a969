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

// DoubleMemoryTypes lists the first memory type twice, so that there is one to fall back on.
func (d *Device) DoubleMemoryTypes() {
	d.physical.memory.MemoryTypes[1], d.physical.memory.MemoryTypeCount = d.physical.memory.MemoryTypes[0], 2
}

// HideTimestamps makes the queue seem to have none.
func (d *Device) HideTimestamps() { d.physical.families[d.physical.family].TimestampValidBits = 0 }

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

// FailLoader makes loading Vulkan fail until the test ends.
func FailLoader(t *testing.T, err error) {
	working := openLoader
	openLoader = func() (vk.Loader, error) { return 0, err }
	t.Cleanup(func() { openLoader = working })
}
