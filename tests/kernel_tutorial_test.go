package tests

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/scoria/scoria/internal/testkit/gputest"
)

// The page's commands run as they are written, in a module of their own. Each of its files is saved under the name
// that the text gives it.
func TestTheKernelTutorialInTheDocs(t *testing.T) {
	page, err := os.ReadFile("../docs/tutorials/kernel.md")
	gputest.Check(t, err)
	root, err := filepath.Abs("..")
	gputest.Check(t, err)
	find := func(pattern string, count int) [][]string {
		t.Helper()
		matches := regexp.MustCompile("(?s)"+pattern+"\n(.*?)```").FindAllStringSubmatch(string(page), -1)
		if len(matches) != count {
			t.Fatalf("%d blocks after %q, want %d", len(matches), pattern, count)
		}
		return matches
	}
	scripts, printed := find("```sh", 2), find("```text", 2)
	shell := func(dir, script string) string {
		command := exec.Command("bash", "-e", "-c", script)
		command.Dir, command.Env = dir, append(os.Environ(), "SCORIA="+root, "GOFLAGS=-buildvcs=false")
		output, _ := command.CombinedOutput() // what it prints is the test
		return string(output)
	}
	wantOutput := func(got, want string) {
		t.Helper()
		if !strings.Contains(got, want) {
			t.Fatalf("got\n%s\nwant\n%s", got, want)
		}
	}

	home := t.TempDir()
	wantOutput(shell(home, scripts[0][1]), "creating new go.mod")
	dir := filepath.Join(home, "vignette")
	save := func(name, text string) { gputest.Check(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o666)) }
	files := map[string]string{}
	for _, block := range find("Save this as `([\\w.]+)`:\n\n```\\w+", 4) {
		files[block[1]] = block[2]
		save(block[1], block[2])
	}
	wantOutput(shell(dir, scripts[1][1]), printed[0][1])

	save("main.go", strings.Replace(files["main.go"], "RGBA8Unorm, height", "RGBA16Float, height", 1))
	wantOutput(shell(dir, "go run ."), printed[1][1])

	// Under this path the module may import the renderer, which is internal.
	renderer, err := os.ReadFile("testdata/effect_test.go")
	gputest.Check(t, err)
	save("effect_test.go", string(renderer))
	wantOutput(shell(dir, "go mod edit -module github.com/scoria/scoria/vignette; go test -vet=off"), "PASS\nok")
}
