package engine

import (
	"slices"
	"testing"
	"time"
	"unsafe"

	"github.com/scoria/scoria/vk"
)

// These tests give the engine's choices what GPUs report and software drivers do not.

func TestMemoryTypeRanking(t *testing.T) {
	const (
		combined = hostVisible | hostCoherent
		cached   = combined | hostCached
		lazy     = deviceLocal | vk.MemoryPropertyLazilyAllocatedBit
	)
	for name, c := range map[string]struct {
		types                    []vk.MemoryPropertyFlags
		allowed                  uint32
		device, sharing, staging []uint32
	}{
		"discrete, with a small window": {
			[]vk.MemoryPropertyFlags{0, deviceLocal, combined, cached, deviceLocal | combined}, 0b11111,
			[]uint32{1, 4, 0, 2, 3}, []uint32{4, 1, 3, 2, 0}, []uint32{3, 2, 4},
		},
		"mobile, cached but not coherent": {
			[]vk.MemoryPropertyFlags{deviceLocal | combined, deviceLocal | hostVisible | hostCached, lazy}, 0b111,
			[]uint32{0, 1}, []uint32{1, 0}, []uint32{1, 0},
		},
		"a buffer that excludes the best": {
			[]vk.MemoryPropertyFlags{deviceLocal, deviceLocal | cached, combined}, 0b100,
			[]uint32{2}, []uint32{2}, []uint32{2},
		},
	} {
		memory := vk.PhysicalDeviceMemoryProperties{MemoryTypeCount: uint32(len(c.types))}
		for i, flags := range c.types {
			memory.MemoryTypes[i].PropertyFlags = flags
		}
		for p, want := range map[purpose][]uint32{forDevice: c.device, forSharing: c.sharing, forStaging: c.staging} {
			if got := rankMemoryTypes(&memory, c.allowed, p); !slices.Equal(got, want) {
				t.Errorf("%s, purpose %d: got %v, want %v", name, p, got, want)
			}
		}
	}
}

func TestRankingAndChoiceAmongGPUs(t *testing.T) {
	devices := []*physical{
		{info: Info{Name: "SwiftShader", Kind: CPU, SubgroupSize: 4}},
		{info: Info{Name: "llvmpipe", Kind: CPU, SubgroupSize: 8}},
		{info: Info{Name: "Iris", Kind: IntegratedGPU, Limits: Limits{MemoryBytes: 32 << 30}}},
		{info: Info{Name: "Radeon", Driver: "radv", Kind: DiscreteGPU, Limits: Limits{MemoryBytes: 8 << 30}}},
		{info: Info{Name: "Radeon", Driver: "AMDVLK", Kind: DiscreteGPU, Limits: Limits{MemoryBytes: 8<<30 + 5}}},
		{info: Info{Name: "RTX 4090", Kind: DiscreteGPU, Limits: Limits{MemoryBytes: 24 << 30}}},
	}
	rank(devices)
	for selector, index := range map[string]int{"": 0, "4090": 0, "radeon": 1, "amdvlk": 2, "iris": 3, "lavapipe": 4, "swift": 5, "2": 2} {
		if p, err := choose(devices, selector); err != nil || p.info.Index != index {
			t.Errorf("%q chose %+v (%v), want index %d", selector, p, err, index)
		}
	}
}

func TestQueueFamilyChoice(t *testing.T) {
	family := func(flags vk.QueueFlags, bits uint32) vk.QueueFamilyProperties {
		return vk.QueueFamilyProperties{QueueFlags: flags, QueueCount: 1, TimestampValidBits: bits}
	}
	all, transfer := family(vk.QueueGraphicsBit|vk.QueueComputeBit, 64), family(vk.QueueTransferBit, 64)
	for want, families := range map[int][]vk.QueueFamilyProperties{
		2:  {all, transfer, family(vk.QueueComputeBit, 64)},
		0:  {all, family(vk.QueueComputeBit, 0)},
		-1: {transfer},
	} {
		if got := chooseFamily(families); got != want {
			t.Errorf("got family %d, want %d", got, want)
		}
	}
}

