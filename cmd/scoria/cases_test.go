package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/scoria/scoria/internal/files/arrayfile"
	"github.com/scoria/scoria/internal/testkit/gputest"
	"github.com/scoria/scoria/internal/testkit/shareddata"
)

// passingCases are patterns of the folders of simulated scans that must pass.
var passingCases = []string{"input-*", "scan-*", "geometry-*"}

// A caseRun is a command line, and what it must give. It is one of the runs in a folder's case.json.
type caseRun struct {
	// Args are run in the folder, with -o and --json added.
	Args []string
	// Truth names an array. The output must come within the relative L2 error Tolerance of it, inside Radius pixels of
	// the slice's middle; 0 is everywhere. Plain is the error of a plain method, for comparison.
	Truth                    string
	Tolerance, Radius, Plain float64
	// Summary gives a value and its slack for keys of --json.
	Summary map[string][2]float64
	// Warns must be part of a warning. Quiet forbids any.
	Warns string
	Quiet bool
	// OrRefuses lets the run exit with status 1 instead, if this is in its message.
	OrRefuses string `json:"or_refuses"`
}

func TestSimulatedScans(t *testing.T) {
	root := shareddata.Dir(t, "scans")
	for _, pattern := range passingCases {
		folders, _ := filepath.Glob(filepath.Join(root, pattern))
		if len(folders) == 0 {
			t.Errorf("no case is named %s", pattern)
		}
		for _, folder := range folders {
			for i, r := range readCase(t, folder) {
				t.Run(fmt.Sprint(filepath.Base(folder), "/", i), func(t *testing.T) {
					t.Chdir(folder)
					r.check(t)
				})
			}
		}
	}
}

func readCase(t *testing.T, folder string) []caseRun {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(folder, "case.json"))
	gputest.Check(t, err)
	var c struct {
		About string
		Runs  []caseRun
	}
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.DisallowUnknownFields() // a demand that is not understood must not pass
	gputest.Check(t, decoder.Decode(&c))
	return c.Runs
}

// check runs the command line in the working folder.
func (r caseRun) check(t *testing.T) {
	t.Helper()
	output := filepath.Join(t.TempDir(), "out.npy")
	var stdout, stderr bytes.Buffer
	status := run(t.Context(), slices.Concat(r.Args, []string{"-o", output, "--json"}), &stdout, &stderr)
	if status == exitFailure && r.OrRefuses != "" && strings.Contains(stderr.String(), r.OrRefuses) {
		return
	}
	if status != 0 {
		t.Fatalf("scoria %q: exit %d\n%s", r.Args, status, &stderr)
	}

	warnings := slices.DeleteFunc(strings.Split(stderr.String(), "\n"), func(line string) bool {
		return !strings.Contains(line, "Warning")
	})
	if !strings.Contains(strings.Join(warnings, "\n"), r.Warns) {
		t.Errorf("no warning has %q:\n%s", r.Warns, &stderr)
	}
	if r.Quiet && len(warnings) > 0 {
		t.Errorf("needless warnings: %q", warnings)
	}

	var summary map[string]any
	gputest.Check(t, json.Unmarshal(stdout.Bytes(), &summary))
	for key, want := range r.Summary {
		if got, ok := summary[key].(float64); !ok || math.Abs(got-want[0]) > want[1] {
			t.Errorf("%s is %v, want %v ± %v", key, summary[key], want[0], want[1])
		}
	}

	if r.Truth == "" {
		return
	}
	e := errorWithin(t, output, r.Truth, r.Radius)
	t.Logf("error %.3g; a plain method's is %.3g", e, r.Plain)
	if !(e <= r.Tolerance) {
		t.Errorf("relative error %.3g, at most %g", e, r.Tolerance)
	}
}

// errorWithin returns a volume's relative L2 error within radius of the middle of each slice, or everywhere if that is 0.
func errorWithin(t *testing.T, path, truthPath string, radius float64) float64 {
	t.Helper()
	got, gotShape := loadArray[float64](t, path)
	truth, shape := loadArray[float64](t, truthPath)
	squeeze := func(shape []int) []int {
		return slices.DeleteFunc(slices.Clone(shape), func(size int) bool { return size == 1 })
	}
	if !slices.Equal(squeeze(gotShape), squeeze(shape)) {
		t.Fatalf("shape %s, want %s", arrayfile.FormatShape(gotShape), arrayfile.FormatShape(shape))
	}
	height, width := shape[len(shape)-2], shape[len(shape)-1]
	var off, whole float64
	for i, want := range truth {
		y, x := float64(i/width%height)-float64(height-1)/2, float64(i%width)-float64(width-1)/2
		if radius == 0 || math.Hypot(y, x) <= radius {
			off += (got[i] - want) * (got[i] - want)
			whole += want * want
		}
	}
	return math.Sqrt(off / whole)
}
