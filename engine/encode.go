package engine

import (
	"errors"
	"sync"

	"github.com/scoria/scoria/vk"
)

// Encode records the program into a host's VkCommandBuffer, and submits nothing. The command buffer must be
// recording, outside a render pass, and bound for [Host.Queue]. A program may be in any number at once.
//
// The steps stand between two barriers that order them after all earlier commands on the queue and before all
// later ones. They overwrite the bound compute pipeline and descriptor sets, and the push constants.
// They are not cut into submissions, so staying under the watchdog is the host's job.
//
// Call release once the command buffer has finished or been discarded. Until then, closing the program or its
// tensors frees nothing, and [Tensor.Read] and [Tensor.Write] do not wait for the host's work. release returns
// the verdict of any [Recorder.Check] on the latest execution.
func (p *Program) Encode(commandBuffer uintptr) (release func() error, err error) {
	if p == nil || commandBuffer == 0 {
		return nil, wrap("Program.Encode", errors.New("the program or the command buffer is null"))
	}
	d := p.dev
	if err := d.enterAdopted(); err != nil {
		return nil, wrap("Program.Encode", err)
	}
	defer d.calls.Done()
	pinned := []*lifetime{&p.lifetime}
	for _, a := range p.tensors {
		pinned = append(pinned, &a.lifetime)
	}
	if err := p.whileTensorsLive(func() error {
		for _, l := range pinned {
			l.pins++
		}
		return nil
	}); err != nil {
		return nil, wrap("Program.Encode", err)
	}

	commands := vk.CommandBuffer(commandBuffer)
	d.emitOpening(commands)
	d.emitSteps(commands, p.steps, func() {})
	d.emitClosing(commands)
	return sync.OnceValue(func() error {
		err := d.enter()
		if errors.Is(err, ErrClosed) {
			return nil // closing the device frees everything
		}
		if err != nil {
			return err
		}
		defer d.calls.Done()
		defer d.unpin(pinned)
		return p.verdict()
	}), nil
}

// unpin frees what was closed while a host's command buffer used it.
func (d *Device) unpin(pinned []*lifetime) {
	var due []func()
	d.mu.Lock()
	for _, l := range pinned {
		if l.pins--; l.pins == 0 && l.deferredFree != nil {
			due = append(due, l.deferredFree)
		}
	}
	d.mu.Unlock()
	for _, free := range due {
		free()
	}
}
