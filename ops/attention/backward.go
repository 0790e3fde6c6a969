package attention

import (
	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/ops/internal/op"
)

// Gradients are the results of [Backward], each with the shape of the input that it is named for.
type Gradients struct {
	Value, Locations, Weights *engine.Tensor[float32]
}

// Gradients64 are the results of [Backward64].
type Gradients64 struct {
	Value, Locations, Weights *engine.Tensor[float64]
}

type gradients[F op.Real] struct {
	Value, Locations, Weights *engine.Tensor[F]
}

// Options are the options of [Backward].
type Options struct {
	// Reproducible makes the value gradient the same bytes on every run with the same machine and shapes.
	// Otherwise a GPU with float atomics adds it up in no fixed order. The other gradients always repeat.
	Reproducible bool
}

// Backward records the gradients of [Forward], given that of its output, and returns dst with scratch in place
// of any nil field. It overwrites all three, whatever they held. The value gradient is float32 for any storage.
//
// Where a sample lies exactly on a pixel's row or column, its location's gradient is that of the cell on
// the higher side.
//
// It needs 16 bytes of scratch for each sample, or about 32 for each of one level's if that is more.
// A large problem is taken in pieces, which keeps the total to about 128 MiB.
func Backward[T Storage](r *engine.Recorder, dst Gradients, gradOutput *engine.Tensor[float32], value *engine.Tensor[T],
	locations, weights *engine.Tensor[float32], levels []Level, opts Options,
) Gradients {
	call := op.Begin(r, "attention.Backward")
	return Gradients(differentiate(r, call, gradients[float32](dst), gradOutput, value, locations, weights, levels, opts))
}

// Backward64 is [Backward] in float64 throughout, with twice the scratch for each sample. Every gradient is the same
// bytes on every run. It fails with [engine.ErrUnsupported] on a device without that type.
func Backward64(r *engine.Recorder, dst Gradients64, gradOutput, value, locations, weights *engine.Tensor[float64],
	levels []Level,
) Gradients64 {
	call := op.Begin(r, "attention.Backward64")
	opts := Options{Reproducible: true} // few devices add float64 atomically
	return Gradients64(differentiate(r, call, gradients[float64](dst), gradOutput, value, locations, weights, levels, opts))
}

func differentiate[T engine.Element, F op.Real](r *engine.Recorder, call op.Call, dst gradients[F], gradOutput *engine.Tensor[F],
	value *engine.Tensor[T], locations, weights *engine.Tensor[F], levels []Level, opts Options,
) gradients[F] {
	p := newProblem(call, value, locations, weights, levels)
	call.Shape("gradOutput", gradOutput, p.batch, p.queries, p.heads*p.channels)
	if call.Failed() {
		return dst
	}
	dst.Value = op.Output(call, "dst.Value", dst.Value, value.Shape()...)
	dst.Locations = op.Output(call, "dst.Locations", dst.Locations, locations.Shape()...)
	dst.Weights = op.Output(call, "dst.Weights", dst.Weights, weights.Shape()...)
	call.Apart("dst.Value", dst.Value, gradOutput, value, locations, weights, dst.Locations, dst.Weights)
	call.Apart("dst.Locations", dst.Locations, gradOutput, value, locations, weights, dst.Weights)
	call.Apart("dst.Weights", dst.Weights, gradOutput, value, locations, weights)
	if call.Failed() {
		return dst
	}
	if p.empty() {
		r.Zero(dst.Value)
		r.Zero(dst.Locations)
		r.Zero(dst.Weights)
		return dst
	}

	b := backward[F]{r: r, dst: dst, gradOutput: gradOutput, locations: locations, weights: weights}
	if suitsLaneWalk(r, p) {
		for piece := range p.pieces(r, p.storage.bytes(), p.locationBytes()) {
			walkByLanes(b, piece, value)
		}
		return dst
	}
	for piece := range p.pieces(r, p.storage.bytes(), b.scratchCost(slopeReals*op.SizeOf[F]()*p.rowSamples())) {
		sampleGradients(b, piece, value)
	}
	r.Zero(dst.Value) // only now, so that a processor still has it in its cache
	// A software driver's atomics are slow.
	if info := r.Device().Info(); opts.Reproducible || info.Variant == engine.Software || !info.Features.Has(engine.FloatAtomicAdd) {
		b.addInOrder(p)
	} else {
		b.addAtomically(p)
	}
	return dst
}

