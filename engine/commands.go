package engine

import (
	"context"

	"github.com/scoria/scoria/vk"
)

const (
	workStages  = vk.PipelineStageComputeShaderBit | vk.PipelineStageTransferBit
	writeAccess = vk.AccessShaderWriteBit | vk.AccessTransferWriteBit
	workAccess  = writeAccess | vk.AccessShaderReadBit | vk.AccessUniformReadBit | vk.AccessTransferReadBit
	hostAccess  = vk.AccessHostReadBit | vk.AccessHostWriteBit
	anyAccess   = vk.AccessMemoryReadBit | vk.AccessMemoryWriteBit

	maxSpareLists = 8
)

// commandList is a sequence of command buffers, each of which is one submission.
type commandList struct {
	dev     *Device
	queue   *queue
	pool    vk.CommandPool
	buffers []vk.CommandBuffer
	fences  [2]vk.Fence // used in turn, so that the next buffer is queued while one runs
	brief   bool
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
	d.emitOpening(commands)
	emit(commands)
	if l.queue == d.work {
		d.emitClosing(commands)
	} else { // a copy engine has no shader stage to name
		d.emitBarrier(commands, vk.PipelineStageTransferBit, vk.AccessTransferWriteBit,
			vk.PipelineStageTransferBit|vk.PipelineStageHostBit, vk.AccessTransferReadBit|vk.AccessTransferWriteBit|hostAccess)
	}
	return check("vkEndCommandBuffer", d.vk.EndCommandBuffer(commands))
}

// emitOpening orders what follows after a host's earlier work. The engine's own work needs no such barrier,
// since each of its command buffers ends in one.
func (d *Device) emitOpening(commands vk.CommandBuffer) {
	if d.adopted {
		d.emitBarrier(commands, vk.PipelineStageAllCommandsBit, vk.AccessMemoryWriteBit, workStages, workAccess)
	}
}

// emitClosing orders what came before ahead of the CPU's reads and of all later work on the queue.
func (d *Device) emitClosing(commands vk.CommandBuffer) {
	to, accessed := workStages|vk.PipelineStageHostBit, workAccess|hostAccess
	if d.adopted {
		to, accessed = to|vk.PipelineStageAllCommandsBit, accessed|anyAccess
	}
	d.emitBarrier(commands, workStages, writeAccess, to, accessed)
}

// emitWorkBarrier orders all earlier steps before all later ones. Drivers treat a barrier on one buffer
// much the same, so nothing finer is used.
func (d *Device) emitWorkBarrier(commands vk.CommandBuffer) {
	d.emitBarrier(commands, workStages, writeAccess, workStages, workAccess)
}

func (d *Device) emitBarrier(commands vk.CommandBuffer,
	from vk.PipelineStageFlags, written vk.AccessFlags, to vk.PipelineStageFlags, accessed vk.AccessFlags,
) {
	barrier := vk.MemoryBarrier{SType: vk.StructureTypeMemoryBarrier, SrcAccessMask: written, DstAccessMask: accessed}
	d.vk.CmdPipelineBarrier(commands, from, to, 0, 1, &barrier, 0, nil, 0, nil)
}

func (d *Device) emitCopy(commands vk.CommandBuffer, dst, src region) {
	d.vk.CmdCopyBuffer(commands, src.memory.block.buffer, dst.memory.block.buffer, 1,
		&vk.BufferCopy{SrcOffset: uint64(src.start()), DstOffset: uint64(dst.start()), Size: uint64(src.size)})
}

// startOnce starts commands that are not replayed.
func (d *Device) startOnce(q *queue, uses []*allocation, emit func(vk.CommandBuffer)) (*Job, error) {
	list, err := d.takeSpare(q)
	if err != nil {
		return nil, err
	}
	var job *Job
	if err = list.record(0, emit); err == nil {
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
