package slab

import (
	"cmp"
	"context"
	"errors"
	"sync"

	"github.com/scoria/scoria/engine"
)

// A Source fills all of dst with the input of some items from index first on. It must not keep dst.
type Source[S engine.Element] func(ctx context.Context, dst []S, first, items int) error

// A Sink takes the results of whole items from index first on. It must not keep src.
type Sink[D engine.Element] func(src []D, first int) error

// carrier is the host's side of one slab of a stream.
type carrier[D, S engine.Element] struct {
	first, items int
	dst          []D
	src          []S
	computed     chan error
}

// mappedBuffers lends memory that the device copies from and to by itself.
type mappedBuffers []func()

// lend falls back on Go's memory where the driver has no more to map, which costs only a copy.
func lend[T engine.Element](buffers *mappedBuffers, dev *engine.Device, n int) ([]T, error) {
	data, free, err := engine.AllocMapped[T](dev, n)
	if errors.Is(err, engine.ErrOutOfMemory) && n*sizeOf[T]() <= dev.Info().Limits.TensorBytes {
		return make([]T, n), nil
	}
	if err == nil {
		*buffers = append(*buffers, free)
	}
	return data, err
}

func (b *mappedBuffers) free() {
	for _, free := range *b {
		free()
	}
}

// load sizes a carrier's buffers for its items, and fills its source.
func (r *Runner[D, S]) load(ctx context.Context, c *carrier[D, S], buffers *mappedBuffers, source Source[S]) error {
	dstLen, srcLen := r.chain.dstLen(c.items), r.chain.srcLen(c.items)
	if c.src == nil { // only the last slab is smaller than the first
		var dstErr, srcErr error
		c.dst, dstErr = lend[D](buffers, r.dev, dstLen)
		if r.chain.SourceInGo {
			c.src = make([]S, srcLen)
		} else {
			c.src, srcErr = lend[S](buffers, r.dev, srcLen)
		}
		if err := cmp.Or(dstErr, srcErr); err != nil {
			return err
		}
	}
	c.dst, c.src = c.dst[:dstLen], c.src[:srcLen]
	return source(ctx, c.src, c.first, c.items)
}

// carrierCount gives a slab to each stage that can work at the same time: to all five with two lanes,
// and with one to filling, the device and draining.
func carrierCount(lanes int) int { return 2*lanes + 1 }

// Stream fills, computes and drains slabs at the same time. It calls source on the caller's goroutine and sink
// on another, both in order. It returns the first error, once all has stopped.
func (r *Runner[D, S]) Stream(ctx context.Context, sink Sink[D], source Source[S], items int) error {
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	carriers := carrierCount(r.lanes.size())
	free, filled := make(chan *carrier[D, S], carriers), make(chan *carrier[D, S], carriers)
	for range carriers {
		free <- &carrier[D, S]{computed: make(chan error, 1)}
	}

	var buffers mappedBuffers
	var drainer sync.WaitGroup
	defer buffers.free()
	stop := sync.OnceFunc(func() {
		close(filled)
		drainer.Wait()
	})
	defer stop() // if source panics, the buffers must still outlast the slabs in flight
	drainer.Go(func() {
		for c := range filled {
			err := <-c.computed
			if err == nil && ctx.Err() == nil {
				err = sink(c.dst, c.first)
			}
			if err != nil {
				fail(err)
			}
			free <- c
		}
	})
	for first := 0; first < items; first += min(r.slabItems, items) {
		c := <-free
		if ctx.Err() != nil {
			break
		}
		c.first, c.items = first, min(r.slabItems, items-first)
		if err := r.load(ctx, c, &buffers, source); err != nil {
			fail(err)
			break
		}
		// A short last slab's program takes the place of the others', to stay within what Measure says.
		go func() { c.computed <- r.runSlab(ctx, c.dst, c.src, c.items, 1) }()
		filled <- c
	}
	stop()
	return context.Cause(ctx)
}
