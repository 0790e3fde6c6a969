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
	return forward(r, op.Begin(r, "attention.Forward"), dst, value, locations, weights, levels)
}

// Forward64 is [Forward] in float64 throughout. It fails with [engine.ErrUnsupported] on a device without that type.
func Forward64(r *engine.Recorder, dst, value, locations, weights *engine.Tensor[float64], levels []Level,
) *engine.Tensor[float64] {
	return forward(r, op.Begin(r, "attention.Forward64"), dst, value, locations, weights, levels)
}

func forward[T engine.Element, F op.Real](r *engine.Recorder, call op.Call, dst *engine.Tensor[F], value *engine.Tensor[T],
	locations, weights *engine.Tensor[F], levels []Level,
) *engine.Tensor[F] {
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
		for piece := range p.pieces(r, p.storage.bytes(), p.locationBytes()) {
			dispatchLanes(r, "forward_lanes", piece, value, locations, rowsOf(piece, weights), rowsOf(piece, dst))
		}
		return dst
	}
	l := newLayout(r, p.channels, p.storage, warp).withLongRuns()
	for piece := range p.pieces(r, p.storage.bytes(), p.locationBytes()) {
		passes := piece.passes(l.units)
		if len(passes) > 1 {
			r.Zero(rowsOf(piece, dst))
		}
		for _, pass := range passes {
			work := pass.params.Samples * (sampleWork/l.team + 4*l.run*unitWork)
			r.Dispatch(l.kernel("forward", work, int(p.storage), l.run, l.cpu, l.team), l.grid(piece.rows()), pass.params,
				l.quads(cut(value, piece.items, pass.window)),
				rowsOf(piece, locations), rowsOf(piece, weights), l.quads(rowsOf(piece, dst)))
		}
	}
	return dst
}
