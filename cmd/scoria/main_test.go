package main

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/scoria/scoria/internal/files/arrayfile"
	"github.com/scoria/scoria/internal/testkit/gputest"
)

// asProgram makes the test binary act as scoria, for tests that need a process of its own.
const asProgram = "SCORIA_TEST_AS_PROGRAM"

func TestMain(m *testing.M) {
	if os.Getenv(asProgram) != "" {
		main()
	}
	gputest.Main(m)
}

// scoria runs a command line, and ends the test unless it has the wanted exit status.
func scoria(t *testing.T, status int, args ...string) (stdout, stderr string) {
	t.Helper()
	var out, messages bytes.Buffer
	if got := run(t.Context(), args, &out, &messages); got != status {
		t.Fatalf("scoria %q: exit %d, want %d\n%s%s", args, got, status, &out, &messages)
	}
	return out.String(), messages.String()
}

// summaryOf runs a command line with --json, which must succeed and print one value.
func summaryOf[T any](t *testing.T, args ...string) (summary T) {
	t.Helper()
	stdout, _ := scoria(t, 0, append(args, "--json")...)
	gputest.Check(t, json.Unmarshal([]byte(stdout), &summary))
	return summary
}

// wantRefusal checks that a command line fails, says why, and leaves the working folder as it was.
func wantRefusal(t *testing.T, status int, args []string, parts ...string) {
	t.Helper()
	before, _ := os.ReadDir(".")
	stdout, stderr := scoria(t, status, args...)
	for _, part := range parts {
		if !strings.Contains(stderr, part) {
			t.Errorf("scoria %q: message %q lacks %q", args, stderr, part)
		}
	}
	if after, _ := os.ReadDir("."); len(after) != len(before) || stdout != "" {
		t.Errorf("scoria %q: files went from %v to %v, and stdout is %q", args, before, after, stdout)
	}
}

// inNewFolder moves the test to an empty working folder.
func inNewFolder(t *testing.T) { t.Chdir(t.TempDir()) }

func saveArray[T arrayfile.Number](t testing.TB, path string, data []T, shape ...int) string {
	t.Helper()
	gputest.Check(t, arrayfile.Write(path, data, shape, arrayfile.CreateOptions{Force: true}))
	return path
}

func loadArray[T arrayfile.Number](t *testing.T, path ...string) (data []T, shape []int) {
	t.Helper()
	data, shape, err := arrayfile.ReadFile[T](filepath.Join(path...))
	gputest.Check(t, err)
	return data, shape
}