func TestACopyEngineGetsAQueueAndSharesEveryBuffer(t *testing.T) {
	const sparse, videoDecode = vk.QueueSparseBindingBit, 0x20
	var families []vk.QueueFamilyProperties
	for _, flags := range []vk.QueueFlags{vk.QueueComputeBit, sparse | videoDecode, sparse} {
		families = append(families, vk.QueueFamilyProperties{QueueFlags: flags | vk.QueueTransferBit, QueueCount: 1})
	}
	if got := chooseCopyFamily(families[:2], DiscreteGPU, 0) + chooseCopyFamily(families, IntegratedGPU, 0); got != 0 {
		t.Errorf("family %d was taken for a copy engine", got)
	}
	p := &physical{copyFamily: uint32(chooseCopyFamily(families, DiscreteGPU, 0))}
	var queues, sharers []uint32
	inst := &instance{vk: &vk.InstanceCommands{
		CreateDevice: func(_ vk.PhysicalDevice, info *vk.DeviceCreateInfo, _ unsafe.Pointer, _ *vk.Device) vk.Result {
			for _, q := range unsafe.Slice(info.PQueueCreateInfos, info.QueueCreateInfoCount) {
				queues = append(queues, q.QueueFamilyIndex)
			}
			return vk.Success
		},
	}}
	d := &Device{physical: p, vk: &vk.DeviceCommands{
		CreateBuffer: func(_ vk.Device, info *vk.BufferCreateInfo, _ unsafe.Pointer, _ *vk.Buffer) vk.Result {
			if info.SharingMode == vk.SharingModeConcurrent {
				sharers = unsafe.Slice(info.PQueueFamilyIndices, info.QueueFamilyIndexCount)
			}
			return vk.ErrorOutOfHostMemory
		},
	}}
	_, _ = inst.createDevice(p, 0)
	_, _ = d.newBlock(256, forDevice)
	if want := []uint32{0, 2}; !slices.Equal(queues, want) || !slices.Equal(sharers, want) {
		t.Errorf("queues of families %v, and buffers shared by %v, want %v", queues, sharers, want)
	}
}

func TestTimestampsWrapAndScale(t *testing.T) {
	if got := ticksBetween(1<<36-10, 30, 36, 52.5); got != 2100*time.Nanosecond {
		t.Errorf("36 bits: got %v", got)
	}
	if got := ticksBetween(1<<63, 1<<63+7, 64, 1); got != 7 {
		t.Errorf("64 bits: got %v", got)
	}
}

func TestQuirksHideFeatures(t *testing.T) {
	const vendorNVIDIA = 0x10de
	if !brokenFeatures(vendorARM).Has(Storage16) || brokenFeatures(vendorNVIDIA) != 0 {
		t.Errorf("ARM: %v; NVIDIA: %v", brokenFeatures(vendorARM), brokenFeatures(vendorNVIDIA))
	}
}

func TestPortabilitySubsetIsEnabledWhenListed(t *testing.T) {
	for _, listed := range [][]string{nil, {subsetExtension}} {
		inst := &instance{vk: &vk.InstanceCommands{
			CreateDevice: func(_ vk.PhysicalDevice, info *vk.DeviceCreateInfo, _ unsafe.Pointer, _ *vk.Device) vk.Result {
				if int(info.EnabledExtensionCount) != len(listed) ||
					len(listed) > 0 && unsafe.String(*info.PpEnabledExtensionNames, len(subsetExtension)) != subsetExtension {
					t.Errorf("%d extensions are enabled, want %v", info.EnabledExtensionCount, listed)
				}
				return vk.Success
			},
		}}
		if _, err := inst.createDevice(&physical{extensions: listed}, 0); err != nil {
			t.Error(err)
		}
	}
}

func TestPortabilityEnumerationIsRequestedWhenOffered(t *testing.T) {
	for _, offered := range []string{portabilityExtension, "VK_KHR_surface"} {
		err := new(instance).create(&vk.GlobalCommands{
			EnumerateInstanceExtensionProperties: func(_ *byte, count *uint32, list *vk.ExtensionProperties) vk.Result {
				if *count = 1; list != nil {
					copy(list.ExtensionName[:], offered)
				}
				return vk.Success
			},
			CreateInstance: func(info *vk.InstanceCreateInfo, _ unsafe.Pointer, _ *vk.Instance) vk.Result {
				if want := uint32(bit(offered == portabilityExtension)); info.EnabledExtensionCount != want || uint32(info.Flags) != want {
					t.Errorf("with %s: flags %d and %d extensions", offered, info.Flags, info.EnabledExtensionCount)
				}
				return vk.Success
			},
		}, false)
		if err != nil {
			t.Error(err)
		}
	}
}
