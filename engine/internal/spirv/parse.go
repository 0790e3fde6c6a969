package spirv

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
)

const (
	maxModuleBytes = 64 << 20
	newestVersion  = 0x00010300 // SPIR-V 1.3, the newest that Vulkan 1.1 takes
)

// Parse reads a module with one compute entry point.
func Parse(code []byte) (*Module, error) {
	words, err := toWords(code)
	if err != nil {
		return nil, err
	}
	p := parser{pointerTypes: map[uint32]uint32{}, Module: &Module{
		header:      words[:headerWords],
		Constants:   map[uint32]Scalar{},
		definitions: map[uint32]instruction{},
		decorations: map[target]map[uint32]uint32{},
		names:       map[target]string{},
	}}
	for at := headerWords; at < len(words); {
		length := int(words[at] >> 16)
		if length == 0 || length > len(words)-at {
			return nil, fmt.Errorf("SPIR-V is truncated or damaged: the instruction at word %d of %d has %d words",
				at, len(words), length)
		}
		in := instruction{uint16(words[at]), words[at+1 : at+length : at+length]}
		if err := p.read(in); err != nil {
			return nil, err
		}
		p.instructions = append(p.instructions, in)
		at += length
	}
	if err := p.checkComplete(); err != nil {
		return nil, err
	}
	if err := p.reflect(p.variables); err != nil {
		return nil, err
	}
	return p.Module, nil
}

func toWords(code []byte) ([]uint32, error) {
	if len(code) > maxModuleBytes {
		return nil, fmt.Errorf("SPIR-V has %d bytes, at most %d", len(code), maxModuleBytes)
	}
	if len(code) < 4 || binary.LittleEndian.Uint32(code) != magicNumber {
		return nil, errors.New("not SPIR-V: compile GLSL with glslangValidator --target-env vulkan1.1")
	}
	if len(code) < 4*headerWords || len(code)%4 != 0 {
		return nil, fmt.Errorf("SPIR-V is truncated at %d bytes", len(code))
	}
	words := make([]uint32, len(code)/4)
	for i := range words {
		words[i] = binary.LittleEndian.Uint32(code[4*i:])
	}
	if version := words[1]; version > newestVersion {
		return nil, fmt.Errorf("SPIR-V version %d.%d, at most 1.3: compile with --target-env vulkan1.1",
			version>>16, version>>8&0xff)
	}
	return words, nil
}

type parser struct {
	*Module
	variables    []instruction
	called       []uint32          // the entry point and every function that is called
	pointerTypes map[uint32]uint32 // by the id of the pointer
	inFunction   bool
}

func (p *parser) read(in instruction) error {
	switch in.op {
	case opCapability:
		p.Capabilities = append(p.Capabilities, in.operand(0))
	case opEntryPoint:
		if model := in.operand(0); model != modelGLCompute {
			return fmt.Errorf("SPIR-V is not a compute shader: its execution model is %d, want %d", model, modelGLCompute)
		}
		if len(p.called) > 0 {
			return errors.New("SPIR-V has several entry points, want one")
		}
		p.called, p.EntryPoint = []uint32{in.operand(1)}, text(in.from(2))
	case opExecutionMode:
		if in.operand(1) == modeLocalSize {
			copy(p.groupSize[:], in.from(2))
		}
	case opName:
		p.names[whole(in.operand(0))] = text(in.from(1))
	case opMemberName:
		p.names[target{in.operand(0), in.operand(1)}] = text(in.from(2))
	case opDecorate:
		p.decorate(whole(in.operand(0)), in.operand(1), in.operand(2))
	case opMemberDecorate:
		p.decorate(target{in.operand(0), in.operand(1)}, in.operand(2), in.operand(3))
	case opFunction:
		p.inFunction = true
		p.definitions[in.operand(1)] = in
	case opFunctionEnd:
		p.inFunction = false
	case opFunctionCall:
		p.called = append(p.called, in.operand(2))
	case opLoopMerge:
		p.HasLoops = true
	case opAtomicFAdd:
		switch class := p.definitions[p.pointerTypes[in.operand(2)]].operand(1); class {
		case classImage:
			return errors.New("the shader adds atomically to an image of floats: use integers, or a buffer")
		case classWorkgroup:
			p.AddsToSharedFloats = true
		default:
			p.AddsToBufferFloats = true
		}
	case opAccessChain, opInBoundsAccessChain, opImageTexelPointer, opCopyObject, opFunctionParameter:
		p.pointerTypes[in.operand(1)] = in.operand(0)
	case opVariable:
		p.pointerTypes[in.operand(1)] = in.operand(0)
		if !p.inFunction {
			p.variables = append(p.variables, in)
		}
	default:
		if in.op >= opTypeBool && in.op <= opTypePointer {
			p.definitions[in.operand(0)] = in
		} else if in.op >= opConstantTrue && in.op <= opSpecConstantOp {
			p.definitions[in.operand(1)] = in
			if id, ok := p.decoration(whole(in.operand(1)), decorationSpecID); ok {
				p.Constants[id] = p.scalar(in.operand(0))
			}
		}
	}
	return nil
}

func (p *parser) decorate(t target, kind, value uint32) {
	if p.decorations[t] == nil {
		p.decorations[t] = map[uint32]uint32{}
	}
	p.decorations[t][kind] = value
	if kind == decorationBuiltIn && value == builtInWorkgroupSize {
		p.groupSizeID = t.id
	}
	if kind == decorationBuiltIn && value == builtInNumWorkgroups {
		p.UsesNumWorkgroups = true
	}
}

// checkComplete catches a module that was cut between two instructions.
func (p *parser) checkComplete() error {
	if len(p.called) == 0 {
		return errors.New("SPIR-V is truncated or has no entry point")
	}
	for _, id := range p.called {
		if p.inFunction || p.definitions[id].op != opFunction {
			return errors.New("SPIR-V is truncated: a function is missing or does not end")
		}
	}
	return nil
}

func text(words []uint32) string {
	var all []byte
	for _, word := range words {
		all = binary.LittleEndian.AppendUint32(all, word)
	}
	name, _, _ := bytes.Cut(all, []byte{0})
	return string(name)
}
