package spirv

import (
	"encoding/binary"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"
)

func module(t testing.TB, name string) []byte {
	code, err := os.ReadFile("testdata/" + name + ".spv")
	if err != nil {
		t.Fatal(err)
	}
	return code
}

func TestReflection(t *testing.T) {
	m, err := Parse(module(t, "rich"))
	if err != nil {
		t.Fatal(err)
	}
	equal := func(what string, got, want any) {
		t.Helper()
		if !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %+v, want %+v", what, got, want)
		}
	}
	bindings := slices.Clone(m.Bindings)
	for i := range bindings {
		bindings[i].variables, bindings[i].blocks = nil, nil
	}
	equal("bindings", bindings, []Binding{
		{Name: "src", Number: 0, Reads: true, Element: Other},
		{Name: "counters", Number: 1, Reads: true, Writes: true, Element: Int32},
		{Name: "tints", Number: 2, Uniform: true, Reads: true, Element: Float32},
		{Name: "dst", Number: 5, Writes: true, Element: Float32},
	})
	equal("push constants", m.Push, []Field{{"count", Uint32, 0}, {"centre", Float32, 8}, {"centre", Float32, 12}})
	equal("constants", m.Constants, map[uint32]Scalar{0: Uint32, 1: Int32, 4: Bool})
	equal("the rest", []any{m.EntryPoint, m.PushBytes, m.UsesNumWorkgroups, m.Capabilities}, []any{"main", 16, true, []uint32{1}})

	defaults, err := m.Specialize(nil)
	equal("defaults", []any{defaults, err}, []any{Footprint{[3]int{8, 2, 1}, 16*25 + 4*3, []int{0, 4, 48, 0}}, nil})
	set, err := m.Specialize(map[uint32]uint64{0: 32, 1: 6, 4: 1})
	equal("specialized", []any{set, err}, []any{Footprint{[3]int{32, 2, 1}, 16*292 + 4*7, []int{0, 4, 48, 0}}, nil})
}

func TestReflectionOfImages(t *testing.T) {
	m, err := Parse(module(t, "image"))
	if err != nil {
		t.Fatal(err)
	}
	for i, want := range []Binding{
		{Name: "picture", Number: 0, Writes: true, Element: Float32, Image: &Image{Axes: 2, Storage: true, Format: "r32f"}},
		{Name: "labels", Number: 1, Reads: true, Element: Uint32, Image: &Image{Axes: 3, HasSampler: true}},
		{Name: "plain", Number: 2, Reads: true, Element: Float32, Image: &Image{Axes: 2}},
		{Name: "field", Number: 3, Reads: true, Element: Int32, Image: &Image{Axes: 3, Storage: true, Format: "rgba16i"}},
	} {
		got := m.Bindings[i]
		got.variables = nil
		if !reflect.DeepEqual(got, want) {
			t.Errorf("got %+v of %+v, want %+v of %+v", got, got.Image, want, want.Image)
		}
	}
}

func TestSizesCountPadding(t *testing.T) {
	m, err := Parse(module(t, "padded"))
	if err != nil {
		t.Fatal(err)
	}
	want := Footprint{[3]int{1, 1, 1}, 10*16 + 3*32 + 3*16, []int{2*16 + 12, 48 + 2*16 + 8}}
	if got, err := m.Specialize(nil); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v (%v), want %+v", got, err, want)
	}
}

func TestEveryTruncationIsAnError(t *testing.T) {
	code := module(t, "rich")
	for length := range code {
		if _, err := Parse(code[:length]); err == nil {
			t.Fatalf("the first %d of %d bytes parse", length, len(code))
		}
	}
}

func TestRefusals(t *testing.T) {
	// with sets one operand of the first instruction that starts with the given words.
	with := func(name string, op uint16, match map[int]uint32, operand int, value uint32) []byte {
		code := module(t, name)
		word := func(at int) uint32 { return binary.LittleEndian.Uint32(code[4*at:]) }
		for at := headerWords; ; at += int(word(at) >> 16) {
			found := uint16(word(at)) == op
			for i, want := range match {
				found = found && word(at+1+i) == want
			}
			if found {
				binary.LittleEndian.PutUint32(code[4*(at+1+operand):], value)
				return code
			}
		}
	}
	newer := module(t, "rich")
	newer[5] = 6
	for want, code := range map[string][]byte{
		"not a compute shader":        with("rich", opEntryPoint, nil, 0, 4),
		"descriptor set 2, want 0":    with("rich", opDecorate, map[int]uint32{1: decorationDescriptorSet}, 2, 2),
		"not a plain 2-D or 3-D":      with("image", opTypeImage, nil, 4, 1),
		"binding 0 is declared twice": with("image", opDecorate, map[int]uint32{1: decorationBinding, 2: 1}, 2, 0),
		"version 1.6, at most 1.3":    newer,
		"not SPIR-V":                  []byte("void main() {}"),
	} {
		if _, err := Parse(code); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestOperate(t *testing.T) {
	const minusSeven = ^uint32(6)
	for op, want := range map[uint32]int32{
		126: 7, 128: -4, 130: -10, 132: -21, 134: 1431655763, 135: -2, 137: 0, 138: -1, 139: 2, 168: 0, 169: 3,
		170: 0, 171: 1, 172: 1, 173: 0, 174: 1, 175: 0, 176: 0, 177: 1, 178: 0, 179: 1,
		194: 1<<29 - 1, 195: -1, 196: -56, 197: -5, 198: -6, 199: 1, 200: 6,
	} {
		if got, ok := operate(op, minusSeven, 3, 9); !ok || int32(got) != want {
			t.Errorf("opcode %d on -7 and 3: got %d, want %d", op, int32(got), want)
		}
	}
}

// FuzzParse holds that no input panics or hangs, and that what parses can be used without a range check.
func FuzzParse(f *testing.F) {
	f.Add(module(f, "rich"), uint32(5))
	f.Add(module(f, "image"), uint32(0))
	f.Fuzz(func(t *testing.T, code []byte, constant uint32) {
		m, err := Parse(code)
		if err != nil {
			return
		}
		for _, field := range m.Push {
			if field.Offset < 0 || field.Offset+field.Type.Size() > m.PushBytes || m.PushBytes > maxPushBytes {
				t.Errorf("field %+v is outside %d bytes", field, m.PushBytes)
			}
		}
		footprint, err := m.Specialize(map[uint32]uint64{0: uint64(constant), 1: uint64(constant)})
		if err == nil && (len(footprint.MinBytes) != len(m.Bindings) || footprint.SharedBytes < 0) {
			t.Errorf("footprint %+v for %d bindings", footprint, len(m.Bindings))
		}
		m.Rewrite(everyEdit)
	})
}
