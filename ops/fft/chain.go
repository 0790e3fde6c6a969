package fft

import (
	"fmt"
	"slices"

	"github.com/scoria/scoria/engine"
)

// convolution is what the spectrum is multiplied by. The values are those of ends.glsl.
type convolution int

const (
	noConvolution convolution = iota
	byResponse
	byChirp
)

// chain is the passes of a transform, or a convolution, on lines that fit in one binding.
type chain[F float] struct {
	n      int // the length of the DFT
	length int // of the signal, which a convolution pads to n
	inner  int // the distance between the points of a line
	blocks []block
	roots  *engine.Tensor[F]
	way    direction

	convolution convolution
	factors     *engine.Tensor[F]
	edgePadding bool
	sliceRows   int // of rowPairs
	firstPair   int
}

func newChain[F float](r *engine.Recorder, n, length, inner int, way direction) chain[F] {
	return chain[F]{
		n: n, length: length, inner: inner, way: way,
		blocks: schedule(r.Device().Info(), n, inner, 2*floatBytes[F]()), roots: engine.Constant(r, rootTable[F](n)),
	}
}

// passParams are the push constants of pass.glsl.
type passParams[F float] struct {
	Columns, N, Inner, Done, SignalLength      int
	SrcOffset, SrcPoints, DstOffset, DstPoints int
	SliceRows, FirstPair                       int
	SrcSign, DstSign, DstScale                 F
}

// role is a pass's place in its chain.
type role struct{ opens, turns, closes bool }

// record transforms some lines. dst may be src.
func (c chain[F]) record(r *engine.Recorder, dst, src operand[F], lines int) {
	blocks, turn := c.blocks, -1
	if c.convolution != noConvolution {
		// The pass that turns does its block twice, so it gets the smallest.
		turn = len(blocks) - 1
		blocks = slices.Concat(blocks, blocks[:turn])
		slices.Reverse(blocks[turn+1:])
	}
	done := 1
	for i, b := range blocks {
		is := role{opens: i == 0, turns: i == turn, closes: i == len(blocks)-1}
		next := dst
		if !is.closes {
			next = complexScratch[F](r, lines*c.n*c.inner)
		}
		params := c.params(is, next, src)
		params.Columns, params.Done = lines*c.n/b.points()*c.inner, done
		factors := c.factors
		if factors == nil {
			factors = c.roots // bound, but never read
		}
		grid := engine.Grid{ceilDiv(params.Columns, b.columns) * b.columns * b.threads}
		r.Dispatch(c.kernel(b, is, next.form, src.form), grid, params, src.data, next.data, c.roots, factors)
		if src = next; is.turns {
			done = 1
		}
		done *= b.points()
	}
}

func (c chain[F]) params(is role, dst, src operand[F]) passParams[F] {
	p := passParams[F]{
		N: c.n, Inner: c.inner, SignalLength: c.length,
		SrcOffset: src.offset, SrcPoints: c.n, DstOffset: dst.offset, DstPoints: c.n,
		SliceRows: c.sliceRows, FirstPair: c.firstPair, SrcSign: 1, DstSign: 1, DstScale: 1,
	}
	// The inverse transform is the forward one between two conjugations.
	sign := conjugation[F](c.way.inverse)
	if is.opens {
		p.SrcPoints, p.SrcSign = src.form.points(c.length), sign
	}
	if is.closes {
		p.DstPoints, p.DstSign, p.DstScale = dst.form.points(c.length), sign, F(c.way.scale)
	}
	return p
}

// pointWork is the operations that one stage spends on one point, memory included.
const pointWork = 64

// kernel specializes pass.glsl. A constant that makes no difference to a pass is left at zero, so that more
// passes share a kernel.
func (c chain[F]) kernel(b block, is role, sink, source form) engine.Kernel {
	radices := 0
	for stage, radix := range b.radices {
		radices |= radix << (8 * stage)
	}
	adjacent := c.inner == 1 && b.threads > 1
	convolution, stages := c.convolution, len(b.radices)
	if is == (role{}) {
		convolution = noConvolution
	}
	if is.turns {
		stages *= 2
	}
	convolves := convolution != noConvolution
	k := kernelOf[F]("pass", pointWork*stages*b.registers(),
		b.threads*b.columns, b.threads, b.columns, b.registers(),
		b.points(), len(b.radices), radices, b.pitch, b.skewed,
		adjacent && b.points() == c.n, adjacent && (is.opens || is.turns),
		c.n > fineRoots && (!is.opens || b.threads > 1), int(source), int(sink),
		int(convolution), is.opens, is.turns, convolves && is.closes,
		convolves && (is.opens || is.closes) && 2*c.length <= c.n, c.edgePadding && is.opens)
	k.Name = fmt.Sprintf("fft/pass %v", b.radices)
	return k
}

// Scratch between passes is bounded by taking the lines in batches. A software driver's stay in its cache.
var softwareBatchBytes = 4 << 20

const hardwareBatchBytes = 128 << 20

// batchLines returns how many lines to record at a time.
func (c chain[F]) batchLines(info engine.Info) int {
	// A window may start up to one alignment early.
	bytes := min(info.Limits.BindingBytes, 1<<30) - info.Limits.BindingAlignment
	if len(c.blocks) > 1 && info.Variant == engine.Software {
		bytes = min(bytes, softwareBatchBytes)
	} else if len(c.blocks) > 1 {
		bytes = min(bytes, hardwareBatchBytes)
	}
	return max(1, bytes/(2*floatBytes[F]()*c.n*c.inner))
}
