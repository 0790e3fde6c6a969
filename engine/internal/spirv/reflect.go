package spirv

import (
	"cmp"
	"fmt"
	"slices"
)

// maxPushBytes is past any device's limit. It bounds the work that a damaged module can cause.
const maxPushBytes = 4096

func (m *Module) reflect(variables []instruction) error {
	w := m.newWalk(nil)
	for _, variable := range variables {
		id, class := variable.operand(1), variable.operand(2)
		pointee := m.definitions[variable.operand(0)].operand(2)
		switch class {
		case classUniform, classStorageBuffer, classUniformConstant:
			if err := m.addBinding(w, id, class, pointee); err != nil {
				return err
			}
		case classPushConstant:
			m.addPushFields(w, pointee, "", 0, matrixLayout{})
		case classWorkgroup:
			m.shared = append(m.shared, pointee)
		}
	}
	slices.SortFunc(m.Bindings, func(a, b Binding) int { return cmp.Compare(a.Number, b.Number) })
	return w.err
}

func (m *Module) addBinding(w *walk, id, class, block uint32) error {
	number, numbered := m.decoration(whole(id), decorationBinding)
	name := cmp.Or(m.names[whole(id)], m.names[target{block, 0}], fmt.Sprint("binding ", number))
	if class != classUniformConstant && m.definitions[block].op != opTypeStruct || !numbered {
		return fmt.Errorf("%s is not a single buffer or image, and nothing else can be bound", name)
	}
	if set, _ := m.decoration(whole(id), decorationDescriptorSet); set != 0 {
		return fmt.Errorf("%s is in descriptor set %d, want 0", name, set)
	}
	if class == classUniformConstant {
		return m.addImage(Binding{Name: name, Number: number, variables: []uint32{id}}, block)
	}
	marked := func(kind uint32) bool {
		for member := range m.definitions[block].from(1) {
			if !w.step() || !m.decorated(target{block, uint32(member)}, kind) {
				return m.decorated(whole(id), kind)
			}
		}
		return true
	}
	b := Binding{Name: name, Number: number, Element: w.element(block), variables: []uint32{id}, blocks: []uint32{block}}
	b.Uniform = class == classUniform && !m.decorated(whole(block), decorationBufferBlock)
	b.Reads = !marked(decorationNonReadable)
	b.Writes = !marked(decorationNonWritable) && !b.Uniform

	// A binding may be declared twice, to be read as float and as vec4 for example.
	at := slices.IndexFunc(m.Bindings, func(other Binding) bool { return other.Number == number })
	if at < 0 {
		m.Bindings = append(m.Bindings, b)
		return w.err
	}
	first := &m.Bindings[at]
	if first.Image != nil {
		return fmt.Errorf("binding %d is both an image and a buffer", number)
	}
	if first.Uniform != b.Uniform {
		return fmt.Errorf("binding %d is both a storage and a uniform buffer", number)
	}
	first.Reads, first.Writes = first.Reads || b.Reads, first.Writes || b.Writes
	first.variables = append(first.variables, id)
	first.blocks = append(first.blocks, block)
	if first.Element != b.Element {
		first.Element = Other
	}
	return w.err
}

// addPushFields flattens a type at an offset. A matrix goes column by column, however it is laid out.
func (m *Module) addPushFields(w *walk, id uint32, member string, offset int, matrix matrixLayout) {
	if !w.step() {
		return
	}
	repeat := func(count uint32, stride int) {
		for i := 0; i < int(count) && w.err == nil; i++ {
			m.addPushFields(w, m.definitions[id].operand(1), member, offset+i*stride, matrix)
		}
	}
	switch t := m.definitions[id]; t.op {
	case opTypeStruct:
		for i, field := range t.from(1) {
			at := target{id, uint32(i)}
			fieldOffset, _ := m.decoration(at, decorationOffset)
			m.addPushFields(w, field, cmp.Or(member, m.names[at]), offset+int(fieldOffset), m.matrixLayout(at))
		}
	case opTypeArray:
		stride, _ := m.decoration(whole(id), decorationArrayStride)
		repeat(w.value(t.operand(2)), int(stride))
	case opTypeMatrix:
		columnStep, _ := matrix.steps(w.element(id).Size())
		repeat(t.operand(2), columnStep)
	case opTypeVector:
		_, rowStep := matrix.steps(w.element(id).Size())
		repeat(t.operand(2), rowStep)
	default:
		field := Field{member, m.scalar(id), offset}
		m.Push = append(m.Push, field)
		m.PushBytes = max(m.PushBytes, offset+field.Type.Size())
		if field.Type == Other {
			w.fail("push constant %s is not made of 32-bit or 64-bit numbers", member)
		} else if m.PushBytes > maxPushBytes {
			w.fail("push constants take more than %d bytes", maxPushBytes)
		}
	}
}

func (m *Module) scalar(id uint32) Scalar {
	t := m.definitions[id]
	if t.op == opTypeBool {
		return Bool
	}
	return map[[3]uint32]Scalar{
		{opTypeInt, 32, 1}: Int32, {opTypeInt, 32, 0}: Uint32, {opTypeFloat, 32, 0}: Float32,
		{opTypeInt, 64, 1}: Int64, {opTypeInt, 64, 0}: Uint64, {opTypeFloat, 64, 0}: Float64,
	}[[3]uint32{uint32(t.op), t.operand(1), t.operand(2)}]
}
