package spirv

// operate applies an integer or logical opcode, as OpSpecConstantOp does.
func operate(op, a, b, c uint32) (result uint32, ok bool) {
	truth := func(holds bool) (uint32, bool) {
		if holds {
			return 1, true
		}
		return 0, true
	}
	x, y := int32(a), int32(b)
	// Division by zero is undefined, not invalid: it may sit on the side of a select that is not taken.
	if op >= 134 && op <= 139 && b == 0 {
		return 0, true
	}
	switch op {
	case 126: // SNegate
		return -a, true
	case 128: // IAdd
		return a + b, true
	case 130: // ISub
		return a - b, true
	case 132: // IMul
		return a * b, true
	case 134: // UDiv
		return a / b, true
	case 135: // SDiv
		return uint32(x / y), true
	case 137: // UMod
		return a % b, true
	case 138: // SRem
		return uint32(x % y), true
	case 139: // SMod
		return uint32((x%y + y) % y), true
	case 164, 170: // LogicalEqual, IEqual
		return truth(a == b)
	case 165, 171: // LogicalNotEqual, INotEqual
		return truth(a != b)
	case 168: // LogicalNot
		return truth(a == 0)
	case 169: // Select
		if a != 0 {
			return b, true
		}
		return c, true
	case 172: // UGreaterThan
		return truth(a > b)
	case 173: // SGreaterThan
		return truth(x > y)
	case 174: // UGreaterThanEqual
		return truth(a >= b)
	case 175: // SGreaterThanEqual
		return truth(x >= y)
	case 176: // ULessThan
		return truth(a < b)
	case 177: // SLessThan
		return truth(x < y)
	case 178: // ULessThanEqual
		return truth(a <= b)
	case 179: // SLessThanEqual
		return truth(x <= y)
	case 194: // ShiftRightLogical
		return a >> b, true
	case 195: // ShiftRightArithmetic
		return uint32(x >> b), true
	case 196: // ShiftLeftLogical
		return a << b, true
	case 166, 197: // LogicalOr, BitwiseOr
		return a | b, true
	case 198: // BitwiseXor
		return a ^ b, true
	case 167, 199: // LogicalAnd, BitwiseAnd
		return a & b, true
	case 200: // Not
		return ^a, true
	}
	return 0, false
}
