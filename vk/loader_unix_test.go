//go:build !windows

package vk

import (
	"slices"
	"strings"
	"testing"
)

func TestMacOSNeverLoadsFromTheWorkingDirectory(t *testing.T) {
	for _, sdk := range []string{"", ".", "/sdk"} {
		t.Setenv("VULKAN_SDK", sdk)
		names := loaderNames("darwin")
		for _, name := range names {
			if !strings.HasPrefix(name, "/") && !strings.HasPrefix(name, "@") {
				t.Errorf("%q depends on the working directory", name)
			}
		}
		if slices.Contains(names, sdk+"/lib/libvulkan.1.dylib") != (sdk == "/sdk") {
			t.Errorf("with VULKAN_SDK=%s: %q", sdk, names)
		}
	}
}
