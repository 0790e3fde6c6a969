package tomo

import (
	"math"

	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/ops/internal/op"
)

// These record the projector's kernels for a lavapipe with vector loads, which are unrolled. Longer passes would take
// longer to compile, and fall out of the processor's caches.
const (
	entriesPerLanePass   = 32
	coneTermsPerLanePass = 8 // steps or angles
	// The widest shadows of a voxel, in bins, that the adjoints take.
	mostLaneTaps, mostConeLaneTaps = 8, 4
)

// asWords views floats as the kernels with vector stores write them.
func asWords(floats *engine.Tensor[float32]) *engine.Tensor[uint64] {
	return engine.Reinterpret[uint64](floats)
}

func (p projector) forwardInLanes(r *engine.Recorder, b matrixBlock) {
	const step = entriesPerLanePass / 2
	k := op.Kernel("tomo/project_rays_lanes", entriesPerLanePass*p.entryWork(), p.diverges(), step)
	for params := range b.passes(b.steps(), step) {
		r.Dispatch(k, engine.Grid{b.Bins, b.Angles}, params, asWords(b.rays), b.volume, b.views, b.rays)
	}
}

func (p projector) adjointInLanes(r *engine.Recorder, b matrixBlock) {
	taps := p.widestShadow()
	step := entriesPerLanePass / taps
	k := op.Kernel("tomo/project_pixels_lanes", entriesPerLanePass*p.entryWork(), p.diverges(), step, taps)
	for params := range b.passes(b.Angles, step) {
		r.Dispatch(k, b.Size[:], params, asWords(b.volume), b.rays, b.views, b.volume)
	}
}

// coneFitsLanes reports whether a cone is deep enough for the windows of shaders/tomo/project_cone_lanes.glsl.
func (p projector) coneFitsLanes() bool {
	return p.g.Beam.IsCone() && op.HasVectorAccess(p.info) && min(p.volumeDepth, p.rayDepth) >= 2*op.Lanes
}

// rowsUnder bounds the rows whose rays pass through some height in voxels, with room for rounding.
func (p projector) rowsUnder(height int) int {
	distance := p.g.Beam.SourceDistance
	return int(math.Ceil(float64(height)*distance/(distance-p.reach()) + 0.01))
}

// shadowFitsWindow reports whether the shadow of a run of voxels does. It does not if the source is near.
func (p projector) shadowFitsWindow() bool {
	return p.widestShadow() <= min(mostConeLaneTaps, p.g.Bins) && p.rowsUnder(op.Lanes-1)+p.rowsUnder(2) <= 2*op.Lanes
}

func (p projector) coneLaneWork() int { return coneTermsPerLanePass * op.Lanes * p.entryWork() / 2 }

func (p projector) forwardConeInLanes(r *engine.Recorder, b matrixBlock) {
	k := op.Kernel("tomo/project_cone_rays_lanes", p.coneLaneWork(), true, coneTermsPerLanePass)
	for params := range b.passes(b.steps(), coneTermsPerLanePass) {
		r.Dispatch(k, engine.Grid{b.RayDepth, op.CeilDiv(b.Bins, op.Lanes), b.Angles}, params, b.rays, b.volume, b.views)
	}
}

func (p projector) adjointConeInLanes(r *engine.Recorder, b matrixBlock) {
	k := op.Kernel("tomo/project_cone_pixels_lanes", p.coneLaneWork(), true, coneTermsPerLanePass, p.widestShadow(), p.rowsUnder(2))
	gained := engine.Scratch[float32](r, min(coneTermsPerLanePass, b.Angles), b.Bins, b.RayDepth)
	for params := range b.passes(b.Angles, coneTermsPerLanePass) {
		rays := engine.Grid{b.Bins * b.RayDepth, params.End - params.First}
		r.Dispatch(op.Kernel("tomo/project_gain_lanes", 0, true), rays, params, gained, b.rays, b.views)
		r.Dispatch(k, engine.Grid{b.VolumeDepth, op.CeilDiv(b.Size[0], op.Lanes), b.Size[1]}, params, b.volume, gained, b.views)
	}
}
