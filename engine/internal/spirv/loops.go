package spirv

import "slices"

// Old versions of lavapipe give each SIMD vector of threads one budget of 65,535 iterations for all its loops.
// Once that is spent, every loop ends after one pass, and nothing is reported.
//
// They also fill a group up to whole vectors with idle lanes. Those store nothing and load zeros, but a loop goes on
// for as long as any lane is in it, so one that waits for a loaded value spins until the budget is spent.

// AlarmBinding is the binding number of the buffer that [Edits.LoopAlarm] adds. It comes after the module's own.
func (m *Module) AlarmBinding() uint32 {
	if len(m.Bindings) == 0 {
		return 0
	}
	return m.Bindings[len(m.Bindings)-1].Number + 1
}

// guardLoops gives the module a new entry point:
//
//	if (subgroupInverseBallot(subgroupBallot(true))) main(); // or main() alone
//	uint passes = 0;
//	[[dont_unroll]] while (passes < 4) passes++;
//	if (passes < 4) alarm = 1;
func (e *editor) guardLoops(skipIdleLanes bool) {
	e.version = newestVersion // for ballots and the storage buffer class
	void := e.typeOf(opTypeVoid)
	guard := e.compute(opFunction, void, 0, e.typeOf(opTypeFunction, void))
	main := e.replaceEntryPoint(guard)
	callMain := func() { e.compute(opFunctionCall, void, main) }

	block := e.newID()
	e.code(opLabel, block)
	if skipIdleLanes {
		block = e.when(e.holdsThread(), callMain)
	} else {
		callMain()
	}
	e.when(e.loopFallsShort(block), e.raiseAlarm)
	e.code(opReturn)
	e.code(opFunctionEnd)
}

// replaceEntryPoint makes a function the entry point, and returns the one that was.
func (e *editor) replaceEntryPoint(function uint32) (old uint32) {
	entry := e.entryPoint()
	old = entry.operand(1)
	entry.operands = slices.Concat([]uint32{modelGLCompute, function}, entry.from(2))
	for i, mode := range e.sections[executionModes] {
		e.sections[executionModes][i].operands = append([]uint32{function}, mode.from(1)...)
	}
	return old
}

// when adds an if statement, and returns the label of the block that follows it.
func (e *editor) when(condition uint32, body func()) (after uint32) {
	then, after := e.newID(), e.newID()
	e.code(opSelectionMerge, after, 0)
	e.code(opBranchConditional, condition, then, after)
	e.code(opLabel, then)
	body()
	e.code(opBranch, after)
	e.code(opLabel, after)
	return after
}

// holdsThread computes whether this lane has a part in a ballot, which an idle lane does not.
func (e *editor) holdsThread() uint32 {
	e.addOnce(capabilities, opCapability, capabilityGroupNonUniformBallot)
	boolean, subgroup := e.typeOf(opTypeBool), e.uintConstant(scopeSubgroup)
	yes := e.addValue(globals, opConstantTrue, boolean)
	ballot := e.compute(opGroupNonUniformBallot, e.typeOf(opTypeVector, e.uintType(), 4), subgroup, yes)
	return e.compute(opGroupNonUniformInverseBallot, boolean, subgroup, ballot)
}

// loopFallsShort ends the current block with a short loop, and computes whether the driver left it early.
func (e *editor) loopFallsShort(current uint32) uint32 {
	word, boolean := e.uintType(), e.typeOf(opTypeBool)
	wanted := e.uintConstant(4) // more than a compiler peels off
	header, body, after, incremented := e.newID(), e.newID(), e.newID(), e.newID()
	e.code(opBranch, header)

	e.code(opLabel, header)
	passes := e.compute(opPhi, word, e.uintConstant(0), current, incremented, body)
	unfinished := e.compute(opULessThan, boolean, passes, wanted)
	e.code(opLoopMerge, after, body, loopDontUnroll)
	e.code(opBranchConditional, unfinished, body, after)

	e.code(opLabel, body)
	e.code(opIAdd, word, incremented, passes, e.uintConstant(1))
	e.code(opBranch, header)

	e.code(opLabel, after)
	return e.compute(opULessThan, boolean, passes, wanted)
}

func (e *editor) raiseAlarm() {
	word, block := e.uintType(), e.newID()
	e.add(globals, opTypeStruct, block, word)
	e.decorate(block, decorationBlock)
	e.add(annotations, opMemberDecorate, block, 0, decorationOffset, 0)
	alarm := e.addValue(globals, opVariable, e.typeOf(opTypePointer, classStorageBuffer, block), classStorageBuffer)
	e.decorate(alarm, decorationDescriptorSet, 0)
	e.decorate(alarm, decorationBinding, e.AlarmBinding())

	first := e.compute(opAccessChain, e.typeOf(opTypePointer, classStorageBuffer, word), alarm, e.uintConstant(0))
	e.code(opStore, first, e.uintConstant(1))
}
