package slab

import (
	"context"
	"sync"
	"unsafe"

	"github.com/scoria/scoria/engine"
)

// maxLanePrograms spares a caller whose stacks have a few sizes from recording again.
const maxLanePrograms = 4

// laneCount is how many slabs a device holds at once. With two, one is copied while the other is computed,
// which gains nothing where the same cores do both.
func laneCount(dev *engine.Device) int {
	if info := dev.Info(); info.Kind == engine.CPU && !info.Staging {
		return 1
	}
	return 2
}

func sizeOf[T engine.Element]() int { return int(unsafe.Sizeof(*new(T))) }

// lane is the device's side of one slab. A slab has the lane from its upload to the end of its program,
// and dst alone until its download ends.
type lane[D, S engine.Element] struct {
	dst      *engine.Tensor[D] // both are made on first use, and only as large as has been needed
	src      *engine.Tensor[S]
	programs map[int]*engine.Program // by number of items
	draining sync.Mutex              // held by the slab whose result is in dst
}

func (l *lane[D, S]) program(dev *engine.Device, chain Chain[D, S], items, kept int) (*engine.Program, error) {
	if program := l.programs[items]; program != nil {
		return program, nil
	}
	if len(l.programs) >= kept {
		l.closePrograms()
	}
	dstLen, srcLen := chain.dstLen(items), chain.srcLen(items)
	if l.dst.Len() < dstLen {
		l.free()
		var err error
		if l.src, err = engine.Alloc[S](dev, srcLen); err != nil {
			return nil, err
		}
		if l.dst, err = engine.Alloc[D](dev, dstLen); err != nil {
			return nil, err
		}
	}
	program, err := dev.Record(func(r *engine.Recorder) {
		chain.Record(r, l.dst.Slice(0, dstLen), l.src.Slice(0, srcLen), items)
	})
	if err == nil {
		l.programs[items] = program
	}
	return program, err
}

func (l *lane[D, S]) closePrograms() {
	for _, program := range l.programs {
		program.Close()
	}
	clear(l.programs)
}

func (l *lane[D, S]) free() {
	l.draining.Lock()
	defer l.draining.Unlock()
	l.closePrograms()
	l.dst.Close()
	l.src.Close()
	l.dst, l.src = nil, nil
}

// lanePool lends lanes to slabs.
type lanePool[D, S engine.Element] struct {
	closing sync.Once
	turns   chan struct{} // has an entry for each lent lane, and lets a context give up waiting for one
	mu      sync.Mutex
	idle    []*lane[D, S] // the latest is used first, so a second lane takes memory only if slabs overlap
}

func newLanePool[D, S engine.Element](size int) *lanePool[D, S] {
	p := &lanePool[D, S]{turns: make(chan struct{}, size)}
	for range size {
		p.idle = append(p.idle, &lane[D, S]{programs: map[int]*engine.Program{}})
	}
	return p
}

func (p *lanePool[D, S]) size() int { return cap(p.turns) }

func (p *lanePool[D, S]) take(ctx context.Context) (*lane[D, S], error) {
	select {
	case p.turns <- struct{}{}:
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	last := len(p.idle) - 1
	if last < 0 {
		<-p.turns
		return nil, engine.ErrClosed
	}
	l := p.idle[last]
	p.idle = p.idle[:last]
	return l, nil
}

func (p *lanePool[D, S]) giveBack(l *lane[D, S]) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.idle = append(p.idle, l)
	<-p.turns
}

// close waits for every lane to come back.
func (p *lanePool[D, S]) close() {
	p.closing.Do(func() {
		for range p.size() {
			p.turns <- struct{}{}
		}
		for _, l := range p.idle {
			l.free()
		}
		p.idle = nil
		for range p.size() {
			<-p.turns
		}
	})
}
