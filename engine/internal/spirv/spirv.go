// Package spirv reads from a SPIR-V compute module what is needed to call it safely: its bindings,
// push constants, specialization constants, group size and shared memory. It also rewrites a module for a driver.
//
// It checks structure, not meaning: full validation is spirv-val's job. Any input is safe to parse.
package spirv

//go:generate go run ../../../tools/spvgen testdata

// Scalar is the type of a number in a shader.
type Scalar uint8

// Other stands for a mix of types, or for one that has no constant of its own.
const (
	Other Scalar = iota
	Bool
	Int32
	Uint32
	Float32
	Int64
	Uint64
	Float64
)

// String returns the GLSL name.
func (s Scalar) String() string {
	return [...]string{"mixed", "bool", "int", "uint", "float", "int64_t", "uint64_t", "double"}[s]
}

// Size returns the bytes that a push or specialization constant of this type takes.
func (s Scalar) Size() int {
	if s >= Int64 {
		return 8
	}
	return 4
}

// Binding is a buffer or an image in descriptor set 0.
type Binding struct {
	Name    string
	Number  uint32
	Uniform bool   // a uniform buffer, not a storage buffer
	Reads   bool   // not marked writeonly
	Writes  bool   // not marked readonly
	Element Scalar // Other unless all its numbers have one type
	Image   *Image // nil for a buffer

	variables []uint32 // one for each declaration
	blocks    []uint32 // and its struct type
}

// Field is one number in the push-constant block. A vector or array gives one Field per component.
type Field struct {
	Member string // the block member that holds it; "" in a stripped module
	Type   Scalar
	Offset int
}

// Module is a parsed compute shader. It is immutable.
type Module struct {
	EntryPoint   string
	Capabilities []uint32
	Bindings     []Binding // by rising number
	Push         []Field   // in order of declaration
	PushBytes    int
	Constants    map[uint32]Scalar // specialization constants by constant_id

	UsesNumWorkgroups bool
	HasLoops          bool
	// Whether atomicAdd is used on a float in a buffer, and on one in shared memory. Both have one capability.
	AddsToBufferFloats, AddsToSharedFloats bool

	header       []uint32
	instructions []instruction
	definitions  map[uint32]instruction
	decorations  map[target]map[uint32]uint32
	names        map[target]string
	groupSize    [3]uint32
	groupSizeID  uint32   // a constant that overrides groupSize
	shared       []uint32 // the types of the shared variables
}

type instruction struct {
	op       uint16
	operands []uint32
}

// operand reads as 0 past the end, which no id equals, so short instructions fail as bad references.
func (i instruction) operand(n int) uint32 {
	if n < len(i.operands) {
		return i.operands[n]
	}
	return 0
}

func (i instruction) from(n int) []uint32 { return i.operands[min(n, len(i.operands)):] }

// target is an id, or a member of a struct type.
type target struct{ id, member uint32 }

func whole(id uint32) target { return target{id, ^uint32(0)} }

func (m *Module) decoration(t target, kind uint32) (value uint32, ok bool) {
	value, ok = m.decorations[t][kind]
	return value, ok
}

func (m *Module) decorated(t target, kind uint32) bool {
	_, ok := m.decoration(t, kind)
	return ok
}
