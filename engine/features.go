package engine

import (
	"fmt"
	"slices"
	"strings"

	"github.com/scoria/scoria/engine/internal/spirv"
)

// Features is a set of optional abilities of a device.
type Features uint64

// The features. A kernel that needs one that is missing or hidden fails with [ErrUnsupported].
const (
	Float64              Features = 1 << iota // double in shaders
	Int64                                     // int64_t in shaders
	Int16                                     // int16_t arithmetic
	Float16                                   // float16_t arithmetic
	Storage16                                 // 16-bit types in storage buffers
	FloatAtomicAdd                            // atomicAdd on a float in a storage buffer
	SubgroupBasic                             // GL_KHR_shader_subgroup_basic, and so on
	SubgroupVote                              // subgroupAny and its like
	SubgroupArithmetic                        // reductions and scans
	SubgroupBallot                            // ballots and broadcasts
	SubgroupShuffle                           // subgroupShuffle and subgroupShuffleXor
	SubgroupRelative                          // subgroupShuffleUp and subgroupShuffleDown
	SubgroupClustered                         // reductions over part of a subgroup
	SubgroupQuad                              // swaps within four lanes
	HostImport                                // transfers straight from a large array, by VK_EXT_external_memory_host
	SharedFloatAtomicAdd                      // atomicAdd on a float in shared memory
	PreserveNaN                               // [Kernel.PreserveNaN] takes effect, by VK_KHR_shader_float_controls
	StoreWithoutFormat                        // imageStore with no format qualifier: shaderStorageImageWriteWithoutFormat
	LoadWithoutFormat                         // imageLoad with none: shaderStorageImageReadWithoutFormat
)

// subgroupFeatures are in the order of VkSubgroupFeatureFlagBits, and of their SPIR-V capabilities.
const subgroupFeatures = SubgroupQuad<<1 - SubgroupBasic

var featureNames = []string{
	"float64", "int64", "int16", "float16", "storage16", "float-atomic-add",
	"subgroup-basic", "subgroup-vote", "subgroup-arithmetic", "subgroup-ballot",
	"subgroup-shuffle", "subgroup-relative", "subgroup-clustered", "subgroup-quad",
	"host-import", "shared-float-atomic-add", "preserve-nan", "store-without-format", "load-without-format",
}

// Has reports whether f includes all of wanted.
func (f Features) Has(wanted Features) bool { return f&wanted == wanted }

// String lists the features' names, separated by spaces.
func (f Features) String() string {
	var names []string
	for i, name := range featureNames {
		if f.Has(1 << i) {
			names = append(names, name)
		}
	}
	return strings.Join(names, " ")
}

const capabilityFloatAtomicAdd = 6033

// capabilityNeeds maps the SPIR-V capabilities that a kernel may declare to the features they need.
var capabilityNeeds = map[uint32]Features{
	0: 0, 1: 0, // Matrix, Shader
	49: 0, 50: 0, // StorageImageExtendedFormats, which is checked format by format, and ImageQuery
	55: LoadWithoutFormat, 56: StoreWithoutFormat,
	9: Float16, 10: Float64, 11: Int64, 22: Int16, 4433: Storage16, 4466: PreserveNaN,
	capabilityFloatAtomicAdd: 0, // see checkModule
	61:                       SubgroupBasic, 62: SubgroupVote, 63: SubgroupArithmetic, 64: SubgroupBallot,
	65: SubgroupShuffle, 66: SubgroupRelative, 67: SubgroupClustered, 68: SubgroupQuad,
}

// checkModule reports the first thing that a shader needs and f lacks.
func (f Features) checkModule(m *spirv.Module) error {
	var needs []Features
	for _, capability := range m.Capabilities {
		needed, known := capabilityNeeds[capability]
		if !known {
			return fmt.Errorf("SPIR-V capability %d is %w, as the engine opens it", capability, ErrUnsupported)
		}
		needs = append(needs, needed)
	}
	// One capability stands for two features, by where the floats are.
	if m.AddsToSharedFloats {
		needs = append(needs, SharedFloatAtomicAdd)
	}
	if m.AddsToBufferFloats || !m.AddsToSharedFloats && slices.Contains(m.Capabilities, capabilityFloatAtomicAdd) {
		needs = append(needs, FloatAtomicAdd)
	}
	for _, needed := range needs {
		if !f.Has(needed) {
			return fmt.Errorf("%v is %w", needed, ErrUnsupported)
		}
	}
	return nil
}
