package engine

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"

	"github.com/scoria/scoria/engine/internal/spirv"
)

// Grid is the number of threads along x, y and z. A missing axis has one thread, and a zero on any axis
// leaves nothing to run. Each is rounded up to whole groups, so a shader must check its own bounds.
type Grid []int

// Dispatch records running a kernel over a grid.
//
// tensors are bound to the shader's buffers in order of binding number. A buffer of float, double or int
// needs a tensor of that type (complex counts as its parts), and one of uint takes any. Two arguments may
// be the same view, but may not otherwise overlap if either is written.
//
// push is nil, a number, or a struct with the members of the shader's push-constant block in the same order.
// Arrays stand for vectors, an int for any integer that it fits, and no padding is needed.
//
// If the block opens with a member "uvec3 firstGroup", push leaves that out and the engine sets it. The shader
// adds it to gl_WorkGroupID, and the engine is then free to split the dispatch at [Limits.GroupCount] and
// [Limits.SubmissionWork]. Without it, a grid past GroupCount is an error.
func (r *Recorder) Dispatch(k Kernel, grid Grid, push any, tensors ...AnyTensor) {
	if r.err != nil {
		return
	}
	k.Name = cmp.Or(k.Name, "kernel")
	if err := r.dispatch(k, grid, push, tensors); err != nil {
		r.Fail(fmt.Errorf("%s: %w", k.Name, err))
	}
}

func (r *Recorder) dispatch(k Kernel, grid Grid, push any, tensors []AnyTensor) error {
	kernel, err := r.dev.specialize(k)
	if err != nil {
		return err
	}
	encoded, err := kernel.encodePush(push)
	if err != nil {
		return err
	}
	groups, err := grid.groups(kernel.GroupSize)
	if err != nil {
		return err
	}
	empty := slices.Contains(groups[:], 0)
	uses, err := r.bind(kernel, tensors, empty)
	if err != nil || empty {
		return err
	}
	kernel.fitTo(uses)
	groupWork := float64(kernel.groupThreads()) * float64(max(k.Work, defaultWork))
	piece, err := r.pieceSize(kernel, groups, groupWork)
	if err != nil {
		return err
	}

	copyBack := r.realign(k.Name, uses)
	for z := 0; z < groups[2]; z += piece[2] {
		for y := 0; y < groups[1]; y += piece[1] {
			for x := 0; x < groups[0] && r.err == nil; x += piece[0] {
				count := [3]int{min(piece[0], groups[0]-x), min(piece[1], groups[1]-y), min(piece[2], groups[2]-z)}
				r.add(&step{
					name: k.Name, uses: r.withAlarm(kernel, uses), work: int(min(groupWork*volume(count), 1<<60)),
					kernel: kernel, push: kernel.withFirstGroup(encoded, [3]int{x, y, z}), groups: count,
				})
			}
			if r.err != nil {
				return nil
			}
		}
	}
	copyBack()
	return nil
}

func (g Grid) groups(groupSize [3]int) ([3]int, error) {
	groups := [3]int{1, 1, 1}
	if len(g) < 1 || len(g) > 3 {
		return groups, fmt.Errorf("grid %v has %d axes, want 1 to 3", g, len(g))
	}
	for axis, threads := range g {
		if threads < 0 || threads > math.MaxInt32 {
			return groups, fmt.Errorf("grid %v, want 0 to %d threads on each axis", g, math.MaxInt32)
		}
		groups[axis] = ceilDiv(threads, groupSize[axis])
	}
	return groups, nil
}

func volume(count [3]int) float64 { return float64(count[0]) * float64(count[1]) * float64(count[2]) }

// pieceSize returns the most groups that one vkCmdDispatch may have.
func (r *Recorder) pieceSize(kernel *specialized, groups [3]int, groupWork float64) (piece [3]int, err error) {
	limits := r.dev.info.Limits
	for axis := range piece {
		piece[axis] = min(groups[axis], limits.GroupCount[axis])
	}
	if !kernel.splittable() {
		if piece != groups {
			err = fmt.Errorf("%v groups, at most %v: to have it split, open the push constants with uvec3 %s "+
				"and do not read gl_NumWorkGroups", groups, limits.GroupCount, firstGroupMember)
		}
		return piece, err
	}
	for axis := 2; axis >= 0; axis-- {
		if excess := groupWork * volume(piece) / float64(limits.SubmissionWork); excess > 1 {
			piece[axis] = max(1, int(float64(piece[axis])/excess))
		}
	}
	return piece, nil
}

