//go:build compilers

package compilers

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/internal/testkit/gputest"
)

// toMetal translates a kernel as MoltenVK does.
func toMetal(t *testing.T, k kernel) string {
	t.Helper()
	var messages bytes.Buffer
	command := onShim("ga102", "spirv-cross", "--msl", "--msl-version", "30000", "-") // for its loader
	command.Stdin, command.Stderr = bytes.NewReader(k.SPIRV), &messages
	source, err := command.Output()
	if err != nil || !bytes.Contains(source, []byte("kernel void")) {
		t.Errorf("%s, for %s, does not translate: %v\n%s", k.Name, k.Job, err, &messages)
	}
	if bytes.Contains(source, []byte("SPIRV_CROSS_CONSTANT_ID")) {
		t.Errorf("%s, for %s, sizes an array by a macro, which MoltenVK before 1.3 leaves at its default", k.Name, k.Job)
	}
	return string(source)
}

var (
	call     = regexp.MustCompile(`(\w+)(?:<[^()]*>)?\(`)
	loopHead = regexp.MustCompile(`^(for|while) \(|^do$`)
)

// metalFaults finds the lines in loops that call a function which Metal may not optimise, directly or through others.
// Those come from GLSL's precise. It relies on spirv-cross's layout: a statement or a brace to a line, and each function
// before its callers.
func metalFaults(source string) (faults []string) {
	unoptimised := map[string]bool{}
	var function string
	var blocks []bool // whether each open one is a loop
	var isHelper, opensLoop bool
	for line := range strings.Lines(source) {
		line = strings.TrimSpace(line)
		calls := call.FindAllStringSubmatch(line, -1)
		switch {
		case line == "{":
			blocks = append(blocks, opensLoop)
			continue
		case strings.HasPrefix(line, "}") && len(blocks) > 0:
			opensLoop, blocks = blocks[len(blocks)-1], blocks[:len(blocks)-1] // a do's condition is in the loop
		case len(blocks) == 0 && len(calls) > 0:
			function, isHelper = calls[0][1], strings.Contains(line, "optnone")
			unoptimised[function] = unoptimised[function] || isHelper
			opensLoop = false
			continue
		default:
			opensLoop = loopHead.MatchString(line)
		}
		if !isHelper && slices.ContainsFunc(calls, func(c []string) bool { return unoptimised[c[1]] }) {
			unoptimised[function] = true
			if opensLoop || slices.Contains(blocks, true) {
				faults = append(faults, "an unoptimised call in a loop of "+function+": "+line)
			}
		}
	}
	return faults
}

func TestPreciseIsFoundInLoopsOnly(t *testing.T) {
	for body, want := range map[string]int{
		"for (int i = 0; i < n; i++) { precise float y = x * x + x; x = y; }": 1,
		"for (int i = 0; i < n; i++) { if (x > 0) { x = outer(x); } }":        1,
		"do { x++; } while (inner(x) < n);":                                   1,
		"for (int i = 0; i < n; i++) { x = x * x + x; } x = outer(x);":        0,
	} {
		dir := t.TempDir()
		source, module := filepath.Join(dir, "a.comp"), filepath.Join(dir, "a.spv")
		gputest.Check(t, os.WriteFile(source, []byte(`#version 450
			layout(binding = 0) buffer Data { int n; float x; };
			float inner(float a) { precise float b = a * a + a; return b; }
			float outer(float a) { return inner(a) / a; }
			void main() { `+body+` }`), 0o666))
		gputest.Check(t, exec.Command("glslangValidator", "-V", source, "-o", module).Run())
		code, err := os.ReadFile(module)
		gputest.Check(t, err)
		if got := metalFaults(toMetal(t, kernel{body, engine.CompiledKernel{SPIRV: code}})); len(got) != want {
			t.Errorf("%s: found %q, want %d", body, got, want)
		}
	}
}
