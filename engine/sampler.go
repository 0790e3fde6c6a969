package engine

import (
	"fmt"
	"sync"

	"github.com/scoria/scoria/engine/internal/spirv"
	"github.com/scoria/scoria/vk"
)

// Filter says what a sampler gives between the centres of texels.
type Filter int

// The filters.
const (
	Nearest Filter = iota
	Linear
)

// Edge says what a sampler gives outside an image.
type Edge int

// The edges.
const (
	ClampEdge  Edge = iota // the nearest texel
	ZeroEdge               // transparent black
	RepeatEdge             // the image again
	MirrorEdge             // the image again, mirrored in every other copy
)

type sampling struct {
	filter Filter
	edge   Edge
}

// Sampled returns the image with a sampler, for a shader's sampler2D or sampler3D. Its coordinates run from 0 to 1.
// An image that is given without one gets Nearest and ClampEdge.
func (im Image) Sampled(filter Filter, edge Edge) Image {
	im.sampling = sampling{filter, edge}
	return im
}

var (
	filters      = map[Filter]vk.Filter{Nearest: vk.FilterNearest, Linear: vk.FilterLinear}
	addressModes = map[Edge]vk.SamplerAddressMode{
		ClampEdge: vk.SamplerAddressModeClampToEdge, ZeroEdge: vk.SamplerAddressModeClampToBorder,
		RepeatEdge: vk.SamplerAddressModeRepeat, MirrorEdge: vk.SamplerAddressModeMirroredRepeat,
	}
)

func (s sampling) check() error {
	if _, known := filters[s.filter]; !known {
		return fmt.Errorf("filter %d, want Nearest or Linear", s.filter)
	}
	if _, known := addressModes[s.edge]; !known {
		return fmt.Errorf("edge %d, want ClampEdge, ZeroEdge, RepeatEdge or MirrorEdge", s.edge)
	}
	return nil
}

// samplerStore makes each of the few samplers once, since a device may allow as few as 4,000 in all.
type samplerStore struct {
	mu   sync.Mutex
	made map[vk.SamplerCreateInfo]vk.Sampler
}

func (store *samplerStore) get(d *Device, s sampling, format Format) (vk.Sampler, error) {
	filter, mode := filters[s.filter], addressModes[s.edge]
	info := vk.SamplerCreateInfo{
		SType: vk.StructureTypeSamplerCreateInfo, MagFilter: filter, MinFilter: filter,
		AddressModeU: mode, AddressModeV: mode, AddressModeW: mode, BorderColor: vk.BorderColorFloatTransparentBlack,
	}
	if format.scalar() != spirv.Float32 {
		info.BorderColor = vk.BorderColorIntTransparentBlack
	}
	store.mu.Lock()
	defer store.mu.Unlock()
	sampler, known := store.made[info]
	if known {
		return sampler, nil
	}
	if err := create("vkCreateSampler", d.vk.CreateSampler, d.handle, &info, &sampler); err != nil {
		return 0, err
	}
	if store.made == nil {
		store.made = map[vk.SamplerCreateInfo]vk.Sampler{}
	}
	store.made[info] = sampler
	return sampler, nil
}

func (store *samplerStore) destroy(d *Device) {
	for _, sampler := range store.made {
		d.vk.DestroySampler(d.handle, sampler, nil)
	}
}
