//go:build platforms

// Package platforms builds the program for other systems, and runs it under Wine and qemu.
// See make test-windows and make test-arm64.
package platforms

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/scoria/scoria/internal/files/arrayfile"
	"github.com/scoria/scoria/internal/reference/phantom"
	"github.com/scoria/scoria/internal/testkit/gputest"
)

func TestWindows(t *testing.T) {
	t.Setenv("WINEPREFIX", t.TempDir())
	testPlatform(t, platform{os: "windows", arch: "amd64", script: "on-wine.sh", program: "scoria.exe", separator: `\`})
}

func TestArm64(t *testing.T) {
	testPlatform(t, platform{os: "linux", arch: "arm64", script: "on-arm64.sh", program: "scoria", separator: "/"})
}

type platform struct {
	os, arch        string
	script, program string
	separator       string // of folders
}

var scan = phantom.Scan{Angles: 160, Rows: 5, Bins: 128}

// frames has a space and letters outside ASCII, which Windows passes as UTF-16.
const frames = "Zähne 歯"

func testPlatform(t *testing.T, p platform) {
	p.build(t)
	t.Chdir(t.TempDir())
	saveScan(t)
	recon := []string{"recon", frames + p.separator, "--flats", "flat.tif", "--darks", "dark.tif", "-o"}

	t.Run("version", func(t *testing.T) {
		if got := summaryOf[struct{ Platform string }](t, p, "version"); got.Platform != p.os+"/"+p.arch {
			t.Errorf("the program is for %s", got.Platform)
		}
	})
	t.Run("selftest", func(t *testing.T) {
		got := summaryOf[struct {
			Device, Driver string
			Checks         []struct{ Name, Result, Message string }
		}](t, p, "selftest")
		for _, check := range got.Checks {
			if check.Result != "pass" {
				t.Errorf("%+v", check)
			}
		}
		if len(got.Checks) == 0 {
			t.Error("no check was run")
		}
		t.Logf("%d checks on %s, %s", len(got.Checks), got.Device, got.Driver)
	})
	t.Run("recon to a file", func(t *testing.T) {
		gputest.Check(t, os.WriteFile("volume.tif", []byte("mine"), 0o666))
		_, err := p.run(append(recon, "volume.tif")...)
		if kept, _ := os.ReadFile("volume.tif"); err == nil || string(kept) != "mine" {
			t.Fatal("a file was replaced without --force")
		}
		got := summaryOf[struct{ Axis float64 }](t, p, append(recon, "volume.tif", "--force")...)
		if math.Abs(got.Axis-scan.Axis()) > 0.25 {
			t.Errorf("the axis is at %g, want %g", got.Axis, scan.Axis())
		}
		wantTruth(t, "volume.tif")
	})
	t.Run("recon to a folder, and resume", func(t *testing.T) {
		args := slices.Concat(recon, []string{"slices" + p.separator})
		summaryOf[struct{}](t, p, args...)
		written, _ := filepath.Glob("slices/*.tif")
		if len(written) != scan.Rows {
			t.Fatalf("the slices are %q, want %d", written, scan.Rows)
		}
		gputest.Check(t, os.Remove(written[2]))
		got := summaryOf[struct{ Written, Kept int }](t, p, append(args, "--resume")...)
		if got.Written != 1 || got.Kept != scan.Rows-1 {
			t.Errorf("%+v, want one slice written and the others kept", got)
		}
		wantTruth(t, "slices")
	})
	for _, pattern := range []string{"*.partial", "*/*.partial"} {
		if left, _ := filepath.Glob(pattern); len(left) > 0 {
			t.Errorf("%q were left behind", left)
		}
	}
}

// build compiles the program as a user would, and makes the paths absolute.
func (p *platform) build(t *testing.T) {
	var err error
	p.script, err = filepath.Abs("../../tools/" + p.script)
	gputest.Check(t, err)
	p.program = filepath.Join(t.TempDir(), p.program)
	build := exec.Command("go", "build", "-o", p.program, "../../cmd/scoria")
	build.Env = append(os.Environ(), "CGO_ENABLED=0", "GOOS="+p.os, "GOARCH="+p.arch)
	if output, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
}

func (p platform) run(args ...string) (stdout []byte, err error) {
	var messages bytes.Buffer
	command := exec.Command(p.script, append([]string{p.program}, args...)...)
	command.Stderr = &messages
	stdout, err = command.Output()
	if err != nil {
		err = fmt.Errorf("scoria %s: %w\n%s%s", strings.Join(args, " "), err, stdout, &messages)
	}
	return stdout, err
}

func summaryOf[T any](t *testing.T, p platform, args ...string) (summary T) {
	t.Helper()
	stdout, err := p.run(append(args, "--json")...)
	gputest.Check(t, err)
	gputest.Check(t, json.Unmarshal(stdout, &summary))
	return summary
}

func saveScan(t *testing.T) {
	save := func(path string, counts []uint16) {
		gputest.Check(t, arrayfile.Write(path, counts, []int{scan.Rows, scan.Bins}, arrayfile.CreateOptions{}))
	}
	save("flat.tif", scan.Flat())
	save("dark.tif", scan.Dark())
	gputest.Check(t, os.Mkdir(frames, 0o777))
	for i := range scan.Angles {
		save(fmt.Sprintf("%s/frame_%d.tif", frames, i), scan.Projection(i))
	}
}

func wantTruth(t *testing.T, path string) {
	t.Helper()
	volume, shape, err := arrayfile.ReadFile[float32](path)
	gputest.Check(t, err)
	if want := []int{scan.Rows, scan.Bins, scan.Bins}; !slices.Equal(shape, want) {
		t.Fatalf("the shape is %v, want %v", shape, want)
	}
	worst, area := 0.0, scan.Bins*scan.Bins
	for row := range scan.Rows {
		worst = max(worst, scan.Error(row, volume[row*area:][:area]))
	}
	t.Logf("the worst slice is %.2f%% from the truth", 100*worst)
	if !(worst <= phantom.ScanTolerance) {
		t.Errorf("want at most %g%%", 100*phantom.ScanTolerance)
	}
}
