package engine

import (
	"bytes"
	"unsafe"

	"github.com/scoria/scoria/vk"
)

// describeCopies works out the copies' regions, once every tensor has its place.
func (p *Program) describeCopies() {
	for _, s := range p.steps {
		switch s.kind {
		case copyStep:
			s.bufferCopy = bufferCopy(s.uses[0].region, s.uses[1].region)
		case toImageStep, fromImageStep:
			s.imageCopy.BufferOffset = uint64(s.uses[0].start())
		}
	}
}

// recordCommands writes one command buffer for each batch. With a pool of queries, it takes a timestamp at the
// start of each batch and after each step.
func (p *Program) recordCommands(queries vk.QueryPool) (*commandList, error) {
	list, err := p.dev.newCommandList(p.dev.work, len(p.batches))
	if err != nil {
		return nil, err
	}
	list.brief, list.queries = totalWork(p.steps) <= briefWork, queries
	if err := p.recordInto(list, p.params.initial); err != nil {
		list.destroy()
		return nil, err
	}
	return list, nil
}

// setValues makes a list that is not pending hold the values of one run.
func (p *Program) setValues(list *commandList, values []byte) error {
	if bytes.Equal(list.values, values) {
		return nil
	}
	return p.recordInto(list, values)
}

func (p *Program) recordInto(list *commandList, values []byte) error {
	list.values = nil
	e := emitter{dev: p.dev, values: values, queries: list.queries}
	for i := range p.batches {
		err := list.record(i, func(commands vk.CommandBuffer) { e.batch(commands, &p.batches[i]) })
		if err != nil {
			return err
		}
	}
	list.values = values
	return nil
}

// emitter writes steps to command buffers. It allocates nothing, since a host calls on it in every frame.
type emitter struct {
	dev     *Device
	values  []byte       // from paramPlan.snapshot
	queries vk.QueryPool // 0 for no timestamps

	query    uint32 // the next one
	commands vk.CommandBuffer
	bound    *pipeline
}

func (e *emitter) batch(commands vk.CommandBuffer, b *batch) {
	e.commands, e.bound = commands, nil
	e.dev.emitBarrier(commands, b.opening)
	if e.queries != 0 {
		e.dev.vk.CmdResetQueryPool(commands, e.queries, e.query, uint32(len(b.steps)+1))
	}
	e.stamp()
	for _, s := range b.steps {
		e.dev.emitBarrier(commands, s.barrier)
		e.step(s)
		e.stamp()
	}
	e.dev.emitBarrier(commands, b.closing)
}

func (e *emitter) stamp() {
	if e.queries != 0 {
		e.dev.vk.CmdWriteTimestamp(e.commands, vk.PipelineStageBottomOfPipeBit, e.queries, e.query)
		e.query++
	}
}

func (e *emitter) step(s *step) {
	calls, commands := e.dev.vk, e.commands
	buffer := func(index int) vk.Buffer { return s.uses[index].memory.block.buffer }
	offset := func(index int) uint64 { return uint64(s.uses[index].start()) }
	switch s.kind {
	case dispatchStep:
		e.bindKernel(s)
		calls.CmdDispatch(commands, uint32(s.groups[0]), uint32(s.groups[1]), uint32(s.groups[2]))
	case indirectStep:
		e.bindKernel(s)
		last := len(s.uses) - 1
		calls.CmdDispatchIndirect(commands, buffer(last), offset(last))
	case copyStep:
		calls.CmdCopyBuffer(commands, buffer(1), buffer(0), 1, s.bufferCopy)
	case zeroStep:
		calls.CmdFillBuffer(commands, buffer(0), offset(0), uint64(s.uses[0].size), 0)
	case updateStep:
		calls.CmdUpdateBuffer(commands, buffer(0), offset(0), uint64(len(s.data.bytes)), e.dataOf(s))
	case toImageStep:
		dst := s.images[0]
		calls.CmdCopyBufferToImage(commands, buffer(0), vk.Image(dst.image.Handle), dst.layout, 1, s.imageCopy)
	case fromImageStep:
		src := s.images[0]
		calls.CmdCopyImageToBuffer(commands, vk.Image(src.image.Handle), src.layout, buffer(0), 1, s.imageCopy)
	}
}

func (e *emitter) bindKernel(s *step) {
	calls, layout := e.dev.vk, s.pipeline.layout
	if s.pipeline != e.bound {
		calls.CmdBindPipeline(e.commands, vk.PipelineBindPointCompute, s.pipeline.handle)
		e.bound = s.pipeline
	}
	if s.set != 0 {
		calls.CmdBindDescriptorSets(e.commands, vk.PipelineBindPointCompute, layout, 0, 1, &s.set, 0, nil)
	}
	if size := len(s.data.bytes); size > 0 {
		calls.CmdPushConstants(e.commands, layout, vk.ShaderStageComputeBit, 0, uint32(size), e.dataOf(s))
	}
}

func (e *emitter) dataOf(s *step) unsafe.Pointer {
	if len(s.data.slots) > 0 {
		return unsafe.Pointer(&e.values[s.valuesAt])
	}
	return unsafe.Pointer(&s.data.bytes[0])
}
