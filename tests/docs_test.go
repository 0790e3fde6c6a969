package tests

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/scoria/scoria/internal/testkit/gputest"
)

// codeBlock returns the first fenced block of a language in a page.
func codeBlock(t *testing.T, page, language string) string {
	t.Helper()
	text, err := os.ReadFile(page)
	gputest.Check(t, err)
	block := regexp.MustCompile("(?s)```" + language + "\n(.*?)```").FindSubmatch(text)
	if block == nil {
		t.Fatalf("%s has no block of %s", page, language)
	}
	return string(block[1])
}

func TestTheKernelGuideWorksInAnotherModuleWithoutCgo(t *testing.T) {
	root, err := filepath.Abs("..")
	gputest.Check(t, err)
	sums, err := os.ReadFile("../go.sum")
	gputest.Check(t, err)
	dir := t.TempDir()
	for name, text := range map[string]string{
		"gain.comp": codeBlock(t, "../docs/kernels.md", "glsl"),
		"main.go":   codeBlock(t, "../docs/kernels.md", "go"),
		"go.sum":    string(sums),
		"go.mod": fmt.Sprintf("module user\n\ngo 1.26.0\n\nrequire %s v0.0.0\n\nreplace %[1]s => %q\n",
			"github.com/scoria/scoria", root),
	} {
		gputest.Check(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o666))
	}
	var output []byte
	for _, verb := range []string{"generate", "run"} {
		command := exec.Command("go", verb, ".")
		command.Dir, command.Env = dir, append(os.Environ(), "CGO_ENABLED=0", "GOFLAGS=-mod=mod -buildvcs=false")
		if output, err = command.CombinedOutput(); err != nil {
			t.Fatalf("go %s: %v\n%s", verb, err, output)
		}
	}
	if !strings.Contains(string(output), "[10 20 30] <nil>") {
		t.Errorf("the program printed %q", output)
	}
}
