package engine

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"unsafe"

	"github.com/scoria/scoria/engine/internal/spirv"
	"github.com/scoria/scoria/vk"
)

// Format is a VkFormat. Besides those named here, convert any that GLSL has a layout qualifier for, or any
// other 8-bit sRGB, 10-bit, shared-exponent or depth format.
type Format uint32

// Every device can sample, store to and copy these, and filter all but the 32-bit ones.
const (
	RGBA8Unorm  Format = 37
	RGBA16Float Format = 97
	R32Uint     Format = 98
	R32Int      Format = 99
	R32Float    Format = 100
	RG32Float   Format = 103
	RGBA32Float Format = 109
)

// Every device can sample, filter and copy these. Not every device can store to them.
const (
	R8Unorm    Format = 9
	RG8Unorm   Format = 16
	RGBA8SRGB  Format = 43
	BGRA8Unorm Format = 44
	BGRA8SRGB  Format = 50
	R16Float   Format = 76
	RG16Float  Format = 83
)

type formatFacts struct {
	name       string
	texelBytes int    // in a copy, which takes only the depth of a format with a stencil
	qualifier  string // what a shader declares a storage image of it as; "" if GLSL has no word for it
}

var formats = map[Format]formatFacts{
	9:   {"R8_UNORM", 1, "r8"},
	10:  {"R8_SNORM", 1, "r8_snorm"},
	13:  {"R8_UINT", 1, "r8ui"},
	14:  {"R8_SINT", 1, "r8i"},
	15:  {"R8_SRGB", 1, ""},
	16:  {"R8G8_UNORM", 2, "rg8"},
	17:  {"R8G8_SNORM", 2, "rg8_snorm"},
	20:  {"R8G8_UINT", 2, "rg8ui"},
	21:  {"R8G8_SINT", 2, "rg8i"},
	22:  {"R8G8_SRGB", 2, ""},
	37:  {"R8G8B8A8_UNORM", 4, "rgba8"},
	38:  {"R8G8B8A8_SNORM", 4, "rgba8_snorm"},
	41:  {"R8G8B8A8_UINT", 4, "rgba8ui"},
	42:  {"R8G8B8A8_SINT", 4, "rgba8i"},
	43:  {"R8G8B8A8_SRGB", 4, ""},
	44:  {"B8G8R8A8_UNORM", 4, ""},
	50:  {"B8G8R8A8_SRGB", 4, ""},
	58:  {"A2R10G10B10_UNORM_PACK32", 4, ""},
	64:  {"A2B10G10R10_UNORM_PACK32", 4, "rgb10_a2"},
	68:  {"A2B10G10R10_UINT_PACK32", 4, "rgb10_a2ui"},
	70:  {"R16_UNORM", 2, "r16"},
	71:  {"R16_SNORM", 2, "r16_snorm"},
	74:  {"R16_UINT", 2, "r16ui"},
	75:  {"R16_SINT", 2, "r16i"},
	76:  {"R16_SFLOAT", 2, "r16f"},
	77:  {"R16G16_UNORM", 4, "rg16"},
	78:  {"R16G16_SNORM", 4, "rg16_snorm"},
	81:  {"R16G16_UINT", 4, "rg16ui"},
	82:  {"R16G16_SINT", 4, "rg16i"},
	83:  {"R16G16_SFLOAT", 4, "rg16f"},
	91:  {"R16G16B16A16_UNORM", 8, "rgba16"},
	92:  {"R16G16B16A16_SNORM", 8, "rgba16_snorm"},
	95:  {"R16G16B16A16_UINT", 8, "rgba16ui"},
	96:  {"R16G16B16A16_SINT", 8, "rgba16i"},
	97:  {"R16G16B16A16_SFLOAT", 8, "rgba16f"},
	98:  {"R32_UINT", 4, "r32ui"},
	99:  {"R32_SINT", 4, "r32i"},
	100: {"R32_SFLOAT", 4, "r32f"},
	101: {"R32G32_UINT", 8, "rg32ui"},
	102: {"R32G32_SINT", 8, "rg32i"},
	103: {"R32G32_SFLOAT", 8, "rg32f"},
	107: {"R32G32B32A32_UINT", 16, "rgba32ui"},
	108: {"R32G32B32A32_SINT", 16, "rgba32i"},
	109: {"R32G32B32A32_SFLOAT", 16, "rgba32f"},
	122: {"B10G11R11_UFLOAT_PACK32", 4, "r11f_g11f_b10f"},
	123: {"E5B9G9R9_UFLOAT_PACK32", 4, ""},
	124: {"D16_UNORM", 2, ""},
	125: {"X8_D24_UNORM_PACK32", 4, ""},
	126: {"D32_SFLOAT", 4, ""},
	128: {"D16_UNORM_S8_UINT", 2, ""},
	129: {"D24_UNORM_S8_UINT", 4, ""},
	130: {"D32_SFLOAT_S8_UINT", 4, ""},
}

