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

// FailLoader makes loading Vulkan fail until the test ends.
func FailLoader(t *testing.T, err error) {
	working := openLoader
	openLoader = func() (vk.Loader, error) { return 0, err }
	t.Cleanup(func() { openLoader = working })
}
