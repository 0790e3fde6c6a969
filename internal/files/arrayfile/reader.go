package arrayfile

import (
	"fmt"
	"slices"

	"github.com/scoria/scoria/internal/files/arrayfile/internal/storage"
)

// FromReader returns an array that is in no file. read fills dst with a box of it, in C order and little-endian, and
// may be called from several goroutines. typeName is NumPy's, and chunk is as [Array.Chunk] gives it.
func FromReader(name, typeName string, shape, chunk []int, read func(dst []byte, start, count []int) error) (*Array, error) {
	a := &Array{name: name, layout: storage.Layout{Shape: slices.Clone(shape), Type: Bool}}
	for a.layout.Type.Valid() && a.layout.Type.String() != typeName {
		a.layout.Type++
	}
	if !a.layout.Type.Valid() {
		return nil, a.named(fmt.Errorf("its type is %q, want one of NumPy's numbers, such as uint16 or float32", typeName))
	}
	if _, err := storage.ByteSize(shape, a.layout.Type.Size()); err != nil {
		return nil, a.named(err)
	}
	if len(chunk) > 0 && (len(chunk) != len(shape) || slices.Min(chunk) < 1) {
		return nil, a.named(fmt.Errorf("chunks of %s, want a size of at least 1 for each axis of shape %s",
			FormatShape(chunk), FormatShape(shape)))
	}
	for axis, size := range chunk {
		a.layout.Chunk = append(a.layout.Chunk, min(size, max(shape[axis], 1)))
	}
	a.source = readerSource{a.layout, read}
	return a, nil
}

type readerSource struct {
	layout storage.Layout
	read   func(dst []byte, start, count []int) error
}

func (s readerSource) Layout() storage.Layout { return s.layout }

func (s readerSource) ReadBox(dst []byte, box storage.Box) error {
	return s.read(dst, box.Start, box.Count)
}

func (readerSource) Close() error { return nil }
