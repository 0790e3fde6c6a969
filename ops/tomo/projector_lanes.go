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
	coneTermsPerLanePass = 8 // steps or angles, and half as many where a window has three runs
	// The widest shadows of a voxel, in bins, that the adjoints take.
	mostLaneTaps, mostConeLaneTaps = 8, 6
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

// coneFitsLanes reports whether a cone is deep enough for the runs of shaders/tomo/project_cone_lanes.glsl.
func (p projector) coneFitsLanes() bool {
	return p.g.Beam.IsCone() && op.HasVectorAccess(p.info) && min(p.volumeDepth, p.rayDepth) >= op.Lanes &&
		p.volumeShape()[1] > 1
}

// rowsUnder bounds the rows whose rays pass through some height in voxels, with room for rounding.
func (p projector) rowsUnder(height int) int {
	distance := p.g.Beam.SourceDistance
	return int(math.Ceil(float64(height)*distance/(distance-p.reach()) + 0.01))
}

// windowRuns is how many runs of rows hold the shadow of a run of voxels.
func (p projector) windowRuns() int {
	return op.CeilDiv(p.rowsUnder(op.Lanes-1)+p.rowsUnder(2), op.Lanes)
}

// shadowFitsWindow reports whether the adjoint can hold that shadow. It cannot if the source is near.
func (p projector) shadowFitsWindow() bool {
	return p.widestShadow() <= min(mostConeLaneTaps, p.g.Bins) && p.windowRuns() <= 3
}

func (p projector) coneLaneWork() int { return 2 * coneTermsPerLanePass * op.Lanes * p.entryWork() }

func (p projector) forwardConeInLanes(r *engine.Recorder, b matrixBlock) {
	k := op.Kernel("tomo/project_cone_rays_lanes", p.coneLaneWork(), true, coneTermsPerLanePass)
	for params := range b.passes(b.steps(), coneTermsPerLanePass) {
		r.Dispatch(k, engine.Grid{b.RayDepth, op.CeilDiv(b.Bins, op.Lanes), b.Angles}, params, b.rays, b.volume, b.views)
	}
}

func (p projector) adjointConeInLanes(r *engine.Recorder, b matrixBlock) {
	runs := p.windowRuns()
	step := coneTermsPerLanePass / (runs - 1)
	k := op.Kernel("tomo/project_cone_pixels_lanes", p.coneLaneWork(), true, step, runs, p.widestShadow(), p.rowsUnder(2))
	// A pass takes fewer angles where they would leave no room for the last window.
	spare, perAngle := runs*op.Lanes, b.Bins*b.RayDepth
	step = max(min(step, b.Angles, (p.info.Limits.BindingBytes/floatBytes-spare)/perAngle), 1)
	gained := engine.Scratch[float32](r, step*perAngle+spare)
	for params := range b.passes(b.Angles, step) {
		rays := engine.Grid{perAngle, params.End - params.First}
		r.Dispatch(op.Kernel("tomo/project_gain_lanes", 0, true), rays, params, gained, b.rays, b.views)
		r.Dispatch(k, engine.Grid{b.VolumeDepth, op.CeilDiv(b.Size[0], op.Lanes), b.Size[1]}, params, b.volume, gained, b.views)
	}
}
