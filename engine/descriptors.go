package engine

import (
	"unsafe"

	"github.com/scoria/scoria/vk"
)

// writeDescriptors gives each dispatch a descriptor set of its own, which never changes afterwards.
func (p *Program) writeDescriptors() error {
	var dispatches []*step
	for _, s := range p.steps {
		if s.kernel != nil && len(s.kernel.descriptors()) > 0 {
			dispatches = append(dispatches, s)
		}
	}
	if len(dispatches) == 0 {
		return nil
	}
	if err := p.allocateSets(dispatches); err != nil {
		return err
	}
	var writes []vk.WriteDescriptorSet
	for _, s := range dispatches {
		buffers, images := s.uses, s.images
		for _, b := range s.kernel.descriptors() {
			write := vk.WriteDescriptorSet{
				SType:  vk.StructureTypeWriteDescriptorSet,
				DstSet: s.set, DstBinding: b.Number, DescriptorCount: 1, DescriptorType: descriptorType(b),
			}
			if isBuffer(b) {
				write.PBufferInfo, buffers = describeBuffer(buffers[0].region), buffers[1:]
			} else {
				info, err := p.dev.describeImage(images[0], b.Image.HasSampler)
				if err != nil {
					return err
				}
				write.PImageInfo, images = unsafe.Pointer(info), images[1:]
			}
			writes = append(writes, write)
		}
	}
	p.dev.vk.UpdateDescriptorSets(p.dev.handle, uint32(len(writes)), &writes[0], 0, nil)
	return nil
}

func (p *Program) allocateSets(dispatches []*step) error {
	d := p.dev
	var layouts []vk.DescriptorSetLayout
	counts := map[vk.DescriptorType]uint32{}
	for _, s := range dispatches {
		layouts = append(layouts, s.pipeline.setLayout)
		for _, b := range s.kernel.descriptors() {
			counts[descriptorType(b)]++
		}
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
	result := d.vk.AllocateDescriptorSets(d.handle, &vk.DescriptorSetAllocateInfo{
		SType:          vk.StructureTypeDescriptorSetAllocateInfo,
		DescriptorPool: p.descriptors, DescriptorSetCount: uint32(len(layouts)), PSetLayouts: &layouts[0],
	}, &sets[0])
	for i, s := range dispatches {
		s.set = sets[i]
	}
	return check("vkAllocateDescriptorSets", result)
}

func describeBuffer(r region) *vk.DescriptorBufferInfo {
	return &vk.DescriptorBufferInfo{Buffer: r.memory.block.buffer, Offset: uint64(r.start()), Range: uint64(r.size)}
}

func (d *Device) describeImage(u imageUse, hasSampler bool) (info *vk.DescriptorImageInfo, err error) {
	if u.image.view == 0 {
		if err := d.createView(u.image); err != nil {
			return nil, err
		}
	}
	info = &vk.DescriptorImageInfo{ImageView: u.image.view, ImageLayout: u.layout}
	if hasSampler {
		info.Sampler, err = d.samplers.get(d, u.sampling, u.image.Format)
	}
	return info, err
}

func (d *Device) createView(image *programImage) error {
	// Without this the view would inherit every usage, and the image may have one that only another format supports.
	usage := &vk.ImageViewUsageCreateInfo{SType: vk.StructureTypeImageViewUsageCreateInfo, Usage: image.boundAs}
	info := vk.ImageViewCreateInfo{
		SType: vk.StructureTypeImageViewCreateInfo, PNext: unsafe.Pointer(usage),
		Image: vk.Image(image.Handle), ViewType: vk.ImageViewType2d, Format: vk.Format(image.Format),
		SubresourceRange: image.subresource(image.Format.readAspect()),
	}
	if image.Depth > 0 {
		info.ViewType = vk.ImageViewType3d
	}
	return create("vkCreateImageView", d.vk.CreateImageView, d.handle, &info, &image.view)
}
