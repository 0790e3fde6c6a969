// Package vk binds the Vulkan calls that Scoria's engine makes, without cgo.
//
// Names are those of the C API less their prefix, and nothing is checked: the Vulkan specification
// is the manual. Pointers inside structs are Go pointers, which stay valid for the length of a call.
// Only 64-bit platforms are supported. Most programs want package engine instead.
package vk

//go:generate go run ../tools/vkgen

import (
	"bytes"
	"fmt"
	"sync"
	"unsafe"

	"github.com/ebitengine/purego"
)

// Handles and sizes are passed in one register each, so this fails to compile on 32-bit platforms.
const _ = unsafe.Sizeof(uintptr(0)) - 8

// Loader is the address of a vkGetInstanceProcAddr.
type Loader uintptr

// OpenLoader loads the system's Vulkan loader, which stays loaded for the life of the process.
func OpenLoader() (Loader, error) {
	address, err := findEntryPoint()
	return Loader(address), err
}

// Global returns the calls that need no instance.
func (l Loader) Global() *GlobalCommands {
	c := new(GlobalCommands)
	c.load(finder(uintptr(l), 0))
	return c
}

// Instance returns the calls of an instance and its physical devices.
func (l Loader) Instance(instance Instance) *InstanceCommands {
	c := new(InstanceCommands)
	c.load(finder(uintptr(l), uintptr(instance)))
	return c
}

// Device returns the calls of a device that was made from the instance.
func (l Loader) Device(instance Instance, device Device) *DeviceCommands {
	c := new(DeviceCommands)
	c.load(finder(finder(uintptr(l), uintptr(instance))("vkGetDeviceProcAddr"), uintptr(device)))
	return c
}

func finder(getProcAddr, handle uintptr) func(name string) uintptr {
	return func(name string) uintptr {
		address, _, _ := purego.SyscallN(getProcAddr, handle, uintptr(unsafe.Pointer(CString(name))))
		return address
	}
}

var argumentLists = sync.Pool{New: func() any { return new([10]uintptr) }}

// call calls a C function without allocating: a list of arguments written out for purego.SyscallN would escape
// to the heap. A function that takes fewer than ten ignores the rest, in every supported calling convention.
//
//go:uintptrescapes
func call(address, a0, a1, a2, a3, a4, a5, a6, a7, a8, a9 uintptr) uintptr {
	list := argumentLists.Get().(*[10]uintptr)
	*list = [10]uintptr{a0, a1, a2, a3, a4, a5, a6, a7, a8, a9}
	result, _, _ := purego.SyscallN(address, list[:]...)
	argumentLists.Put(list)
	return result
}

// String returns the result's C name.
func (r Result) String() string {
	if name, ok := resultNames[r]; ok {
		return name
	}
	return fmt.Sprintf("VkResult %d", int32(r))
}

// CString returns a NUL-terminated copy of s in Go memory.
func CString(s string) *byte { return &append([]byte(s), 0)[0] }

// GoString returns the text of a fixed-size C character array.
func GoString(array []byte) string {
	text, _, _ := bytes.Cut(array, []byte{0})
	return string(text)
}