// backward is the arguments of one call, but for the value.
type backward[F op.Real] struct {
	r                              *engine.Recorder
	dst                            gradients[F]
	gradOutput, locations, weights *engine.Tensor[F]
}

// scratchBytes bounds one scratch tensor, however large the device's bindings are.
const scratchBytes = 64 << 20

// scratchCost scales the size of a row's scratch, so that as many as fit in a binding stay within scratchBytes.
func (b backward[F]) scratchCost(rowBytes int) int {
	return rowBytes * op.CeilDiv(b.r.Device().Info().Limits.BindingBytes, scratchBytes)
}

const (
	slopeReals = 4       // of a sample in slopes.glsl
	slopeUnits = 1 << 14 // the most in one dispatch, whose threads loop over them
	teamBytes  = 16      // the most threads in a team × the bytes of a real: their products then fit in 16 KiB of shared memory
)

// sampleGradients records the gradients of a piece's locations and weights. It goes through scratch,
// because one kernel for the job would bind six buffers where four are guaranteed.
func sampleGradients[T engine.Element, F op.Real](b backward[F], p piece, value *engine.Tensor[T]) {
	count := p.rows() * p.rowSamples()
	slopes := engine.Scratch[F](b.r, count, slopeReals)
	if suitsLanes(b.r, p.problem) {
		dispatchLanes(b.r, "slopes_lanes", p, value, b.locations, rowsOf(p, b.gradOutput), slopes)
	} else {
		slopesByTeams(b, p, slopes, value)
	}
	b.r.Dispatch(op.Kernel(op.NameFor[F]("attention/sample_gradients"), 4*unitWork), engine.Grid{count}, count,
		rowsOf(p, b.dst.Locations), rowsOf(p, b.dst.Weights), slopes, rowsOf(p, b.weights))
}

func slopesByTeams[T engine.Element, F op.Real](b backward[F], p piece, slopes *engine.Tensor[F], value *engine.Tensor[T]) {
	l := newLayout(b.r, p.channels, p.storage, teamBytes/op.SizeOf[F]())
	passes := p.passes(l.units)
	accumulate := len(passes) > 1 || l.units > slopeUnits
	if accumulate {
		b.r.Zero(slopes)
	}
	for from := 0; from < l.units; from += slopeUnits {
		work := sampleWork + 5*min(l.units, slopeUnits)*unitWork
		kernel := l.kernel("slopes", work, int(p.storage), l.run, l.cpu, l.team, from, from+slopeUnits)
		for _, pass := range passes {
			pass.params.Accumulate = accumulate
			b.r.Dispatch(kernel, engine.Grid{roundUp(p.rows(), abreast) * pass.params.Samples}, pass.params,
				l.quads(cut(value, p.items, pass.window)), l.quads(rowsOf(p, b.gradOutput)), rowsOf(p, b.locations), l.quads(slopes))
		}
	}
}

// addAtomically adds every sample to the value gradient with the device's float atomics.
func (b backward[F]) addAtomically(p problem) {
	l := layout{units: p.channels, run: 1, team: min(op.CeilPowerOfTwo(p.channels), warp)}
	for piece := range p.pieces(b.r, 4, p.locationBytes()) {
		for _, pass := range piece.passes(l.units) {
			work := pass.params.Samples * (sampleWork/l.team + 8*unitWork)
			b.r.Dispatch(op.Kernel("attention/scatter", work, l.team), l.grid(piece.rows()), pass.params,
				cut(b.dst.Value, piece.items, pass.window),
				rowsOf(piece, b.locations), rowsOf(piece, b.weights), rowsOf(piece, b.gradOutput))
		}
	}
}
