package spirv

// matrixLayout is how a member of a block lays out its matrices. It is zero for any other member.
type matrixLayout struct {
	stride   int
	rowMajor bool
}

func (m *Module) matrixLayout(member target) matrixLayout {
	stride, _ := m.decoration(member, decorationMatrixStride)
	return matrixLayout{int(stride), m.decorated(member, decorationRowMajor)}
}

// steps returns the bytes from one column to the next, and from one row to the next.
func (l matrixLayout) steps(numberBytes int) (column, row int) {
	if l.rowMajor {
		return numberBytes, l.stride
	}
	return l.stride, numberBytes
}

// times saturates, since a damaged module may have any counts.
func times(count uint32, bytes int) int { return int(min(float64(count)*float64(bytes), 1<<40)) }

func alignUp(offset, alignment int) int { return (offset + alignment - 1) / alignment * alignment }

// size returns where the last number of a type in a buffer ends. A runtime-sized array counts as empty.
func (w *walk) size(id uint32, matrix matrixLayout) int {
	if !w.step() {
		return 0
	}
	t := w.definitions[id]
	span := func(count uint32, stride int) int {
		if count == 0 {
			return 0
		}
		return times(count-1, stride) + w.size(t.operand(1), matrix)
	}
	switch t.op {
	case opTypeInt, opTypeFloat:
		return int(t.operand(1) / 8)
	case opTypeVector:
		_, rowStep := matrix.steps(w.size(t.operand(1), matrix))
		return span(t.operand(2), rowStep)
	case opTypeMatrix:
		number := w.definitions[t.operand(1)].operand(1)
		columnStep, _ := matrix.steps(w.size(number, matrix))
		return span(t.operand(2), columnStep)
	case opTypeArray:
		stride, _ := w.decoration(whole(id), decorationArrayStride)
		return span(w.value(t.operand(2)), int(stride))
	case opTypeStruct:
		end := 0
		for i, member := range t.from(1) {
			at := target{id, uint32(i)}
			offset, _ := w.decoration(at, decorationOffset)
			end = max(end, int(offset)+w.size(member, w.matrixLayout(at)))
		}
		return end
	}
	return 0
}

// std430 lays out a type that has no offsets or strides of its own, as those in shared memory have none.
func (w *walk) std430(id uint32) (size, alignment int) {
	if !w.step() {
		return 0, 1
	}
	repeated := func(element, count uint32) (int, int) {
		size, alignment := w.std430(element)
		return times(count, alignUp(size, alignment)), alignment
	}
	switch t := w.definitions[id]; t.op {
	case opTypeBool:
		return 4, 4
	case opTypeInt, opTypeFloat:
		size = int(t.operand(1) / 8)
		return size, max(size, 1)
	case opTypeVector:
		number, _ := w.std430(t.operand(1))
		count := t.operand(2)
		return times(count, number), max(times(count+count%2, number), 1) // three are aligned as four
	case opTypeMatrix:
		return repeated(t.operand(1), t.operand(2))
	case opTypeArray:
		return repeated(t.operand(1), w.value(t.operand(2)))
	case opTypeStruct:
		alignment = 1
		for _, member := range t.from(1) {
			memberSize, memberAlignment := w.std430(member)
			size = alignUp(size, memberAlignment) + memberSize
			alignment = max(alignment, memberAlignment)
		}
		return alignUp(size, alignment), alignment
	}
	return 0, 1
}
