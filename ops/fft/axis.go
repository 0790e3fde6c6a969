package fft

import (
	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/ops/internal/op"
)

// axis is the transform along the middle of an array of shape (outer, length, inner).
type axis[F float] struct {
	outer, length, inner int

	// A length that is not smooth goes through a convolution.
	convolution
	n     int               // length, or that of the convolution
	table *engine.Tensor[F] // see chirpTable and newRaderTable
}

func newAxis[F float](info engine.Info, outer, length, inner int) axis[F] {
	a := axis[F]{outer: outer, length: length, inner: inner, n: length}
	if isSmooth(length) {
		return a
	}
	chirp, rader := a, a
	chirp.convolution, chirp.n = byChirp, chirpLength(info, length, 2*floatBytes[F]())
	rader.convolution, rader.n = byRader, length-1
	if suitsRader(length) && 2*length+op.Lanes <= bindablePoints[F](info.Limits) && rader.cost(info) < chirp.cost(info) {
		return rader
	}
	return chirp
}

// cost estimates the time of a line's convolution, in points moved to or from memory.
func (a axis[F]) cost(info engine.Info) float64 {
	// On a GPU a point out of order moves a whole sector, and a stage takes a small part of a trip to memory.
	pointBytes := 2 * floatBytes[F]()
	scattered, stage := float64(sectorBytes/pointBytes), 0.25
	if info.Variant == engine.Software {
		scattered, stage = 2, 1
	}
	// The ends of Rader's method reorder whole rows where lines lie side by side, which costs nothing.
	ends := 2 * float64(a.length)
	if a.convolution == byRader && a.inner == 1 {
		ends *= scattered
	}
	blocks, stages := schedule(info, a.n, a.inner, pointBytes), 0
	for _, b := range blocks {
		stages += 2 * len(b.radices)
	}
	tripsBetween := 2 * (len(blocks) - 1)
	return ends + float64(a.n)*(2*float64(tripsBetween)+stage*float64(stages))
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
	if a.linePoints(a.n)*a.inner > bindable {
		for i := 0; i < a.outer && r.Err() == nil; i++ {
			a.recordOversize(r, dst.from(i*dstSize), src.from(i*srcSize), way)
		}
		return
	}
	c := newChain[F](r, a.n, a.length, a.inner, way)
	c.convolution, c.factors = a.convolution, a.table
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
