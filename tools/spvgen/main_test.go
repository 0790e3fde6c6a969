package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestCommittedModulesAreFresh(t *testing.T) {
	if err := update("../..", true); err != nil {
		t.Fatal(err)
	}
}

func TestCheckFindsStaleModules(t *testing.T) {
	dir := t.TempDir()
	write := func(name, text string) {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	expect := func(checkOnly bool, problem string) {
		t.Helper()
		err := update(dir, checkOnly)
		if (err == nil) != (problem == "") || err != nil && !strings.Contains(err.Error(), problem) {
			t.Fatalf("got %v, want %q", err, problem)
		}
	}
	write("a.comp", "#version 450\n#extension GL_GOOGLE_include_directive : require\n#include \"b.glsl\"\n")
	write("b.glsl", "void main() {}\n")
	expect(true, "stale")
	expect(false, "")
	expect(true, "")

	write("b.glsl", "void main() { barrier(); }\n")
	expect(true, "stale")
	write("b.glsl", "void main() { mistake(); }\n")
	expect(false, "mistake")

	write("b.glsl", "void main() {}\n")
	write("a.vert", "#version 450\nvoid main() {}\n")
	expect(true, "a.vert.spv is stale")
	expect(false, "")
	expect(true, "")

	write("orphan.spv", "")
	expect(true, "no source")
}
