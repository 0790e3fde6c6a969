// Package tomo reconstructs slices from sinograms, by filtered backprojection or iteratively.
//
// [Filter] and [Backproject] are steps for an [engine.Recorder]. Both take one sinogram of shape
// (angles, bins) or a stack of shape (slices, angles, bins), of any size that a tensor can have.
// For host slices, and stacks larger than the device, see package pipeline.
// A fan or cone [Beam] takes [WeighBeam] before those two steps.
//
// [Project] goes the other way, [ProjectAdjoint] is its transpose, and a [Solver] iterates with those two.
//
// Results agree with silx's Backprojection. Sinograms hold line integrals with the bin as the unit of length,
// so a disc of density 1 reconstructs to 1.
package tomo

import (
	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/ops/internal/op"
)

const floatBytes = 4

// sinogramShape checks that t is one sinogram or a stack. leading is empty, or the number of slices.
func sinogramShape(c op.Call, name string, t *engine.Tensor[float32]) (leading []int, angles, bins int) {
	if !c.Usable(name, t) {
		return nil, 0, 0
	}
	shape := t.Shape()
	if rank := len(shape); rank == 2 || rank == 3 {
		c.Fail(checkSinogram(shape[rank-2], shape[rank-1]))
		return shape[: rank-2 : rank-2], shape[rank-2], shape[rank-1]
	}
	c.Failf("%s has shape %v, want (angles, bins) or (slices, angles, bins)", name, shape)
	return nil, 0, 0
}
