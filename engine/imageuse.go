package engine

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/scoria/scoria/engine/internal/spirv"
	"github.com/scoria/scoria/vk"
)

// programImage is an image as one program knows it.
type programImage struct {
	Image
	formatSupport
	filled  bool               // whether it has contents by the step that is being recorded
	boundAs vk.ImageUsageFlags // what its view is for

	// Set when the program is built.
	layout vk.ImageLayout // by the step that is being given its barrier
	view   vk.ImageView
}

type imageUse struct {
	image    *programImage
	layout   vk.ImageLayout
	writes   bool
	sampling sampling
}

// imageFor checks that this program may use an image, and returns its entry.
func (r *Recorder) imageFor(im Image) (*programImage, error) {
	switch {
	case im.own == nil && !r.dev.adopted:
		return nil, errors.New("the image is not from AllocImage, and a host's image needs a device from Adopt")
	case im.own != nil && im.own.memory.dev != r.dev:
		return nil, errors.New("the image is on another device")
	}
	if err := cmp.Or(im.Err(), r.dev.checkExtent(im)); err != nil {
		return nil, err
	}
	im = im.unsampled()
	im.TexelBytes = im.texelBytes()
	for _, known := range r.images {
		if known.Handle == im.Handle && known.Level == im.Level && known.Layer == im.Layer {
			return known, known.reconcile(im)
		}
	}
	support, err := r.dev.supportFor(im.Format)
	entry := &programImage{Image: im, formatSupport: support, filled: holdsTexels(im.LayoutBefore)}
	r.images = append(r.images, entry)
	return entry, err
}

// reconcile takes a later description of the image, which must agree. Plain copies with no Format may each have
// their own sizes and layouts, and then the last LayoutAfter counts.
func (image *programImage) reconcile(im Image) error {
	first := image.Image
	if first.Format == 0 && im.Format == 0 {
		image.LayoutAfter = im.LayoutAfter
		return nil
	}
	if first == im {
		return nil
	}
	describe := func(im Image) string {
		return fmt.Sprintf("%v of %v with %s, from %s to %s",
			im.Shape(), im.Format, im.usageText(), layoutName(im.LayoutBefore), layoutName(im.LayoutAfter))
	}
	return fmt.Errorf("the image is given as %s, but earlier in this program as %s", describe(im), describe(first))
}

// use checks that the image can serve one more step in the way of a usage.
func (image *programImage) use(usage vk.ImageUsageFlags, reads, writes bool) error {
	name := usageNames(usage, "")
	switch {
	case image.Format == 0 && usage == vk.ImageUsageTransferDstBit: // TexelBytes is all that is known
	case image.Format == 0:
		return errors.New("the image needs its Format and Usage, for anything but CopyToImage")
	case image.features&featureForUsage[usage] == 0:
		return fmt.Errorf("%s usage of %v is %w", name, image.Format, ErrUnsupported)
	case vk.ImageUsageFlags(image.Usage)&usage == 0:
		return fmt.Errorf("the image needs the usage %s, but has %s", name, image.usageText())
	case writes && image.Format.isDepth():
		return fmt.Errorf("the format is %v, and depth can only be read", image.Format)
	case reads && !image.filled:
		return fmt.Errorf("the image is read, but its LayoutBefore is %s, which holds no texels: give its true layout, "+
			"or mark it writeonly if it is only stored to", layoutName(image.LayoutBefore))
	}
	image.filled = image.filled || writes
	return nil
}

// bindImage adds a use of an image to a launch.
func (r *Recorder) bindImage(l *launch, b spirv.Binding, t AnyTensor) error {
	im, isImage := imageOf(t)
	if !isImage {
		return errors.New("the shader has an image here, so give an Image: CopyToImage fills one from a tensor")
	}
	image, err := r.imageFor(im)
	if err != nil {
		return err
	}
	u := imageUse{image: image, layout: vk.ImageLayoutShaderReadOnlyOptimal, writes: b.Writes, sampling: im.sampling}
	usage := vk.ImageUsageSampledBit
	if b.Image.Storage {
		u.layout, usage = vk.ImageLayoutGeneral, vk.ImageUsageStorageBit
	}
	if err := image.use(usage, b.Reads, b.Writes); err != nil {
		return err
	}
	if err := u.checkDeclaration(b); err != nil {
		return err
	}
	image.boundAs |= usage
	for i, other := range l.images {
		switch {
		case other.image != image:
		case u.writes || other.writes:
			return errors.New("the image is bound twice and written: bind it once as a storage image, or use two")
		case u.layout != other.layout: // only this layout suits both sampling and storage
			u.layout, l.images[i].layout = vk.ImageLayoutGeneral, vk.ImageLayoutGeneral
		}
	}
	l.images = append(l.images, u)
	return nil
}

