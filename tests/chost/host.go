// Package chost tests embedding against a host that is written in C. Its Go side converts handles as one
// would for any binding whose handles are C pointers.
package chost

// #cgo LDFLAGS: -lvulkan
// #include <stdlib.h>
// #include "host.h"
import "C"

import (
	"sync"
	"unsafe"

	"github.com/scoria/scoria/engine"
)

const framesInFlight = C.FRAMES_IN_FLIGHT

type host struct {
	c         *C.Host
	queueLock sync.Mutex
}

// openHost returns nil if there is no device of that name.
func openHost(name string) *host {
	text := C.CString(name)
	defer C.free(unsafe.Pointer(text))
	if c := C.open_host(text); c != nil {
		return &host{c: c}
	}
	return nil
}

// close returns how many messages the validation layer had.
func (h *host) close() int {
	C.close_host(h.c)
	return int(C.take_message_count())
}

func (h *host) handles() engine.Host {
	return engine.Host{
		GetInstanceProcAddr: uintptr(unsafe.Pointer(C.entry_point())),
		Instance:            uintptr(unsafe.Pointer(h.c.instance)),
		PhysicalDevice:      uintptr(unsafe.Pointer(h.c.physical)),
		Device:              uintptr(unsafe.Pointer(h.c.device)),
		Queue:               uintptr(unsafe.Pointer(h.c.queue)),
		APIVersion:          1<<22 | 1<<12,
		QueueLock:           &h.queueLock,
	}
}

// newBuffer returns a buffer of zeros and its mapping.
func newBuffer[T any](h *host, n int) (buffer uint64, mapped []T) {
	var start unsafe.Pointer
	handle := C.make_buffer(h.c, C.VkDeviceSize(n)*C.VkDeviceSize(unsafe.Sizeof(*new(T))), &start) //nolint:gocritic // it sees the check that cgo generates
	return uint64(uintptr(unsafe.Pointer(handle))), unsafe.Slice((*T)(start), n)
}

// newImage returns a grey image for texels of 1 byte, and a colour one for 4.
func (h *host) newImage(width, height, texelBytes int) engine.Image {
	format := map[int]C.VkFormat{1: C.VK_FORMAT_R8_UNORM, 4: C.VK_FORMAT_B8G8R8A8_UNORM}[texelBytes]
	return engine.Image{
		Handle: uint64(uintptr(unsafe.Pointer(C.make_image(h.c, format, C.uint32_t(width), C.uint32_t(height))))),
		Width:  width, Height: height, TexelBytes: texelBytes, LayoutAfter: C.VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL,
	}
}

// pointerHandle turns a plain handle back into a C pointer.
func pointerHandle[H any](handle uint64) H { return *(*H)(unsafe.Pointer(&handle)) }

// frame is a command buffer that is recording.
type frame struct {
	host     *host
	slot     C.int
	commands C.VkCommandBuffer
}

func (h *host) begin(slot int) frame { return frame{h, C.int(slot), C.begin_frame(h.c, C.int(slot))} }

func (f frame) handle() uintptr { return uintptr(unsafe.Pointer(f.commands)) }

func (f frame) submit() {
	f.host.queueLock.Lock()
	defer f.host.queueLock.Unlock()
	C.submit_frame(f.host.c, f.slot)
}

func (f frame) wait() { C.wait_frame(f.host.c, f.slot) }

func (f frame) copy(dst uint64, dstOffset int, src uint64, srcOffset, size int) {
	C.copy_buffer(f.commands, pointerHandle[C.VkBuffer](dst), C.VkDeviceSize(dstOffset),
		pointerHandle[C.VkBuffer](src), C.VkDeviceSize(srcOffset), C.VkDeviceSize(size))
}

func (f frame) readImage(dst uint64, src engine.Image) {
	C.read_image(f.commands, pointerHandle[C.VkBuffer](dst), pointerHandle[C.VkImage](src.Handle), C.uint32_t(src.Width), C.uint32_t(src.Height))
}

func (f frame) bindVertices(buffer uint64, offset int) {
	C.bind_vertices(f.commands, pointerHandle[C.VkBuffer](buffer), C.VkDeviceSize(offset))
}
