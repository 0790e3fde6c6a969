package engine

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"slices"
	"sync"

	"github.com/scoria/scoria/vk"
)

// Device is an open GPU or software driver. It owns every tensor, image and program made on it.
type Device struct {
	info      Info
	logger    *slog.Logger
	poison    bool // fill new scratch with NaN
	faults    faults
	compiled  func(CompiledKernel)
	instance  *instance
	physical  *physical
	handle    vk.Device
	vk        *vk.DeviceCommands
	adopted   bool
	memory    *allocator
	pipelines *pipelineStore
	samplers  samplerStore

	tuningPath string // "" if there is no cache folder

	work               *queue
	uploads, downloads *link // on a host's device, their queue is work

	calls     sync.WaitGroup // the calls and jobs that Close must outlast
	closeOnce sync.Once

	mu       sync.Mutex // guards these, and the closed and lastJob fields of all that the device made
	closed   bool
	lost     error
	programs map[*Program]struct{}
}

// Open opens a device. Close it before the process ends: some drivers crash at exit otherwise.
func Open(opts Options) (*Device, error) {
	d, err := open(opts)
	return d, wrap("Open", err)
}

func open(opts Options) (d *Device, err error) {
	if err := opts.check(); err != nil {
		return nil, err
	}
	inst, err := newInstance(opts.Validate)
	if err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			inst.destroy()
		}
	}()
	found, err := inst.physicalDevices()
	if err != nil {
		return nil, err
	}
	p, err := choose(found, cmp.Or(opts.Device, os.Getenv("SCORIA_DEVICE")))
	if err != nil {
		return nil, err
	}
	p.statistics = opts.Compiled != nil && slices.Contains(p.extensions, statisticsExtension)
	handle, err := inst.createDevice(p, p.info.Features&^opts.Hide)
	if err != nil {
		return nil, err
	}
	d = newDevice(inst, p, handle, opts)
	d.openQueues()
	return d, nil
}

func newDevice(inst *instance, p *physical, handle vk.Device, opts Options) *Device {
	d := &Device{
		info:     p.info,
		logger:   cmp.Or(opts.Logger, slog.New(slog.DiscardHandler)),
		poison:   opts.Validate != nil,
		faults:   p.faultsToAvoid(opts),
		compiled: opts.Compiled,
		instance: inst,
		physical: p,
		handle:   handle,
		vk:       inst.loader.Device(inst.handle, handle),
		programs: map[*Program]struct{}{},
	}
	d.info.Features &^= opts.Hide
	d.info.Limits = d.info.Limits.tightened(opts.Limits)
	d.tuningPath = p.cacheFile(opts, "tuning", "json")
	d.info.Tuning = d.chooseTuning(opts)
	d.info.Variant = cmp.Or(opts.Variant, d.info.Tuning.Variant, d.info.Variant)
	d.info.Staging = d.info.Staging || opts.ForceStaging
	d.memory = &allocator{dev: d, limit: opts.Limits.MemoryBytes}
	d.uploads, d.downloads = newLink(d, true), newLink(d, false)
	d.pipelines = newPipelineStore(d, opts)
	return d
}

// Info describes the device as it was opened.
func (d *Device) Info() Info {
	if d == nil {
		return Info{}
	}
	return d.info
}

// Usage counts what a device holds.
type Usage struct {
	UsedBytes     int // in tensors, images, scratch, staging buffers and memory from AllocMapped
	ReservedBytes int // taken from the driver, which includes freed memory that is kept for reuse
	Programs      int
}

// Usage reports what the device holds now.
func (d *Device) Usage() Usage {
	if d == nil || d.memory == nil {
		return Usage{}
	}
	used, reserved := d.memory.usage()
	d.mu.Lock()
	defer d.mu.Unlock()
	return Usage{used, reserved, len(d.programs)}
}

// Close waits for running jobs, saves the pipeline cache and frees all that the device made.
// A host's command buffers from [Program.Encode] must have finished. Closing again does nothing.
func (d *Device) Close() {
	if d == nil || d.vk == nil {
		return
	}
	d.closeOnce.Do(func() {
		d.mu.Lock()
		d.closed = true
		d.mu.Unlock()
		d.calls.Wait()

		for p := range d.programs {
			p.free()
		}
		d.mu.Lock()
		for _, q := range []*queue{d.work, d.uploads.queue, d.downloads.queue} {
			for _, list := range q.spare {
				list.destroy()
			}
			q.spare = nil
		}
		d.programs = nil
		d.mu.Unlock()
		d.pipelines.destroy(d.lost == nil)
		d.samplers.destroy(d)
		d.memory.destroy(func() {
			if !d.adopted {
				d.vk.DestroyDevice(d.handle, nil)
				d.instance.destroy()
			}
		})
	})
}

// enter keeps the device open until d.calls.Done.
func (d *Device) enter() error {
	if d == nil || d.vk == nil {
		return errors.New("the device is nil or was never opened")
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.closed {
		return fmt.Errorf("device: %w", ErrClosed)
	}
	if d.lost != nil {
		return d.lost
	}
	d.calls.Add(1)
	return nil
}

// release marks a tensor or program closed, waits for its last job and frees it. It also works on
// a lost device, and does nothing on a closed one, which has freed everything itself.
func (d *Device) release(l *lifetime, free func()) {
	d.mu.Lock()
	if d.closed || l.closed {
		d.mu.Unlock()
		return
	}
	l.closed = true
	last, pinned := l.lastJob, l.pins > 0
	finish := func() {
		if last != nil {
			<-last.done
		}
		free()
	}
	if pinned {
		l.deferredFree = finish
	}
	d.calls.Add(1)
	d.mu.Unlock()

	defer d.calls.Done()
	if !pinned {
		finish()
	}
}

// lifetime is the part of a tensor or program that jobs share. Device.mu guards it.
type lifetime struct {
	closed  bool
	lastJob *Job

	pins         int    // calls of Encode that are not released yet
	deferredFree func() // set if it was closed while pinned
}

// lose makes a failure of the queue lasting, since later work may depend on the work that was dropped.
func (d *Device) lose(err error) error {
	if err == nil {
		return nil
	}
	if !errors.Is(err, ErrDeviceLost) {
		err = fmt.Errorf("%w, so close it and open it again: %w", ErrDeviceLost, err)
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	d.lost = cmp.Or(d.lost, err)
	return d.lost
}

func (d *Device) lostError() error {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.lost
}
