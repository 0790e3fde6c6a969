package engine

import (
	"errors"
	"fmt"

	"github.com/scoria/scoria/vk"
)

// Image is a host's two-dimensional colour image with one sample, which has transfer-destination usage.
// Only its first mip level and layer are touched.
type Image struct {
	Handle        uint64 // VkImage
	Width, Height int
	// TexelBytes is the size of a texel in the image's format: 4 for VK_FORMAT_B8G8R8A8_UNORM, for example.
	TexelBytes int
	// LayoutBefore is the VkImageLayout that the image has when the copy starts. Zero, which is
	// VK_IMAGE_LAYOUT_UNDEFINED, suits any. LayoutAfter is the one to leave it in.
	LayoutBefore, LayoutAfter uint32
}

// CopyToImage records a copy of a tensor of shape (height, width) to a host's image, whose texels have the size
// of the tensor's elements. Nothing is converted: array.Window makes 8-bit texels of floats. The image must
// outlive the program.
func (r *Recorder) CopyToImage(dst Image, src AnyTensor) {
	r.Fail(wrap("CopyToImage", r.copyToImage(dst, src)))
}

func (r *Recorder) copyToImage(dst Image, src AnyTensor) error {
	from, err := r.regionOf(src, false)
	if err != nil {
		return err
	}
	_, element := src.contents()
	switch shape, after := src.Shape(), vk.ImageLayout(dst.LayoutAfter); {
	case !r.dev.adopted || dst.Handle == 0:
		return errors.New("it needs a device from Adopt and an image that is not null")
	case len(shape) != 2 || shape[0] != dst.Height || shape[1] != dst.Width || from.size == 0:
		return fmt.Errorf("the tensor has shape %v, want the image's [%d %d]", shape, dst.Height, dst.Width)
	case int(element.Size()) != dst.TexelBytes:
		return fmt.Errorf("the tensor's %v takes %d bytes, but a texel %d", element, element.Size(), dst.TexelBytes)
	case after == vk.ImageLayoutUndefined || after == vk.ImageLayoutPreinitialized:
		return fmt.Errorf("LayoutAfter is %d, which an image cannot be left in", after)
	}
	const name = "copy to image"
	uses := []use{{from, false}}
	r.realign(name, uses) // the source must start on a multiple of 4 and of the texel
	r.add(&step{name: name, uses: uses, image: &dst, work: copyWork * from.size})
	return nil
}

// emitImageCopy has barriers of its own, since the engine tracks only buffers.
func (d *Device) emitImageCopy(commands vk.CommandBuffer, dst *Image, src region) {
	const anyStage, copyStage = vk.PipelineStageAllCommandsBit, vk.PipelineStageTransferBit
	barrier := vk.ImageMemoryBarrier{
		SType: vk.StructureTypeImageMemoryBarrier, Image: vk.Image(dst.Handle),
		SrcAccessMask: vk.AccessMemoryWriteBit, DstAccessMask: vk.AccessTransferWriteBit,
		OldLayout: vk.ImageLayout(dst.LayoutBefore), NewLayout: vk.ImageLayoutTransferDstOptimal,
		SrcQueueFamilyIndex: ^uint32(0), DstQueueFamilyIndex: ^uint32(0), // VK_QUEUE_FAMILY_IGNORED
		SubresourceRange: vk.ImageSubresourceRange{AspectMask: vk.ImageAspectColorBit, LevelCount: 1, LayerCount: 1},
	}
	d.vk.CmdPipelineBarrier(commands, anyStage, copyStage, 0, 0, nil, 0, nil, 1, &barrier)
	d.vk.CmdCopyBufferToImage(commands, src.memory.block.buffer, barrier.Image, barrier.NewLayout, 1, &vk.BufferImageCopy{
		BufferOffset:     uint64(src.start()),
		ImageSubresource: vk.ImageSubresourceLayers{AspectMask: vk.ImageAspectColorBit, LayerCount: 1},
		ImageExtent:      vk.Extent3D{Width: uint32(dst.Width), Height: uint32(dst.Height), Depth: 1},
	})
	barrier.SrcAccessMask, barrier.DstAccessMask = vk.AccessTransferWriteBit, anyAccess
	barrier.OldLayout, barrier.NewLayout = barrier.NewLayout, vk.ImageLayout(dst.LayoutAfter)
	d.vk.CmdPipelineBarrier(commands, copyStage, anyStage, 0, 0, nil, 0, nil, 1, &barrier)
}
