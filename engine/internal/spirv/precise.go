package spirv

import (
	"math"
	"slices"
)

// spellPreciseAsFMA rewrites each precise sum, difference and product of floats:
//
//	a + b  as  fma(b, 1, a)
//	a - b  as  fma(b, -1, a)
//	a * b  as  fma(a, b, -0)
//
// Each rounds once, to the same bits. Metal has no mark for a precise operation, so SPIRV-Cross makes it a call to
// a function that is never optimised or inlined. An fma is one instruction. Its constant is hidden from the
// compiler, which would otherwise reduce it to the plain operation and then fuse or reorder that.
func (e *editor) spellPreciseAsFMA() {
	if !slices.ContainsFunc(e.sections[functions], e.isPrecise) {
		return
	}
	glsl := e.findOrAdd(imports, opExtInstImport, literal("GLSL.std.450")...)
	groupID := e.groupIDVariable()
	original := e.sections[functions]
	e.sections[functions] = nil
	for _, in := range original {
		if !e.isPrecise(in) {
			e.code(in.op, in.operands...)
			continue
		}
		resultType, result, a, b := in.operand(0), in.operand(1), in.operand(2), in.operand(3)
		hidden := func(value float64) uint32 { return e.hiddenFloat(resultType, float32(value), groupID) }
		switch in.op {
		case opFAdd:
			e.code(opExtInst, resultType, result, glsl, glslFma, b, hidden(1), a)
		case opFSub:
			e.code(opExtInst, resultType, result, glsl, glslFma, b, hidden(-1), a)
		case opFMul:
			e.code(opExtInst, resultType, result, glsl, glslFma, a, b, hidden(math.Copysign(0, -1)))
		}
	}
}

func (e *editor) isPrecise(in instruction) bool {
	if in.op != opFAdd && in.op != opFSub && in.op != opFMul {
		return false
	}
	number, _ := e.components(in.operand(0))
	return e.scalar(number) == Float32 && e.decorated(whole(in.operand(1)), decorationNoContraction)
}

// components returns what a scalar or vector type is made of.
func (m *Module) components(typeID uint32) (number uint32, count int) {
	if t := m.definitions[typeID]; t.op == opTypeVector {
		return t.operand(1), int(min(t.operand(2), 4))
	}
	return typeID, 1
}

// input is a built-in variable that holds three integers.
type input struct{ id, vectorType, numberType uint32 }

// groupIDVariable returns gl_WorkGroupID, which it declares if the module does not.
func (e *editor) groupIDVariable() (v input) {
	for _, in := range e.sections[globals] {
		if in.op == opVariable && e.decorations[whole(in.operand(1))][decorationBuiltIn] == builtInWorkgroupID {
			v.id, v.vectorType = in.operand(1), e.definitions[in.operand(0)].operand(2)
			v.numberType, _ = e.components(v.vectorType)
		}
	}
	if v.id == 0 {
		v.numberType = e.uintType()
		v.vectorType = e.typeOf(opTypeVector, v.numberType, 3)
		v.id = e.addValue(globals, opVariable, e.typeOf(opTypePointer, classInput, v.vectorType), classInput)
		e.decorate(v.id, decorationBuiltIn, builtInWorkgroupID)
	}
	entry := e.entryPoint()
	if listed := entry.from(2 + len(literal(e.EntryPoint))); !slices.Contains(listed, v.id) {
		entry.operands = append(entry.operands, v.id)
	}
	return v
}

// hiddenFloat computes a value, in each component of a type, in a way that a compiler cannot see through: the top
// bit of gl_WorkGroupID.z flips a bit of its exponent. The engine never dispatches 2³¹ groups, so that bit is 0.
// It is the same throughout a thread, and compilers move it out of loops.
func (e *editor) hiddenFloat(typeID uint32, value float32, groupID input) uint32 {
	word := e.uintType()
	z := e.compute(opCompositeExtract, groupID.numberType, e.compute(opLoad, groupID.vectorType, groupID.id), 2)
	topBit := e.compute(opBitwiseAnd, word, z, e.uintConstant(1<<31))
	flip := e.compute(opShiftRightLogical, word, topBit, e.uintConstant(2))
	bits := e.compute(opBitwiseXor, word, flip, e.uintConstant(math.Float32bits(value)))
	number, count := e.components(typeID)
	hidden := e.compute(opBitcast, number, bits)
	if count == 1 {
		return hidden
	}
	return e.compute(opCompositeConstruct, typeID, slices.Repeat([]uint32{hidden}, count)...)
}
