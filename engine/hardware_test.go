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

const (
	universal   = vk.QueueGraphicsBit | vk.QueueComputeBit | vk.QueueTransferBit
	computing   = vk.QueueComputeBit | vk.QueueTransferBit
	copying     = vk.QueueTransferBit | vk.QueueSparseBindingBit
	videoDecode = vk.QueueTransferBit | 0x20
)

func family(flags vk.QueueFlags, count uint32) vk.QueueFamilyProperties {
	return vk.QueueFamilyProperties{QueueFlags: flags, QueueCount: count}
}

func TestEachDirectionGetsAQueueWhereThereIsOne(t *testing.T) {
	type families = []vk.QueueFamilyProperties
	for name, c := range map[string]struct {
		families families
		want     queuePlan
	}{
		"two copy engines": {
			families{family(universal, 16), family(copying, 2), family(computing, 8), family(videoDecode, 1)},
			queuePlan{queuePlace{2, 0}, queuePlace{1, 0}, queuePlace{1, 1}},
		},
		"one copy engine": {
			families{family(universal, 1), family(computing, 2), family(copying, 1)},
			queuePlan{queuePlace{1, 0}, queuePlace{2, 0}, queuePlace{1, 1}},
		},
		"four compute queues, as RADV has": {
			families{family(universal, 1), family(computing, 4), family(videoDecode, 1)},
			queuePlan{queuePlace{1, 0}, queuePlace{1, 1}, queuePlace{1, 2}},
		},
		"only the graphics queue besides": {
			families{family(universal, 1), family(computing, 1)},
			queuePlan{queuePlace{1, 0}, queuePlace{0, 0}, queuePlace{0, 0}},
		},
		"one queue": {families{family(universal, 1), family(videoDecode, 1)}, oneQueue(0)},
	} {
		work := uint32(chooseFamily(c.families))
		if got := planQueues(c.families, DiscreteGPU, work); got != c.want {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
		if got := planQueues(c.families, IntegratedGPU, work); got != oneQueue(work) {
			t.Errorf("%s, integrated: got %v", name, got)
		}
	}
}

func TestPlannedQueuesAreMadeAndShareEveryBuffer(t *testing.T) {
	p := &physical{queues: queuePlan{queuePlace{1, 0}, queuePlace{2, 0}, queuePlace{1, 1}}}
	made := map[uint32]uint32{}
	var sharers []uint32
	inst := &instance{vk: &vk.InstanceCommands{
		CreateDevice: func(_ vk.PhysicalDevice, info *vk.DeviceCreateInfo, _ unsafe.Pointer, _ *vk.Device) vk.Result {
			for _, q := range unsafe.Slice(info.PQueueCreateInfos, info.QueueCreateInfoCount) {
				made[q.QueueFamilyIndex] += q.QueueCount
			}
			return vk.Success
		},
	}}
	d := &Device{physical: p, uploads: new(link), downloads: new(link), vk: &vk.DeviceCommands{
		GetDeviceQueue: func(_ vk.Device, family, index uint32, q *vk.Queue) { *q = vk.Queue(10*family + index) },
		CreateBuffer: func(_ vk.Device, info *vk.BufferCreateInfo, _ unsafe.Pointer, _ *vk.Buffer) vk.Result {
			if info.SharingMode == vk.SharingModeConcurrent {
				sharers = unsafe.Slice(info.PQueueFamilyIndices, info.QueueFamilyIndexCount)
			}
			return vk.ErrorOutOfHostMemory
		},
	}}
	_, _ = inst.createDevice(p, 0)
	_, _ = d.newBlock(256, forDevice, fastOnly)
	d.openQueues()
	if len(made) != 2 || made[1] != 2 || made[2] != 1 || !slices.Equal(sharers, []uint32{1, 2}) {
		t.Errorf("queues by family %v, and buffers shared by %v", made, sharers)
	}
	if got := [3]vk.Queue{d.work.handle, d.uploads.queue.handle, d.downloads.queue.handle}; got != [3]vk.Queue{10, 20, 11} {
		t.Errorf("the lines have queues %v", got)
	}
}

func TestAnAPUIsNotCappedAtItsCarveOut(t *testing.T) {
	p := &physical{memory: vk.PhysicalDeviceMemoryProperties{MemoryHeapCount: 2}}
	p.memory.MemoryHeaps[0] = vk.MemoryHeap{Size: 512 << 20, Flags: vk.MemoryHeapDeviceLocalBit}
	p.memory.MemoryHeaps[1] = vk.MemoryHeap{Size: 16 << 30}
	if l := p.limits(IntegratedGPU, 4<<30); l.MemoryBytes != 16<<30 || l.TensorBytes != 4<<30 {
		t.Errorf("an APU has %d bytes, and %d in a tensor", l.MemoryBytes, l.TensorBytes)
	}
	if l := p.limits(DiscreteGPU, 4<<30); l.MemoryBytes != 512<<20 || l.TensorBytes != 512<<20 {
		t.Errorf("a card has %d bytes, and %d in a tensor", l.MemoryBytes, l.TensorBytes)
	}
}

func TestAFullSubmissionIsBriefOnWeakDevices(t *testing.T) {
	for name, c := range map[string]struct {
		kind      Kind
		vendor    uint32
		gibibytes uint64
		perSecond float64 // a low estimate of its operations
	}{
		"an office card":   {DiscreteGPU, vendorNVIDIA, 2, 1e11},
		"an entry card":    {DiscreteGPU, vendorAMD, 4, 3e11},
		"a large card":     {DiscreteGPU, vendorNVIDIA, 80, 1e13},
		"an old laptop":    {IntegratedGPU, vendorIntel, 16, 1e11},
		"a phone or board": {IntegratedGPU, vendorARM, 8, 2e10},
	} {
		p := &physical{memory: vk.PhysicalDeviceMemoryProperties{MemoryHeapCount: 1}}
		p.memory.MemoryHeaps[0] = vk.MemoryHeap{Size: c.gibibytes << 30, Flags: vk.MemoryHeapDeviceLocalBit}
		p.properties.VendorID = c.vendor
		// Below 10 ms, the cost of submitting would show.
		if seconds := float64(p.limits(c.kind, 1<<30).SubmissionWork) / c.perSecond; seconds > 0.2 || seconds < 0.01 {
			t.Errorf("%s: a submission takes %.3f s", name, seconds)
		}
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

func TestQuirksGoByVendorDriverAndVersion(t *testing.T) {
	for name, c := range map[string]struct{ got, want quirk }{
		"Mali":          {quirksOf(vendorARM, 0, 1), quirk{broken: Float16 | Storage16}},
		"NVIDIA":        {quirksOf(vendorNVIDIA, 4, 1), quirk{}},
		"Apple":         {quirksOf(vendorApple, vk.DriverIDMoltenvk, 10300), quirk{faults: slowPrecise | racyPipelines}},
		"lavapipe 22.3": {quirksOf(0x10005, vk.DriverIDMesaLlvmpipe, 1), quirk{faults: limitsLoops | slowLoads, broken: PreserveNaN}},
		"lavapipe 25.0": {quirksOf(0x10005, vk.DriverIDMesaLlvmpipe, 25<<22|7), quirk{faults: slowLoads}},
		"lavapipe 26.1": {quirksOf(0x10005, vk.DriverIDMesaLlvmpipe, 26<<22|1<<12), quirk{}},
	} {
		if c.got != c.want {
			t.Errorf("%s: got %+v, want %+v", name, c.got, c.want)
		}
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
