package engine

import (
	"context"
	"fmt"
	"runtime"
	"sync"

	"github.com/scoria/scoria/vk"
)

func (d *Device) write(ctx context.Context, dst region, src []byte) error {
	return d.access(ctx, dst, func() error { return d.uploads.move(ctx, dst, src) })
}

func (d *Device) read(ctx context.Context, src region, dst []byte) error {
	return d.access(ctx, src, func() error { return d.downloads.move(ctx, src, dst) })
}

func (d *Device) zero(dst region) error {
	return d.access(context.Background(), dst, func() error {
		if dst.memory.block.mapped == nil {
			return d.fill(dst.memory, 0)
		}
		clear(dst.mapped())
		return d.flush(dst)
	})
}

// fill starts setting every word of an allocation. Whatever uses it next is queued behind.
func (d *Device) fill(a *allocation, word uint32) error {
	_, err := d.startOnce(d.work, []*allocation{a}, func(commands vk.CommandBuffer) {
		d.vk.CmdFillBuffer(commands, a.block.buffer, uint64(a.offset), uint64(a.reserved()), word)
	})
	return err
}

// access calls move once the device has finished with a region, and keeps Close from freeing it meanwhile.
func (d *Device) access(ctx context.Context, r region, move func() error) error {
	if err := ctx.Err(); err != nil || r.size == 0 {
		return err
	}
	a := r.memory
	lock := a.host.RLocker()
	if a.block.mapped != nil && a.block.flags&hostCoherent == 0 {
		lock = &a.host // two views may share an atom, and invalidating one would drop the other's writes
	}
	lock.Lock()
	defer lock.Unlock()

	d.mu.Lock()
	closed, last := a.closed, a.lastJob
	d.mu.Unlock()
	if closed {
		return fmt.Errorf("tensor: %w", ErrClosed)
	}
	if err := d.await(ctx, last); err != nil {
		return err
	}
	return move()
}

func (d *Device) writeMapped(dst region, src []byte) error {
	// The flush covers whole atoms, so the bytes beside dst must be current first.
	if err := d.invalidate(dst); err != nil {
		return err
	}
	copyInParallel(dst.mapped(), src)
	return d.flush(dst)
}

func (d *Device) readMapped(src region, dst []byte) error {
	if err := d.invalidate(src); err != nil {
		return err
	}
	copyInParallel(dst, src.mapped())
	return nil
}

// copyInParallel uses a few cores for a long copy, since one cannot fill the memory bus.
func copyInParallel(dst, src []byte) {
	const minShare, maxWorkers = 1 << 20, 4
	workers := max(1, min(len(src)/minShare, maxWorkers, runtime.GOMAXPROCS(0)))
	share := len(src) / workers
	var others sync.WaitGroup
	for i := range workers - 1 {
		others.Go(func() { copy(dst[i*share:][:share], src[i*share:]) })
	}
	copy(dst[(workers-1)*share:], src[(workers-1)*share:])
	others.Wait()
}
