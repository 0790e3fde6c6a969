package main

// #include "entry.h"
import "C"

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"
	"unsafe"

	"github.com/scoria/scoria/cmd/libscoria/internal/shelf"
	"github.com/scoria/scoria/engine"
)

const (
	defaultCacheBytes = 1 << 30
	maxCachedPlans    = 64
	// A large program takes far longer to run than to record, so by default only the latest few are kept.
	defaultStaleBytes = 32 << 20
)

type device struct {
	*engine.Device
	idle      shelf.Shelf
	complaint atomic.Pointer[string] // the validation layer's first message that no call has reported
}

func (*device) kind() string { return "scoria_device" }

func (d *device) close() { d.Close() }

func (d *device) validationError() error {
	if message := d.complaint.Swap(nil); message != nil {
		return failf(C.SCORIA_ERROR_VALIDATION, "the validation layer reports: %s", *message)
	}
	return nil
}

// makingRoom runs a call, and again without the idle plans if it ran out of memory.
func (d *device) makingRoom(call func() error) error {
	err := call()
	if errors.Is(err, engine.ErrOutOfMemory) && d.idle.Clear() {
		err = call()
	}
	return err
}

// forget frees the idle programs that use a buffer or a plan, since no call can ask for them again.
func (d *device) forget(closing object) {
	d.idle.Discard(func(item shelf.Item) bool {
		p, ok := item.(*keptProgram)
		return ok && slices.Contains(p.uses, closing)
	})
}

// growth returns how much more memory the device holds after a call. Other threads' calls can blur it.
func (d *device) growth(call func()) int {
	before := d.Usage().UsedBytes
	call()
	return d.Usage().UsedBytes - before
}

// getenv reads the process's environment, of which Go sees only a copy from the start of the program.
func getenv(name string) string {
	text := C.CString(name)
	defer C.free(unsafe.Pointer(text))
	return C.GoString(C.getenv(text))
}

func openDevice(given *C.scoria_device_options) (*device, error) {
	options, err := readSized("options", given)
	if err != nil {
		return nil, err
	}
	if options.submission_work < 0 {
		return nil, fmt.Errorf("submission_work is %d, want 0 or more", options.submission_work)
	}
	const best = "0"
	d := new(device)
	opts := engine.Options{
		Device: cmp.Or(C.GoString(options.device), getenv("SCORIA_DEVICE"), best),
		Limits: engine.Limits{SubmissionWork: int(options.submission_work)},
	}
	if options.validate != 0 {
		opts.Validate = func(message string) { d.complaint.CompareAndSwap(nil, &message) }
	}
	if d.Device, err = engine.Open(opts); err != nil {
		return nil, err
	}
	if err := d.validationError(); err != nil {
		d.close()
		return nil, err
	}
	d.idle.MaxItems = maxCachedPlans
	d.idle.MaxBytes = cmp.Or(int(options.cache_bytes), min(defaultCacheBytes, d.Info().Limits.MemoryBytes/4))
	if options.cache_bytes == 0 {
		d.idle.StaleBytes = defaultStaleBytes
	}
	return d, nil
}

//export goDeviceOpen
func goDeviceOpen(dst *C.scoria_device, given *C.scoria_device_options) C.scoria_status {
	return guard(func() error {
		if dst == nil {
			return isNull("the place for the new handle")
		}
		*dst = 0
		d, err := openDevice(given)
		if err != nil {
			return err
		}
		return publish(dst, d, nil)
	})
}

func describe(info engine.Info) C.scoria_device_info {
	described := C.scoria_device_info{index: C.int64_t(info.Index), memory_bytes: C.int64_t(info.Limits.MemoryBytes)}
	described.max_group_threads = C.int64_t(info.Limits.GroupInvocations)
	setText(described.name[:], info.Name)
	setText(described.driver[:], info.Driver)
	setText(described.uuid[:], info.UUID.String())
	setText(described.kind[:], string(info.Kind))
	if info.Features.Has(engine.Float64) {
		described.has_float64 = 1
	}
	return described
}

//export goListDevices
func goListDevices(count *C.int64_t, dst *C.scoria_device_info, capacity C.int64_t) C.scoria_status {
	return guard(func() error {
		infos, err := engine.Devices()
		if err != nil {
			return err
		}
		var described []C.scoria_device_info
		for _, info := range infos {
			described = append(described, describe(info))
		}
		return writeList(count, dst, capacity, described)
	})
}

//export goDeviceInfo
func goDeviceInfo(id C.scoria_device, dst *C.scoria_device_info) C.scoria_status {
	return with(id, func(_ context.Context, d *device) error { return writeSized("info", dst, describe(d.Info())) })
}

//export goDeviceUsage
func goDeviceUsage(id C.scoria_device, dst *C.scoria_device_usage) C.scoria_status {
	return with(id, func(_ context.Context, d *device) error {
		usage := d.Usage()
		plans, bytes := d.idle.Contents()
		return writeSized("usage", dst, C.scoria_device_usage{
			used_bytes: C.int64_t(usage.UsedBytes), reserved_bytes: C.int64_t(usage.ReservedBytes),
			cached_plans: C.int64_t(plans), cached_bytes: C.int64_t(bytes),
		})
	})
}

//export goDeviceClearCache
func goDeviceClearCache(id C.scoria_device) C.scoria_status {
	return with(id, func(_ context.Context, d *device) error {
		d.idle.Clear()
		return nil
	})
}
