package engine

import (
	"crypto/sha256"
	"slices"
	"sync"
	"unsafe"

	"github.com/scoria/scoria/engine/internal/spirv"
	"github.com/scoria/scoria/vk"
)

const (
	maxParsedShaders = 256
	maxIdlePipelines = 128 // kept after their last program is closed
)

// shader is a parsed module.
type shader struct {
	*spirv.Module
	hash [sha256.Size]byte
}

// pipeline is a compiled kernel, shared by the programs that use it.
type pipeline struct {
	key   string
	users int // guarded by pipelineStore.mu

	compile   sync.Once
	err       error
	setLayout vk.DescriptorSetLayout
	layout    vk.PipelineLayout
	handle    vk.Pipeline
}

// pipelineStore remembers shaders and pipelines by their content, never by address or handle.
type pipelineStore struct {
	dev  *Device
	disk *diskCache

	mu        sync.Mutex
	shaders   map[string]*shader
	pipelines map[string]*pipeline
	idle      []*pipeline // oldest first
}

func newPipelineStore(d *Device, opts Options) *pipelineStore {
	return &pipelineStore{dev: d, disk: newDiskCache(d, opts), shaders: map[string]*shader{}, pipelines: map[string]*pipeline{}}
}

func (s *pipelineStore) parse(code []byte) (*shader, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if known := s.shaders[string(code)]; known != nil {
		return known, nil
	}
	module, err := spirv.Parse(code)
	if err != nil {
		return nil, err
	}
	if len(s.shaders) >= maxParsedShaders {
		clear(s.shaders)
	}
	parsed := &shader{module, sha256.Sum256(code)}
	s.shaders[string(code)] = parsed
	return parsed, nil
}

// acquire returns a compiled pipeline, which the caller must release.
func (s *pipelineStore) acquire(k *specialized) (*pipeline, error) {
	s.mu.Lock()
	p := s.pipelines[k.key]
	if p == nil {
		p = &pipeline{key: k.key}
		s.pipelines[k.key] = p
	} else if p.users == 0 {
		s.idle = slices.DeleteFunc(s.idle, func(other *pipeline) bool { return other == p })
	}
	p.users++
	s.mu.Unlock()

	p.compile.Do(func() { p.err = p.create(s.dev, k, s.disk.handle()) })
	if p.err != nil {
		s.release(p)
		return nil, p.err
	}
	return p, nil
}

func (s *pipelineStore) release(p *pipeline) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if p.users--; p.users > 0 {
		return
	}
	if p.err == nil {
		if s.idle = append(s.idle, p); len(s.idle) <= maxIdlePipelines {
			return
		}
		p, s.idle = s.idle[0], s.idle[1:]
	}
	delete(s.pipelines, p.key)
	p.destroy(s.dev)
}

func (s *pipelineStore) destroy(saveCache bool) {
	for _, p := range s.pipelines {
		p.destroy(s.dev)
	}
	s.disk.close(saveCache)
}

func descriptorType(b spirv.Binding) vk.DescriptorType {
	switch {
	case b.Uniform:
		return vk.DescriptorTypeUniformBuffer
	case b.Image == nil:
		return vk.DescriptorTypeStorageBuffer
	case b.Image.Storage:
		return vk.DescriptorTypeStorageImage
	case b.Image.HasSampler:
		return vk.DescriptorTypeCombinedImageSampler
	}
	return vk.DescriptorTypeSampledImage
}

func (p *pipeline) createLayout(d *Device, k *specialized) error {
	var bindings []vk.DescriptorSetLayoutBinding
	for _, b := range k.descriptors() {
		bindings = append(bindings, vk.DescriptorSetLayoutBinding{
			Binding: b.Number, DescriptorType: descriptorType(b), DescriptorCount: 1, StageFlags: vk.ShaderStageComputeBit,
		})
	}
	set := vk.DescriptorSetLayoutCreateInfo{
		SType:        vk.StructureTypeDescriptorSetLayoutCreateInfo,
		BindingCount: uint32(len(bindings)), PBindings: unsafe.SliceData(bindings),
	}
	if err := create("vkCreateDescriptorSetLayout", d.vk.CreateDescriptorSetLayout, d.handle, &set, &p.setLayout); err != nil {
		return err
	}
	return create("vkCreatePipelineLayout", d.vk.CreatePipelineLayout, d.handle, &vk.PipelineLayoutCreateInfo{
		SType: vk.StructureTypePipelineLayoutCreateInfo, SetLayoutCount: 1, PSetLayouts: &p.setLayout,
		PushConstantRangeCount: uint32(bit(k.PushBytes > 0)),
		PPushConstantRanges:    &vk.PushConstantRange{StageFlags: vk.ShaderStageComputeBit, Size: uint32(k.PushBytes)},
	}, &p.layout)
}

// onePipelineAtATime is held while a driver with racyPipelines creates or destroys one.
var onePipelineAtATime sync.Mutex

func (d *Device) lockPipelines() (unlock func()) {
	if !d.faults.has(racyPipelines) {
		return func() {}
	}
	onePipelineAtATime.Lock()
	return onePipelineAtATime.Unlock
}

func (p *pipeline) create(d *Device, k *specialized, cache vk.PipelineCache) error {
	words := k.Rewrite(k.edits)
	unlock := d.lockPipelines()
	defer unlock()
	if err := p.createLayout(d, k); err != nil {
		return err
	}
	var module vk.ShaderModule
	code := vk.ShaderModuleCreateInfo{
		SType: vk.StructureTypeShaderModuleCreateInfo, CodeSize: uintptr(4 * len(words)), PCode: &words[0],
	}
	if err := create("vkCreateShaderModule", d.vk.CreateShaderModule, d.handle, &code, &module); err != nil {
		return err
	}
	defer d.vk.DestroyShaderModule(d.handle, module, nil)

	info := vk.ComputePipelineCreateInfo{
		SType: vk.StructureTypeComputePipelineCreateInfo, Layout: p.layout, BasePipelineIndex: -1,
		Stage: vk.PipelineShaderStageCreateInfo{
			SType: vk.StructureTypePipelineShaderStageCreateInfo,
			Stage: vk.ShaderStageComputeBit, Module: module, PName: vk.CString(k.EntryPoint),
		},
	}
	if d.physical.statistics {
		info.Flags = vk.PipelineCreateCaptureStatisticsBitKHR
	}
	result := d.vk.CreateComputePipelines(d.handle, cache, 1, &info, nil, &p.handle)
	if err := check("vkCreateComputePipelines", result); err != nil {
		return err
	}
	return d.reportCompiled(k, words, p.handle)
}

func (p *pipeline) destroy(d *Device) {
	unlock := d.lockPipelines()
	defer unlock()
	d.vk.DestroyPipeline(d.handle, p.handle, nil)
	d.vk.DestroyPipelineLayout(d.handle, p.layout, nil)
	d.vk.DestroyDescriptorSetLayout(d.handle, p.setLayout, nil)
}
