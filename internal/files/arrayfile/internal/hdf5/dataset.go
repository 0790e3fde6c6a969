package hdf5

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/scoria/scoria/internal/files/arrayfile/internal/storage"
	"github.com/scoria/scoria/internal/files/libhdf5"
)

type dataset struct {
	layout storage.Layout
	// Both are zero once closed, and are guarded by the library's lock.
	object, memoryType id
	// direct is nil if only libhdf5 can read the values. It reads them from file.
	direct  directReader
	file    *os.File
	virtual bool
}

// Open opens the dataset at name, and makes sure that all of it can be reached.
func Open(file, name string) (storage.Source, error) {
	d := new(dataset)
	err := libhdf5.Do(func(h *scope) {
		object := openObject(h, openFile(h, file), name)
		t, memory := memoryType(h, h.Open("H5Dget_type", object))
		if !t.Valid() {
			h.Fail(errors.New("it holds text, records or another type that is not a plain number"))
			return
		}
		shape := shapeOf(h, h.Open("H5Dget_space", object))
		_, err := storage.ByteSize(shape, t.Size())
		h.Fail(err)
		var s survey
		d.layout = storage.Layout{
			Shape: shape, Type: t, Chunk: s.inspect(h, object, 0),
			Unit: cmp.Or(textAttribute(h, object, "units"), textAttribute(h, object, "unit")),
			Axes: textAttribute(h, object, "axes"),
		}
		d.layout.Warnings, d.virtual = s.warnings, s.sources != nil
		memory = h.Open("H5Tcopy", memory)
		d.object, d.memoryType = object, memory
		d.direct = newDirectReader(h, d)
		if d.direct != nil {
			d.file, err = os.Open(h.Text("H5Fget_name", object))
			h.Fail(err)
		}
		keep(h, object)
		keep(h, memory)
	})
	if err != nil {
		return nil, err
	}
	return d, nil
}

func (d *dataset) Layout() storage.Layout { return d.layout }

func (d *dataset) ReadBox(dst []byte, box storage.Box) error {
	if d.direct == nil {
		return d.readThroughLibrary(dst, box)
	}
	return d.direct.read(dst, d.file, box)
}

func (d *dataset) readThroughLibrary(dst []byte, box storage.Box) error {
	const replaceSelection = 0 // H5S_SELECT_SET
	return libhdf5.Do(func(h *scope) {
		if d.object == 0 {
			h.Fail(fs.ErrClosed)
		}
		var from, to id = defaults, defaults
		if len(box.Count) > 0 {
			from, to = h.Open("H5Dget_space", d.object), h.Open("H5Screate_simple", len(box.Count), box.Count, nil)
			h.Call("H5Sselect_hyperslab", from, replaceSelection, box.Start, nil, box.Count, nil)
		}
		clear(dst) // libhdf5 skips unwritten chunks if the dataset has no fill value
		h.Call("H5Dread", d.object, d.memoryType, to, from, defaults, dst)
		if d.virtual {
			h.Fail(checkSpareFiles())
		}
	})
}

func (d *dataset) Close() error {
	d.file.Close() // it was only read, and may be nil
	return libhdf5.Do(func(h *scope) {
		h.Adopt(d.object)
		h.Adopt(d.memoryType)
		d.object, d.memoryType = 0, 0
	})
}

// Values of H5D_layout_t.
const (
	layoutChunked = 2
	layoutVirtual = 3
)

// A survey looks for what libhdf5 would silently read as a fill value.
type survey struct {
	warnings []string
	sources  map[[2]string]source // by file and path
}

// inspect returns the shape of a dataset's compressed chunks, or nil.
func (s *survey) inspect(h *scope, object id, depth int) (chunk []int) {
	creation, space := h.Open("H5Dget_create_plist", object), h.Open("H5Dget_space", object)
	shape := shapeOf(h, space)
	if _, err := storage.ByteSize(shape, 1); err != nil || storage.Len(shape) == 0 {
		h.Fail(err)
		return nil
	}
	switch h.Call("H5Pget_layout", creation) {
	case layoutVirtual:
		return s.inspectVirtual(h, object, creation, shape, depth)
	case layoutChunked:
		chunk = make([]int, len(shape))
		h.Call("H5Pget_chunk", creation, len(chunk), chunk)
		checkChunkSize(h, object, creation, chunk)
		expected := 1
		for axis, size := range shape {
			chunk[axis] = max(min(chunk[axis], size), 1)
			expected *= (size + chunk[axis] - 1) / chunk[axis]
		}
		written := expected
		if h.Has("H5Dget_num_chunks") {
			h.Call("H5Dget_num_chunks", object, space, &written)
		}
		if written < expected {
			s.warn(h, object, fmt.Sprintf("%d of its %d chunks were never written", expected-written, expected))
		}
		if checkFilters(h, creation) {
			return chunk
		}
	default:
		if h.Size("H5Dget_storage_size", object) == 0 && h.Call("H5Pget_external_count", creation) == 0 {
			s.warn(h, object, "its values were never written")
		}
	}
	return nil
}

// warn keeps the first warning only, since sources tend to share their faults.
func (s *survey) warn(h *scope, object id, fault string) {
	if s.warnings == nil {
		s.warnings = []string{fmt.Sprintf("in %s, %s and read as the fill value", h.Text("H5Iget_name", object), fault)}
	}
}

// filterNames gives the filters that detectors and h5py commonly use.
var filterNames = map[int]string{
	1: "gzip", 4: "szip", 307: "bzip2", 32000: "LZF", 32001: "Blosc", 32004: "LZ4",
	32008: "bitshuffle", 32013: "ZFP", 32015: "Zstandard", 32026: "Blosc2",
}

// checkFilters reports whether a dataset has filters, and fails if one is missing.
func checkFilters(h *scope, creation id) bool {
	n := h.Call("H5Pget_nfilters", creation)
	lendDecompressors(h)
	for i := range n {
		stored := make([]byte, 80)
		filter := h.Call("H5Pget_filter2", creation, i, nil, nil, nil, len(stored)-1, stored, nil)
		available := false
		// Looking for a plugin is itself an error if their folder is absent.
		if h.Try(func(h *scope) { available = h.Call("H5Zfilter_avail", filter) > 0 }) != nil || !available {
			h.Fail(fmt.Errorf("it is compressed with the %s filter (number %d), which libhdf5 lacks here; "+
				"install that filter's plugin and set HDF5_PLUGIN_PATH to its folder, or save the data with gzip",
				cmp.Or(filterNames[filter], libhdf5.GoString(&stored[0]), "unnamed"), filter))
		}
	}
	return n > 0
}
