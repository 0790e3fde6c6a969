// Package headless is a small Vulkan renderer in C, with no window. It stands for an application that embeds the
// engine, in examples and tests. Its Go side converts handles as one would for any binding whose handles are
// C pointers. A failed Vulkan call ends the process.
package headless

//go:generate go run ../../tools/spvgen .

// #cgo LDFLAGS: -lvulkan
// #include <stdlib.h>
// #include "host.h"
import "C"

import (
	_ "embed"
	"fmt"
	"sync"
	"unsafe"

	"github.com/scoria/scoria/engine"
)

// FramesInFlight is the number of command buffers, each with a fence.
const FramesInFlight = C.FRAMES_IN_FLIGHT

// Vulkan's own numbers, as any binding has them.
const (
	UsageTransferSrc     = C.VK_IMAGE_USAGE_TRANSFER_SRC_BIT
	UsageTransferDst     = C.VK_IMAGE_USAGE_TRANSFER_DST_BIT
	UsageSampled         = C.VK_IMAGE_USAGE_SAMPLED_BIT
	UsageStorage         = C.VK_IMAGE_USAGE_STORAGE_BIT
	UsageColorAttachment = C.VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT

	LayoutUndefined       = C.VK_IMAGE_LAYOUT_UNDEFINED
	LayoutGeneral         = C.VK_IMAGE_LAYOUT_GENERAL
	LayoutColorAttachment = C.VK_IMAGE_LAYOUT_COLOR_ATTACHMENT_OPTIMAL
	LayoutShaderReadOnly  = C.VK_IMAGE_LAYOUT_SHADER_READ_ONLY_OPTIMAL
	LayoutTransferSrc     = C.VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL
	LayoutTransferDst     = C.VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL
)

// Renderer is a device with no optional features, and one queue.
type Renderer struct {
	c         *C.Host
	queueLock sync.Mutex
}

// Open opens the first device that can draw and whose name contains name.
func Open(name string, validate bool) (*Renderer, error) {
	text := C.CString(name)
	defer C.free(unsafe.Pointer(text))
	c := C.open_host(text, C.bool(validate))
	if c == nil {
		return nil, fmt.Errorf("no Vulkan device can draw and has %q in its name", name)
	}
	return &Renderer{c: c}, nil
}

// Close waits for the queue, destroys all that the renderer made, and returns the number of validation messages.
func (h *Renderer) Close() int {
	C.close_host(h.c)
	return int(C.take_message_count())
}

// Host returns what engine.Adopt needs.
func (h *Renderer) Host() engine.Host {
	return engine.Host{
		GetInstanceProcAddr: uintptr(unsafe.Pointer(C.entry_point())),
		Instance:            uintptr(unsafe.Pointer(h.c.instance)),
		PhysicalDevice:      uintptr(unsafe.Pointer(h.c.physical)),
		Device:              uintptr(unsafe.Pointer(h.c.device)),
		Queue:               uintptr(unsafe.Pointer(h.c.queue)),
		QueueFamily:         uint32(h.c.family),
		APIVersion:          1<<22 | 1<<12,
		QueueLock:           &h.queueLock,
	}
}

// NewBuffer returns a buffer of zeros and its mapping.
func NewBuffer[T any](h *Renderer, n int) (buffer uint64, mapped []T) {
	var start unsafe.Pointer
	handle := C.make_buffer(h.c, C.VkDeviceSize(n)*C.VkDeviceSize(unsafe.Sizeof(*new(T))), &start) //nolint:gocritic // it sees the check that cgo generates
	return uint64(uintptr(unsafe.Pointer(handle))), unsafe.Slice((*T)(start), n)
}

// NewImage makes the image that im describes, whose level and layer are its last, and fills in the Handle.
func (h *Renderer) NewImage(im engine.Image) engine.Image {
	handle := C.make_image(h.c, C.VkFormat(im.Format), C.VkImageUsageFlags(im.Usage),
		extent(im.Width, im.Height, im.Depth), C.uint32_t(im.Level+1), C.uint32_t(im.Layer+1))
	im.Handle = uint64(uintptr(unsafe.Pointer(handle)))
	return im
}

func extent(width, height, depth int) C.VkExtent3D {
	return C.VkExtent3D{C.uint32_t(width), C.uint32_t(height), C.uint32_t(depth)}
}

var (
	//go:embed point.vert.spv
	vertexShader []byte
	//go:embed point.frag.spv
	fragmentShader []byte
)

