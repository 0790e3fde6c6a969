//go:build cgo

package main

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/scoria/scoria/engine"
)

// hostCall is one call of an op that has no handle of its own. It runs as a program that is kept for later calls
// with the same name, types and shapes.
type hostCall struct {
	name            string       // with every setting that record depends on
	outputs, inputs []*hostArray // an output that is not wanted is nil
	record          func(r *engine.Recorder, m *mirrors)
}

func (c hostCall) arrays() []*hostArray { return slices.Concat(c.outputs, c.inputs) }

func (c hostCall) key() string {
	var key strings.Builder
	key.WriteString(c.name)
	for _, h := range c.arrays() {
		if h != nil {
			fmt.Fprint(&key, h.name, int64(h.element), h.shape)
		}
	}
	return key.String()
}

// mirrors are the device tensors of a call's arrays, by name, while it is being recorded.
type mirrors struct {
	r       *engine.Recorder
	tensors map[string]engine.AnyTensor
}

// mirror allocates the tensor of an array. A nil array gives nil, which ops take as a wish for scratch.
func mirror[T engine.Element](m *mirrors, h *hostArray) *engine.Tensor[T] {
	if h == nil || m.r.Err() != nil {
		return nil
	}
	t, err := engine.Alloc[T](m.r.Device(), h.shape...)
	if err != nil {
		m.r.Fail(fmt.Errorf("%s: %w", h.name, err))
		return nil
	}
	m.tensors[h.name] = t
	return t
}

// hostProgram is a recorded hostCall.
type hostProgram struct {
	program *engine.Program
	tensors map[string]engine.AnyTensor
	bytes   int
}

func (p *hostProgram) Bytes() int { return p.bytes }

func (p *hostProgram) Close() {
	p.program.Close()
	for _, t := range p.tensors {
		t.Close()
	}
}

func (d *device) record(c hostCall) (p *hostProgram, err error) {
	p = &hostProgram{tensors: map[string]engine.AnyTensor{}}
	withScratch := d.growth(func() {
		p.program, err = d.Record(func(r *engine.Recorder) { c.record(r, &mirrors{r, p.tensors}) })
	})
	if err != nil {
		p.Close()
		return nil, err
	}
	for _, t := range p.tensors {
		p.bytes += engine.Reinterpret[byte](t).Len()
	}
	p.bytes = max(p.bytes, withScratch)
	return p, nil
}

// run writes no output until it has read every input, so they may overlap.
func (d *device) run(ctx context.Context, c hostCall) error {
	key := c.key()
	p, _ := d.idle.Take(key).(*hostProgram)
	if p == nil {
		if err := d.makingRoom(func() (err error) { p, err = d.record(c); return err }); err != nil {
			return err
		}
	}
	defer d.idle.Put(key, p)
	for _, in := range c.inputs {
		if err := engine.Reinterpret[byte](p.tensors[in.name]).Write(ctx, in.data); err != nil {
			return err
		}
	}
	if err := p.program.Run(ctx); err != nil {
		return err
	}
	for _, out := range c.outputs {
		if out == nil {
			continue
		}
		if err := out.readFrom(ctx, p.tensors[out.name]); err != nil {
			return err
		}
	}
	return nil
}
