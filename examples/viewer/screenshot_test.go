package main

import (
	"bufio"
	"bytes"
	"context"
	"flag"
	"image/png"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/scoria/scoria/internal/reference"
	"github.com/scoria/scoria/internal/testkit/gputest"
)

var screenshotPath = flag.String("png", "", "where to save the window")

func TestMain(m *testing.M) { gputest.Main(m) }

// start runs a program until the test ends, and returns its output, with standard error if merge is set.
func start(ctx context.Context, t *testing.T, merge bool, name string, args ...string) (*exec.Cmd, *bufio.Scanner) {
	t.Helper()
	command := exec.CommandContext(ctx, name, args...)
	command.Cancel = func() error { return command.Process.Signal(syscall.SIGTERM) }
	output, err := command.StdoutPipe()
	gputest.Check(t, err)
	if merge {
		command.Stderr = command.Stdout
	}
	gputest.Check(t, command.Start())
	t.Cleanup(func() { _ = command.Wait() })
	return command, bufio.NewScanner(output)
}

func TestTheWindowShowsTheSliceAfterKeysAndAResize(t *testing.T) {
	ctx, cancel := context.WithTimeout(t.Context(), 3*time.Minute)
	defer cancel()
	call := func(name string, args ...string) []byte {
		t.Helper()
		output, err := exec.CommandContext(ctx, name, args...).Output()
		if err != nil {
			t.Fatalf("%s %q: %v", name, args, err)
		}
		return output
	}
	program := filepath.Join(t.TempDir(), "viewer")
	call("go", "build", "-o", program, ".")

	_, display := start(ctx, t, false, "Xvfb", "-displayfd", "1", "-screen", "0", "800x600x24", "-nolisten", "tcp")
	if !display.Scan() {
		t.Fatal("Xvfb did not start")
	}
	t.Setenv("DISPLAY", ":"+display.Text())
	t.Setenv("VK_ICD_FILENAMES", filepath.SplitList(os.Getenv("VK_ICD_FILENAMES"))[0])
	t.Setenv("VK_DRIVER_FILES", os.Getenv("VK_ICD_FILENAMES"))
	t.Setenv("XDG_RUNTIME_DIR", t.TempDir())
	t.Setenv("VK_INSTANCE_LAYERS", "VK_LAYER_KHRONOS_validation")
	t.Setenv("VK_LAYER_ENABLES", "VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT")
	viewer, lines := start(ctx, t, true, program)
	await := func(status string) {
		t.Helper()
		for lines.Scan() && lines.Text() != status {
			if strings.Contains(lines.Text(), "Validation") || strings.HasPrefix(lines.Text(), "viewer:") {
				t.Error(lines.Text())
			}
		}
		if lines.Text() != status {
			t.Fatalf("the viewer ended before it showed %q", status)
		}
	}

	await("axis 191.5, ram-lak, 384x384")
	window := strings.TrimSpace(string(call("xdotool", "search", "--name", "Scoria viewer")))
	call("xdotool", "windowfocus", "--sync", window, "key", "shift+Right", "Left", "Down", "Down", "Down")
	await("axis 196, hann, 384x384")
	call("xdotool", "windowsize", window, "250", "200")
	await("axis 196, hann, 250x200")
	call("xdotool", "windowsize", window, "500", "384")
	await("axis 196, hann, 500x384")
	screenshot := call("import", "-window", window, "png:-")
	call("xdotool", "key", "Escape")
	await("") // the end of its output
	gputest.Check(t, viewer.Wait())

	if *screenshotPath != "" {
		gputest.Check(t, os.WriteFile(*screenshotPath, screenshot, 0o666))
	}
	wantSlice(t, screenshot)
}

// wantSlice compares the middle of a window of 500x384 with a float64 reconstruction.
func wantSlice(t *testing.T, screenshot []byte) {
	picture, err := png.Decode(bytes.NewReader(screenshot))
	gputest.Check(t, err)
	g, sinogram, _ := load(nil)
	reconstruct := func(axis float64, filter string) []float64 {
		slice, _ := reference.CentredScan(g.Bins, g.Angles, axis, g.Bins, g.Bins).Backproject(reference.RampFilter(sinogram, g.Bins, filter, false))
		for i := range slice {
			if x, y := float64(i%g.Bins)-191.5, float64(i/g.Bins)-191.5; x*x+y*y > 192*192 {
				slice[i] = 0
			}
		}
		return slice
	}
	first := slices.Sorted(slices.Values(reconstruct(191.5, "ram-lak")))
	low, high := first[len(first)/1000], first[len(first)-1-len(first)/1000]
	for i, value := range reconstruct(196, "hann") {
		red, _, _, _ := picture.At((500-g.Bins)/2+i%g.Bins, i/g.Bins).RGBA()
		if off := float64(red>>8) - 255*min(max((value-low)/(high-low), 0), 1); off < -1 || off > 1 {
			t.Fatalf("pixel (%d, %d) is %.1f grey levels off", i%g.Bins, i/g.Bins, off)
		}
	}
}
