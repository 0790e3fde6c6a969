package engine

import (
	"fmt"

	"github.com/scoria/scoria/vk"
)

// layoutRule is what Vulkan asks of an image in a layout: see the valid usage of VkImageMemoryBarrier.
type layoutRule struct {
	name      string
	usage     vk.ImageUsageFlags // it needs one of these, if there are any
	depthOnly bool               // the layout says nothing of a stencil
}

const (
	colourTarget = vk.ImageUsageColorAttachmentBit
	depthTarget  = vk.ImageUsageDepthStencilAttachmentBit
	shaderInput  = vk.ImageUsageSampledBit | vk.ImageUsageInputAttachmentBit
)

// layoutRules lists the layouts that a program can take an image from. Those with numbers are from later versions
// and extensions, which the host has enabled if it uses them.
var layoutRules = map[vk.ImageLayout]layoutRule{
	vk.ImageLayoutUndefined:                     {name: "UNDEFINED"},
	vk.ImageLayoutGeneral:                       {name: "GENERAL"},
	vk.ImageLayoutColorAttachmentOptimal:        {name: "COLOR_ATTACHMENT_OPTIMAL", usage: colourTarget},
	vk.ImageLayoutDepthStencilAttachmentOptimal: {name: "DEPTH_STENCIL_ATTACHMENT_OPTIMAL", usage: depthTarget},
	vk.ImageLayoutDepthStencilReadOnlyOptimal:   {name: "DEPTH_STENCIL_READ_ONLY_OPTIMAL", usage: depthTarget},
	vk.ImageLayoutShaderReadOnlyOptimal:         {name: "SHADER_READ_ONLY_OPTIMAL", usage: shaderInput},
	vk.ImageLayoutTransferSrcOptimal:            {name: "TRANSFER_SRC_OPTIMAL", usage: vk.ImageUsageTransferSrcBit},
	vk.ImageLayoutTransferDstOptimal:            {name: "TRANSFER_DST_OPTIMAL", usage: vk.ImageUsageTransferDstBit},
	vk.ImageLayoutPreinitialized:                {name: "PREINITIALIZED"},

	1000001002: {name: "PRESENT_SRC_KHR"},
	1000117000: {name: "DEPTH_READ_ONLY_STENCIL_ATTACHMENT_OPTIMAL", usage: depthTarget},
	1000117001: {name: "DEPTH_ATTACHMENT_STENCIL_READ_ONLY_OPTIMAL", usage: depthTarget},
	1000241000: {name: "DEPTH_ATTACHMENT_OPTIMAL", usage: depthTarget, depthOnly: true},
	1000241001: {name: "DEPTH_READ_ONLY_OPTIMAL", usage: depthTarget | shaderInput, depthOnly: true},
	1000314000: {name: "READ_ONLY_OPTIMAL", usage: depthTarget | shaderInput},
	1000314001: {name: "ATTACHMENT_OPTIMAL", usage: colourTarget | depthTarget},
}

// checkLayout checks the value of one of an image's two fields against its format and usage.
func (im Image) checkLayout(field string, layout uint32) error {
	rule, known := layoutRules[vk.ImageLayout(layout)]
	switch {
	case !known:
		return fmt.Errorf("%s is %d, which is no VkImageLayout that the engine can change", field, layout)
	case rule.usage != 0 && vk.ImageUsageFlags(im.Usage)&rule.usage == 0:
		return fmt.Errorf("%s is %s, which needs the usage %s, but the image has %s",
			field, rule.name, usageNames(rule.usage, " or "), im.usageText())
	case rule.depthOnly && (!im.Format.isDepth() || im.Format.hasStencil()):
		return fmt.Errorf("%s is %s, which is for depth alone, but the format is %v", field, rule.name, im.Format)
	}
	return nil
}

// holdsTexels reports whether an optimally tiled image has any contents in a layout.
func holdsTexels(layout uint32) bool {
	return vk.ImageLayout(layout) != vk.ImageLayoutUndefined && vk.ImageLayout(layout) != vk.ImageLayoutPreinitialized
}

func layoutName(layout uint32) string { return layoutRules[vk.ImageLayout(layout)].name }

func usageNames(usage vk.ImageUsageFlags, separator string) (text string) {
	for i, name := range []string{
		"TRANSFER_SRC", "TRANSFER_DST", "SAMPLED", "STORAGE",
		"COLOR_ATTACHMENT", "DEPTH_STENCIL_ATTACHMENT", "TRANSIENT_ATTACHMENT", "INPUT_ATTACHMENT",
	} {
		if usage&(1<<i) == 0 {
			continue
		}
		if text != "" {
			text += separator
		}
		text += name
	}
	return text
}

func (im Image) usageText() string {
	return fmt.Sprintf("Usage %#x (%s)", im.Usage, usageNames(vk.ImageUsageFlags(im.Usage), ", "))
}
