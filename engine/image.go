package engine

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"reflect"

	"github.com/scoria/scoria/vk"
)

// Image is a 2-D or 3-D image that kernels sample or store to, and that tensors are copied to and from. It is
// a plain value. Fill one in for a host's image, or get one of the engine's own from [AllocImage].
//
// A host's image has optimal tiling and one sample, and must outlive the programs that use it. Vulkan cannot be
// asked about an image, so the fields must be true. [Device.Record] checks each use against them.
type Image struct {
	Handle        uint64 // VkImage
	Width, Height int
	// TexelBytes is the size of a texel. It stands in for Format and Usage in an image that is only given to
	// [Recorder.CopyToImage], and may otherwise be left out.
	TexelBytes int
	// LayoutBefore is the VkImageLayout that the image has whenever the program starts. Zero, which is
	// VK_IMAGE_LAYOUT_UNDEFINED, suits any, and gives up the contents. LayoutAfter is the one to leave it in.
	// The engine sees to the layouts in between.
	LayoutBefore, LayoutAfter uint32

	Depth  int // 0 for a 2-D image
	Format Format
	Usage  uint32 // the VkImageUsageFlags that it was created with
	// Level and Layer pick one mip level and one array layer, which count as an image of their own.
	// Width, Height and Depth are that level's.
	Level, Layer int

	sampling sampling
	own      *ownImage // nil for a host's
}

// ownImage is what all the copies of an Image from AllocImage share.
type ownImage struct {
	memory *allocation
	made   Image
}

// AllocImage returns an image of zeros, of shape (height, width) or (depth, height, width). It has every usage of
// sampling, storage and transfer that the device offers for the format.
//
// Between programs it is in VK_IMAGE_LAYOUT_GENERAL, and a host may use its Handle in that layout. On a host's
// device a 2-D image can also be a colour attachment, if its format can.
func AllocImage(d *Device, format Format, shape ...int) (Image, error) {
	if err := d.enter(); err != nil {
		return Image{}, wrap("AllocImage", err)
	}
	defer d.calls.Done()
	im, err := d.planImage(format, shape)
	if err == nil {
		im, err = d.createImage(im)
	}
	if err != nil {
		return Image{}, wrap("AllocImage", err)
	}
	return im, nil
}

// featureForUsage gives what a format needs for each usage that the engine asks for.
var featureForUsage = map[vk.ImageUsageFlags]vk.FormatFeatureFlags{
	vk.ImageUsageTransferSrcBit:     vk.FormatFeatureTransferSrcBit,
	vk.ImageUsageTransferDstBit:     vk.FormatFeatureTransferDstBit,
	vk.ImageUsageSampledBit:         vk.FormatFeatureSampledImageBit,
	vk.ImageUsageStorageBit:         vk.FormatFeatureStorageImageBit,
	vk.ImageUsageColorAttachmentBit: vk.FormatFeatureColorAttachmentBit,
}

// planImage describes an image that the device can make.
func (d *Device) planImage(format Format, shape []int) (Image, error) {
	const general = uint32(vk.ImageLayoutGeneral)
	im := Image{Format: format, TexelBytes: formats[format].texelBytes, LayoutBefore: general, LayoutAfter: general}
	switch {
	case len(shape) == 2:
		im.Height, im.Width = shape[0], shape[1]
	case len(shape) == 3 && shape[0] > 0:
		im.Depth, im.Height, im.Width = shape[0], shape[1], shape[2]
	default:
		return im, fmt.Errorf("shape %v, want (height, width) or (depth, height, width), each at least 1", shape)
	}
	if format.isDepth() {
		return im, fmt.Errorf("the format is %v, and only a host's image can hold depth", format)
	}
	support, err := d.supportFor(format)
	if err := cmp.Or(format.check(), d.checkExtent(im), err); err != nil {
		return im, err
	}
	var usage vk.ImageUsageFlags
	for offered, needed := range featureForUsage {
		if support.features&needed != 0 && (offered != colourTarget || d.adopted && im.Depth == 0) {
			usage |= offered
		}
	}
	im.Usage = uint32(usage)
	unsupported := fmt.Errorf("a %d-D image of %v is %w", len(shape), format, ErrUnsupported)
	if usage&vk.ImageUsageTransferDstBit == 0 {
		return im, unsupported
	}
	var most vk.ImageFormatProperties
	result := d.instance.vk.GetPhysicalDeviceImageFormatProperties(d.physical.handle,
		vk.Format(format), im.imageType(), vk.ImageTilingOptimal, usage, 0, &most)
	if result == vk.ErrorFormatNotSupported {
		return im, unsupported
	}
	if limit := int(min(most.MaxResourceSize, uint64(d.info.Limits.TensorBytes))); result == vk.Success && im.bytes() > limit {
		return im, fmt.Errorf("%w: shape %v takes %d bytes, at most %d in one image", ErrOutOfMemory, shape, im.bytes(), limit)
	}
	return im, check("vkGetPhysicalDeviceImageFormatProperties", result)
}

