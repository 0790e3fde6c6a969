package spirv

import "slices"

// Edits are the changes that fit a module to one use on one driver.
type Edits struct {
	// Constants holds the bits of specialization constants by constant_id. The others keep their defaults.
	Constants map[uint32]uint64
	// StaySpecializable makes those values the constants' defaults, where they would otherwise become plain.
	StaySpecializable bool
	// Aliased holds the numbers of the bindings that share memory with another.
	Aliased []uint32
	// PreserveNaN asks that float arithmetic keep NaN, infinities and the sign of zero.
	PreserveNaN bool
	// PreciseAsFMA spells precise sums, differences and products as fused multiply-adds with the same results.
	PreciseAsFMA bool
	// LoopAlarm adds a storage buffer at [Module.AlarmBinding]. A thread whose loops the driver has cut short sets
	// its first word to 1.
	LoopAlarm bool
	// SkipIdleLanes, with LoopAlarm, keeps the SIMD lanes that hold no thread from running the shader.
	SkipIdleLanes bool
}

// Rewrite returns the module with the edits made. No specialization constant is left to set.
func (m *Module) Rewrite(edits Edits) []uint32 {
	e := m.edit()
	if edits.StaySpecializable {
		e.setDefaults(edits.Constants)
	} else {
		e.freezeConstants(edits.Constants)
	}
	e.markAliased(edits.Aliased)
	if edits.PreserveNaN {
		e.preserveNaN()
	}
	if edits.PreciseAsFMA {
		e.spellPreciseAsFMA()
	}
	if edits.LoopAlarm {
		e.guardLoops(edits.SkipIdleLanes)
	}
	return e.words()
}

// markAliased tells the compiler which buffers overlap: SPIR-V lets it assume that two variables never do.
// That goes for two declarations of one binding too.
func (e *editor) markAliased(numbers []uint32) {
	for _, b := range e.Bindings {
		declaredTwice := b.Writes && len(b.variables) > 1
		if !declaredTwice && !slices.Contains(numbers, b.Number) {
			continue
		}
		e.removeDecorations(decorationRestrict, func(id uint32) bool {
			return slices.Contains(b.variables, id) || slices.Contains(b.blocks, id)
		})
		for _, variable := range b.variables {
			e.decorate(variable, decorationAliased)
		}
	}
}

func (e *editor) preserveNaN() {
	e.addOnce(capabilities, opCapability, capabilitySignedZeroInfNanPreserve)
	e.addOnce(extensions, opExtension, literal("SPV_KHR_float_controls")...)
	e.addOnce(executionModes, opExecutionMode, e.entryPoint().operand(1), modeSignedZeroInfNanPreserve, 32)
}
