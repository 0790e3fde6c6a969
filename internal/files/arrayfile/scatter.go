package arrayfile

import "github.com/scoria/scoria/internal/files/arrayfile/internal/storage"

// tile is the side of the squares in which a transposition stays in cache.
const tile = 16

// contiguous reports whether a C-order block is one run under strides.
func contiguous(shape, strides []int) bool {
	for axis, stride := range storage.Strides(shape) {
		if shape[axis] > 1 && strides[axis] != stride {
			return false
		}
	}
	return true
}

// scatter copies the C-order block src, of rank 2 or more, to dst under strides.
func scatter[T any](dst []T, strides []int, src []T, shape []int) {
	last := len(shape) - 1
	rows, columns := shape[0], shape[last]
	srcRow, dstRow, dstColumn := len(src)/rows, strides[0], strides[last]
	from := 0
	for to := range storage.Offsets(0, shape[1:last], strides[1:last]) {
		for top := 0; top < rows; top += tile {
			for left := 0; left < columns; left += tile {
				for row := top; row < min(top+tile, rows); row++ {
					at := to + row*dstRow + left*dstColumn
					for _, v := range src[from+row*srcRow:][left:min(left+tile, columns)] {
						dst[at] = v
						at += dstColumn
					}
				}
			}
		}
		from += columns
	}
}
