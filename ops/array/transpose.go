package array

import (
	"slices"

	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/ops/internal/op"
)

// Transpose swaps the last two axes: src is (..., rows, columns) and dst is (..., columns, rows).
// They must not overlap. It returns dst, or scratch if dst is nil.
func Transpose[T ~float32 | ~int32 | ~uint32](r *engine.Recorder, dst, src *engine.Tensor[T]) *engine.Tensor[T] {
	c := op.Begin(r, "array.Transpose")
	shape := src.Shape()
	if c.Usable("src", src) && len(shape) < 2 {
		c.Failf("src has shape %v, want at least two dimensions", shape)
	}
	if c.Failed() {
		return dst
	}
	rows, columns := shape[len(shape)-2], shape[len(shape)-1]
	if rows*columns > maxLen {
		c.Failf("a matrix of %d × %d elements, at most %d in all", rows, columns, maxLen)
	}
	slices.Reverse(shape[len(shape)-2:])
	dst = op.Output(c, "dst", dst, shape...)
	c.Apart("dst", dst, src)
	switch {
	case c.Failed() || src.Len() == 0:
	case rows == 1 || columns == 1:
		r.Copy(dst, src)
	default:
		t := transposition{r, engine.Reinterpret[uint32](dst), engine.Reinterpret[uint32](src), rows, columns}
		t.record()
	}
	return dst
}

// transposition is a batch of matrices, seen as flat words.
type transposition struct {
	r             *engine.Recorder
	dst, src      *engine.Tensor[uint32]
	rows, columns int
}

// record cuts the batch into blocks that span at most one binding on each side:
// runs of whole matrices where one fits, and otherwise rectangles of one matrix.
func (t transposition) record() {
	limits := t.r.Device().Info().Limits
	room := max(1, (limits.BindingBytes-limits.BindingAlignment)/4)
	area := t.rows * t.columns
	count := t.src.Len() / area
	depth, height, width := max(1, room/area), max(1, room/t.columns), max(1, room/t.rows)
	for z := 0; z < count; z += depth {
		for y := 0; y < t.rows; y += height {
			for x := 0; x < t.columns && t.r.Err() == nil; x += width {
				t.block([3]int{x, y, z}, [3]int{min(width, t.columns-x), min(height, t.rows-y), min(depth, count-z)})
			}
		}
	}
}

// block transposes the elements from corner on. Both arguments are (column, row, matrix) in the source.
func (t transposition) block(corner, size [3]int) {
	const tile, tileRows, run, narrow = 32, 4, 16, 8
	var p struct {
		SrcStart  int
		SrcStride [3]int
		DstStart  int
		DstStride [3]int
		Size      [2]int
	}
	p.SrcStride = [3]int{1, t.columns, t.rows * t.columns}
	p.DstStride = [3]int{t.rows, 1, t.rows * t.columns}
	p.Size = [2]int(size[:2])
	var dst, src *engine.Tensor[uint32]
	src, p.SrcStart = t.span(t.src, p.SrcStride, corner, size)
	dst, p.DstStart = t.span(t.dst, p.DstStride, corner, size)

	if onHardware(t.r) && min(size[0], size[1]) >= narrow {
		grid := engine.Grid{size[0], op.CeilDiv(size[1], tile) * tileRows, size[2]}
		t.r.Dispatch(op.Kernel("array/transpose_tiled", 16*tile/tileRows), grid, p, dst, src)
		return
	}
	if size[1] > size[0] {
		slices.Reverse(p.SrcStride[:2])
		slices.Reverse(p.DstStride[:2])
		slices.Reverse(p.Size[:])
	}
	grid := engine.Grid{p.Size[0], op.CeilDiv(p.Size[1], run), size[2]}
	t.r.Dispatch(op.Kernel("array/transpose_direct", 8*run), grid, p, dst, src)
}

// span returns an aligned view that holds a block, and the place of the block's corner in it.
func (t transposition) span(words *engine.Tensor[uint32], stride, corner, size [3]int) (*engine.Tensor[uint32], int) {
	first, last := 0, 0
	for axis, step := range stride {
		first += step * corner[axis]
		last += step * (corner[axis] + size[axis] - 1)
	}
	lead := first % max(1, t.r.Device().Info().Limits.BindingAlignment/4)
	return words.Slice(first-lead, last+1), lead
}
