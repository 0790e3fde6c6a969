package fft

import (
	"cmp"
	"fmt"

	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/ops/internal/op"
)

// strided is a matrix within an operand. Its strides, from row to row and column to column, may be negative.
type strided[F float] struct {
	operand[F]
	strides [2]int
}

func (o operand[F]) matrix(rowStride, columnStride int) strided[F] {
	return strided[F]{o, [2]int{rowStride, columnStride}}
}

// vector is a matrix of one row.
func (o operand[F]) vector(stride int) strided[F] { return o.matrix(0, stride) }

// tile is part of a matrix.
type tile struct{ corner, size [2]int }

// reach returns how many elements apart a tile's first and last row are, and its first and last column.
func (s strided[F]) reach(t tile) (reach [2]int) {
	for d, stride := range s.strides {
		reach[d] = (t.size[d] - 1) * max(stride, -stride)
	}
	return reach
}

// cut returns the smallest window round a tile, with the tile's corner as its offset.
func (s strided[F]) cut(l engine.Limits, t tile) operand[F] {
	var corner, before int
	reach := s.reach(t)
	for d, stride := range s.strides {
		if corner += t.corner[d] * stride; stride < 0 {
			before += reach[d]
		}
	}
	return s.window(l, corner-before, corner-before+reach[0]+reach[1]+1).from(before)
}

// move is a strided copy between tensors of any size: see move.glsl. dst may be src.
type move[F float] struct {
	dst, src      strided[F]
	table         strided[F] // multiplies each element, unless its data is nil
	twiddleLength int        // if set, element (j, k) is multiplied by root jk of this order
	conjugateSrc  bool
	conjugateDst  bool
	scale         float64 // zero stands for 1
}

// What move.glsl multiplies by.
const (
	byOne = iota
	byTable
	byTwiddle
)

// moveParams are the push constants of move.glsl.
type moveParams[F float] struct {
	Count                                      int
	SrcStrides, DstStrides, TableStrides       [2]uint32
	Corner                                     [2]int
	Columns, SrcOffset, DstOffset, TableOffset int
	SrcSign, DstSign, DstScale                 F
}

func (m move[F]) record(r *engine.Recorder, rows, columns int) {
	multiplier := byTable
	if m.table.data == nil {
		multiplier = byOne
		m.table = strided[F]{operand: operand[F]{data: engine.Constant(r, rootTable[F](max(m.twiddleLength, 1)))}}
	}
	if m.twiddleLength > 0 {
		multiplier = byTwiddle
	}
	if rows > 0 && columns > 0 {
		m.recordTile(r, multiplier, tile{size: [2]int{rows, columns}})
	}
}

// recordTile halves a tile until each of its windows fits in a binding.
func (m move[F]) recordTile(r *engine.Recorder, multiplier int, t tile) {
	limits := r.Device().Info().Limits
	for _, s := range []strided[F]{m.src, m.dst, m.table} {
		reach := s.reach(t)
		if reach[0]+reach[1] < max(1, bindablePoints[F](limits)-limits.BindingAlignment) {
			continue
		}
		longer, rest := 0, t
		if reach[1] > reach[0] {
			longer = 1
		}
		t.size[longer] /= 2
		rest.corner[longer] += t.size[longer]
		rest.size[longer] -= t.size[longer]
		if m.recordTile(r, multiplier, t); r.Err() == nil {
			m.recordTile(r, multiplier, rest)
		}
		return
	}
	src, dst, table := m.src.cut(limits, t), m.dst.cut(limits, t), m.table.operand
	if multiplier == byTable {
		table = m.table.cut(limits, t)
	}
	wrap := func(s strided[F]) [2]uint32 { return [2]uint32{uint32(s.strides[0]), uint32(s.strides[1])} }
	params := moveParams[F]{
		Count: t.size[0] * t.size[1], Columns: t.size[1], Corner: t.corner,
		SrcStrides: wrap(m.src), DstStrides: wrap(m.dst), TableStrides: wrap(m.table),
		SrcOffset: src.offset, DstOffset: dst.offset, TableOffset: table.offset,
		SrcSign: conjugation[F](m.conjugateSrc), DstSign: conjugation[F](m.conjugateDst), DstScale: F(cmp.Or(m.scale, 1)),
	}
	kernel := op.Kernel(fmt.Sprint("fft/move", 8*floatBytes[F]()), pointWork,
		src.form == realForm, dst.form == realForm, multiplier, m.twiddleLength > fineRoots)
	r.Dispatch(kernel, engine.Grid{params.Count}, params, src.data, dst.data, table.data)
}
