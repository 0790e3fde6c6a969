package engine

import (
	"fmt"
	"runtime"
	"sync"
	"unsafe"

	"github.com/scoria/scoria/vk"
)

const borrowUsage = importUsage | vk.BufferUsageStorageBufferBit | vk.BufferUsageUniformBufferBit

// Borrow returns a tensor that is data itself: kernels read and write it where it lies, with no copy.
// With no shape it has one dimension.
//
// data must stay valid until giveBack, which waits for the tensor's jobs and closes it, and may be called after the
// device is closed. Until then the tensor counts in [Device.Usage]. The engine cannot tell that two borrowed tensors
// overlap, so data that one of them writes must be in no other.
//
// The error is [ErrUnsupported] unless [CanBorrow].
func Borrow[T Element](d *Device, data []T, shape ...int) (t *Tensor[T], giveBack func(), err error) {
	t, giveBack, err = borrow(d, data, shape)
	return t, giveBack, wrap("Borrow", err)
}

// CanBorrow reports whether [Borrow] takes data. That needs a software driver with [HostImport], and an array that
// starts on [Limits.BindingAlignment]. A GPU's kernels would crawl through host memory, so there [Tensor.Write] and
// [Tensor.Read] import large arrays for the copy engines instead.
func CanBorrow[T Element](d *Device, data []T) bool {
	// A host may declare the feature and not enable the extension.
	imports := d.info.Features.Has(HostImport) && d.vk.GetMemoryHostPointerPropertiesEXT != nil
	aligned := addressOf(bytesOf(data))%d.info.Limits.BindingAlignment == 0
	fits := len(data)*sizeOf[T]() <= d.info.Limits.TensorBytes-2*d.physical.importAlignment
	return imports && d.info.Kind == CPU && !d.info.Staging && len(data) > 0 && aligned && fits
}

func borrow[T Element](d *Device, data []T, shape []int) (*Tensor[T], func(), error) {
	if err := d.enter(); err != nil {
		return nil, nil, err
	}
	defer d.calls.Done()
	shape, err := shapeOfData(len(data), shape)
	if err != nil {
		return nil, nil, err
	}
	if !CanBorrow(d, data) {
		return nil, nil, fmt.Errorf("%w: %d elements at %p cannot be used in place on this device", ErrUnsupported, len(data), data)
	}
	t := unplaced[T](d, shape)
	if t.err != nil {
		return nil, nil, t.err
	}

	// Only whole pages can be imported. A software driver merely keeps their address, so the neighbours come to no harm.
	a, page := t.region.memory, d.physical.importAlignment
	a.offset, a.role = addressOf(bytesOf(data))%page, roleWrapped
	first := unsafe.Add(unsafe.Pointer(&data[0]), -a.offset)
	a.block, err = d.importPages(first, roundUp(a.offset+a.size, page), borrowUsage)
	if err != nil {
		return nil, nil, fmt.Errorf("%w: %w", ErrUnsupported, err)
	}
	d.memory.mu.Lock()
	defer d.memory.mu.Unlock()
	d.memory.lent = append(d.memory.lent, a)
	return t, sync.OnceFunc(func() {
		t.Close()
		d.memory.takeBack(a)
		runtime.KeepAlive(data)
	}), nil
}
