package engine

import (
	"unsafe"

	"github.com/scoria/scoria/vk"
)

// writeDescriptors gives each dispatch a descriptor set of its own, which never changes afterwards.
func (p *Program) writeDescriptors() error {
	d := p.dev
	var dispatches []*step
	var layouts []vk.DescriptorSetLayout
	counts := map[vk.DescriptorType]uint32{}
	for _, s := range p.steps {
		if s.kernel != nil && len(s.uses) > 0 {
			dispatches, layouts = append(dispatches, s), append(layouts, s.pipeline.setLayout)
			for _, b := range s.kernel.buffers() {
				counts[descriptorType(b)]++
			}
		}
	}
	if len(dispatches) == 0 {
		return nil
	}
	var sizes []vk.DescriptorPoolSize
	for kind, count := range counts {
		sizes = append(sizes, vk.DescriptorPoolSize{Type: kind, DescriptorCount: count})
	}
	pool := vk.DescriptorPoolCreateInfo{
		SType:   vk.StructureTypeDescriptorPoolCreateInfo,
		MaxSets: uint32(len(layouts)), PoolSizeCount: uint32(len(sizes)), PPoolSizes: &sizes[0],
	}
	if err := create("vkCreateDescriptorPool", d.vk.CreateDescriptorPool, d.handle, &pool, &p.descriptors); err != nil {
		return err
	}
	sets := make([]vk.DescriptorSet, len(layouts))
	if err := check("vkAllocateDescriptorSets", d.vk.AllocateDescriptorSets(d.handle, &vk.DescriptorSetAllocateInfo{
		SType:          vk.StructureTypeDescriptorSetAllocateInfo,
		DescriptorPool: p.descriptors, DescriptorSetCount: uint32(len(layouts)), PSetLayouts: &layouts[0],
	}, &sets[0])); err != nil {
		return err
	}

	var writes []vk.WriteDescriptorSet
	for i, s := range dispatches {
		s.set = sets[i]
		for j, b := range s.kernel.buffers() {
			u := s.uses[j]
			writes = append(writes, vk.WriteDescriptorSet{
				SType:  vk.StructureTypeWriteDescriptorSet,
				DstSet: s.set, DstBinding: b.Number, DescriptorCount: 1, DescriptorType: descriptorType(b),
				PBufferInfo: &vk.DescriptorBufferInfo{Buffer: u.memory.block.buffer, Offset: uint64(u.start()), Range: uint64(u.size)},
			})
		}
	}
	d.vk.UpdateDescriptorSets(d.handle, uint32(len(writes)), &writes[0], 0, nil)
	return nil
}

// recordCommands writes one command buffer for each batch. With a timer, it takes a timestamp at the start of
// each batch and after each step.
func (p *Program) recordCommands(t *timer) (*commandList, error) {
	d := p.dev
	list, err := d.newCommandList(d.work, len(p.batches))
	if err != nil {
		return nil, err
	}
	list.brief = totalWork(p.steps) <= briefWork
	var query uint32
	stamp := func(commands vk.CommandBuffer) {
		if t != nil {
			d.vk.CmdWriteTimestamp(commands, vk.PipelineStageBottomOfPipeBit, t.queries, query)
			query++
		}
	}
	for i, batch := range p.batches {
		err := list.record(i, func(commands vk.CommandBuffer) {
			if t != nil {
				d.vk.CmdResetQueryPool(commands, t.queries, query, uint32(len(batch)+1))
			}
			stamp(commands)
			d.emitSteps(commands, batch, func() { stamp(commands) })
		})
		if err != nil {
			list.destroy()
			return nil, err
		}
	}
	return list, nil
}

func (d *Device) emitSteps(commands vk.CommandBuffer, steps []*step, afterEach func()) {
	for i, s := range steps {
		if s.afterBarrier && i > 0 {
			d.emitWorkBarrier(commands)
		}
		d.emitStep(commands, s)
		afterEach()
	}
}

func (d *Device) emitStep(commands vk.CommandBuffer, s *step) {
	switch {
	case s.kernel != nil:
		d.vk.CmdBindPipeline(commands, vk.PipelineBindPointCompute, s.pipeline.handle)
		if s.set != 0 {
			d.vk.CmdBindDescriptorSets(commands, vk.PipelineBindPointCompute, s.pipeline.layout, 0, 1, &s.set, 0, nil)
		}
		if len(s.push) > 0 {
			d.vk.CmdPushConstants(commands, s.pipeline.layout, vk.ShaderStageComputeBit,
				0, uint32(len(s.push)), unsafe.Pointer(&s.push[0]))
		}
		d.vk.CmdDispatch(commands, uint32(s.groups[0]), uint32(s.groups[1]), uint32(s.groups[2]))
	case s.image != nil:
		d.emitImageCopy(commands, s.image, s.uses[0].region)
	case len(s.uses) == 2:
		d.emitCopy(commands, s.uses[0].region, s.uses[1].region)
	default:
		dst := s.uses[0]
		d.vk.CmdFillBuffer(commands, dst.memory.block.buffer, uint64(dst.start()), uint64(dst.size), 0)
	}
}