// Target is an image that points are drawn into. Drawing leaves it in its LayoutBefore and LayoutAfter.
type Target struct {
	Image engine.Image
	c     *C.Target
}

// NewTarget returns a target that can also be sampled and copied from.
func (h *Renderer) NewTarget(format engine.Format, width, height int) Target {
	image := h.NewImage(engine.Image{
		Width: width, Height: height, Format: format, Usage: UsageColorAttachment | UsageSampled | UsageTransferSrc,
		LayoutBefore: LayoutColorAttachment, LayoutAfter: LayoutColorAttachment,
	})
	vertex, fragment := C.CBytes(vertexShader), C.CBytes(fragmentShader) // aligned, as embedded bytes are not
	defer C.free(vertex)
	defer C.free(fragment)
	size := C.VkExtent2D{C.uint32_t(width), C.uint32_t(height)}
	return Target{image, C.make_target(h.c, C.VkFormat(format), size,
		vertex, C.size_t(len(vertexShader)), fragment, C.size_t(len(fragmentShader)))}
}

// Point is a vertex. Its place runs from -1 to 1, with y downwards.
type Point struct {
	X, Y   float32
	_      [2]float32
	Colour [3]float32
	_      float32
}

// pointerHandle turns a plain handle back into a C pointer.
func pointerHandle[H any](handle uint64) H { return *(*H)(unsafe.Pointer(&handle)) }

// Commands is a command buffer that is recording. Its calls record no barrier for what a program reads or writes.
type Commands struct {
	host *Renderer
	slot C.int
	c    C.VkCommandBuffer
}

// Begin waits for the last frame in a slot, and starts the next.
func (h *Renderer) Begin(slot int) Commands {
	return Commands{h, C.int(slot), C.begin_frame(h.c, C.int(slot))}
}

// Wait waits for the last frame in a slot.
func (h *Renderer) Wait(slot int) { C.wait_frame(h.c, C.int(slot)) }

// Handle returns the VkCommandBuffer.
func (c Commands) Handle() uintptr { return uintptr(unsafe.Pointer(c.c)) }

// Submit ends the command buffer and puts it on the queue.
func (c Commands) Submit() {
	c.host.queueLock.Lock()
	defer c.host.queueLock.Unlock()
	C.submit_frame(c.host.c, c.slot)
}

// Discard drops what was recorded.
func (c Commands) Discard() { C.vkResetCommandBuffer(c.c, 0) }

// Wait waits for what was submitted.
func (c Commands) Wait() { c.host.Wait(int(c.slot)) }

// Copy copies bytes between buffers.
func (c Commands) Copy(dst uint64, dstOffset int, src uint64, srcOffset, size int) {
	C.copy_buffer(c.c, pointerHandle[C.VkBuffer](dst), C.VkDeviceSize(dstOffset),
		pointerHandle[C.VkBuffer](src), C.VkDeviceSize(srcOffset), C.VkDeviceSize(size))
}

// ReadImage copies an image that is in LayoutTransferSrc to a buffer.
func (c Commands) ReadImage(dst uint64, src engine.Image) {
	C.read_image(c.c, pointerHandle[C.VkBuffer](dst), pointerHandle[C.VkImage](src.Handle),
		extent(src.Width, src.Height, max(src.Depth, 1)), C.uint32_t(src.Level), C.uint32_t(src.Layer))
}

// ClearDepth sets every depth of an image, and leaves it in LayoutTransferDst.
func (c Commands) ClearDepth(im engine.Image, hasStencil bool, depth float32) {
	aspects := C.VkImageAspectFlags(C.VK_IMAGE_ASPECT_DEPTH_BIT)
	if hasStencil {
		aspects |= C.VK_IMAGE_ASPECT_STENCIL_BIT
	}
	C.clear_depth(c.c, pointerHandle[C.VkImage](im.Handle), aspects, C.float(depth))
}

// DrawPoints clears a target to black and adds points to it, by vkCmdDrawIndirect. Both offsets are in bytes.
func (c Commands) DrawPoints(t Target, points uint64, pointOffset int, arguments uint64, argumentOffset int) {
	C.draw_points(c.c, t.c, pointerHandle[C.VkBuffer](points), C.VkDeviceSize(pointOffset),
		pointerHandle[C.VkBuffer](arguments), C.VkDeviceSize(argumentOffset))
}
