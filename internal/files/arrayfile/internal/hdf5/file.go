// Package hdf5 reads datasets of numbers from HDF5 files and lays out NeXus
// files, through the system's libhdf5.
package hdf5

import (
	"errors"
	"fmt"
	"io"
	"path"
	"path/filepath"
	"slices"

	"github.com/scoria/scoria/internal/files/arrayfile/internal/element"
	"github.com/scoria/scoria/internal/files/libhdf5"
)

type (
	scope = libhdf5.Scope
	id    = libhdf5.ID
)

const defaults = libhdf5.Default

// Values of H5I_type_t.
const (
	kindGroup   = 2
	kindDataset = 5
)

const (
	maxEntries = 1 << 20
	maxDepth   = 64
	sieveBytes = 512
)

// ErrNoObject is matched by the error for a path that is not in the file.
var ErrNoObject = errors.New("the file has nothing at")

// HasMagic reports whether a file has HDF5's signature, which may follow a user
// block of 512 bytes or a larger power of two.
func HasMagic(r io.ReaderAt, size int64) bool {
	const signature = "\x89HDF\r\n\x1a\n"
	var b [len(signature)]byte
	for offset := int64(0); offset < size; offset = max(2*offset, 512) {
		if n, _ := r.ReadAt(b[:], offset); string(b[:n]) == signature {
			return true
		}
	}
	return false
}

func openFile(h *scope, name string) id {
	// The cache would read a whole uncompressed chunk for one row of it.
	// Compressed chunks need none, since boxes are aligned to them.
	access := h.Open("H5Pcreate", h.Global("H5P_CLS_FILE_ACCESS_ID_g"))
	h.DisableChunkCache(access)
	// Likewise the sieve would read 64 KiB for a shorter run.
	h.Call("H5Pset_sieve_buf_size", access, sieveBytes)
	var file id
	err := h.Try(func(h *scope) { file = keep(h, h.Open("H5Fopen", name, libhdf5.ReadOnly, access)) })
	h.Fail(explainOpen(err))
	return h.Adopt(file)
}

func openObject(h *scope, file id, name string) (object id) {
	err := h.Try(func(h *scope) { object = keep(h, h.Open("H5Oopen", file, name, defaults)) })
	if err != nil && h.Err() == nil {
		h.Fail(diagnose(h, file, name, 0, err))
	}
	return h.Adopt(object)
}

// keep lets an identifier outlive its scope.
func keep(h *scope, object id) id {
	h.Call("H5Iinc_ref", object)
	return object
}

// An Entry is a dataset, or a link that leads nowhere.
type Entry struct {
	Path string
	// ID is the same for all the paths of one dataset.
	ID    string
	Shape []int
	// Type is zero if the dataset does not hold numbers.
	Type   element.Type
	Broken bool
}

// List returns the entries at or below root, following links, by name.
func List(file, root string) ([]Entry, error) {
	var w walker
	err := libhdf5.Do(func(h *scope) { w.visit(h, openObject(h, openFile(h, file), root), root, nil) })
	return w.entries, err
}

type walker struct {
	entries []Entry
	visited int
}

func (w *walker) visit(h *scope, object id, name string, ancestors []string) {
	if w.visited++; w.visited > maxEntries || len(ancestors) > maxDepth {
		h.Fail(fmt.Errorf("it has more than %d objects or %d levels; name a group or dataset, as in file.h5::/path", maxEntries, maxDepth))
	}
	identity := identify(h, object)
	switch kind := h.Call("H5Iget_type", object); {
	case kind == kindDataset:
		t, _ := memoryType(h, h.Open("H5Dget_type", object))
		w.entries = append(w.entries, Entry{Path: name, ID: identity, Type: t, Shape: shapeOf(h, h.Open("H5Dget_space", object))})
	case kind == kindGroup && !slices.Contains(ancestors, identity):
		ancestors = append(ancestors, identity)
		for _, link := range h.LinkNames(object) {
			childName, opened := path.Join(name, link), false
			err := h.Try(func(h *scope) {
				child := h.Open("H5Oopen", object, link, defaults)
				if opened = h.Err() == nil; opened {
					w.visit(h, child, childName, ancestors)
				}
			})
			if opened {
				h.Fail(err)
			} else {
				w.entries = append(w.entries, Entry{Path: childName, ID: childName, Broken: true})
			}
		}
	}
}

// identify returns an object's file and address.
func identify(h *scope, object id) string {
	// Every version of H5O_info_t has the address in its second 8 bytes.
	const basicFields = 1
	var info [64]uint64
	switch {
	case h.Has("H5Oget_info3"):
		h.Call("H5Oget_info3", object, &info, basicFields)
	case h.Has("H5Oget_info2"):
		h.Call("H5Oget_info2", object, &info, basicFields)
	default:
		h.Call("H5Oget_info", object, &info)
	}
	file, err := filepath.Abs(h.Text("H5Fget_name", object))
	h.Fail(err)
	return fmt.Sprint(file, "@", info[1])
}

// shapeOf returns a dataspace's sizes. One too large for an int is negative.
func shapeOf(h *scope, space id) []int {
	const nullSpace = 2 // H5S_NULL, which has not even one element
	if h.Call("H5Sget_simple_extent_type", space) == nullSpace {
		return []int{0}
	}
	shape := make([]int, h.Call("H5Sget_simple_extent_ndims", space))
	h.Call("H5Sget_simple_extent_dims", space, shape, nil)
	return shape
}
