package pipeline

import (
	"context"
	"sync"
)

// A Source fills dst with whole items of a stack, from index first on.
type Source func(dst []float32, first int) error

// A Sink takes whole items of a stack, from index first on. It must not keep src.
type Sink func(src []float32, first int) error

// carrier is the host's side of one slab of a stream.
type carrier struct {
	first    int
	dst, src []float32
	computed chan error
}

// carrierCount lets one slab be read and another written while every lane is busy.
func carrierCount(lanes int) int { return lanes + 2 }

// stream reads, computes and writes at the same time. It returns the first error, once all three have stopped.
func (s *slabRunner) stream(ctx context.Context, sink Sink, source func(ctx context.Context, dst []float32, first int) error, items int) error {
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	carriers := carrierCount(cap(s.turns))
	free, loaded := make(chan *carrier, carriers), make(chan *carrier, carriers)
	for range carriers {
		free <- &carrier{computed: make(chan error, 1)}
	}
	failed := func(err error) bool {
		if err != nil {
			fail(err)
		}
		return ctx.Err() != nil
	}

	var writer sync.WaitGroup
	writer.Go(func() {
		for c := range loaded {
			if !failed(<-c.computed) {
				failed(sink(c.dst, c.first))
			}
			free <- c
		}
	})
	for first := 0; first < items; first += min(s.slabItems, items) {
		c, count := <-free, min(s.slabItems, items-first)
		if c.src == nil { // only the last slab is smaller than the first
			c.dst, c.src = make([]float32, count*s.dstLen), make([]float32, count*s.srcLen)
		}
		c.first, c.dst, c.src = first, c.dst[:count*s.dstLen], c.src[:count*s.srcLen]
		if ctx.Err() != nil || failed(source(ctx, c.src, first)) {
			break
		}
		go func() { c.computed <- s.runSlab(ctx, c.dst, c.src) }()
		loaded <- c
	}
	close(loaded)
	writer.Wait()
	return context.Cause(ctx)
}
