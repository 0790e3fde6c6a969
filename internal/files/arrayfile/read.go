package arrayfile

import (
	"errors"
	"fmt"
	"iter"
	"runtime"
	"slices"

	"github.com/scoria/scoria/internal/files/arrayfile/internal/element"
	"github.com/scoria/scoria/internal/files/arrayfile/internal/storage"
	"github.com/scoria/scoria/internal/files/parallel"
)

// maxWholeRead is the most that Read and ReadRaw allocate where the machine's
// memory is unknown or larger.
const maxWholeRead = 1 << 40

// maxPiecesBytes bounds the pieces that one read has in hand at once, where chunks are large and cores many.
const maxPiecesBytes = 256 << 20

// pieceLen is how many elements one core takes at a time. Tests lower it.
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

// ReadFile opens, reads and closes the array at path, which must be complete.
func ReadFile[T Number](path string) (data []T, shape []int, err error) {
	a, err := Open(path)
	if err != nil {
		return nil, nil, err
	}
	defer a.Close()
	if err := a.CheckComplete(); err != nil {
		return nil, nil, err
	}
	data, err = Read[T](a)
	return data, a.Shape(), err
}

// ReadBox fills dst with the count elements from start along each axis,
// converted as by Read. dst must have exactly that many elements. It reads on
// every core, and needs a few megabytes or a few chunks on each.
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

// readBox reads a checked box, a piece on each core. A nil convert means that T is the stored type.
func readBox[T any](a *Array, dst []T, box storage.Box, convert func([]T, []byte, Type) error) error {
	if len(dst) == 0 {
		return nil
	}
	workers := a.workers()
	if convert == nil && !a.layout.Transposed && workers == 1 {
		return a.source.ReadBox(element.Bytes(dst), box)
	}
	// From here on, axes are in the file's order.
	dstStrides := a.flip(storage.Strides(box.Count))
	box = storage.Box{Start: a.flip(box.Start), Count: a.flip(box.Count)}
	parts := slices.Collect(pieces(box, a.grain()))
	readers := make([]pieceReader[T], workers)
	return parallel.Each(len(parts), workers, func(worker, i int) error {
		offset := 0
		for axis, stride := range dstStrides {
			offset += (parts[i].Start[axis] - box.Start[axis]) * stride
		}
		return readers[worker].read(a, dst[offset:], dstStrides, parts[i], convert)
	})
}

// workers returns how many pieces are read at once.
func (a *Array) workers() int {
	if a.serial {
		return 1
	}
	pieceBytes := max(storage.Len(a.layout.Chunk), pieceLen) * a.Type().Size()
	return max(min(runtime.GOMAXPROCS(0), maxPiecesBytes/pieceBytes), 1)
}

// A pieceReader holds one goroutine's buffers.
type pieceReader[T any] struct {
	raw       []byte
	converted []T
}

// read puts a piece at the start of dst, under strides.
func (r *pieceReader[T]) read(a *Array, dst []T, strides []int, piece storage.Box, convert func([]T, []byte, Type) error) error {
	n := storage.Len(piece.Count)
	inPlace := contiguous(piece.Count, strides)
	if inPlace && convert == nil {
		return a.source.ReadBox(element.Bytes(dst[:n]), piece)
	}
	size := n * a.Type().Size()
	if size > len(r.raw) {
		r.raw = element.Aligned(size)
	}
	raw := r.raw[:size]
	if err := a.source.ReadBox(raw, piece); err != nil {
		return err
	}
	if convert == nil {
		scatter(dst, strides, element.View[T](raw), piece.Count)
		return nil
	}
	if inPlace {
		return a.locate(convert(dst[:n], raw, a.Type()), piece)
	}
	r.converted = slices.Grow(r.converted[:0], n)[:n]
	if err := convert(r.converted, raw, a.Type()); err != nil {
		return a.locate(err, piece)
	}
	scatter(dst, strides, r.converted, piece.Count)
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
				return yield(storage.Box{Start: slices.Clone(piece.Start), Count: slices.Clone(piece.Count)})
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
