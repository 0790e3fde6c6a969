package main

// #cgo LDFLAGS: -lglfw -lvulkan
// #include <stdlib.h>
// #include "window.h"
//
// static PFN_vkGetInstanceProcAddr entry_point(void) { return vkGetInstanceProcAddr; }
import "C"

import (
	"runtime"
	"sync"
	"unsafe"

	"github.com/scoria/scoria/engine"
)

func init() { runtime.LockOSThread() } // GLFW runs on the main thread

const (
	framesInFlight = C.FRAMES_IN_FLIGHT

	keyLeft, keyRight, keyUp, keyDown, keyEscape = C.GLFW_KEY_LEFT, C.GLFW_KEY_RIGHT, C.GLFW_KEY_UP, C.GLFW_KEY_DOWN, C.GLFW_KEY_ESCAPE
)

// window is the host application's side, as Go sees it.
type window struct {
	c         *C.Window
	queueLock sync.Mutex
}

func openWindow(pictureWidth, pictureHeight int) *window {
	return &window{c: C.open_window(C.uint32_t(pictureWidth), C.uint32_t(pictureHeight))}
}

func (w *window) close() { C.close_window(w.c) }

func (w *window) waitIdle() {
	w.queueLock.Lock()
	defer w.queueLock.Unlock()
	C.vkDeviceWaitIdle(w.c.device)
}

func (w *window) host() engine.Host {
	return engine.Host{
		GetInstanceProcAddr: uintptr(unsafe.Pointer(C.entry_point())),
		Instance:            uintptr(unsafe.Pointer(w.c.instance)),
		PhysicalDevice:      uintptr(unsafe.Pointer(w.c.physical)),
		Device:              uintptr(unsafe.Pointer(w.c.device)),
		Queue:               uintptr(unsafe.Pointer(w.c.queue)),
		QueueFamily:         uint32(w.c.family),
		APIVersion:          1<<22 | 1<<12,
		QueueLock:           &w.queueLock,
	}
}

func (w *window) picture() engine.Image {
	return engine.Image{
		Handle: uint64(uintptr(unsafe.Pointer(w.c.picture))),
		Width:  int(w.c.picture_size.width), Height: int(w.c.picture_size.height),
		TexelBytes: 4, LayoutAfter: C.VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL,
	}
}

func (w *window) size() (width, height int) { return int(w.c.size.width), int(w.c.size.height) }

func (w *window) setTitle(title string) {
	text := C.CString(title)
	defer C.free(unsafe.Pointer(text))
	C.glfwSetWindowTitle(w.c.glfw, text)
}

// poll reports the keys pressed since the last call, and whether the window is still open.
func (w *window) poll(pressed func(key int, shift bool)) bool {
	C.glfwPollEvents()
	for i := range w.c.key_count {
		pressed(int(w.c.keys[i]), w.c.modifiers[i]&C.GLFW_MOD_SHIFT != 0)
	}
	w.c.key_count = 0
	return C.glfwWindowShouldClose(w.c.glfw) == 0
}

// frame is a command buffer that is recording. The last frame with the same slot has finished.
type frame struct {
	slot     int
	commands C.VkCommandBuffer
}

func (w *window) beginFrame() (f frame, ok bool) {
	w.queueLock.Lock()
	defer w.queueLock.Unlock()
	commands := C.begin_frame(w.c)
	return frame{int(w.c.slot), commands}, commands != nil
}

func (w *window) endFrame() {
	w.queueLock.Lock()
	defer w.queueLock.Unlock()
	C.end_frame(w.c)
}

func (f frame) handle() uintptr { return uintptr(unsafe.Pointer(f.commands)) }
