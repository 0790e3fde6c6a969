package arrayfile

import (
	"errors"
	"fmt"
	"iter"
	"slices"

	"github.com/scoria/scoria/internal/files/arrayfile/internal/element"
	"github.com/scoria/scoria/internal/files/arrayfile/internal/storage"
)

// maxWholeRead is the most that Read and ReadRaw allocate where the machine's
// memory is unknown or larger.
const maxWholeRead = 1 << 40

// pieceLen is how many elements are converted at a time. Tests lower it.
var pieceLen = 1 << 20

// Read returns the whole array converted to T. Floats are rounded to nearest.
// It is an error to read complex numbers as real, a value past the range of a
// float T, or one that an integer T cannot hold exactly.
func Read[T Number](a *Array) ([]T, error) {
	if err := element.CheckConversion(a.Type(), element.Of[T]()); err != nil {
		return nil, a.named(err)
	}
	if err := a.checkFitsMemory(element.Of[T]()); err != nil {
		return nil, err
	}
	dst, box := make([]T, a.Len()), storage.Whole(a.Shape())
	if err := ReadBox(a, dst, box.Start, box.Count); err != nil {
		return nil, err
	}
	return dst, nil
}

// ReadFile opens, reads and closes the array at path.
func ReadFile[T Number](path string) (data []T, shape []int, err error) {
	a, err := Open(path)
	if err != nil {
		return nil, nil, err
	}
	defer a.Close()
	data, err = Read[T](a)
	return data, a.Shape(), err
}

// ReadBox fills dst with the count elements from start along each axis,
// converted as by Read. dst must have exactly that many elements. Besides dst
// it needs a few megabytes, or one chunk if that is more.
func ReadBox[T Number](a *Array, dst []T, start, count []int) error {
	err := errors.Join(a.checkBox(len(dst), start, count), element.CheckConversion(a.Type(), element.Of[T]()))
	if err != nil {
		return a.named(err)
	}
	var convert func([]T, []byte, Type) error
	if element.Of[T]() != a.Type() {
		convert = element.Convert[T]
	}
	return a.named(readBox(a, dst, storage.Box{Start: start, Count: count}, convert))
}

// ReadRaw returns the whole array as little-endian elements of its own type,
// bit for bit. The bytes are aligned for that type.
func ReadRaw(a *Array) ([]byte, error) {
	if err := a.checkFitsMemory(a.Type()); err != nil {
		return nil, err
	}
	dst, box := element.Aligned(a.Len()*a.Type().Size()), storage.Whole(a.Shape())
	var err error
	switch a.Type().Size() {
	case 1:
		err = readBox(a, dst, box, nil)
	case 2:
		err = readBox(a, element.View[uint16](dst), box, nil)
	case 4:
		err = readBox(a, element.View[uint32](dst), box, nil)
	case 8:
		err = readBox(a, element.View[uint64](dst), box, nil)
	default:
		err = readBox(a, element.View[[2]uint64](dst), box, nil)
	}
	if err != nil {
		return nil, a.named(err)
	}
	return dst, nil
}

// checkFitsMemory refuses an allocation that would end the process.
func (a *Array) checkFitsMemory(t Type) error {
	const gib = 1 << 30
	if need, limit := a.Len()*t.Size(), min(installedMemory(), maxWholeRead); need > limit {
		return a.named(fmt.Errorf("shape %s needs %.1f GiB as %s; at most %.1f GiB can be held in memory here",
			FormatShape(a.Shape()), float64(need)/gib, t, float64(limit)/gib))
	}
	return nil
}

func (a *Array) checkBox(dstLen int, start, count []int) error {
	shape := a.Shape()
	inside := len(start) == len(shape) && len(count) == len(shape)
	for axis := 0; inside && axis < len(shape); axis++ {
		inside = start[axis] >= 0 && count[axis] >= 0 && count[axis] <= shape[axis]-start[axis]
	}
	if !inside {
		return fmt.Errorf("a box of %s from %s is not inside shape %s", FormatShape(count), FormatShape(start), FormatShape(shape))
	}
	if n := storage.Len(count); n != dstLen {
		return fmt.Errorf("a box of %s has %d elements, but the destination has %d", FormatShape(count), n, dstLen)
	}
	return nil
}

