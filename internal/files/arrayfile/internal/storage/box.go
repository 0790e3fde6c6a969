package storage

import (
	"iter"
	"slices"
)

// Divide yields the parts of a non-empty box in each cell of a grid, in C order. It reuses the slices that it yields.
func Divide(box Box, cell []int) iter.Seq[Box] {
	return func(yield func(Box) bool) {
		part := Box{slices.Clone(box.Start), slices.Clone(box.Count)}
		var divide func(axis int) bool
		divide = func(axis int) bool {
			if axis == len(cell) {
				return yield(part)
			}
			for at, end := box.Start[axis], box.Start[axis]+box.Count[axis]; at < end; at += part.Count[axis] {
				part.Start[axis], part.Count[axis] = at, min(cell[axis]-at%cell[axis], end-at)
				if !divide(axis + 1) {
					return false
				}
			}
			return true
		}
		divide(0)
	}
}

// Run returns the bytes of a part within data, which holds box, if they follow each other.
func Run(data []byte, elementSize int, box, part Box) (run []byte, ok bool) {
	first, strides := place(box, part, elementSize)
	last := first
	for axis, stride := range strides {
		last += (part.Count[axis] - 1) * stride
	}
	run = data[first : last+elementSize]
	return run, len(run) == Len(part.Count)*elementSize
}

// Copy copies a part that two boxes have in common from src, which holds srcBox, to dst, which holds dstBox.
func Copy(dst []byte, dstBox Box, src []byte, srcBox, part Box, elementSize int) {
	to, dstStrides := place(dstBox, part, elementSize)
	from, srcStrides := place(srcBox, part, elementSize)
	var copyAxis func(axis, to, from int)
	copyAxis = func(axis, to, from int) {
		if axis == len(part.Count)-1 {
			copy(dst[to:], src[from:][:part.Count[axis]*elementSize])
			return
		}
		for i := range part.Count[axis] {
			copyAxis(axis+1, to+i*dstStrides[axis], from+i*srcStrides[axis])
		}
	}
	copyAxis(0, to, from)
}

// place returns the offset of a part in the bytes of a box, and their strides.
func place(box, part Box, elementSize int) (offset int, strides []int) {
	strides = Strides(box.Count)
	for axis := range strides {
		strides[axis] *= elementSize
		offset += (part.Start[axis] - box.Start[axis]) * strides[axis]
	}
	return offset, strides
}
