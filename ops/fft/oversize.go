package fft

import (
	"fmt"
	"math"

	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/ops/internal/op"
)

// recordOversize transforms one (length, inner) matrix that no binding can hold.
func (a axis[F]) recordOversize(r *engine.Recorder, dst, src operand[F], way direction) {
	width := bindablePoints[F](r.Device().Info().Limits) / a.linePoints(a.n)
	if width == 0 {
		for i := 0; i < a.inner && r.Err() == nil; i++ {
			a.recordLongLine(r, dst.from(i), src.from(i), way)
		}
		return
	}
	// As many columns as do fit are copied out, transformed and copied back.
	width = op.CeilDiv(a.inner, op.CeilDiv(a.inner, width))
	srcPoints, dstPoints := src.form.points(a.length), dst.form.points(a.length)
	for from := 0; from < a.inner && r.Err() == nil; from += width {
		strip := a
		strip.outer, strip.inner = 1, min(width, a.inner-from)
		in := operand[F]{data: engine.Scratch[F](r, srcPoints*strip.inner*src.form.floats()), form: src.form}
		out := in
		if dst.form != src.form {
			out = operand[F]{data: engine.Scratch[F](r, dstPoints*strip.inner*dst.form.floats()), form: dst.form}
		}
		move[F]{dst: in.matrix(strip.inner, 1), src: src.from(from).matrix(a.inner, 1)}.record(r, srcPoints, strip.inner)
		strip.record(r, out, in, way)
		move[F]{dst: dst.from(from).matrix(a.inner, 1), src: out.matrix(strip.inner, 1)}.record(r, dstPoints, strip.inner)
	}
}

// recordLongLine transforms one line that no binding can hold. What a chain fuses takes a step each here.
// Rader's method is never chosen for such a line.
func (a axis[F]) recordLongLine(r *engine.Recorder, dst, src operand[F], way direction) {
	line := complexScratch[F](r, a.n)
	var chirp operand[F]
	if a.table != nil {
		chirp = operand[F]{data: a.table, offset: a.n/2 + 1}
		r.Zero(line.data.Slice(2*a.length, 2*a.n))
	}
	stored := src.form.points(a.length)
	move[F]{dst: line.vector(1), src: src.vector(a.inner), table: chirp.vector(1), conjugateSrc: way.inverse}.record(r, 1, stored)
	move[F]{ // the rest of a half spectrum
		dst: line.from(stored).vector(1), src: src.from((a.length - stored) * a.inner).vector(-a.inner),
		table: chirp.from(stored).vector(1), conjugateSrc: !way.inverse,
	}.record(r, 1, a.length-stored)

	line = fourStep(r, line, a.n)
	if a.table != nil {
		spectrum, half := operand[F]{data: a.table}, a.n/2
		low, high := line.vector(1), line.from(half).vector(1)
		move[F]{dst: low, src: low, table: spectrum.vector(1), conjugateDst: true}.record(r, 1, half)
		move[F]{dst: high, src: high, table: spectrum.from(half).vector(-1), conjugateDst: true}.record(r, 1, half)
		line = fourStep(r, line, a.n)
	}
	move[F]{
		dst: dst.vector(a.inner), src: line.vector(1), table: chirp.vector(1),
		conjugateSrc: a.table != nil, conjugateDst: way.inverse, scale: way.scale,
	}.record(r, 1, dst.form.points(a.length))
}

// fourStep returns the DFT of a complex line of smooth length n, which it destroys. It views the line as a matrix,
// transforms the columns, twiddles, transforms the rows and transposes.
func fourStep[F float](r *engine.Recorder, line operand[F], n int) operand[F] {
	info := r.Device().Info()
	rows := int(math.Sqrt(float64(n)))
	for n%rows != 0 {
		rows--
	}
	columns, result := n/rows, complexScratch[F](r, n)
	if rows == 1 {
		r.Fail(fmt.Errorf("fft: bindings of %d bytes cannot hold %d points", info.Limits.BindingBytes, n))
		return result
	}
	matrix := line.matrix(columns, 1)
	newAxis[F](info, 1, rows, columns).record(r, line, line, plainForward)
	move[F]{dst: matrix, src: matrix, twiddleLength: n}.record(r, rows, columns)
	newAxis[F](info, rows, columns, 1).record(r, line, line, plainForward)
	move[F]{dst: result.matrix(1, rows), src: matrix}.record(r, rows, columns)
	return result
}
