package hdf5

import (
	"io"

	"github.com/scoria/scoria/internal/files/arrayfile/internal/element"
	"github.com/scoria/scoria/internal/files/arrayfile/internal/storage"
)

// A directReader reads values that libhdf5 has only located, so that the work is done outside the library's lock.
// It is as [storage.Source.ReadBox], given the file that holds the dataset.
type directReader interface {
	read(dst []byte, file io.ReaderAt, box storage.Box) error
}

// stored describes a dataset whose values, apart from their byte order, are as they will be in memory.
type stored struct {
	shape     []int
	t         element.Type
	bigEndian bool
}

// newDirectReader returns nil for a dataset that only libhdf5 can read. The reader uses d until d is closed.
func newDirectReader(h *scope, d *dataset) directReader {
	s := stored{shape: d.layout.Shape, t: d.layout.Type}
	if len(s.shape) == 0 || storage.Len(s.shape) == 0 {
		return nil
	}
	creation := h.Open("H5Dget_create_plist", d.object)
	layout := h.Call("H5Pget_layout", creation)
	if layout == layoutVirtual {
		return newJoined(h, d, creation)
	}
	if t := h.Open("H5Dget_type", d.object); h.Call("H5Tequal", t, d.memoryType) == 0 {
		if s.bigEndian = isSwapped(h, t, d.memoryType); !s.bigEndian {
			return nil
		}
	}
	if layout == layoutChunked {
		return newChunked(h, d, s, creation)
	}
	// There is no offset if the values are unwritten, in the dataset's header or in other files.
	const allocated = 2 // H5D_SPACE_STATUS_ALLOCATED
	c := contiguous{stored: s}
	var status int32
	err := h.Try(func(h *scope) {
		h.Call("H5Dget_space_status", d.object, &status)
		c.offset = int64(h.Size("H5Dget_offset", d.object))
	})
	if err != nil || status != allocated || h.Call("H5Pget_external_count", creation) > 0 ||
		h.Size("H5Dget_storage_size", d.object) < storage.Len(s.shape)*s.t.Size() {
		return nil
	}
	return c
}

// isSwapped reports whether t is the big-endian twin of a little-endian type.
func isSwapped(h *scope, t, little id) (equal bool) {
	const bigEndian = 1 // H5T_ORDER_BE
	err := h.Try(func(h *scope) {
		twin := h.Open("H5Tcopy", little)
		h.Call("H5Tset_order", twin, bigEndian)
		equal = h.Call("H5Tequal", t, twin) > 0
	})
	return err == nil && equal
}

func (s stored) toLittleEndian(values []byte) {
	if s.bigEndian {
		element.Swap(values, s.t)
	}
}

// contiguous is a dataset that is one run of its file.
type contiguous struct {
	stored
	offset int64 // which libhdf5 counts from before any user block
}

func (c contiguous) read(dst []byte, file io.ReaderAt, box storage.Box) error {
	err := storage.ReadDense(dst, file, c.offset, c.shape, c.t.Size(), box)
	c.toLittleEndian(dst)
	return err
}
