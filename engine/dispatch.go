package engine

import (
	"cmp"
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
// tensors are bound to the shader's buffers and images in order of binding number. A buffer of float, double or
// int needs a tensor of that type (complex counts as its parts), and one of uint takes any. Two arguments may
// be the same view, but may not otherwise overlap if either is written. An image needs an [Image].
//
// push is nil, a number, or a struct or []any with the members of the shader's push-constant block in their order.
// Arrays stand for vectors, an int for any integer that it fits, and no padding is needed. A *[Param] may stand
// for all of it or for any field, and then each run has its own value.
//
// If the block opens with a member "uvec3 firstGroup", push leaves that out and the engine sets it. The shader
// adds it to gl_WorkGroupID, and the engine is then free to split the dispatch at [Limits.GroupCount] and
// [Limits.SubmissionWork]. Without it, a grid past GroupCount is an error.
func (r *Recorder) Dispatch(k Kernel, grid Grid, push any, tensors ...AnyTensor) {
	if r.err != nil {
		return
	}
	k.Name = cmp.Or(k.Name, "kernel")
	l, err := r.planLaunch(k, grid, push, tensors)
	if err != nil {
		r.Fail(fmt.Errorf("%s: %w", k.Name, err))
	} else if !l.empty() {
		r.launch(l, nil)
	}
}

// launch is a dispatch that has been checked.
type launch struct {
	kernel    *specialized
	push      stepData
	uses      []use
	images    []imageUse
	groups    [3]int
	piece     [3]int // the most groups in one command
	groupWork float64
}

func (l *launch) empty() bool { return slices.Contains(l.groups[:], 0) }

func (r *Recorder) planLaunch(k Kernel, grid Grid, push any, tensors []AnyTensor) (l *launch, err error) {
	l = new(launch)
	l.kernel, err = r.dev.specialize(k)
	if err != nil {
		return nil, err
	}
	l.push, err = l.kernel.encodePush(push)
	if err != nil {
		return nil, err
	}
	l.groups, err = grid.groups(l.kernel.GroupSize)
	if err != nil {
		return nil, err
	}
	err = r.bind(l, tensors)
	if err != nil || l.empty() {
		return l, err
	}
	l.kernel.fitTo(l.uses)
	l.groupWork = float64(l.kernel.groupThreads()) * float64(max(k.Work, defaultWork))
	l.piece, err = r.pieceSize(l.kernel, l.groups, l.groupWork)
	return l, err
}

// launch adds a step for each piece. If there are commands, they hold each piece's numbers of groups in turn.
func (r *Recorder) launch(l *launch, commands *Tensor[uint32]) {
	kernel, groups, piece := l.kernel, l.groups, l.piece
	copyBack := r.realign(kernel.name, l.uses)
	index := 0
	for z := 0; z < groups[2] && r.err == nil; z += piece[2] {
		for y := 0; y < groups[1] && r.err == nil; y += piece[1] {
			for x := 0; x < groups[0] && r.err == nil; x += piece[0] {
				count := [3]int{min(piece[0], groups[0]-x), min(piece[1], groups[1]-y), min(piece[2], groups[2]-z)}
				s := &step{
					kind: dispatchStep, name: kernel.name, uses: r.withAlarm(kernel, l.uses), images: l.images,
					kernel: kernel, data: kernel.withFirstGroup(l.push, [3]int{x, y, z}), groups: count,
					work: int(min(l.groupWork*volume(count), 1<<60)),
				}
				if commands != nil {
					s.kind = indirectStep
					s.uses = append(slices.Clip(s.uses), use{region: commands.Index(index).region})
				}
				r.add(s)
				index++
			}
		}
	}
	copyBack()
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

// bind checks the arguments against the shader's bindings.
func (r *Recorder) bind(l *launch, tensors []AnyTensor) error {
	bindings := l.kernel.Bindings
	if len(tensors) != len(bindings) {
		var names []string
		for _, b := range bindings {
			names = append(names, b.Name)
		}
		return fmt.Errorf("%d tensors, want %d: %v", len(tensors), len(names), names)
	}
	for i, b := range bindings {
		var err error
		if isBuffer(b) {
			err = r.bindBuffer(l, b, tensors[i], l.kernel.MinBytes[i])
		} else {
			err = r.bindImage(l, b, tensors[i])
		}
		if err != nil {
			return fmt.Errorf("argument %d (%s): %w", i, b.Name, err)
		}
	}
	return nil
}

// bindBuffer adds a use. Sizes do not matter if nothing will run.
func (r *Recorder) bindBuffer(l *launch, b spirv.Binding, t AnyTensor, minBytes int) error {
	bound, err := r.regionOf(t, b.Writes)
	if err == nil {
		err = checkElement(t, b.Element)
	}
	if err == nil && !l.empty() {
		err = r.checkSize(bound.size, b, minBytes)
	}
	if err != nil {
		return err
	}
	for i, other := range l.uses {
		if (b.Writes || other.writes) && !bound.same(other.region) && bound.overlaps(other.region) {
			return fmt.Errorf("it partly overlaps %s, and one of them is written", l.kernel.bindingsWhere(isBuffer)[i].Name)
		}
	}
	l.uses = append(l.uses, use{bound, b.Writes})
	return nil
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
