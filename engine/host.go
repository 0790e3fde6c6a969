package engine

import (
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/scoria/scoria/vk"
)

// Host is the Vulkan device of an application that embeds the engine. Handles are plain integers, so that any
// binding can pass them. All of them must outlive the [Device] that adopts them.
type Host struct {
	GetInstanceProcAddr uintptr // PFN_vkGetInstanceProcAddr
	Instance            uintptr // VkInstance
	PhysicalDevice      uintptr // VkPhysicalDevice
	Device              uintptr // VkDevice
	Queue               uintptr // VkQueue, of a family that can compute
	QueueFamily         uint32

	// APIVersion is the apiVersion that the instance was created with, at least VK_API_VERSION_1_1.
	APIVersion uint32
	// Features are those that the device was created with, and no other is used. The subgroup features
	// need no declaring, since Vulkan has no switch for them.
	Features Features
	// QueueLock is held around each of the engine's submissions, which may come from any goroutine.
	// The host holds it around its own uses of the queue, and never while it calls the engine.
	QueueLock sync.Locker
}

// Adopt returns a device that works on the host's. [Device.Close] then frees only what the engine made.
// The options Device and Validate are the host's to decide, and must be empty.
func Adopt(host Host, opts Options) (*Device, error) {
	d, err := adopt(host, opts)
	return d, wrap("Adopt", err)
}

func adopt(host Host, opts Options) (*Device, error) {
	if err := errors.Join(host.check(), opts.check()); err != nil {
		return nil, err
	}
	if opts.Device != "" || opts.Validate != nil {
		return nil, errors.New("the options Device and Validate do not apply to a host's device")
	}
	inst := &instance{loader: vk.Loader(host.GetInstanceProcAddr), handle: vk.Instance(host.Instance)}
	inst.vk = inst.loader.Instance(inst.handle)
	if inst.vk.GetPhysicalDeviceProperties2 == nil {
		return nil, errors.New("GetInstanceProcAddr finds no Vulkan 1.1 calls for this instance")
	}
	p, err := inst.describe(vk.PhysicalDevice(host.PhysicalDevice))
	if err != nil {
		return nil, err
	}
	family := host.QueueFamily
	if int(family) >= len(p.families) || p.families[family].QueueFlags&vk.QueueComputeBit == 0 {
		return nil, fmt.Errorf("queue family %d of %d cannot compute", family, len(p.families))
	}
	p.queues = oneQueue(family)
	p.info.Features &= host.Features | subgroupFeatures
	d := newDevice(inst, p, vk.Device(host.Device), opts)
	d.work = &queue{handle: vk.Queue(host.Queue), family: family, lock: host.QueueLock}
	d.uploads.queue, d.downloads.queue, d.adopted = d.work, d.work, true
	return d, nil
}

func (h Host) check() error {
	names := []string{"GetInstanceProcAddr", "Instance", "PhysicalDevice", "Device", "Queue"}
	if at := slices.Index([]uintptr{h.GetInstanceProcAddr, h.Instance, h.PhysicalDevice, h.Device, h.Queue}, 0); at >= 0 {
		return fmt.Errorf("the host's %s is null", names[at])
	}
	if h.APIVersion < vulkan11 {
		return fmt.Errorf("the host's APIVersion is %#x, want at least %#x for Vulkan 1.1", h.APIVersion, vulkan11)
	}
	if h.QueueLock == nil {
		return errors.New("the host's QueueLock is nil")
	}
	return nil
}

func (d *Device) enterAdopted() error {
	if err := d.enter(); err != nil {
		return err
	}
	if !d.adopted {
		d.calls.Done()
		return errors.New("the device comes from Open, and only one from Adopt shares handles with a host")
	}
	return nil
}

// Wrap returns a tensor over part of a host's VkBuffer, from a byte offset on. The host keeps the buffer, and
// must not destroy it before the tensor is closed. The buffer needs storage usage, and transfer usage both ways
// for copies, [Tensor.Read], [Tensor.Write] and views that are not on [Limits.BindingAlignment]. It needs uniform
// usage if a kernel binds it as a uniform buffer.
func Wrap[T Element](d *Device, buffer uint64, offset int, shape ...int) (*Tensor[T], error) {
	if err := d.enterAdopted(); err != nil {
		return nil, wrap("Wrap", err)
	}
	defer d.calls.Done()
	t := unplaced[T](d, shape)
	if t.err != nil {
		return nil, wrap("Wrap", t.err)
	}
	if buffer == 0 {
		return nil, wrap("Wrap", errors.New("the buffer is null"))
	}
	// Vulkan cannot be asked for a buffer's size, but the memory behind it bounds that.
	var backing vk.MemoryRequirements
	d.vk.GetBufferMemoryRequirements(d.handle, vk.Buffer(buffer), &backing)
	a := t.region.memory
	if offset < 0 || offset > int(backing.Size)-a.size {
		return nil, wrap("Wrap", fmt.Errorf("%d bytes from offset %d, in a buffer of at most %d", a.size, offset, backing.Size))
	}
	a.block, a.offset, a.role = &block{buffer: vk.Buffer(buffer)}, offset, roleWrapped
	return t, nil
}

// Buffer returns the VkBuffer that holds the tensor, and the tensor's byte offset in it. A host may use that
// range as a storage, uniform, vertex or index buffer, as the arguments of an indirect draw or dispatch, or in
// transfers, until the tensor is closed. The rest of the buffer belongs to other tensors.
// One from [Wrap] has the usage that its host gave it, and one from [Borrow] cannot serve a draw.
func (t *Tensor[T]) Buffer() (buffer uint64, offset int, err error) {
	if err := t.Err(); err != nil {
		return 0, 0, wrap("Tensor.Buffer", err)
	}
	if a := t.region.memory; a.owner != nil || a.block == nil {
		return 0, 0, wrap("Tensor.Buffer", errors.New("an empty tensor, scratch or a constant has no buffer to hand out"))
	}
	return uint64(t.region.memory.block.buffer), t.region.start(), nil
}
