//go:build cgo && linux

package main

import (
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/scoria/scoria/internal/testkit/gputest"
)

func TestMain(m *testing.M) { gputest.Main(m) }

func output(t *testing.T, name string, args ...string) string {
	t.Helper()
	text, err := exec.CommandContext(t.Context(), name, args...).CombinedOutput()
	if err != nil {
		t.Fatalf("%s %q: %v\n%s", name, args, err, text)
	}
	return string(text)
}

func TestCPrograms(t *testing.T) {
	dir := t.TempDir()
	output(t, "go", "build", "-buildmode=c-shared", "-trimpath", "-o", filepath.Join(dir, "libscoria.so"), ".")
	for source, want := range map[string]string{
		"../../examples/c/disc.c": "density 1.00\nerror 1: the sinogram has shape [128 128], want [180 128] or a stack of those\n",
		"testdata/misuse.c":       "done\n",
	} {
		program := filepath.Join(dir, "program")
		output(t, "cc", source, "-std=c99", "-Wall", "-Werror", "-I.", "-L"+dir, "-lscoria", "-lm", "-Wl,-rpath,"+dir, "-o", program)
		for _, driver := range gputest.Drivers {
			t.Setenv("SCORIA_DEVICE", driver)
			if got := output(t, program); got != want {
				t.Errorf("%s on %s printed:\n%s", source, driver, got)
			}
		}
	}
}

func TestAPanicBecomesAnError(t *testing.T) {
	const internalError = 10
	if status := guard(func() error { panic("broken") }); status != internalError {
		t.Errorf("status %d", status)
	}
}
