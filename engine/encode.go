package engine

import (
	"cmp"
	"errors"
	"sync"

	"github.com/scoria/scoria/vk"
)

// Frame keeps alive what a host's command buffers use, from [Frame.Encode] to [Frame.Release]. Keep one for each
// frame in flight, beside its fence. The zero value is ready, and once it has been used neither call allocates.
// Like a command buffer, a Frame is for one goroutine at a time. It must not be copied.
type Frame struct {
	_        [0]sync.Mutex // for go vet, which then reports a copy
	programs []*Program
	values   []byte
}

// Encode records a program into a host's VkCommandBuffer, and submits nothing. The command buffer must be
// recording, outside a render pass, and bound for [Host.Queue]. A program may be in any number at once, each time
// with the values that its Params had then, and a frame may hold any number of programs. After an error the
// command buffer is as it was.
//
// The steps stand between two barriers that order them after all earlier commands on the queue and before all
// later ones. They overwrite the bound compute pipeline and descriptor sets, and the push constants.
// They are not cut into submissions, so staying under the watchdog is the host's job.
//
// Until the frame is released, closing the program, its tensors or its images frees nothing.
// [Tensor.Read] and [Tensor.Write] do not wait for the host's work.
func (f *Frame) Encode(p *Program, commandBuffer uintptr) error {
	return wrap("Frame.Encode", f.encode(p, commandBuffer))
}

func (f *Frame) encode(p *Program, commandBuffer uintptr) (err error) {
	if f == nil || p == nil || commandBuffer == 0 {
		return errors.New("the frame, the program or the command buffer is null")
	}
	d := p.dev
	if err := d.enterAdopted(); err != nil {
		return err
	}
	defer d.calls.Done()
	f.values, err = p.params.snapshot(f.values)
	if err != nil {
		return err
	}
	if err := p.pin(); err != nil {
		return err
	}
	f.programs = append(f.programs, p)
	e := emitter{dev: d, values: f.values}
	for i := range p.batches {
		e.batch(vk.CommandBuffer(commandBuffer), &p.batches[i])
	}
	return nil
}

// Release empties the frame. Call it once the command buffers have finished or been discarded. It returns the
// first verdict of any [Recorder.Check], which is on that program's latest execution. On an empty frame it does
// nothing, so a loop needs no special case for its first frames.
func (f *Frame) Release() (err error) {
	if f == nil {
		return nil
	}
	for _, p := range f.programs {
		err = cmp.Or(err, p.finishEncoded())
	}
	clear(f.programs)
	f.programs = f.programs[:0]
	return err
}

// Encode is [Frame.Encode] with a frame of its own, which it allocates. release is that frame's Release, and
// gives the same result if it is called again.
func (p *Program) Encode(commandBuffer uintptr) (release func() error, err error) {
	f := new(Frame)
	if err := f.encode(p, commandBuffer); err != nil {
		return nil, wrap("Program.Encode", err)
	}
	return sync.OnceValue(f.Release), nil
}

// pin keeps the program and what it uses from being freed.
func (p *Program) pin() error {
	return p.whileTensorsLive(func() error {
		p.pins++
		for _, a := range p.tensors {
			a.pins++
		}
		return nil
	})
}

// finishEncoded judges and unpins a program that a host has run.
func (p *Program) finishEncoded() error {
	err := p.dev.enter()
	if errors.Is(err, ErrClosed) {
		return nil // closing the device frees everything
	}
	if err != nil {
		return err
	}
	defer p.dev.calls.Done()
	defer p.unpin()
	return p.verdict()
}

// unpin frees what was closed while a host's command buffer used it.
func (p *Program) unpin() {
	var due []func()
	unpin := func(l *lifetime) {
		l.pins--
		if l.pins == 0 && l.deferredFree != nil {
			due = append(due, l.deferredFree)
		}
	}
	p.dev.mu.Lock()
	unpin(&p.lifetime)
	for _, a := range p.tensors {
		unpin(&a.lifetime)
	}
	p.dev.mu.Unlock()
	for _, free := range due {
		free()
	}
}
