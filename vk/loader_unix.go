//go:build !windows

package vk

import (
	"errors"
	"runtime"

	"github.com/ebitengine/purego"
)

func findEntryPoint() (uintptr, error) {
	names := []string{"libvulkan.so.1", "libvulkan.so"}
	if runtime.GOOS == "darwin" {
		// dyld searches neither Homebrew's folder nor the Vulkan SDK's. MoltenVK also works with no loader.
		names = []string{
			"libvulkan.1.dylib", "/opt/homebrew/lib/libvulkan.1.dylib", "/usr/local/lib/libvulkan.1.dylib",
			"libMoltenVK.dylib", "/opt/homebrew/lib/libMoltenVK.dylib", "/usr/local/lib/libMoltenVK.dylib",
		}
	}
	var failures []error
	for _, name := range names {
		library, err := purego.Dlopen(name, purego.RTLD_NOW|purego.RTLD_LOCAL)
		if err == nil {
			return purego.Dlsym(library, "vkGetInstanceProcAddr")
		}
		failures = append(failures, err)
	}
	return 0, errors.Join(failures...)
}
