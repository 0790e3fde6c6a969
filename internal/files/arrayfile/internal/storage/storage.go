// Package storage is what the readers of each array format have in common.
package storage

import (
	"errors"
	"fmt"
	"io"
	"iter"
	"strconv"
	"strings"

	"github.com/scoria/scoria/internal/files/arrayfile/internal/element"
)

// Limits on any array. They keep offsets and sizes far from overflowing.
const (
	MaxRank  = 64      // NumPy's own limit
	MaxBytes = 1 << 50 // 1 PiB
)

// MaxDeflateExpansion is the most bytes that one byte of Deflate decodes to.
const MaxDeflateExpansion = 1032

// A Layout says what an array holds and how it is stored.
type Layout struct {
	Shape []int
	Type  element.Type
	// Transposed is set if the array that users see has the axes of Shape in
	// reverse, as in Fortran order.
	Transposed bool
	// Chunk is the shape of the blocks that are decoded whole to reach any
	// element in them, or nil if elements can be read on their own.
	Chunk []int
	// Unit is the physical unit that the file states, if any.
	Unit string
	// Axes is the names that the file gives the axes, as in "theta:y:x", if any.
	Axes string
	// Description is the free text of a TIFF's first page.
	Description string
	// Warnings tell of signs that the data is incomplete.
	Warnings []string
	// Remarks tell of values that are read in a way that the user may not expect.
	Remarks []string
}

// A Source is an open array. It is safe for concurrent reads.
type Source interface {
	Layout() Layout
	// ReadBox fills dst with a box in C order, little-endian. The box is not
	// empty, lies inside the array and is the size of dst.
	ReadBox(dst []byte, box Box) error
	Close() error
}

// A File is the bytes that a format is parsed from.
type File interface {
	io.ReaderAt
	io.Closer
}

// A Box is the elements from Start, inclusive, to Start+Count on each axis.
type Box struct{ Start, Count []int }

// Whole returns the box that covers an array.
func Whole(shape []int) Box { return Box{make([]int, len(shape)), shape} }

// Len returns the number of elements in a shape that ByteSize accepts.
func Len(shape []int) int {
	n := 1
	for _, size := range shape {
		n *= size
	}
	return n
}

// ByteSize returns the bytes in an array, or an error if it passes the limits.
func ByteSize(shape []int, elementSize int) (int, error) {
	if len(shape) > MaxRank {
		return 0, fmt.Errorf("%d dimensions, at most %d", len(shape), MaxRank)
	}
	bound := elementSize // counts an empty axis as 1, so that strides are safe too
	for _, size := range shape {
		if size < 0 {
			return 0, fmt.Errorf("shape %s has a negative size", Tuple(shape))
		}
		if size > MaxBytes/bound {
			return 0, fmt.Errorf("shape %s is over the limit of 1 PiB", Tuple(shape))
		}
		bound *= max(size, 1)
	}
	return Len(shape) * elementSize, nil
}

// Strides returns the step in elements along each axis of a C-order array.
func Strides(shape []int) []int {
	strides := make([]int, len(shape))
	for axis, step := len(shape)-1, 1; axis >= 0; axis-- {
		strides[axis] = step
		step *= shape[axis]
	}
	return strides
}

// Offsets yields base plus the dot product of strides with every index of a
// non-empty shape, in C order.
func Offsets(base int, shape, strides []int) iter.Seq[int] {
	return func(yield func(int) bool) {
		index := make([]int, len(shape))
		for offset := base; yield(offset); {
			axis := len(shape) - 1
			for ; axis >= 0 && index[axis] == shape[axis]-1; axis-- {
				offset -= index[axis] * strides[axis]
				index[axis] = 0
			}
			if axis < 0 {
				return
			}
			index[axis]++
			offset += strides[axis]
		}
	}
}

// Tuple formats a shape as Python does: (), (3,), (3, 4).
func Tuple(shape []int) string {
	sizes := make([]string, len(shape))
	for i, size := range shape {
		sizes[i] = strconv.Itoa(size)
	}
	if len(shape) == 1 {
		return "(" + sizes[0] + ",)"
	}
	return "(" + strings.Join(sizes, ", ") + ")"
}

// ErrTruncated means that a file ends before its data does.
var ErrTruncated = errors.New("the file is truncated")

// ReadAt fills dst from r at offset, or says that the file ends too soon.
func ReadAt(r io.ReaderAt, dst []byte, offset int64) error {
	n, err := r.ReadAt(dst, offset)
	switch {
	case n == len(dst):
		return nil
	case err == io.EOF:
		return fmt.Errorf("%w: expected %d bytes at offset %d, found %d", ErrTruncated, len(dst), offset, n)
	}
	return err
}

// ReadFrames reads a box from an array stored as separate frames, each holding
// its last frameRank axes. It calls read with each frame's share of dst, the
// frame's number in C order, and the box within the frame.
func ReadFrames(dst []byte, shape []int, frameRank int, box Box, read func(dst []byte, frame int, box Box) error) error {
	outer := len(shape) - frameRank
	strides, first := Strides(shape[:outer]), 0
	for axis, stride := range strides {
		first += box.Start[axis] * stride
	}
	share := len(dst) / Len(box.Count[:outer])
	for frame := range Offsets(first, box.Count[:outer], strides) {
		if err := read(dst[:share], frame, Box{box.Start[outer:], box.Count[outer:]}); err != nil {
			return err
		}
		dst = dst[share:]
	}
	return nil
}

// VoxelSizeKey names, in an output's metadata, the edge of a voxel in micrometres, as a float64.
const VoxelSizeKey = "voxel_size_um"

// VoxelMicrometres returns 0 if the metadata has no voxel size.
func VoxelMicrometres(metadata map[string]any) float64 {
	size, _ := metadata[VoxelSizeKey].(float64)
	return size
}
