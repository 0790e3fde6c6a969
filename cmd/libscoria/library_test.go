//go:build cgo && linux

package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/internal/catalog"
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
		"../../examples/c/disc.c":     "density 1.00\nerror 1: the sinogram has shape [128 128], want [180 128] or a stack of those\n",
		"../../examples/c/resident.c": "5.00 at frequency 0, and back to 1.00 ... 4.00\n",
		"../../examples/c/recon.c":    "density 1.0\n",
		"testdata/calls.c":            "done\n",
		"testdata/misuse.c":           "done\n",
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

// idlePlan notes that it was closed.
type idlePlan struct{ closed bool }

func (*idlePlan) Bytes() int { return 0 }
func (p *idlePlan) Close()   { p.closed = true }

func TestIdlePlansMakeRoomWhenMemoryRunsOut(t *testing.T) {
	d, plan := new(device), new(idlePlan)
	d.idle.MaxItems = 1
	d.idle.Put("", plan)
	gputest.Check(t, d.makingRoom(func() error {
		if !plan.closed {
			return engine.ErrOutOfMemory
		}
		return nil
	}))
}

func TestALostDeviceAdvisesTheOption(t *testing.T) {
	lost := fmt.Errorf("%w: lower Limits.SubmissionWork", engine.ErrDeviceLost)
	if message := inOwnTerms(lost); !strings.HasSuffix(message, "lower scoria_device_options.submission_work") {
		t.Error(message)
	}
}

func TestTheCatalogNumbersTypesAsTheHeaderDoes(t *testing.T) {
	header, err := os.ReadFile("scoria.h")
	gputest.Check(t, err)
	for element := catalog.Bool; element <= catalog.Complex128; element++ {
		want := fmt.Sprintf(`SCORIA_%s = %d\b`, strings.ToUpper(element.String()), element)
		if !regexp.MustCompile(want).Match(header) {
			t.Errorf("scoria.h lacks %s", want)
		}
	}
}
