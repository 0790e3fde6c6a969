package vk

import (
	"fmt"
	"os/exec"
	"strings"
	"testing"
)

// fact is a C constant expression and the value that the binding gives it.
type fact struct {
	expression string
	value      int64
}

func TestSizesOffsetsAndConstantsMatchTheCHeaders(t *testing.T) {
	if len(facts) < 500 {
		t.Fatalf("only %d facts were generated", len(facts))
	}
	var source strings.Builder
	source.WriteString("#include <stddef.h>\n#include <vulkan/vulkan_core.h>\n")
	for _, f := range facts {
		fmt.Fprintf(&source, "_Static_assert(%s == %d, \"Go has %[2]d for %[1]s\");\n", f.expression, f.value)
	}
	compiler := exec.Command("cc", "-std=c11", "-fsyntax-only", "-x", "c", "-")
	compiler.Stdin = strings.NewReader(source.String())
	if output, err := compiler.CombinedOutput(); err != nil {
		t.Fatalf("cc (with the headers of libvulkan-dev): %v\n%s", err, output)
	}
}

func TestResultString(t *testing.T) {
	for result, want := range map[Result]string{ErrorDeviceLost: "VK_ERROR_DEVICE_LOST", -77: "VkResult -77"} {
		if got := result.String(); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
