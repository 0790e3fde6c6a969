package fft

import (
	"cmp"
	"slices"

	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/ops/internal/op"
)

// convolution is what the spectrum is multiplied by. The values are those of pass.glsl.
type convolution int

const (
	noConvolution convolution = iota
	byResponse
	byChirp
	byRader
)

// linePoints returns the room that a line of n points takes between passes. Rader's method has a spare point, which
// vector loads read as the first of a whole run.
func (c convolution) linePoints(n int) int {
	if c == byRader {
		return n + op.Lanes
	}
	return n
}

// chain is the passes of a transform, or a convolution, on lines that fit in one binding.
type chain[F float] struct {
	n      int // the length of the DFT
	length int // of the signal, which a convolution pads to n, or Rader's exceeds by one
	inner  int // the lines that lie side by side
	pitch  int // the distance between the points of a line, in the operands: inner, unless that is only a part
	blocks []block
	roots  *engine.Tensor[F]
	way    direction

	convolution
	factors     *engine.Tensor[F]
	edgePadding bool
	sliceRows   int // of rowPairs
	firstPair   int
}

func newChain[F float](r *engine.Recorder, n, length, inner int, way direction) chain[F] {
	return chain[F]{
		n: n, length: length, inner: inner, pitch: inner, way: way,
		blocks: schedule(r.Device().Info(), n, inner, 2*floatBytes[F]()), roots: engine.Constant(r, rootTable[F](n)),
	}
}

// passParams are the push constants of pass.glsl.
type passParams[F float] struct {
	Columns, LineColumns, Length, Width int
	Done, RealBlock, SignalLength       int
	SrcOffset, SrcPoints, SrcPitch      int
	DstOffset, DstPoints, DstPitch      int
	SliceRows, FirstPair                int
	SrcSign, DstSign, DstScale          F
}

// symmetry is which end of a chain is real, if its passes are to save by that. The values are those of pass.glsl.
type symmetry int

const (
	noSymmetry symmetry = iota
	realInput
	realOutput
)

// pass is one dispatch of a chain.
type pass struct {
	block
	opens, turns, closes bool
	source, sink         form
	done                 int // the product of the blocks before it, since the start or the turn
	symmetry             symmetry
	realBlock            int
}

func (c chain[F]) passes(sink, source form) (passes []pass) {
	blocks, turn, shared := c.blocks, -1, pass{done: 1}
	switch last := len(blocks) - 1; {
	case c.convolution != noConvolution:
		// The pass that turns does its block twice, so it gets the smallest.
		blocks, turn = slices.Concat(blocks, blocks[:last]), last
		slices.Reverse(blocks[turn+1:])
	case last > 0 && source == realForm:
		shared.symmetry, shared.realBlock = realInput, blocks[0].points()
	case last > 0 && sink == realForm:
		shared.symmetry, shared.realBlock = realOutput, blocks[last].points()
	}
	for i, b := range blocks {
		p := shared
		p.block, p.opens, p.turns, p.closes = b, i == 0, i == turn, i == len(blocks)-1
		if p.turns {
			shared.done = 1
		}
		shared.done *= b.points()
		passes = append(passes, p)
	}
	passes[0].source, passes[len(passes)-1].sink = source, sink
	return passes
}

// record transforms some lines. dst may be src.
func (c chain[F]) record(r *engine.Recorder, dst, src operand[F], lines int) {
	info := r.Device().Info()
	factors := cmp.Or(c.factors, c.roots) // a plain transform binds it, but never reads it
	for _, p := range c.passes(dst.form, src.form) {
		next := dst
		if !p.closes {
			next = complexScratch[F](r, lines*c.linePoints(c.n)*c.inner)
		}
		params := c.params(p, lines)
		params.SrcOffset, params.DstOffset = src.offset, next.offset
		if subgroups := c.laneSubgroups(info, p, params); subgroups > 0 {
			r.Dispatch(c.laneKernel(p, params), engine.Grid{subgroups * op.Lanes}, params,
				src.data, next.data, engine.Reinterpret[uint64](c.roots), factors)
		} else {
			grid := engine.Grid{op.CeilDiv(params.Columns, p.columns) * p.columns * p.threads}
			r.Dispatch(c.kernel(info, p), grid, params, src.data, next.data, c.roots, factors)
		}
		src = next
	}
}

func (c chain[F]) params(p pass, lines int) passParams[F] {
	params := passParams[F]{
		LineColumns: c.n / p.points(), Length: c.n, Width: c.inner, Done: p.done, RealBlock: p.realBlock,
		SignalLength: c.length, SliceRows: c.sliceRows, FirstPair: c.firstPair,
		SrcPoints: c.linePoints(c.n), DstPoints: c.linePoints(c.n),
		SrcPitch: c.inner, DstPitch: c.inner, SrcSign: 1, DstSign: 1, DstScale: 1,
	}
	if p.symmetry == realInput && !p.opens || p.symmetry == realOutput && !p.closes {
		params.LineColumns = params.LineColumns / p.realBlock * (p.realBlock/2 + 1)
	}
	params.Columns = lines * params.LineColumns * c.inner
	// The inverse transform is the forward one between two conjugations.
	sign := conjugation[F](c.way.inverse)
	if p.opens {
		params.SrcPoints, params.SrcPitch, params.SrcSign = p.source.points(c.length), c.pitch, sign
	}
	if p.closes {
		params.DstPoints, params.DstPitch = p.sink.points(c.length), c.pitch
		params.DstSign, params.DstScale = sign, F(c.way.scale)
	}
	return params
}

// Scratch between passes is bounded by taking the lines in batches. A software driver's stay in its cache.
const (
	laneBatchBytes     = 1 << 20
	softwareBatchBytes = 4 << 20
	hardwareBatchBytes = 128 << 20
)

// batchLines returns how many lines to record at a time.
func (c chain[F]) batchLines(info engine.Info) int {
	// A window may start up to one alignment early.
	bytes := min(info.Limits.BindingBytes, 1<<30) - info.Limits.BindingAlignment
	switch {
	case len(c.blocks) == 1: // there is no scratch
	case op.HasVectorAccess(info):
		bytes = min(bytes, laneBatchBytes)
	case info.Variant == engine.Software:
		bytes = min(bytes, softwareBatchBytes)
	default:
		bytes = min(bytes, hardwareBatchBytes)
	}
	return max(1, bytes/(2*floatBytes[F]()*c.linePoints(c.n)*c.inner))
}

// batchWidth returns how many of the lines that lie side by side to record at a time. Lines whose scratch is past
// a software driver's cache go in strips, so that only the first and last pass reach main memory.
func (c chain[F]) batchWidth(info engine.Info) int {
	const fewest = 32 // a few cache lines
	width := max(fewest, laneBatchBytes/(2*floatBytes[F]()*c.n)/fewest*fewest)
	if len(c.blocks) == 1 || !op.HasVectorAccess(info) || c.inner < 2*width {
		return c.inner
	}
	return width
}
