package engine

import (
	"cmp"
	_ "embed"
	"fmt"
)

//go:embed indirect.spv
var indirectSPIRV []byte

// DispatchIndirect is [Recorder.Dispatch] over a grid that the device decides. count holds the number of threads
// along each axis of most, as earlier steps left it. A count past most is taken as most, so no value can break the
// device's limits or its watchdog, and a zero leaves nothing to run.
//
// The threads are rounded up to whole groups. To check its bounds, the shader takes count as a buffer too, and
// the lesser of that and its arrays' lengths.
func (r *Recorder) DispatchIndirect(k Kernel, count *Tensor[uint32], most Grid, push any, tensors ...AnyTensor) {
	if r.err != nil {
		return
	}
	k.Name = cmp.Or(k.Name, "kernel")
	if err := r.dispatchIndirect(k, count, most, push, tensors); err != nil {
		r.Fail(fmt.Errorf("%s: %w", k.Name, err))
	}
}

func (r *Recorder) dispatchIndirect(k Kernel, count *Tensor[uint32], most Grid, push any, tensors []AnyTensor) error {
	l, err := r.planLaunch(k, most, push, tensors)
	if err != nil {
		return err
	}
	if _, err := r.regionOf(count, false); err != nil {
		return fmt.Errorf("count: %w", err)
	}
	if count.Len() != len(most) {
		return fmt.Errorf("count has %d elements, want one for each axis of the grid %v", count.Len(), most)
	}
	if l.empty() {
		return nil
	}
	params := struct {
		Axes                           int
		Most, GroupSize, Piece, Pieces [3]int
	}{Axes: len(most), Most: [3]int{1, 1, 1}, GroupSize: l.kernel.GroupSize, Piece: l.piece}
	copy(params.Most[:], most)
	for axis := range params.Pieces {
		params.Pieces[axis] = ceilDiv(l.groups[axis], l.piece[axis])
	}
	pieces := volume(params.Pieces)
	if pieces > maxSteps {
		return fmt.Errorf("the grid %v takes %.0f steps, and a program has at most %d", most, pieces, maxSteps)
	}
	commands := Scratch[uint32](r, int(pieces), 3)
	r.Dispatch(Kernel{Name: k.Name + " (count)", SPIRV: indirectSPIRV}, Grid{int(pieces)}, params, commands, count)
	r.launch(l, commands)
	return nil
}
