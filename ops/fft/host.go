package fft

import (
	"context"
	"fmt"
	"sync"

	"github.com/scoria/scoria/engine"
)

// hostState is the tensors and programs behind a plan's calls on host slices, each made on first use.
type hostState[S, C engine.Element] struct {
	mu               sync.Mutex
	signal           *engine.Tensor[S] // of a complex plan, the same as spectrum
	spectrum         *engine.Tensor[C]
	forward, inverse *engine.Program
}

func (h *hostState[S, C]) close() {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.forward.Close()
	h.inverse.Close()
	h.signal.Close()
	h.spectrum.Close()
}

// RunForward is [Plan.Forward] from one row-major host slice to another, and waits for the result.
// dst may be src. Calls on one plan take turns, and the first allocates tensors that the plan then keeps.
func (p *Plan[S, C]) RunForward(ctx context.Context, dst []C, src []S) error {
	h := &p.host
	return p.withTensors("RunForward", func() error {
		return roundTrip(ctx, p.dev, &h.forward, p.Forward, h.spectrum, h.signal, dst, src)
	})
}

// RunInverse is [Plan.Inverse] on host slices, in the manner of [Plan.RunForward].
func (p *Plan[S, C]) RunInverse(ctx context.Context, dst []S, src []C) error {
	h := &p.host
	return p.withTensors("RunInverse", func() error {
		return roundTrip(ctx, p.dev, &h.inverse, p.Inverse, h.signal, h.spectrum, dst, src)
	})
}

func (p *Plan[S, C]) withTensors(name string, run func() error) error {
	p.host.mu.Lock()
	defer p.host.mu.Unlock()
	err := p.allocate()
	if err == nil {
		err = run()
	}
	if err != nil {
		return fmt.Errorf("fft.%s: %w", name, err)
	}
	return nil
}

func (p *Plan[S, C]) allocate() (err error) {
	h := &p.host
	if p.closed.Load() {
		return fmt.Errorf("plan: %w", engine.ErrClosed)
	}
	if h.spectrum == nil {
		if h.spectrum, err = engine.Alloc[C](p.dev, p.spectrum...); err != nil {
			return err
		}
		h.signal, _ = any(h.spectrum).(*engine.Tensor[S])
	}
	if h.signal == nil {
		h.signal, err = engine.Alloc[S](p.dev, p.signal...)
	}
	return err
}

// roundTrip takes src through the tensors from and to into dst, by a program of one step that it records once.
func roundTrip[To, From engine.Element](
	ctx context.Context, dev *engine.Device, program **engine.Program,
	step func(*engine.Recorder, *engine.Tensor[To], *engine.Tensor[From]) *engine.Tensor[To],
	to *engine.Tensor[To], from *engine.Tensor[From], dst []To, src []From,
) (err error) {
	if len(src) != from.Len() {
		return fmt.Errorf("src has %d elements, want %d for shape %v", len(src), from.Len(), from.Shape())
	}
	if len(dst) != to.Len() {
		return fmt.Errorf("dst has %d elements, want %d for shape %v", len(dst), to.Len(), to.Shape())
	}
	if *program == nil {
		if *program, err = dev.Record(func(r *engine.Recorder) { step(r, to, from) }); err != nil {
			return err
		}
	}
	if err := from.Write(ctx, src); err != nil {
		return err
	}
	if err := (*program).Run(ctx); err != nil {
		return err
	}
	return to.Read(ctx, dst)
}
