package spirv

import "slices"

// frozen holds the constants that are plain so far, by id.
type frozen map[uint32]instruction

// freezeConstants turns specialization constants, and what is worked out from them, into plain constants.
// MoltenVK before 1.3 would otherwise size shared arrays by the defaults.
//
// An expression on vectors or on integers of another width stays, for the driver to work out from plain operands.
func (e *editor) freezeConstants(values map[uint32]uint64) {
	plain := frozen{}
	for i, in := range e.sections[globals] {
		switch in.op {
		case opSpecConstant, opSpecConstantTrue, opSpecConstantFalse:
			in = e.withValue(in, values)
		case opSpecConstantComposite:
			if !slices.ContainsFunc(in.from(2), func(id uint32) bool { return plain[id].op == 0 }) {
				in.op = opConstantComposite
			}
		case opSpecConstantOp:
			in = e.folded(in, plain)
		}
		if in.op >= opConstantTrue && in.op < opSpecConstantTrue {
			plain[in.operand(1)] = in
		}
		e.sections[globals][i] = in
	}
	e.removeDecorations(decorationSpecID, func(uint32) bool { return true })
}

// setDefaults gives specialization constants their values, and leaves them as what they are.
func (e *editor) setDefaults(values map[uint32]uint64) {
	for i, in := range e.sections[globals] {
		if in.op == opSpecConstant || in.op == opSpecConstantTrue || in.op == opSpecConstantFalse {
			in = e.withValue(in, values)
			in.op += opSpecConstantTrue - opConstantTrue
			e.sections[globals][i] = in
		}
	}
}

// withValue returns the plain form of a specialization constant.
func (e *editor) withValue(in instruction, values map[uint32]uint64) instruction {
	specID, hasID := e.decoration(whole(in.operand(1)), decorationSpecID)
	if value, set := values[specID]; hasID && set {
		return e.constantLike(in, value)
	}
	return instruction{in.op - opSpecConstantTrue + opConstantTrue, in.operands}
}

// constantLike returns a scalar constant with the type and id of another.
func (e *editor) constantLike(in instruction, bits uint64) instruction {
	operands := []uint32{in.operand(0), in.operand(1), uint32(bits), uint32(bits >> 32)}
	switch scalar := e.scalar(in.operand(0)); {
	case scalar != Bool:
		return instruction{opConstant, operands[:2+scalar.Size()/4]}
	case bits != 0:
		return instruction{opConstantTrue, operands[:2]}
	}
	return instruction{opConstantFalse, operands[:2]}
}

// folded returns the result of an OpSpecConstantOp as a plain constant, or else the instruction itself.
func (e *editor) folded(in instruction, plain frozen) instruction {
	if in.operand(2) == opCompositeExtract {
		part := plain[in.operand(3)]
		for _, index := range in.from(4) {
			part = plain[part.operand(2+int(index))]
		}
		if part.op == 0 {
			return in
		}
		return instruction{part.op, append([]uint32{in.operand(0), in.operand(1)}, part.from(2)...)}
	}
	var args [3]uint32
	for i := range min(len(args), len(in.from(3))) {
		arg := plain[in.operand(3+i)]
		if !e.isWord(arg.operand(0)) {
			return in
		}
		args[i] = arg.operand(2)
		if arg.op == opConstantTrue {
			args[i] = 1
		}
	}
	result, ok := operate(in.operand(2), args[0], args[1], args[2])
	if !ok {
		return in
	}
	return e.constantLike(in, uint64(result))
}

// isWord reports whether a type is a Boolean or a 32-bit number.
func (m *Module) isWord(typeID uint32) bool {
	scalar := m.scalar(typeID)
	return scalar != Other && scalar.Size() == 4
}
