package spirv

import "fmt"

// Footprint is what a module needs once its specialization constants are known.
type Footprint struct {
	GroupSize   [3]int
	SharedBytes int   // laid out as std430, which is what Vulkan holds against the limit
	MinBytes    []int // for each binding, the bytes before its runtime-sized array
}

// Specialize works out the footprint. values is as [Edits.Constants].
func (m *Module) Specialize(values map[uint32]uint64) (Footprint, error) {
	w := m.newWalk(values)
	var f Footprint
	for axis, size := range m.groupSize {
		if m.groupSizeID != 0 {
			size = w.value(m.definitions[m.groupSizeID].operand(2 + axis))
		}
		f.GroupSize[axis] = int(size)
	}
	for _, t := range m.shared {
		size, alignment := w.std430(t)
		f.SharedBytes = alignUp(f.SharedBytes, alignment) + size
	}
	for _, b := range m.Bindings {
		bytes := 0
		for _, block := range b.blocks {
			bytes = max(bytes, w.size(block, matrixLayout{}))
		}
		f.MinBytes = append(f.MinBytes, bytes)
	}
	return f, w.err
}

// walk follows ids through types and constants. Its budget ends the cycles of a damaged module.
type walk struct {
	*Module
	values map[uint32]uint64
	known  map[uint32]uint32
	budget int
	err    error
}

func (m *Module) newWalk(values map[uint32]uint64) *walk {
	return &walk{Module: m, values: values, known: map[uint32]uint32{}, budget: 20_000}
}

func (w *walk) step() bool {
	if w.budget--; w.budget < 0 {
		w.fail("SPIR-V is damaged: its types or constants do not end")
	}
	return w.err == nil
}

func (w *walk) fail(format string, args ...any) {
	if w.err == nil {
		w.err = fmt.Errorf(format, args...)
	}
}

// element returns the one scalar type that a type is made of, or Other.
func (w *walk) element(id uint32) Scalar {
	if !w.step() {
		return Other
	}
	switch t := w.definitions[id]; t.op {
	case opTypeVector, opTypeMatrix, opTypeArray, opTypeRuntimeArray:
		return w.element(t.operand(1))
	case opTypeStruct:
		common := w.element(t.operand(1))
		for _, member := range t.from(2) {
			if w.element(member) != common {
				return Other
			}
		}
		return common
	}
	return w.scalar(id)
}

// value evaluates an integer or Boolean constant.
func (w *walk) value(id uint32) uint32 {
	value, ok := w.known[id]
	if !ok && w.step() {
		value = w.evaluate(id)
		w.known[id] = value
	}
	return value
}

func (w *walk) evaluate(id uint32) uint32 {
	if specID, ok := w.decoration(whole(id), decorationSpecID); ok {
		if value, ok := w.values[specID]; ok {
			return uint32(value)
		}
	}
	switch c := w.definitions[id]; c.op {
	case opConstant, opSpecConstant:
		return c.operand(2)
	case opConstantTrue, opSpecConstantTrue:
		return 1
	case opConstantFalse, opSpecConstantFalse:
		return 0
	case opSpecConstantOp:
		if c.operand(2) == opCompositeExtract {
			composite := w.definitions[c.operand(3)]
			if composite.op != opConstantComposite && composite.op != opSpecConstantComposite {
				break
			}
			return w.value(composite.operand(2 + int(c.operand(4))))
		}
		var args [3]uint32
		for i := range min(len(args), len(c.from(3))) {
			args[i] = w.value(c.operand(3 + i))
		}
		if result, ok := operate(c.operand(2), args[0], args[1], args[2]); ok {
			return result
		}
	}
	w.fail("a size in the shader (SPIR-V id %d) cannot be worked out from its constants", id)
	return 0
}