// readBox reads a checked box. A nil convert means that T is the stored type.
func readBox[T any](a *Array, dst []T, box storage.Box, convert func([]T, []byte, Type) error) error {
	if len(dst) == 0 {
		return nil
	}
	if convert == nil && !a.layout.Transposed {
		return a.source.ReadBox(element.Bytes(dst), box)
	}
	// From here on, axes are in the file's order.
	dstStrides := a.flip(storage.Strides(box.Count))
	box = storage.Box{Start: a.flip(box.Start), Count: a.flip(box.Count)}
	var raw []byte
	var converted []T
	for piece := range pieces(box, a.grain()) {
		n := storage.Len(piece.Count)
		size := n * a.Type().Size()
		if size > len(raw) {
			raw = element.Aligned(size)
		}
		if err := a.source.ReadBox(raw[:size], piece); err != nil {
			return err
		}
		offset := 0
		for axis, stride := range dstStrides {
			offset += (piece.Start[axis] - box.Start[axis]) * stride
		}
		var values []T
		inPlace := convert != nil && contiguous(piece.Count, dstStrides)
		switch {
		case inPlace:
			values = dst[offset : offset+n]
		case convert == nil:
			values = element.View[T](raw[:size])
		default:
			converted = slices.Grow(converted[:0], n)
			values = converted[:n]
		}
		if convert != nil {
			if err := convert(values, raw[:size], a.Type()); err != nil {
				return a.locate(err, piece)
			}
		}
		if !inPlace {
			scatter(dst[offset:], dstStrides, values, piece.Count)
		}
	}
	return nil
}

// grain returns, for each axis, the multiple at which a box is best divided.
func (a *Array) grain() []int {
	if a.layout.Chunk != nil {
		return a.layout.Chunk
	}
	grain := slices.Repeat([]int{1}, len(a.layout.Shape))
	if a.layout.Transposed {
		grain[0] = tile // the destination's fastest axis: fill whole cache lines
	}
	return grain
}

// pieces divides a box at multiples of grain, slowest axis first, until each
// part has at most pieceLen elements or lies within one grain.
func pieces(box storage.Box, grain []int) iter.Seq[storage.Box] {
	return func(yield func(storage.Box) bool) {
		piece := storage.Box{Start: slices.Clone(box.Start), Count: slices.Clone(box.Count)}
		var divide func(axis int) bool
		divide = func(axis int) bool {
			n := storage.Len(piece.Count)
			if n <= pieceLen || axis == len(grain) {
				return yield(piece)
			}
			step := max(pieceLen/(n/box.Count[axis])/grain[axis], 1) * grain[axis]
			for at, end := box.Start[axis], box.Start[axis]+box.Count[axis]; at < end; {
				next := min(at-at%grain[axis]+step, end)
				piece.Start[axis], piece.Count[axis] = at, next-at
				if !divide(axis + 1) {
					return false
				}
				at = next
			}
			piece.Start[axis], piece.Count[axis] = box.Start[axis], box.Count[axis]
			return true
		}
		divide(0)
	}
}

// locate adds to a conversion error the element's index in the whole array.
func (a *Array) locate(err error, piece storage.Box) error {
	bad, ok := errors.AsType[*element.ValueError](err)
	if !ok {
		return err
	}
	index := make([]int, len(piece.Count))
	for axis, stride := range storage.Strides(piece.Count) {
		index[axis] = piece.Start[axis] + bad.Index/stride%piece.Count[axis]
	}
	return fmt.Errorf("%w at index %s", err, FormatShape(a.flip(index)))
}
