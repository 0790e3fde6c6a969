// Package slab runs a chain of ops on host data of any size, a slab of independent items at a time.
//
// A slab goes through five stages: fill, upload, compute, download and drain. On a GPU each stage works on
// another slab at the same moment.
package slab

import (
	"context"
	"fmt"
	"sync"

	"github.com/scoria/scoria/engine"
)

const (
	// Multiple is how many slices GPU kernels take at a time.
	Multiple = 4
	// defaultBytes is enough work to fill a large GPU, and little enough to leave room on a small one.
	defaultBytes = 256 << 20
)

// Chain turns slabs of S into slabs of D.
type Chain[D, S engine.Element] struct {
	// DstLen and SrcLen are the elements of one item.
	DstLen, SrcLen int
	// SrcExtra is the elements that a slab's input has besides its items', such as the rows of a halo.
	SrcExtra int
	// SourceInGo gives a stream's source Go's memory, which it may keep, in place of mapped memory.
	SourceInGo bool
	// Record adds the steps for a slab of some items. Both tensors have one dimension. It may overwrite src.
	Record func(r *engine.Recorder, dst *engine.Tensor[D], src *engine.Tensor[S], items int)
}

func (c Chain[D, S]) dstLen(items int) int { return items * c.DstLen }

func (c Chain[D, S]) srcLen(items int) int { return items*c.SrcLen + c.SrcExtra }

// Memory is what a Runner holds while it streams.
type Memory struct {
	DeviceBytes  int // in tensors and programs
	ProgramBytes int // the programs' part of that
	HostBytes    int // in the buffers that the source fills and the sink drains
}

// Measure returns what streaming slabs of some items takes, and any error of the chain's steps.
// It allocates and compiles nothing.
func (c Chain[D, S]) Measure(dev *engine.Device, items int) (Memory, error) {
	footprint, err := dev.Measure(func(r *engine.Recorder) {
		dst := engine.Placeholder[D](r, c.dstLen(items))
		src := engine.Placeholder[S](r, c.srcLen(items))
		if r.Err() == nil {
			c.Record(r, dst, src, items)
		}
	})
	slabBytes := c.dstLen(items)*sizeOf[D]() + c.srcLen(items)*sizeOf[S]()
	lanes := laneCount(dev)
	return Memory{
		DeviceBytes:  lanes * (slabBytes + footprint.Bytes()),
		ProgramBytes: lanes * footprint.Bytes(),
		HostBytes:    carrierCount(lanes) * slabBytes,
	}, err
}

// DefaultItems returns a good size for a slab, where the caller has no memory plan of its own.
func (c Chain[D, S]) DefaultItems(dev *engine.Device) int {
	limits := dev.Info().Limits
	room := min(defaultBytes, limits.MemoryBytes/4/laneCount(dev), limits.TensorBytes)
	items := room / (c.DstLen*sizeOf[D]() + c.SrcLen*sizeOf[S]())
	if items > Multiple {
		items -= items % Multiple
	}
	return max(items, 1)
}

// Runner holds the device's side of a chain. It takes memory on first use, and is safe for concurrent use.
type Runner[D, S engine.Element] struct {
	dev       *engine.Device
	chain     Chain[D, S]
	slabItems int
	lanes     *lanePool[D, S]
}

// NewRunner returns a runner whose slabs have at most slabItems items.
func NewRunner[D, S engine.Element](dev *engine.Device, chain Chain[D, S], slabItems int) *Runner[D, S] {
	return &Runner[D, S]{dev: dev, chain: chain, slabItems: slabItems, lanes: newLanePool[D, S](laneCount(dev))}
}

// Close waits for the slabs that are running, and frees the device memory.
func (r *Runner[D, S]) Close() { r.lanes.close() }

// Run takes any whole number of items, for a chain with no SrcExtra.
func (r *Runner[D, S]) Run(ctx context.Context, dst []D, src []S) error {
	dstLen, srcLen := r.chain.DstLen, r.chain.SrcLen
	items := len(src) / srcLen
	if len(src)%srcLen != 0 {
		return fmt.Errorf("the input has %d elements, want a multiple of %d", len(src), srcLen)
	}
	if len(dst) != items*dstLen {
		return fmt.Errorf("dst has %d elements, want %d for %d of %d each", len(dst), items*dstLen, items, dstLen)
	}
	if items <= r.slabItems {
		return r.runSlab(ctx, dst, src, items, maxLanePrograms)
	}
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	var slabs sync.WaitGroup
	inFlight := make(chan struct{}, 2*r.lanes.size()-1)
	for first := 0; first < items && ctx.Err() == nil; first += r.slabItems {
		end := min(first+r.slabItems, items)
		inFlight <- struct{}{}
		slabs.Go(func() {
			defer func() { <-inFlight }()
			err := r.runSlab(ctx, dst[first*dstLen:end*dstLen], src[first*srcLen:end*srcLen], end-first, maxLanePrograms)
			if err != nil {
				fail(err)
			}
		})
	}
	slabs.Wait()
	return context.Cause(ctx)
}

// runSlab uploads, computes and downloads. Its lane keeps the programs of at most keptPrograms sizes.
func (r *Runner[D, S]) runSlab(ctx context.Context, dst []D, src []S, items, keptPrograms int) error {
	l, err := r.lanes.take(ctx)
	if err != nil {
		return err
	}
	giveBack := sync.OnceFunc(func() { r.lanes.giveBack(l) })
	defer giveBack()
	if items == 0 {
		return nil
	}
	program, err := l.program(r.dev, r.chain, items, keptPrograms)
	if err != nil {
		return err
	}
	if err := l.src.Slice(0, len(src)).Write(ctx, src); err != nil {
		return err
	}

	l.draining.Lock()
	defer l.draining.Unlock()
	if err := program.Run(ctx); err != nil {
		return err
	}
	result := l.dst.Slice(0, len(dst))
	giveBack() // the next slab's upload overlaps this one's download
	return result.Read(ctx, dst)
}