// String returns Vulkan's name, less its prefix.
func (f Format) String() string {
	if facts, known := formats[f]; known {
		return facts.name
	}
	return fmt.Sprint("VkFormat ", uint32(f))
}

func (f Format) check() error {
	if _, known := formats[f]; !known {
		return fmt.Errorf("the format is %v, want an uncompressed one of 1, 2 or 4 channels, such as %v", f, RGBA16Float)
	}
	return nil
}

func (f Format) nameHas(part string) bool { return strings.Contains(formats[f].name, part) }

func (f Format) isDepth() bool { return f.nameHas("D16") || f.nameHas("D24") || f.nameHas("D32") }

func (f Format) hasStencil() bool { return f.nameHas("_S8") }

// readAspect is the part of an image that kernels and copies see.
func (f Format) readAspect() vk.ImageAspectFlags {
	if f.isDepth() {
		return vk.ImageAspectDepthBit
	}
	return vk.ImageAspectColorBit
}

// scalar is what a shader reads a channel as.
func (f Format) scalar() spirv.Scalar {
	switch {
	case f.nameHas("_UINT") && !f.isDepth():
		return spirv.Uint32
	case f.nameHas("_SINT"):
		return spirv.Int32
	}
	return spirv.Float32
}

// holds reports whether the bytes of texels make sense as elements of a kind. Unsigned ones stand for any bits.
func (f Format) holds(element reflect.Kind) bool {
	signed := f.nameHas("_SINT") || f.nameHas("_SNORM")
	switch element {
	case reflect.Float32, reflect.Complex64:
		return f.nameHas("32_SFLOAT")
	case reflect.Int8:
		return signed && f.nameHas("R8")
	case reflect.Int16:
		return signed && f.nameHas("R16")
	case reflect.Int32:
		return signed && f.nameHas("R32")
	case reflect.Int64, reflect.Float64, reflect.Complex128:
		return false
	}
	return true
}

// formatSupport is what a device can do with a format, in optimal tiling.
type formatSupport struct {
	features vk.FormatFeatureFlags
	// Whether a storage image of it may be loaded from, and stored to, with no qualifier. The features of those
	// names promise that only for the formats that have one.
	loadsUnqualified, storesUnqualified bool
}

func (d *Device) supportFor(f Format) (formatSupport, error) {
	if err := d.enter(); err != nil {
		return formatSupport{}, err
	}
	defer d.calls.Done()
	// Of VkFormatFeatureFlagBits2. A driver that is too old to report them is trusted to store, as all were then.
	const readWithoutFormat, writeWithoutFormat = 1 << 31, 1 << 32
	more := &vk.FormatProperties3{SType: vk.StructureTypeFormatProperties3, OptimalTilingFeatures: writeWithoutFormat}
	properties := vk.FormatProperties2{SType: vk.StructureTypeFormatProperties2}
	if slices.Contains(d.physical.extensions, formatFlagsExtension) {
		properties.PNext = unsafe.Pointer(more)
	}
	d.instance.vk.GetPhysicalDeviceFormatProperties2(d.physical.handle, vk.Format(f), &properties)
	promised := formats[f].qualifier != ""
	return formatSupport{
		features:          properties.FormatProperties.OptimalTilingFeatures,
		loadsUnqualified:  promised || more.OptimalTilingFeatures&readWithoutFormat != 0,
		storesUnqualified: promised || more.OptimalTilingFeatures&writeWithoutFormat != 0,
	}, nil
}
