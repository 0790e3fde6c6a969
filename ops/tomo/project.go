package tomo

import (
	"slices"

	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/ops/array"
	"github.com/scoria/scoria/ops/internal/op"
)

// Project gives the line integrals through a volume, with the voxel as the unit of length, for a parallel, fan or cone
// beam. It uses Joseph's method (1982): a ray is sampled where it crosses each row or each column of pixels,
// whichever it crosses more often, by linear interpolation. The volume is zero beyond its edges.
//
// volume is (height, width) and dst (angles, bins), or both have a leading dimension of slices. For a cone beam,
// volume is (Beam.Slices, height, width) and dst (Beam.Rows, angles, bins). A nil dst gives scratch. It returns dst.
// Its own scratch is a copy of both arguments: of a few slices at a time, or for a cone beam of the whole.
func Project(r *engine.Recorder, dst, volume *engine.Tensor[float32], g Geometry) *engine.Tensor[float32] {
	c := op.Begin(r, "tomo.Project")
	c.Fail(g.Check())
	if c.Failed() {
		return dst
	}
	_, sinogramsShape := g.shapesLike(c, "volume", volume, false)
	dst = op.Output(c, "dst", dst, sinogramsShape...)
	c.Apart("dst", dst, volume)
	if !c.Failed() {
		inBatches(r, g, volume, dst, func(p projector, volume, sinograms *engine.Tensor[float32]) {
			rays := engine.Scratch[float32](r, p.rayShape()...)
			p.forward(r, rays, pack(r, volume, p.volumeShape()))
			unpack(r, sinograms, rays)
		})
	}
	return dst
}

// ProjectAdjoint is the exact transpose of [Project], and so its gradient: it spreads each ray's value over the voxels
// by the weights that Project gives them. For filtered backprojection use [Backproject], which interpolates otherwise.
//
// Shapes are as for Project. A nil dst gives scratch. It returns dst.
func ProjectAdjoint(r *engine.Recorder, dst, sinograms *engine.Tensor[float32], g Geometry) *engine.Tensor[float32] {
	c := op.Begin(r, "tomo.ProjectAdjoint")
	c.Fail(g.Check())
	if c.Failed() {
		return dst
	}
	volumeShape, _ := g.shapesLike(c, "sinograms", sinograms, true)
	dst = op.Output(c, "dst", dst, volumeShape...)
	c.Apart("dst", dst, sinograms)
	if !c.Failed() {
		inBatches(r, g, dst, sinograms, func(p projector, volume, sinograms *engine.Tensor[float32]) {
			voxels := engine.Scratch[float32](r, p.volumeShape()...)
			p.adjoint(r, voxels, pack(r, sinograms, p.rayShape()))
			unpack(r, volume, voxels)
		})
	}
	return dst
}

// shapesLike checks a volume or some sinograms against the geometry, and returns the shapes of both.
func (g Geometry) shapesLike(c op.Call, name string, t *engine.Tensor[float32], isSinograms bool) (volume, sinograms []int) {
	height, width := g.SliceShape()
	volume, sinograms = []int{height, width}, []int{len(g.Angles), g.Bins}
	if shape := t.Shape(); g.Beam.IsCone() {
		volume, sinograms = slices.Insert(volume, 0, g.Beam.sliceCount()), slices.Insert(sinograms, 0, g.Beam.Rows)
	} else if len(shape) > 2 {
		volume, sinograms = slices.Insert(volume, 0, shape[0]), slices.Insert(sinograms, 0, shape[0])
	}
	if isSinograms {
		c.Shape(name, t, sinograms...)
	} else {
		c.Shape(name, t, volume...)
	}
	return volume, sinograms
}

// inBatches calls record for each run of slices that the kernels take at once, with views of three dimensions.
func inBatches(r *engine.Recorder, g Geometry, volume, sinograms *engine.Tensor[float32],
	record func(p projector, volume, sinograms *engine.Tensor[float32]),
) {
	info := r.Device().Info()
	height, width := g.SliceShape()
	volume, sinograms = volume.Reshape(-1, height, width), sinograms.Reshape(-1, len(g.Angles), g.Bins)
	count := volume.Shape()[0]
	if count == 0 {
		return
	}
	p := newProjector(info, g, count)
	if g.Beam.IsCone() {
		record(p, volume, sinograms)
		return
	}
	for from := 0; from < count && r.Err() == nil; from += p.volumeDepth {
		to := min(from+p.volumeDepth, count)
		record(p, volume.Slice(from, to), sinograms.Slice(from, to))
	}
}

// pack returns a stack in the projector's layout, which has the slices last, and zeros for any that the stack lacks.
func pack(r *engine.Recorder, stack *engine.Tensor[float32], shape []int) *engine.Tensor[float32] {
	count, depth := stack.Shape()[0], shape[2]
	if depth == 1 {
		return stack.Reshape(shape...)
	}
	stack = stack.Reshape(count, -1)
	if count < depth {
		padded := engine.Scratch[float32](r, depth, shape[0]*shape[1])
		r.Copy(padded.Slice(0, count), stack)
		r.Zero(padded.Slice(count, depth))
		stack = padded
	}
	return array.Transpose(r, nil, stack).Reshape(shape...)
}

// unpack undoes pack.
func unpack(r *engine.Recorder, stack, packed *engine.Tensor[float32]) {
	count, depth := stack.Shape()[0], packed.Shape()[2]
	if count == depth {
		array.Transpose(r, stack.Reshape(depth, -1), packed.Reshape(-1, depth))
	} else {
		r.Copy(stack, array.Transpose(r, nil, packed.Reshape(-1, depth)).Slice(0, count))
	}
}
