package spirv

import (
	"encoding/binary"
	"slices"
)

// section is a part of a module, in the order of the specification's section 2.4.
type section int

const (
	capabilities section = iota
	extensions
	imports
	entryPoints // after the memory model
	executionModes
	debugNames
	annotations
	globals // types, constants and variables
	functions
)

// sectionOf returns the first section that may hold an opcode.
func sectionOf(op uint16) section {
	switch {
	case op == opCapability:
		return capabilities
	case op == opExtension:
		return extensions
	case op == opExtInstImport:
		return imports
	case op == opMemoryModel, op == opEntryPoint:
		return entryPoints
	case op == opExecutionMode, op == opExecutionModeID:
		return executionModes
	case op >= opSourceContinued && op <= opString, op == opModuleProcessed:
		return debugNames
	case op >= opDecorate && op <= opGroupMemberDecorate,
		op == opDecorateID, op == opDecorateString, op == opMemberDecorateString:
		return annotations
	case op == opFunction:
		return functions
	}
	return globals
}

// editor is a copy of a module that can be changed. It shares operands with the module, so an instruction is
// replaced, never written to.
type editor struct {
	*Module
	version   uint32
	nextID    uint32
	sections  [functions + 1][]instruction
	constants map[uint32]uint32 // the ids that uintConstant has given out, by value
}

func (m *Module) edit() *editor {
	e := &editor{Module: m, version: m.header[1], nextID: m.header[3], constants: map[uint32]uint32{}}
	current := capabilities
	for _, in := range m.instructions {
		current = max(current, sectionOf(in.op))
		e.sections[current] = append(e.sections[current], in)
	}
	return e
}

func (e *editor) words() []uint32 {
	words := []uint32{magicNumber, e.version, e.header[2], e.nextID, 0}
	for _, list := range e.sections {
		for _, in := range list {
			words = append(words, uint32(1+len(in.operands))<<16|uint32(in.op))
			words = append(words, in.operands...)
		}
	}
	return words
}

func (e *editor) newID() uint32 {
	e.nextID++
	return e.nextID - 1
}

func (e *editor) add(to section, op uint16, operands ...uint32) {
	e.sections[to] = append(e.sections[to], instruction{op, operands})
}

// addOnce adds an instruction unless the module has it.
func (e *editor) addOnce(to section, op uint16, operands ...uint32) {
	same := func(in instruction) bool { return in.op == op && slices.Equal(in.operands, operands) }
	if !slices.ContainsFunc(e.sections[to], same) {
		e.add(to, op, operands...)
	}
}

// addValue adds an instruction that has a type and a result, and returns the result.
func (e *editor) addValue(to section, op uint16, resultType uint32, operands ...uint32) uint32 {
	id := e.newID()
	e.add(to, op, append([]uint32{resultType, id}, operands...)...)
	return id
}

// code and compute add to the last function.
func (e *editor) code(op uint16, operands ...uint32) { e.add(functions, op, operands...) }

func (e *editor) compute(op uint16, resultType uint32, operands ...uint32) uint32 {
	return e.addValue(functions, op, resultType, operands...)
}

// findOrAdd returns the id of a type or an import, which a module may not declare twice.
func (e *editor) findOrAdd(to section, op uint16, operands ...uint32) uint32 {
	for _, in := range e.sections[to] {
		if in.op == op && slices.Equal(in.from(1), operands) {
			return in.operand(0)
		}
	}
	id := e.newID()
	e.add(to, op, append([]uint32{id}, operands...)...)
	return id
}

func (e *editor) typeOf(op uint16, operands ...uint32) uint32 {
	return e.findOrAdd(globals, op, operands...)
}

func (e *editor) uintType() uint32 { return e.typeOf(opTypeInt, 32, 0) }

func (e *editor) uintConstant(value uint32) uint32 {
	if e.constants[value] == 0 {
		e.constants[value] = e.addValue(globals, opConstant, e.uintType(), value)
	}
	return e.constants[value]
}

func (e *editor) decorate(id uint32, decoration ...uint32) {
	e.addOnce(annotations, opDecorate, append([]uint32{id}, decoration...)...)
}

// removeDecorations drops one kind from each id that passes a test, and from its members.
func (e *editor) removeDecorations(kind uint32, from func(id uint32) bool) {
	e.sections[annotations] = slices.DeleteFunc(e.sections[annotations], func(in instruction) bool {
		matches := in.op == opDecorate && in.operand(1) == kind || in.op == opMemberDecorate && in.operand(2) == kind
		return matches && from(in.operand(0))
	})
}

// entryPoint returns the module's one OpEntryPoint, with operands of its own that may be changed.
func (e *editor) entryPoint() *instruction {
	for _, list := range e.sections {
		if at := slices.IndexFunc(list, func(in instruction) bool { return in.op == opEntryPoint }); at >= 0 {
			list[at].operands = slices.Clone(list[at].operands)
			return &list[at]
		}
	}
	panic("spirv: Parse let through a module with no entry point")
}

// literal encodes a string, with its closing zero.
func literal(s string) []uint32 {
	padded := append([]byte(s), 0, 0, 0, 0)
	words := make([]uint32, len(padded)/4)
	for i := range words {
		words[i] = binary.LittleEndian.Uint32(padded[4*i:])
	}
	return words
}
