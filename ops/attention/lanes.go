package attention

import (
	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/ops/internal/op"
)

// maxLaneLoads bounds the unrolled code of a row in shaders/attention/lanes.glsl, and so the time to compile it.
// Deformable DETR's rows have 256.
const maxLaneLoads = 1024

// suitsLanes reports whether a problem is one for the kernels that use lavapipe's vector loads. They take a row in
// one pass.
func suitsLanes(r *engine.Recorder, p problem) bool {
	info := r.Device().Info()
	return op.HasVectorAccess(info) && p.storage == storedFloat32 && p.channels%op.Lanes == 0 &&
		len(p.levels) <= passLevels && 4*p.rowSamples()*p.channels/op.Lanes <= maxLaneLoads &&
		4*p.pixels*p.heads*p.channels <= info.Limits.BindingBytes
}

// dispatchLanes runs a kernel of lanes.glsl, whose last two buffers are given.
func dispatchLanes[T engine.Element, F op.Real](r *engine.Recorder, name string, p piece, value *engine.Tensor[T],
	locations, input, output *engine.Tensor[F],
) {
	units := p.channels / op.Lanes
	kernel := op.Kernel("attention/"+name, p.rowSamples()*(sampleWork+4*units*unitWork)/op.Lanes, units, p.rowSamples())
	passes := p.passes(units)
	if len(passes) == 0 { // no level has a pixel
		r.Zero(output)
	}
	for _, pass := range passes {
		r.Dispatch(kernel, engine.Grid{p.rows() * op.Lanes}, pass.params, engine.Reinterpret[float32](cut(value, p.items, pass.window)),
			engine.Reinterpret[uint64](rowsOf(p, locations)), input, engine.Reinterpret[uint64](output))
	}
}
