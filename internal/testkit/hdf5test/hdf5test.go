// Package hdf5test writes HDF5 files for tests to read.
package hdf5test

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/scoria/scoria/internal/files/libhdf5"
)

// Objects maps paths in a file to a Dataset, Text, Virtual, Interleaved, Group, SoftLink or ExternalLink.
// Groups are made as needed.
type Objects map[string]any

// A Dataset is an array of numbers.
type Dataset struct {
	// Data is a slice of sized integers or floats. If it is shorter than Shape, the rest of
	// the first axis is never written.
	Data any
	// Shape defaults to one axis.
	Shape     []int
	BigEndian bool
	// Chunk, if set, stores the data shuffled and gzipped in chunks of this shape.
	Chunk []int
	// Filter, if set, is the number of a further filter that the file claims.
	Filter     int
	Attributes map[string]string
	// Numbers are attributes that hold numbers.
	Numbers map[string][]float64
}

// A Text is a dataset of one string.
type Text string

// A Group is the attributes of a group.
type Group map[string]string

// A Virtual is a dataset of uint16 that joins its sources along the first axis.
type Virtual struct {
	Sources     []ExternalLink
	SourceShape []int
}

// An Interleaved is a virtual dataset of uint16 frames that grows with its sources, and takes a frame from each in turn.
// A source with "%b" in its name stands for numbered ones of one frame each.
type Interleaved struct {
	Sources    []ExternalLink
	FrameShape []int
}

// A SoftLink is a path in the same file.
type SoftLink string

// An ExternalLink is a path in another file.
type ExternalLink struct{ File, Path string }

const defaults = libhdf5.Default

// Write creates the file at name, or fails the test.
func Write(t testing.TB, name string, objects Objects) {
	t.Helper()
	err := libhdf5.Do(func(h *libhdf5.Scope) {
		w := writer{h, h.Open("H5Fcreate", name, libhdf5.Truncate, defaults, defaults), h.Open("H5Pcreate", h.Global("H5P_CLS_LINK_CREATE_ID_g"))}
		h.Call("H5Pset_create_intermediate_group", w.linking, 1)
		for path, object := range objects {
			switch o := object.(type) {
			case Dataset:
				w.dataset(path, o)
			case Virtual:
				w.virtual(path, o)
			case Text:
				text := w.textType(string(o))
				dataset := h.Open("H5Dcreate2", w.file, path, text, w.space(nil), w.linking, defaults, defaults)
				h.Call("H5Dwrite", dataset, text, defaults, defaults, defaults, string(o))
			case Interleaved:
				w.interleaved(path, o)
			case Group: // made by what is in it, and so labelled last
				defer func() { w.label(h.Open("H5Oopen", w.file, path, defaults), o) }()
			case SoftLink:
				h.Call("H5Lcreate_soft", string(o), w.file, path, w.linking, defaults)
			case ExternalLink:
				h.Call("H5Lcreate_external", o.File, o.Path, w.file, path, w.linking, defaults)
			default:
				h.Fail(fmt.Errorf("%s: cannot write a %T", path, object))
			}
		}
	})
	if err != nil {
		t.Fatal(err)
	}
}

type writer struct {
	*libhdf5.Scope
	file, linking libhdf5.ID
}

func (w writer) space(shape []int) libhdf5.ID {
	return w.Open("H5Screate_simple", len(shape), shape, nil)
}

func (w writer) creation() libhdf5.ID {
	return w.Open("H5Pcreate", w.Global("H5P_CLS_DATASET_CREATE_ID_g"))
}

