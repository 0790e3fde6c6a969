package attention

import (
	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/ops/internal/op"
)

// Forward records
//
//	dst[b, q, h·D + d] = Σ over l, p of weights[b, q, h, l, p] · (value[b, ·, h, d] at locations[b, q, h, l, p])
//
// and returns dst, which is scratch if nil. The package comment gives the shapes. The levels are fixed when
// the step is recorded. It needs no memory of its own, and gives the same bytes on every run.
func Forward[T Storage](r *engine.Recorder, dst *engine.Tensor[float32], value *engine.Tensor[T],
	locations, weights *engine.Tensor[float32], levels []Level,
) *engine.Tensor[float32] {
	call := op.Begin(r, "attention.Forward")
	p := newProblem(call, value, locations, weights, levels)
	if call.Failed() {
		return dst
	}
	dst = op.Output(call, "dst", dst, p.batch, p.queries, p.heads*p.channels)
	call.Apart("dst", dst, value, locations, weights)
	if call.Failed() {
		return dst
	}
	if p.empty() {
		r.Zero(dst)
		return dst
	}

	if suitsLanes(r, p) {
		for piece := range p.pieces(r, p.storage.bytes(), 8*p.rowSamples()) {
			dispatchLanes(r, "forward_lanes", piece, value, locations, piece.rowsOf(weights), piece.rowsOf(dst))
		}
		return dst
	}
	l := newLayout(r, p.channels, p.storage, warp).withLongRuns()
	for piece := range p.pieces(r, p.storage.bytes(), 8*p.rowSamples()) {
		passes := piece.passes(l.units)
		if len(passes) > 1 {
			r.Zero(piece.rowsOf(dst))
		}
		for _, pass := range passes {
			work := pass.params.Samples * (sampleWork/l.team + 4*l.run*unitWork)
			r.Dispatch(l.kernel("forward", work, int(p.storage), l.run, l.cpu, l.team), l.grid(piece.rows()), pass.params,
				l.quads(cut(value, piece.items, pass.window)),
				piece.rowsOf(locations), piece.rowsOf(weights), l.quads(piece.rowsOf(dst)))
		}
	}
	return dst
}
