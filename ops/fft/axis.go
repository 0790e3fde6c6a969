package fft

import "github.com/scoria/scoria/engine"

// axis is the transform along the middle of an array of shape (outer, length, inner).
type axis[F float] struct {
	outer, length, inner int
	n                    int               // length or, if that is not smooth, the length of Bluestein's convolution
	chirp                *engine.Tensor[F] // see newChirpTable
}

func newAxis[F float](info engine.Info, outer, length, inner int) axis[F] {
	a := axis[F]{outer: outer, length: length, inner: inner, n: length}
	if !isSmooth(length) {
		a.n = chirpLength(info, length, 2*floatBytes[F]())
	}
	return a
}

// bindablePoints returns how many complex numbers one binding holds, with indices that stay within 31 bits.
func bindablePoints[F float](l engine.Limits) int {
	return min(l.BindingBytes, 1<<31) / (2 * floatBytes[F]())
}

// record transforms src into dst, which may be src.
func (a axis[F]) record(r *engine.Recorder, dst, src operand[F], way direction) {
	info := r.Device().Info()
	bindable := bindablePoints[F](info.Limits)
	dstSize, srcSize := dst.form.points(a.length)*a.inner, src.form.points(a.length)*a.inner
	if a.n*a.inner > bindable {
		for i := 0; i < a.outer && r.Err() == nil; i++ {
			a.recordOversize(r, dst.from(i*dstSize), src.from(i*srcSize), way)
		}
		return
	}
	c := newChain[F](r, a.n, a.length, a.inner, way)
	if a.chirp != nil {
		c.convolution, c.factors = byChirp, a.chirp
	}
	batch, width := c.batchLines(info), c.batchWidth(info)
	for from := 0; from < a.outer && r.Err() == nil; from += batch {
		to := min(from+batch, a.outer)
		dstLines := dst.window(info.Limits, from*dstSize, to*dstSize)
		srcLines := src.window(info.Limits, from*srcSize, to*srcSize)
		for first, strip := 0, c; first < a.inner; first += strip.inner {
			strip.inner = width
			if a.inner-first < 2*width { // the last strip takes the rest, so none is narrow
				strip.inner = a.inner - first
			}
			strip.record(r, dstLines.from(first), srcLines.from(first), to-from)
		}
	}
}
