package slab

import (
	"context"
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

	var drainer sync.WaitGroup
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
		if c.src == nil { // only the last slab is smaller than the first
			c.dst, c.src = make([]D, r.chain.dstLen(c.items)), make([]S, r.chain.srcLen(c.items))
		}
		c.dst, c.src = c.dst[:r.chain.dstLen(c.items)], c.src[:r.chain.srcLen(c.items)]
		if err := source(ctx, c.src, c.first, c.items); err != nil {
			fail(err)
			break
		}
		// A short last slab's program takes the place of the others', to stay within what Measure says.
		go func() { c.computed <- r.runSlab(ctx, c.dst, c.src, c.items, 1) }()
		filled <- c
	}
	close(filled)
	drainer.Wait()
	return context.Cause(ctx)
}
