//go:build !windows

package vk

import (
	"errors"
	"os"
	"path/filepath"
	"runtime"

	"github.com/ebitengine/purego"
)

func findEntryPoint() (uintptr, error) {
	var failures []error
	for _, name := range loaderNames(runtime.GOOS) {
		library, err := purego.Dlopen(name, purego.RTLD_NOW|purego.RTLD_LOCAL)
		if err == nil {
			return purego.Dlsym(library, "vkGetInstanceProcAddr")
		}
		failures = append(failures, err)
	}
	return 0, errors.Join(failures...)
}

func loaderNames(system string) []string {
	if system != "darwin" {
		return []string{"libvulkan.so.1", "libvulkan.so"}
	}
	// dyld looks for a bare name in the working directory too, where a stray library beside a data file would be
	// run. For a full path it still tries the folders of DYLD_LIBRARY_PATH first.
	folders := []string{"@rpath", "@executable_path/../Frameworks", "/opt/homebrew/lib", "/usr/local/lib", "/opt/local/lib"}
	if sdk := os.Getenv("VULKAN_SDK"); filepath.IsAbs(sdk) {
		folders = append([]string{sdk + "/lib"}, folders...)
	}
	var names []string
	for _, file := range []string{"libvulkan.1.dylib", "libMoltenVK.dylib"} { // MoltenVK also works with no loader
		for _, folder := range folders {
			names = append(names, folder+"/"+file)
		}
	}
	return names
}
