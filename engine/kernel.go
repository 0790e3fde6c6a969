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
// The shader binds storage buffers, uniform buffers and images, all in descriptor set 0. Mark them readonly or
// writeonly where they are, since barriers follow from those marks; one with neither counts as both.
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
	// PreserveNaN makes float arithmetic keep NaN, infinities and the sign of zero, on a device that has the
	// feature of that name. Otherwise Vulkan lets a compiler assume that none occurs. It may cost some speed.
	PreserveNaN bool
}

const defaultWork = 32

// specialized is a kernel that has been checked against a device.
type specialized struct {
	*shader
	spirv.Footprint
	name  string
	edits spirv.Edits
	key   string // the same for kernels that can share a pipeline; set by fitTo
}

func (d *Device) specialize(k Kernel) (*specialized, error) {
	parsed, err := d.pipelines.parse(k.SPIRV)
	if err != nil {
		return nil, err
	}
	if err := d.info.Features.checkModule(parsed.Module); err != nil {
		return nil, err
	}
	constants, err := parsed.encodeConstants(k.Constants)
	if err != nil {
		return nil, err
	}
	footprint, err := parsed.Specialize(constants)
	if err != nil {
		return nil, err
	}
	guarded := d.faults.has(limitsLoops) && parsed.HasLoops
	s := &specialized{shader: parsed, Footprint: footprint, name: k.Name, edits: spirv.Edits{
		Constants:         constants,
		StaySpecializable: d.faults.has(slowUnrolling),
		PreserveNaN:       k.PreserveNaN && d.info.Features.Has(PreserveNaN),
		PreciseAsFMA:      d.faults.has(slowPrecise),
		LoopAlarm:         guarded,
		SkipIdleLanes:     guarded && footprint.GroupSize[0]%d.info.SubgroupSize != 0, // each row of a group is padded
	}}
	return s, s.checkLimits(d.info.Limits)
}

// encodeConstants returns the bits of those that are set, by constant_id.
func (s *shader) encodeConstants(values []any) (map[uint32]uint64, error) {
	constants := map[uint32]uint64{}
	for i, value := range values {
		id := uint32(i)
		if value == nil {
			continue
		}
		scalar, ok := s.Constants[id]
		if !ok {
			return nil, fmt.Errorf("the shader has no constant_id %d, only %v", id, slices.Sorted(maps.Keys(s.Constants)))
		}
		var encoded [8]byte
		if err := encodeScalar(encoded[:], reflect.ValueOf(value), scalar); err != nil {
			return nil, fmt.Errorf("constant %d: %w", id, err)
		}
		constants[id] = binary.LittleEndian.Uint64(encoded[:])
	}
	return constants, nil
}

// fitTo completes the kernel once its arguments are known. One view that is bound twice and written needs
// a pipeline of its own.
func (s *specialized) fitTo(uses []use) {
	buffers := s.bindingsWhere(isBuffer)
	for i, u := range uses {
		for j, other := range uses {
			if i != j && (u.writes || other.writes) && u.same(other.region) {
				s.edits.Aliased = append(s.edits.Aliased, buffers[i].Number)
				break
			}
		}
	}
	rest := s.edits
	rest.Constants = nil // fmt is slow to print a map
	key := fmt.Appendf(slices.Clone(s.hash[:]), "%v", rest)
	for _, id := range slices.Sorted(maps.Keys(s.edits.Constants)) {
		key = binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint32(key, id), s.edits.Constants[id])
	}
	s.key = string(key)
}

func isBuffer(b spirv.Binding) bool { return b.Image == nil }

func isSampledImage(b spirv.Binding) bool { return b.Image != nil && !b.Image.Storage }

func isStorageImage(b spirv.Binding) bool { return b.Image != nil && b.Image.Storage }

func (s *shader) bindingsWhere(wanted func(spirv.Binding) bool) []spirv.Binding {
	return slices.DeleteFunc(slices.Clone(s.Bindings), func(b spirv.Binding) bool { return !wanted(b) })
}

// descriptors returns the shader's bindings, and after them any that the engine adds.
func (s *specialized) descriptors() []spirv.Binding {
	if !s.edits.LoopAlarm {
		return s.Bindings
	}
	return append(slices.Clip(s.Bindings), spirv.Binding{Number: s.AlarmBinding(), Writes: true})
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
		{"buffers", len(s.bindingsWhere(isBuffer)), l.Bindings},
		{"sampled images", len(s.bindingsWhere(isSampledImage)), l.SampledImages},
		{"storage images", len(s.bindingsWhere(isStorageImage)), l.StorageImages},
	} {
		if c.value > c.limit {
			return fmt.Errorf("%d %s, at most %d", c.value, c.what, c.limit)
		}
	}
	return nil
}

func (s *specialized) groupThreads() int { return s.GroupSize[0] * s.GroupSize[1] * s.GroupSize[2] }
