package spirv

import (
	"bytes"
	"encoding/binary"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"slices"
	"testing"
)

var everyEdit = Edits{
	Aliased: []uint32{0, 1}, PreserveNaN: true, PreciseAsFMA: true, LoopAlarm: true, SkipIdleLanes: true,
}

// rewritten makes the edits, has spirv-val judge the result, and parses it.
func rewritten(t *testing.T, code []byte, edits Edits) *Module {
	t.Helper()
	m, err := Parse(code)
	if err != nil {
		t.Fatal(err)
	}
	words := m.Rewrite(edits)
	if !slices.Equal(words, m.Rewrite(edits)) {
		t.Error("rewriting changed the module that it read")
	}
	code, _ = binary.Append(nil, binary.LittleEndian, words)
	validate := exec.CommandContext(t.Context(), "spirv-val", "--target-env", "vulkan1.1", "-")
	validate.Stdin = bytes.NewReader(code)
	if output, err := validate.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	if m, err = Parse(code); err != nil {
		t.Fatal(err)
	}
	return m
}

func TestEveryBuiltInShaderTakesEveryEdit(t *testing.T) {
	paths, _ := filepath.Glob("../../../shaders/*/*.spv")
	if len(paths) == 0 {
		t.Fatal("no shaders")
	}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			code, err := os.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			for _, in := range rewritten(t, code, everyEdit).instructions {
				if in.op >= opSpecConstantTrue && in.op <= opSpecConstantOp {
					t.Errorf("constant %d is not plain: %v", in.operand(1), in)
				}
			}
		})
	}
}

func TestFrozenConstantsKeepTheirValues(t *testing.T) {
	m := rewritten(t, module(t, "rich"), Edits{Constants: map[uint32]uint64{0: 32, 1: 6, 4: 1}})
	want := Footprint{[3]int{32, 2, 1}, 16*292 + 4*7, []int{0, 4, 48, 0}}
	if got, err := m.Specialize(nil); err != nil || !reflect.DeepEqual(got, want) || len(m.Constants) > 0 {
		t.Errorf("got %+v (%v) and constants %v, want %+v and none", got, err, m.Constants, want)
	}
}

func TestABindingDeclaredTwiceIsAliasedIfWritten(t *testing.T) {
	m := rewritten(t, module(t, "twice"), Edits{})
	for _, b := range m.Bindings {
		for _, variable := range b.variables {
			if aliased := m.decorated(whole(variable), decorationAliased); aliased != b.Writes {
				t.Errorf("%s: aliased is %v", b.Name, aliased)
			}
		}
	}
}