func (d *Device) checkExtent(im Image) error {
	most := int(d.physical.properties.Limits.MaxImageDimension2D)
	if im.Depth != 0 {
		most = int(d.physical.properties.Limits.MaxImageDimension3D)
	}
	for _, n := range im.Shape() {
		if n < 1 || n > most {
			return fmt.Errorf("the image has shape %v, want 1 to %d texels on each axis", im.Shape(), most)
		}
	}
	return nil
}

// createImage makes the image that im describes, and starts clearing it.
func (d *Device) createImage(im Image) (Image, error) {
	var handle vk.Image
	err := create("vkCreateImage", d.vk.CreateImage, d.handle, &vk.ImageCreateInfo{
		SType: vk.StructureTypeImageCreateInfo, ImageType: im.imageType(), Format: vk.Format(im.Format),
		Extent: im.extent(), MipLevels: 1, ArrayLayers: 1, Samples: vk.SampleCount1Bit, Usage: vk.ImageUsageFlags(im.Usage),
	}, &handle)
	if err != nil {
		return im, err
	}
	memory := &allocation{dev: d}
	if err := d.memory.placeImage(memory, handle); err != nil {
		d.vk.DestroyImage(d.handle, handle, nil)
		return im, err
	}
	im.Handle, im.own = uint64(handle), &ownImage{memory: memory}
	im.own.made = im
	err = check("vkBindImageMemory", d.vk.BindImageMemory(d.handle, handle, memory.block.memory, 0))
	if err == nil {
		_, err = d.startOnce(d.work, []*allocation{memory}, func(commands vk.CommandBuffer) { d.emitClear(commands, im) })
	}
	if err != nil {
		im.Close()
	}
	return im, err
}

func (d *Device) emitClear(commands vk.CommandBuffer, im Image) {
	const general = vk.ImageLayoutGeneral
	first := im.transition(vk.ImageLayoutUndefined, general)
	d.emitBarrier(commands, newBarrier(copyWrites, copyWrites, []vk.ImageMemoryBarrier{first}))
	d.vk.CmdClearColorImage(commands, first.Image, general, new([4]uint32), 1, &first.SubresourceRange)
}

// Shape returns (height, width), or (depth, height, width) for a 3-D image.
func (im Image) Shape() []int {
	if im.Depth != 0 {
		return []int{im.Depth, im.Height, im.Width}
	}
	return []int{im.Height, im.Width}
}

// Grid returns a grid with one thread for each texel.
func (im Image) Grid() Grid {
	if im.Depth != 0 {
		return Grid{im.Width, im.Height, im.Depth}
	}
	return Grid{im.Width, im.Height}
}

// Len returns the number of texels.
func (im Image) Len() int { return im.Width * im.Height * max(im.Depth, 1) }