// bind checks the arguments against the shader's buffers. Sizes do not matter if nothing will run.
func (r *Recorder) bind(kernel *specialized, tensors []AnyTensor, empty bool) ([]use, error) {
	if len(tensors) != len(kernel.Bindings) {
		var names []string
		for _, b := range kernel.Bindings {
			names = append(names, b.Name)
		}
		return nil, fmt.Errorf("%d tensors, want %d: %v", len(tensors), len(names), names)
	}
	uses := make([]use, len(tensors))
	for i, b := range kernel.Bindings {
		bound, err := r.regionOf(tensors[i], b.Writes)
		if err == nil {
			err = checkElement(tensors[i], b.Element)
		}
		if err == nil && !empty {
			err = r.checkSize(bound.size, b, kernel.MinBytes[i])
		}
		for j, other := range uses[:i] {
			if err == nil && (b.Writes || other.writes) && !bound.same(other.region) && bound.overlaps(other.region) {
				err = errors.New("it partly overlaps " + kernel.Bindings[j].Name + ", and one of them is written")
			}
		}
		if err != nil {
			return nil, fmt.Errorf("argument %d (%s): %w", i, b.Name, err)
		}
		uses[i] = use{bound, b.Writes}
	}
	return uses, nil
}

func checkElement(t AnyTensor, want spirv.Scalar) error {
	_, element := t.contents()
	have := scalarOfKind[element.Kind()]
	switch element.Kind() {
	case reflect.Complex64:
		have = spirv.Float32
	case reflect.Complex128:
		have = spirv.Float64
	}
	if have != want && want != spirv.Other && want != spirv.Uint32 {
		return fmt.Errorf("a tensor of %v for a buffer of %v", element, want)
	}
	return nil
}

func (r *Recorder) checkSize(size int, b spirv.Binding, minBytes int) error {
	limit := r.dev.info.Limits.BindingBytes
	if b.Uniform {
		limit = r.dev.info.Limits.UniformBytes
	}
	if roundUp(size, 4) > limit {
		return fmt.Errorf("%d bytes, at most %d in one binding", size, limit)
	}
	if roundUp(size, 4) < minBytes {
		return fmt.Errorf("%d bytes, but the shader declares at least %d", size, minBytes)
	}
	return nil
}

// realign widens each use to whole words. A view that Vulkan cannot bind where it lies is replaced by a copy
// in scratch, and the function returned records the copies back.
func (r *Recorder) realign(name string, uses []use) (copyBack func()) {
	var moved, copies []use
	for i, u := range uses {
		aligned := u.start()%r.dev.info.Limits.BindingAlignment == 0
		// The engine's allocations end in padding, and a host's buffer may not.
		wordIsSafe := u.size%4 == 0 || u.memory.role != roleWrapped && (!u.writes || u.offset+u.size == u.memory.size)
		if !aligned || !wordIsSafe || u.size == 0 {
			at := slices.IndexFunc(moved, func(m use) bool { return m.same(u.region) })
			if at < 0 {
				at = len(moved)
				spare := &allocation{dev: r.dev, size: max(u.size, 1), owner: r, role: roleScratch}
				moved, copies = append(moved, u), append(copies, use{region: spare.whole()})
				r.copy(name+" (unaligned view)", copies[at].part(0, u.size), u.region)
			}
			moved[at].writes = moved[at].writes || u.writes
			uses[i].region = copies[at].region
		}
		uses[i].size = roundUp(uses[i].size, 4)
	}
	return func() {
		for at, m := range moved {
			if m.writes {
				r.copy(name+" (unaligned view)", m.region, copies[at].part(0, m.size))
			}
		}
	}
}
