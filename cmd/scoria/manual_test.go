package main

import (
	"math"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/scoria/scoria/internal/reference/scansim"
	"github.com/scoria/scoria/internal/testkit/gputest"
)

func readPage(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile("../../" + path)
	gputest.Check(t, err)
	return string(text)
}

// runSessions runs the commands in a page's console blocks. Each must print the lines beneath it, where … stands for
// any text. It returns what they all printed, in order.
func runSessions(t *testing.T, page string) (printed []string) {
	t.Helper()
	for _, block := range regexp.MustCompile("(?s)```console\n(.*?)```").FindAllStringSubmatch(page, -1) {
		for line := range strings.Lines(block[1]) {
			if command, ok := strings.CutPrefix(line, "$ "); ok {
				stdout, stderr := scoria(t, 0, strings.Fields(command)[1:]...)
				printed = append(printed, stdout+stderr)
				continue
			}
			pattern := strings.ReplaceAll(regexp.QuoteMeta(strings.TrimSpace(line)), "…", ".*")
			if last := printed[len(printed)-1]; !regexp.MustCompile(pattern).MatchString(last) {
				t.Errorf("the page shows %q, but the command printed:\n%s", line, last)
			}
		}
	}
	return printed
}

// errorOfRows compares a volume of the simulated scan with its truth, away from the edges of the grains.
func errorOfRows(t *testing.T, path string, firstRow int) float64 {
	t.Helper()
	setup := scansim.Flawed().Setup
	volume, shape := loadArray[float32](t, path)
	var wrong, whole float64
	for i, got := range volume {
		x := float64(i%shape[2]) - float64(shape[2]-1)/2
		y := float64(i/shape[2]%shape[1]) - float64(shape[1]-1)/2
		z := float64(firstRow+i/shape[2]/shape[1]) - float64(setup.Rows-1)/2
		want, fromEdge := setup.Object.Density, setup.Object.Radius-math.Hypot(x, y)
		for _, s := range setup.Object.Spheres {
			depth := s.Radius - math.Hypot(math.Hypot(x-s.X, y-s.Y), z-s.Z)
			fromEdge = min(fromEdge, math.Abs(depth))
			if depth > 0 {
				want += s.Density
			}
		}
		if fromEdge > 2 {
			wrong += (float64(got) - want) * (float64(got) - want)
			whole += want * want
		}
	}
	return math.Sqrt(wrong / whole)
}

func TestTheScanTutorialRunsAndMendsItsScan(t *testing.T) {
	page := readPage(t, "docs/tutorials/scan.md")
	inNewFolder(t)
	printed := runSessions(t, page)
	for _, text := range printed[2:] {
		if strings.Contains(text, "Warning") {
			t.Errorf("a mended run warns:\n%s", text)
		}
	}
	flawed, mended := errorOfRows(t, "first.h5", 22), errorOfRows(t, "second.h5", 22)
	const photonNoise = 0.08
	if mended > photonNoise || flawed < 2*photonNoise {
		t.Errorf("the slices are off by %.2f and, mended, by %.2f; the noise alone gives under %g", flawed, mended, photonNoise)
	}
}

// The README's commands follow make demo, whose scan they read. They run here on a few of its rows.
func TestTheCommandsOfTheDemoAndTheREADMERun(t *testing.T) {
	commands := regexp.MustCompile(`(?m)^\s*bin/scoria ((?:simulate|recon) [^#\n]*)`)
	lines := commands.FindAllStringSubmatch(readPage(t, "Makefile")+readPage(t, "README.md"), -1)
	if len(lines) < 4 {
		t.Fatalf("found only the commands %q", lines)
	}
	inNewFolder(t)
	gputest.Check(t, os.Mkdir("out", 0o777))
	for _, line := range lines {
		args := strings.Fields(line[1])
		if args[0] == "recon" {
			args = append(args, "--rows", "23:25")
		}
		scoria(t, 0, args...)
	}
}

func TestSimulateKeepsAnExistingFile(t *testing.T) {
	inNewFolder(t)
	saveText(t, "scan.h5", "a real scan")
	wantRefusal(t, exitFailure, []string{"simulate", "-o", "scan.h5"}, "already exists", "--force")
	if text, _ := os.ReadFile("scan.h5"); string(text) != "a real scan" {
		t.Errorf("the file now has %d bytes", len(text))
	}
}