// checkDeclaration holds an image against what the shader says of it.
func (u imageUse) checkDeclaration(b spirv.Binding) error {
	format, declared := u.image.Format, b.Image
	qualifier := formats[format].qualifier
	switch axes := len(u.image.Shape()); {
	case axes != declared.Axes:
		return fmt.Errorf("the image is %d-D, but the shader's is %d-D", axes, declared.Axes)
	case declared.Format != "" && qualifier == "":
		return fmt.Errorf("the image is %v, but the shader declares %s: that format has no qualifier, so leave it out",
			format, declared.Format)
	case declared.Format != "" && qualifier != declared.Format:
		return fmt.Errorf("the image is %v, or %s, but the shader declares %s", format, qualifier, declared.Format)
	case declared.Storage && b.Reads && !u.image.loadsUnqualified:
		return fmt.Errorf("loading from a storage image of %v is %w: mark it writeonly, and sample it to read it",
			format, ErrUnsupported)
	case b.Writes && !u.image.storesUnqualified:
		return fmt.Errorf("storing to %v is %w", format, ErrUnsupported)
	case format.scalar() != b.Element:
		return fmt.Errorf("the image is %v, whose channels are %v, but the shader takes them as %v",
			format, format.scalar(), b.Element)
	case !declared.HasSampler && u.sampling != sampling{}:
		return errors.New("the image is given with a sampler, but the shader takes none here")
	case u.sampling.filter == Linear && u.image.features&vk.FormatFeatureSampledImageFilterLinearBit == 0:
		return fmt.Errorf("linear filtering of %v is %w", format, ErrUnsupported)
	}
	return u.sampling.check()
}

// CopyToImage records a copy of a tensor to the whole of an image. The tensor has the image's shape and elements
// of a texel's size, or one more dimension for the channels.
//
// Nothing is converted: floats need a format of 32-bit floats, and signed integers a signed one of their size.
// Unsigned integers stand for the bits of any. array.Window makes 8-bit texels of floats.
func (r *Recorder) CopyToImage(dst Image, src AnyTensor) {
	r.Fail(wrap("CopyToImage", r.copyImage(dst, src, true)))
}

// CopyFromImage records a copy of the whole of an image to a tensor, by the rules of [Recorder.CopyToImage].
// Of a format with depth and stencil, it copies the depth.
func (r *Recorder) CopyFromImage(dst AnyTensor, src Image) {
	r.Fail(wrap("CopyFromImage", r.copyImage(src, dst, false)))
}

func (r *Recorder) copyImage(im Image, t AnyTensor, toImage bool) error {
	texels, err := r.regionOf(t, !toImage)
	if err != nil {
		return err
	}
	image, err := r.imageFor(im)
	if err != nil {
		return err
	}
	s := &step{kind: fromImageStep, name: "copy from image", uses: []use{{texels, !toImage}}, work: copyWork * texels.size}
	usage, layout := vk.ImageUsageTransferSrcBit, vk.ImageLayoutTransferSrcOptimal
	if toImage {
		s.kind, s.name = toImageStep, "copy to image"
		usage, layout = vk.ImageUsageTransferDstBit, vk.ImageLayoutTransferDstOptimal
	}
	if err := cmp.Or(image.use(usage, !toImage, toImage), im.checkTensor(t)); err != nil {
		return err
	}
	if im.Format.isDepth() && r.dev.physical.families[r.dev.work.family].QueueFlags&vk.QueueGraphicsBit == 0 {
		return fmt.Errorf("copying %v needs a queue that can draw: sample it in a kernel instead", im.Format)
	}
	s.images = []imageUse{{image: image, layout: layout, writes: toImage}}
	s.imageCopy = im.copyRegion()
	copyBack := r.realign(s.name, s.uses) // the tensor must start on a multiple of 4 and of the texel
	r.add(s)
	copyBack()
	return nil
}

// checkTensor checks that a tensor can stand for the image's texels.
func (im Image) checkTensor(t AnyTensor) error {
	_, element := t.contents()
	shape, want := t.Shape(), im.Shape()
	texel, texelBytes := element.String(), int(element.Size())
	if len(shape) == len(want)+1 {
		channels := shape[len(want)]
		shape, texel, texelBytes = shape[:len(want)], fmt.Sprintf("[%d]%v", channels, element), channels*texelBytes
	}
	switch {
	case !slices.Equal(shape, want):
		return fmt.Errorf("the tensor has shape %v, want the image's %v, with or without channels after it", t.Shape(), want)
	case texelBytes != im.texelBytes() || texelBytes == 0:
		return fmt.Errorf("the tensor's %s takes %d bytes, but a texel %d", texel, texelBytes, im.texelBytes())
	case im.Format == 0 && !slices.Contains([]int{1, 2, 4, 8, 16}, texelBytes):
		return fmt.Errorf("a texel takes %d bytes, want 1, 2, 4, 8 or 16", texelBytes)
	case im.Format != 0 && !im.Format.holds(element.Kind()):
		return fmt.Errorf("a tensor of %v for an image of %v, and a copy converts nothing: use a kernel", element, im.Format)
	}
	return nil
}

// copyRegion leaves the offset in the buffer for later.
func (im Image) copyRegion() *vk.BufferImageCopy {
	return &vk.BufferImageCopy{
		ImageExtent: im.extent(),
		ImageSubresource: vk.ImageSubresourceLayers{
			AspectMask: im.Format.readAspect(), MipLevel: uint32(im.Level), BaseArrayLayer: uint32(im.Layer), LayerCount: 1,
		},
	}
}
