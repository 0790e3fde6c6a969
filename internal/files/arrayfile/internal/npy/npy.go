// Package npy reads NumPy's NPY format, versions 1 to 3, and makes its headers.
package npy

import (
	"encoding/binary"
	"errors"
	"fmt"
	"slices"

	"github.com/scoria/scoria/internal/files/arrayfile/internal/element"
	"github.com/scoria/scoria/internal/files/arrayfile/internal/storage"
)

const magic = "\x93NUMPY"

// HasMagic reports whether a file that starts with start is an NPY file, or
// the beginning of one.
func HasMagic(start string) bool {
	n := min(len(start), len(magic))
	return start[:n] == magic[:n]
}

// maxHeader is a hundred times what NumPy reads by default.
const maxHeader = 1 << 20

type array struct {
	storage.File
	layout    storage.Layout
	offset    int64
	bigEndian bool
}

// Open reads the header of a file of size bytes. On success the source owns f.
func Open(f storage.File, size int64) (storage.Source, error) {
	text, offset, err := readHeader(f, size)
	if err != nil {
		return nil, err
	}
	h, err := parseHeader(text)
	if err != nil {
		return nil, err
	}
	need, err := storage.ByteSize(h.shape, h.size)
	if err != nil {
		return nil, err
	}
	if int64(need) > size-offset {
		return nil, fmt.Errorf("the file is truncated: expected %d bytes of data for shape %s, found %d",
			need, storage.Tuple(h.shape), size-offset)
	}
	a := &array{File: f, offset: offset, bigEndian: h.bigEndian}
	a.layout = storage.Layout{Shape: h.shape, Transposed: h.fortran && len(h.shape) > 1}
	if h.fortran {
		slices.Reverse(a.layout.Shape)
	}
	if h.isLongDouble() {
		return openLongDouble(a, h.size)
	}
	a.layout.Type, _ = element.Find(h.kind, h.size)
	return a, nil
}

// readHeader returns the header's text and the offset of the data.
func readHeader(f storage.File, size int64) (string, int64, error) {
	var prefix [len(magic) + 6]byte
	if err := storage.ReadAt(f, prefix[:], 0); err != nil {
		return "", 0, err
	}
	if !HasMagic(string(prefix[:])) {
		return "", 0, errors.New("not an NPY file")
	}
	var start, length int64
	switch major, minor := prefix[6], prefix[7]; major {
	case 1:
		start, length = 10, int64(binary.LittleEndian.Uint16(prefix[8:]))
	case 2, 3:
		start, length = 12, int64(binary.LittleEndian.Uint32(prefix[8:]))
	default:
		return "", 0, fmt.Errorf("NPY version %d.%d is not supported, only 1 to 3", major, minor)
	}
	if length > size-start {
		return "", 0, fmt.Errorf("the file is truncated: expected %d bytes of header, found %d", length, size-start)
	}
	if length > maxHeader {
		return "", 0, fmt.Errorf("the NPY header has %d bytes, at most %d", length, maxHeader)
	}
	text := make([]byte, length)
	err := storage.ReadAt(f, text, start)
	return string(text), start + length, err
}

func (a *array) Layout() storage.Layout { return a.layout }

func (a *array) ReadBox(dst []byte, box storage.Box) error {
	err := storage.ReadDense(dst, a.File, a.offset, a.layout.Shape, a.layout.Type.Size(), box)
	if a.bigEndian {
		element.Swap(dst, a.layout.Type)
	}
	return err
}