func (w writer) dataset(path string, d Dataset) {
	data := reflect.ValueOf(d.Data)
	element := data.Type().Elem()
	family := map[byte]string{'i': "STD_I", 'u': "STD_U", 'f': "IEEE_F"}[element.Name()[0]]
	memory := w.Global(fmt.Sprintf("H5T_%s%dLE_g", family, element.Bits()))
	stored := memory
	if d.BigEndian {
		stored = w.Global(fmt.Sprintf("H5T_%s%dBE_g", family, element.Bits()))
	}
	if d.Shape == nil {
		d.Shape = []int{data.Len()}
	}
	creation := w.creation()
	if d.Chunk != nil {
		w.Call("H5Pset_chunk", creation, len(d.Chunk), d.Chunk)
		w.Call("H5Pset_shuffle", creation)
		w.Call("H5Pset_deflate", creation, 1)
	}
	if d.Filter != 0 {
		const optional = 1
		w.Call("H5Pset_filter", creation, d.Filter, optional, 0, nil)
	}
	dataset := w.Open("H5Dcreate2", w.file, path, stored, w.space(d.Shape), w.linking, creation, defaults)
	if data.Len() > 0 {
		written := slices.Clone(d.Shape)
		written[0] = data.Len()
		for _, size := range written[1:] {
			written[0] /= size
		}
		to := w.space(d.Shape)
		w.Call("H5Sselect_hyperslab", to, replaceSelection, make([]int, len(written)), nil, written, nil)
		w.Call("H5Dwrite", dataset, memory, w.space(written), to, defaults, d.Data)
	}
	w.label(dataset, d.Attributes)
	for name, values := range d.Numbers {
		double := w.Global("H5T_IEEE_F64LE_g")
		w.Call("H5Awrite", w.Open("H5Acreate2", dataset, name, double, w.space([]int{len(values)}), defaults, defaults), double, values)
	}
}

func (w writer) label(object libhdf5.ID, attributes map[string]string) {
	for name, value := range attributes {
		text := w.textType(value)
		w.Call("H5Awrite", w.Open("H5Acreate2", object, name, text, w.space(nil), defaults, defaults), text, value)
	}
}

func (w writer) textType(value string) libhdf5.ID {
	text := w.Open("H5Tcopy", w.Global("H5T_C_S1_g"))
	w.Call("H5Tset_size", text, len(value)+1)
	return text
}

const replaceSelection = 0 // H5S_SELECT_SET

func (w writer) interleaved(path string, v Interleaved) {
	const unlimited = -1
	along := func(first, others int) []int {
		return append([]int{first}, slices.Repeat([]int{others}, len(v.FrameShape))...)
	}
	frames := func(n int) []int { return append([]int{n}, v.FrameShape...) }
	growing := func() libhdf5.ID { return w.Open("H5Screate_simple", len(frames(0)), frames(0), frames(unlimited)) }
	creation := w.creation()
	for i, source := range v.Sources {
		to, from := growing(), w.space(frames(1))
		w.Call("H5Sselect_hyperslab", to, replaceSelection, along(i, 0), along(len(v.Sources), 1), along(unlimited, 1), frames(1))
		if !strings.Contains(source.File, "%b") {
			from = growing()
			w.Call("H5Sselect_hyperslab", from, replaceSelection, along(0, 0), nil, along(1, 1), frames(unlimited))
		}
		w.Call("H5Pset_virtual", creation, to, source.File, source.Path, from)
	}
	w.Open("H5Dcreate2", w.file, path, w.Global("H5T_STD_U16LE_g"), growing(), w.linking, creation, defaults)
}

func (w writer) virtual(path string, v Virtual) {
	shape := append([]int{len(v.Sources) * v.SourceShape[0]}, v.SourceShape[1:]...)
	creation, start := w.creation(), make([]int, len(shape))
	for _, source := range v.Sources {
		to := w.space(shape)
		w.Call("H5Sselect_hyperslab", to, replaceSelection, start, nil, v.SourceShape, nil)
		w.Call("H5Pset_virtual", creation, to, source.File, source.Path, w.space(v.SourceShape))
		start[0] += v.SourceShape[0]
	}
	w.Open("H5Dcreate2", w.file, path, w.Global("H5T_STD_U16LE_g"), w.space(shape), w.linking, creation, defaults)
}
