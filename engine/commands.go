package engine

import (
	"context"

	"github.com/scoria/scoria/vk"
)

const maxSpareLists = 8

// commandList is a sequence of command buffers, each of which is one submission.
type commandList struct {
	dev     *Device
	queue   *queue
	pool    vk.CommandPool
	buffers []vk.CommandBuffer
	fences  [2]vk.Fence // used in turn, so that the next buffer is queued while one runs
	brief   bool
	queries vk.QueryPool // for timestamps, if the buffers take any
	values  []byte       // those of the program's Params that the buffers hold; nil if recording failed
}

func (d *Device) newCommandList(q *queue, buffers int) (*commandList, error) {
	l := &commandList{dev: d, queue: q, buffers: make([]vk.CommandBuffer, buffers)}
	if err := l.create(); err != nil {
		l.destroy()
		return nil, err
	}
	return l, nil
}

func (l *commandList) create() error {
	d := l.dev
	for i := range min(len(l.fences), len(l.buffers)) {
		info := vk.FenceCreateInfo{SType: vk.StructureTypeFenceCreateInfo}
		if err := create("vkCreateFence", d.vk.CreateFence, d.handle, &info, &l.fences[i]); err != nil {
			return err
		}
	}
	pool := vk.CommandPoolCreateInfo{
		SType: vk.StructureTypeCommandPoolCreateInfo,
		Flags: vk.CommandPoolCreateResetCommandBufferBit, QueueFamilyIndex: l.queue.family,
	}
	if err := create("vkCreateCommandPool", d.vk.CreateCommandPool, d.handle, &pool, &l.pool); err != nil {
		return err
	}
	return check("vkAllocateCommandBuffers", d.vk.AllocateCommandBuffers(d.handle, &vk.CommandBufferAllocateInfo{
		SType: vk.StructureTypeCommandBufferAllocateInfo, CommandPool: l.pool, CommandBufferCount: uint32(len(l.buffers)),
	}, &l.buffers[0]))
}

func (l *commandList) destroy() {
	if l == nil {
		return
	}
	l.dev.vk.DestroyCommandPool(l.dev.handle, l.pool, nil)
	for _, fence := range l.fences {
		l.dev.vk.DestroyFence(l.dev.handle, fence, nil)
	}
}

func (l *commandList) record(index int, emit func(vk.CommandBuffer)) error {
	d, commands := l.dev, l.buffers[index]
	begin := vk.CommandBufferBeginInfo{SType: vk.StructureTypeCommandBufferBeginInfo}
	if err := check("vkBeginCommandBuffer", d.vk.BeginCommandBuffer(commands, &begin)); err != nil {
		return err
	}
	emit(commands)
	return check("vkEndCommandBuffer", d.vk.EndCommandBuffer(commands))
}

func (d *Device) emitCopy(commands vk.CommandBuffer, dst, src region) {
	d.vk.CmdCopyBuffer(commands, src.memory.block.buffer, dst.memory.block.buffer, 1, bufferCopy(dst, src))
}

func bufferCopy(dst, src region) *vk.BufferCopy {
	return &vk.BufferCopy{SrcOffset: uint64(src.start()), DstOffset: uint64(dst.start()), Size: uint64(src.size)}
}

// startOnce starts commands that are not replayed.
func (d *Device) startOnce(q *queue, uses []*allocation, emit func(vk.CommandBuffer)) (*Job, error) {
	list, err := d.takeSpare(q)
	if err != nil {
		return nil, err
	}
	var job *Job
	err = list.record(0, func(commands vk.CommandBuffer) {
		d.emitBarrier(commands, d.openingBarrier(workScope, nil))
		emit(commands)
		d.emitBarrier(commands, d.closingBarrier(q, nil))
	})
	if err == nil {
		job, err = d.enqueue(list, nil, uses)
	}
	if err != nil {
		list.destroy()
		return nil, err
	}
	go job.execute(context.Background(), func(outcome error) error {
		d.keepSpare(list)
		return outcome
	})
	if d.adopted {
		<-job.submitted // the host's next submission does not wait in the engine's line
	}
	return job, nil
}

func (d *Device) takeSpare(q *queue) (*commandList, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if len(q.spare) == 0 {
		return d.newCommandList(q, 1)
	}
	list := q.spare[len(q.spare)-1]
	q.spare = q.spare[:len(q.spare)-1]
	return list, nil
}

func (d *Device) keepSpare(list *commandList) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if q := list.queue; len(q.spare) < maxSpareLists {
		q.spare = append(q.spare, list)
	} else {
		list.destroy()
	}
}