// Err returns why the image cannot be used, if it is null or closed, or if its fields contradict each other.
func (im Image) Err() error {
	if im.own != nil {
		return im.ownErr()
	}
	switch texelBytes := formats[im.Format].texelBytes; {
	case im.Handle == 0:
		return errors.New("the image is null")
	case im.Level < 0 || im.Level > 31 || im.Layer < 0 || im.Layer > math.MaxInt32 || im.Layer > 0 && im.Depth != 0:
		return fmt.Errorf("an image of shape %v has no level %d in layer %d", im.Shape(), im.Level, im.Layer)
	case !holdsTexels(im.LayoutAfter):
		return fmt.Errorf("LayoutAfter is %d (%s), which an image cannot be left in", im.LayoutAfter, layoutName(im.LayoutAfter))
	case im.Format == 0:
		return nil
	case texelBytes != 0 && im.TexelBytes != 0 && im.TexelBytes != texelBytes:
		return fmt.Errorf("TexelBytes is %d, but a texel of %v takes %d", im.TexelBytes, im.Format, texelBytes)
	}
	return cmp.Or(im.Format.check(),
		im.checkLayout("LayoutBefore", im.LayoutBefore), im.checkLayout("LayoutAfter", im.LayoutAfter))
}

func (im Image) ownErr() error {
	if im.unsampled() != im.own.made {
		return errors.New("the image is from AllocImage, and its fields have been changed")
	}
	a := im.own.memory
	a.dev.mu.Lock()
	defer a.dev.mu.Unlock()
	if a.dev.closed || a.closed {
		return fmt.Errorf("image: %w", ErrClosed)
	}
	return nil
}

// Close waits for the jobs that use an image from [AllocImage], and frees it. It does nothing to a closed image,
// or to a host's.
func (im Image) Close() {
	if im.own != nil {
		a := im.own.memory
		a.dev.release(&a.lifetime, func() { a.dev.memory.free(a) })
	}
}

// contents makes an Image an AnyTensor. It is never called, since usable refuses an image.
func (im Image) contents() (region, reflect.Type) { return region{}, nil }

func (im Image) image() Image { return im }

// imageOf returns the image that an argument is, points to or embeds.
func imageOf(t AnyTensor) (im Image, isImage bool) {
	holder, isImage := t.(interface{ image() Image })
	if v := reflect.ValueOf(t); !isImage || v.Kind() == reflect.Pointer && v.IsNil() {
		return Image{}, isImage
	}
	return holder.image(), true
}

func (im Image) unsampled() Image { return im.Sampled(Nearest, ClampEdge) }

func (im Image) texelBytes() int { return cmp.Or(formats[im.Format].texelBytes, im.TexelBytes) }

func (im Image) bytes() int { return im.Len() * im.texelBytes() }

func (im Image) imageType() vk.ImageType {
	if im.Depth != 0 {
		return vk.ImageType3d
	}
	return vk.ImageType2d
}

func (im Image) extent() vk.Extent3D {
	return vk.Extent3D{Width: uint32(im.Width), Height: uint32(im.Height), Depth: uint32(max(im.Depth, 1))}
}

func (im Image) subresource(aspects vk.ImageAspectFlags) vk.ImageSubresourceRange {
	return vk.ImageSubresourceRange{
		AspectMask: aspects, BaseMipLevel: uint32(im.Level), LevelCount: 1, BaseArrayLayer: uint32(im.Layer), LayerCount: 1,
	}
}

// transition leaves the access masks to newBarrier.
func (im Image) transition(from, to vk.ImageLayout) vk.ImageMemoryBarrier {
	const ignored = ^uint32(0) // VK_QUEUE_FAMILY_IGNORED
	aspects := im.Format.readAspect()
	if im.Format.hasStencil() { // it shares the depth's layout
		aspects |= vk.ImageAspectStencilBit
	}
	return vk.ImageMemoryBarrier{
		SType: vk.StructureTypeImageMemoryBarrier, Image: vk.Image(im.Handle), OldLayout: from, NewLayout: to,
		SrcQueueFamilyIndex: ignored, DstQueueFamilyIndex: ignored, SubresourceRange: im.subresource(aspects),
	}
}
