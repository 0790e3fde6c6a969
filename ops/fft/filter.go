package fft

import (
	"cmp"

	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/ops/internal/op"
)

// maxFilterLength is the longest line of complex64 that every device can bind.
const maxFilterLength = 1 << 24

// FilterOptions say how [FilterRows] extends a row of n samples.
type FilterOptions struct {
	// Length is the length L of the transform: from n to 2^24, with no prime factor above 13. Zero means n.
	// A row gains (L-n)/2 samples on its left, and the rest on its right.
	Length int
	// EdgePadding repeats a row's first and last samples, in place of zeros.
	EdgePadding bool
}

// FilterRows records a circular convolution of each row of src, which has shape (..., n). It extends the row,
// multiplies its DFT by a real and even response, inverts that and crops it into dst.
//
// response has shape (L/2+1), from frequency 0 upwards; all ones leave the rows as they are. dst has src's shape
// and may be src. A nil dst gives scratch. FilterRows returns dst.
//
// Rows 2i and 2i+1 along the second-last axis share one complex transform. Each therefore has rounding errors in
// proportion to the larger of the two, and a NaN in one may spoil both. Nothing else affects a row's result.
func FilterRows(r *engine.Recorder, dst, src, response *engine.Tensor[float32], opts FilterOptions) *engine.Tensor[float32] {
	call := op.Begin(r, "fft.FilterRows")
	if !call.Usable("src", src) {
		return dst
	}
	shape := src.Shape()
	if len(shape) == 0 {
		call.Failf("src has no dimensions, want rows")
		return dst
	}
	info := r.Device().Info()
	bins := shape[len(shape)-1]
	n := cmp.Or(opts.Length, max(bins, 1))
	if longest := min(maxFilterLength, info.Limits.BindingBytes/8); n < bins || n > longest {
		call.Failf("length %d, want from the rows' %d to %d", n, bins, longest)
	} else if !isSmooth(n) {
		call.Failf("length %d has a prime factor above 13", n)
	}
	call.Shape("response", response, n/2+1)
	dst = op.Output(call, "dst", dst, shape...)
	call.Apart("dst", dst, response)
	if !call.Failed() && !sameView[float32](dst, src) {
		call.Apart("dst", dst, src)
	}
	if call.Failed() || src.Len() == 0 {
		return dst
	}

	c := newChain[float32](r, n, bins, 1, direction{scale: 1 / float64(n)})
	c.convolution, c.factors, c.edgePadding, c.sliceRows = byResponse, response, opts.EdgePadding, 1
	if len(shape) > 1 {
		c.sliceRows = shape[len(shape)-2]
	}
	slicePairs := op.CeilDiv(c.sliceRows, 2)
	pairs, batch := src.Len()/bins/c.sliceRows*slicePairs, c.batchLines(info)
	rows := func(t *engine.Tensor[float32], from, to int) operand[float32] {
		start := func(pair int) int { return (pair/slicePairs*c.sliceRows + pair%slicePairs*2) * bins }
		return flat[float32](t, rowPairs).window(info.Limits, start(from), start(to))
	}
	for from := 0; from < pairs && !call.Failed(); from += batch {
		to := min(from+batch, pairs)
		c.firstPair = from % slicePairs
		c.record(r, rows(dst, from, to), rows(src, from, to), to-from)
	}
	return dst
}
