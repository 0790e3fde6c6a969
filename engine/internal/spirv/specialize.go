package spirv

import "fmt"

// Footprint is what a module needs once its specialization constants are known.
type Footprint struct {
	GroupSize   [3]int
	SharedBytes int   // without padding
	MinBytes    []int // for each binding, the bytes before its runtime-sized array
}

// Specialize works out the footprint. values holds the low 32 bits of constants by constant_id;
// the others keep their defaults.
func (m *Module) Specialize(values map[uint32]uint32) (Footprint, error) {
	w := m.newWalk(values)
	var f Footprint
	for axis, size := range m.groupSize {
		if m.groupSizeID != 0 {
			size = w.value(m.definitions[m.groupSizeID].operand(2 + axis))
		}
		f.GroupSize[axis] = int(size)
	}
	for _, t := range m.shared {
		f.SharedBytes += w.size(t)
	}
	for _, b := range m.Bindings {
		bytes := 0
		for _, block := range b.blocks {
			bytes = max(bytes, w.size(block))
		}
		f.MinBytes = append(f.MinBytes, bytes)
	}
	return f, w.err
}

// walk follows ids through types and constants. Its budget ends the cycles of a damaged module.
type walk struct {
	*Module
	values map[uint32]uint32
	known  map[uint32]uint32
	budget int
	err    error
}

func (m *Module) newWalk(values map[uint32]uint32) *walk {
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

// size counts a type's bytes, by its explicit layout where it has one. It saturates.
func (w *walk) size(id uint32) int {
	if !w.step() {
		return 0
	}
	times := func(count uint32, bytes int) int { return int(min(float64(count)*float64(bytes), 1<<40)) }
	switch t := w.definitions[id]; t.op {
	case opTypeBool:
		return 4
	case opTypeInt, opTypeFloat:
		return int(t.operand(1) / 8)
	case opTypeVector, opTypeMatrix:
		return times(t.operand(2), w.size(t.operand(1)))
	case opTypeArray:
		count, last := w.value(t.operand(2)), w.size(t.operand(1))
		if stride, ok := w.decoration(whole(id), decorationArrayStride); ok && count > 0 {
			return times(count-1, int(stride)) + last
		}
		return times(count, last)
	case opTypeStruct:
		end := 0
		for i, member := range t.from(1) {
			if offset, ok := w.decoration(target{id, uint32(i)}, decorationOffset); ok {
				end = max(end, int(offset)+w.size(member))
			} else {
				end += w.size(member)
			}
		}
		return end
	}
	return 0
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
			return value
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
			return w.value(w.definitions[c.operand(3)].operand(2 + int(c.operand(4))))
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
