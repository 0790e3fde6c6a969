package pipeline

import (
	"context"
	"errors"
	"fmt"
	"sync"
)

// A Source fills dst with whole items of a stack, from index first on.
type Source func(dst []float32, first int) error

// A Sink takes whole items of a stack, from index first on. It must not keep src.
type Sink func(src []float32, first int) error

// slab is a host buffer on its way from one stage of a stream to the next.
type slab struct {
	first, count int
	data         []float32
}

// conveyor passes slabs between two stages. It has two buffers, so both stages can work at once.
type conveyor struct {
	empty, full chan slab
	itemLen     int
}

func newConveyor(itemLen int) conveyor {
	c := conveyor{make(chan slab, 2), make(chan slab, 2), itemLen}
	c.empty <- slab{}
	c.empty <- slab{}
	return c
}

// send fills a buffer as soon as there is one, and passes it on.
func (c conveyor) send(ctx context.Context, first, count int, fill func(data []float32) error) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case s := <-c.empty:
		if s.data == nil {
			s.data = make([]float32, count*c.itemLen) // only the last slab is smaller than the first
		}
		s = slab{first, count, s.data[:count*c.itemLen]}
		err := fill(s.data)
		if err == nil {
			c.full <- s
		}
		return err
	}
}

// receive calls use on each slab until the sender has finished.
func (c conveyor) receive(ctx context.Context, use func(slab) error) error {
	for s := range c.full {
		if err := ctx.Err(); err != nil {
			return err
		}
		if err := use(s); err != nil {
			return err
		}
		c.empty <- s
	}
	return nil
}

// stream reads, computes and writes at the same time. It returns the first error, once all three have stopped.
func (s *slabRunner) stream(ctx context.Context, sink Sink, source Source, items int) error {
	if sink == nil || source == nil {
		return errors.New("the source or the sink is nil")
	}
	if items < 0 {
		return fmt.Errorf("%d slices, want at least 0", items)
	}
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	var stages sync.WaitGroup
	stage := func(work func() error) {
		stages.Go(func() {
			if err := work(); err != nil {
				fail(err)
			}
		})
	}
	in, out := newConveyor(s.srcLen), newConveyor(s.dstLen)
	stage(func() (err error) {
		defer close(in.full)
		for first := 0; first < items && err == nil; first += min(s.slabItems, items) {
			err = in.send(ctx, first, min(s.slabItems, items-first), func(data []float32) error { return source(data, first) })
		}
		return err
	})
	stage(func() error {
		defer close(out.full)
		return in.receive(ctx, func(input slab) error {
			return out.send(ctx, input.first, input.count, func(data []float32) error { return s.run(ctx, data, input.data) })
		})
	})
	stage(func() error {
		return out.receive(ctx, func(output slab) error { return sink(output.data, output.first) })
	})
	stages.Wait()
	return context.Cause(ctx)
}
