package engine

import (
	"encoding/binary"
	"fmt"
	"maps"
	"reflect"
	"slices"

	"github.com/scoria/scoria/engine/internal/spirv"
)

// Kernel is a compute shader with values for its specialization constants. It is a plain value that belongs
// to no device: a device compiles it when it is first dispatched, and remembers the result.
//
// The shader's buffers are storage or uniform buffers in descriptor set 0. Mark them readonly or writeonly
// where they are, since barriers follow from those marks; one with neither counts as both.
// A shader is trusted code: the engine checks how it is called, not what it does.
type Kernel struct {
	// Name stands for the kernel in errors and profiles.
	Name string
	// SPIRV is the module, compiled for Vulkan 1.1.
	SPIRV []byte
	// Constants[i] sets the specialization constant with constant_id i, and nil keeps its default.
	// Each is of the shader's type (bool, int32, uint32, float32 and so on), or an int that fits.
	Constants []any
	// Work is a rough count of the operations that one thread does, for [Limits.SubmissionWork].
	// Zero suits a thread with no long loop.
	Work int
}

const defaultWork = 32

// specialized is a kernel that has been checked against a device.
type specialized struct {
	*shader
	spirv.Footprint
	name      string
	constants []byte                  // 8 bytes for each constant_id
	entries   map[uint32]spirv.Scalar // those that are set
	key       string
}

func (d *Device) specialize(k Kernel) (*specialized, error) {
	parsed, err := d.pipelines.parse(k.SPIRV)
	if err != nil {
		return nil, err
	}
	if err := d.info.Features.checkCapabilities(parsed.Capabilities); err != nil {
		return nil, err
	}
	s := &specialized{shader: parsed, name: k.Name, constants: make([]byte, 8*len(k.Constants)), entries: map[uint32]spirv.Scalar{}}
	values := map[uint32]uint32{}
	for i, value := range k.Constants {
		id := uint32(i)
		if value == nil {
			continue
		}
		scalar, ok := parsed.Constants[id]
		if !ok {
			return nil, fmt.Errorf("the shader has no constant_id %d, only %v", id, slices.Sorted(maps.Keys(parsed.Constants)))
		}
		if err := encodeScalar(s.constants[8*i:], reflect.ValueOf(value), scalar); err != nil {
			return nil, fmt.Errorf("constant %d: %w", id, err)
		}
		s.entries[id], values[id] = scalar, binary.LittleEndian.Uint32(s.constants[8*i:])
	}
	if s.Footprint, err = parsed.Specialize(values); err != nil {
		return nil, err
	}
	s.key = fmt.Sprintf("%x %x %v", parsed.hash, s.constants, s.entries)
	return s, s.checkLimits(d.info.Limits)
}

func (s *specialized) checkLimits(l Limits) error {
	for axis, size := range s.GroupSize {
		if size < 1 || size > l.GroupSize[axis] {
			return fmt.Errorf("group size %v, want from 1 to %v", s.GroupSize, l.GroupSize)
		}
	}
	for _, c := range []struct {
		what         string
		value, limit int
	}{
		{"threads in a group", s.groupThreads(), l.GroupInvocations},
		{"bytes of shared memory", s.SharedBytes, l.SharedBytes},
		{"bytes of push constants", s.PushBytes, l.PushBytes},
		{"buffers", len(s.Bindings), l.Bindings},
	} {
		if c.value > c.limit {
			return fmt.Errorf("%d %s, at most %d", c.value, c.what, c.limit)
		}
	}
	return nil
}

func (s *specialized) groupThreads() int { return s.GroupSize[0] * s.GroupSize[1] * s.GroupSize[2] }
