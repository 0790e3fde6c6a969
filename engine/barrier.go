package engine

import (
	"slices"
	"unsafe"

	"github.com/scoria/scoria/vk"
)

// scope is one side of a barrier: some stages of the pipeline, and their accesses to memory.
type scope struct {
	stages vk.PipelineStageFlags
	access vk.AccessFlags
}

func (s scope) and(other scope) scope { return scope{s.stages | other.stages, s.access | other.access} }

var (
	workWrites = scope{
		vk.PipelineStageComputeShaderBit | vk.PipelineStageTransferBit, vk.AccessShaderWriteBit | vk.AccessTransferWriteBit,
	}
	workScope = workWrites.and(scope{access: vk.AccessShaderReadBit | vk.AccessUniformReadBit | vk.AccessTransferReadBit})

	copyWrites = scope{vk.PipelineStageTransferBit, vk.AccessTransferWriteBit}
	copyScope  = copyWrites.and(scope{access: vk.AccessTransferReadBit})

	anyWrites = scope{vk.PipelineStageAllCommandsBit, vk.AccessMemoryWriteBit}
	anyScope  = anyWrites.and(scope{access: vk.AccessMemoryReadBit})

	indirectScope = scope{vk.PipelineStageDrawIndirectBit, vk.AccessIndirectCommandReadBit}
	cpuScope      = scope{vk.PipelineStageHostBit, vk.AccessHostReadBit | vk.AccessHostWriteBit}
)

// barrier holds the arguments of one vkCmdPipelineBarrier. It covers all memory, since drivers treat a barrier on
// one buffer much the same, and names only the images whose layouts change.
type barrier struct {
	from, to    vk.PipelineStageFlags
	memory      vk.MemoryBarrier
	transitions []vk.ImageMemoryBarrier
}

func newBarrier(from, to scope, transitions []vk.ImageMemoryBarrier) *barrier {
	for i := range transitions {
		transitions[i].SrcAccessMask, transitions[i].DstAccessMask = from.access, to.access
	}
	return &barrier{
		from: from.stages, to: to.stages, transitions: transitions,
		memory: vk.MemoryBarrier{SType: vk.StructureTypeMemoryBarrier, SrcAccessMask: from.access, DstAccessMask: to.access},
	}
}

// openingBarrier orders work after all that is earlier on the queue. Each of the engine's own command buffers ends
// in a barrier to workScope, so it is nil unless there is a host or something more to do.
func (d *Device) openingBarrier(work scope, transitions []vk.ImageMemoryBarrier) *barrier {
	switch {
	case d.adopted:
		return newBarrier(anyWrites, work, transitions)
	case work != workScope || len(transitions) > 0:
		return newBarrier(workWrites, work, transitions)
	}
	return nil
}

// closingBarrier orders what came before ahead of the CPU's reads and of all later work on the queue.
func (d *Device) closingBarrier(q *queue, transitions []vk.ImageMemoryBarrier) *barrier {
	switch {
	case q != d.work: // a copy engine has no shader stage to name
		return newBarrier(copyWrites, copyScope.and(cpuScope), transitions)
	case d.adopted:
		return newBarrier(workWrites, workScope.and(cpuScope).and(anyScope), transitions)
	}
	return newBarrier(workWrites, workScope.and(cpuScope), transitions)
}

func (d *Device) emitBarrier(commands vk.CommandBuffer, b *barrier) {
	if b != nil {
		d.vk.CmdPipelineBarrier(commands, b.from, b.to, 0, 1, &b.memory, 0, nil,
			uint32(len(b.transitions)), unsafe.SliceData(b.transitions))
	}
}

// makeBarriers gives the batches and the marked steps their barriers, and follows each image's layout through them.
// Every batch leaves every image in its LayoutAfter, so a run that is cancelled between two does as well.
func (p *Program) makeBarriers() {
	work := workScope
	if slices.ContainsFunc(p.steps, func(s *step) bool { return s.kind == indirectStep }) {
		work = work.and(indirectScope) // it stalls a GPU's command processor, so other programs go without
	}
	for _, image := range p.images {
		image.layout = vk.ImageLayout(image.LayoutBefore)
	}
	for i := range p.batches {
		b := &p.batches[i]
		b.opening = p.dev.openingBarrier(work, transitionsFor(firstUses(b.steps)))
		for j, s := range b.steps {
			transitions := transitionsFor(s.images)
			if s.afterBarrier && j > 0 || len(transitions) > 0 {
				s.barrier = newBarrier(workWrites, work, transitions)
			}
		}
		var rest []imageUse
		for _, image := range p.images {
			rest = append(rest, imageUse{image: image, layout: vk.ImageLayout(image.LayoutAfter)})
		}
		b.closing = p.dev.closingBarrier(p.dev.work, transitionsFor(rest))
	}
}

func firstUses(steps []*step) (first []imageUse) {
	seen := map[*programImage]bool{}
	for _, s := range steps {
		for _, u := range s.images {
			if !seen[u.image] {
				seen[u.image] = true
				first = append(first, u)
			}
		}
	}
	return first
}

// transitionsFor returns the changes of layout that some uses need, and takes them as made.
func transitionsFor(uses []imageUse) (transitions []vk.ImageMemoryBarrier) {
	for _, u := range uses {
		if u.image.layout != u.layout {
			transitions = append(transitions, u.image.transition(u.image.layout, u.layout))
			u.image.layout = u.layout
		}
	}
	return transitions
}
