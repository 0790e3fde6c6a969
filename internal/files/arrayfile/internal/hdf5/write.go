package hdf5

import (
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"runtime"
	"slices"
	"strings"

	"github.com/scoria/scoria/internal/files/arrayfile/internal/element"
	"github.com/scoria/scoria/internal/files/arrayfile/internal/storage"
	"github.com/scoria/scoria/internal/files/libhdf5"
)

// LayOut turns the file at name into a NeXus file whose default plot is one
// contiguous dataset, /entry/data/data, with metadata as its attributes. It
// returns the offset at which the caller writes the values.
//
// Writing them without libhdf5 keeps the library free for the reader, and
// keeps a full disk away from it.
func LayOut(name string, t element.Type, shape []int, metadata map[string]any) (offset int64, err error) {
	err = libhdf5.Do(func(h *scope) {
		file := h.Open("H5Fcreate", name, libhdf5.Truncate, defaults, defaults)
		entry := h.Open("H5Gcreate2", file, "entry", defaults, defaults, defaults)
		group := h.Open("H5Gcreate2", entry, "data", defaults, defaults, defaults)
		data := reserve(h, group, "data", t, shape)

		setAttributes(h, file, map[string]any{"NX_class": "NXroot", "default": "entry", "creator": "scoria"})
		setAttributes(h, entry, map[string]any{"NX_class": "NXentry", "default": "data"})
		setAttributes(h, group, map[string]any{"NX_class": "NXdata", "signal": "data"})
		attributes := map[string]any{}
		if len(shape) >= 2 {
			attributes["interpretation"] = "image"
		}
		if size := storage.VoxelMicrometres(metadata); size > 0 && len(shape) >= 2 && len(shape) <= 3 {
			addAxes(h, group, shape, size)
			attributes["element_size_um"] = []float64{size, size, size} // as ImageJ's HDF5 plugin has it
		}
		maps.Copy(attributes, metadata)
		setAttributes(h, data, attributes)
		if storage.Len(shape) > 0 {
			offset = int64(h.Size("H5Dget_offset", data))
		}
	})
	return offset, err
}

// Member is a dataset for [LayOutGroup].
type Member struct {
	Name       string
	Type       element.Type
	Shape      []int
	Attributes map[string]any
}

// LayOutGroup is [LayOut] for a file of one group, with several datasets that are not empty.
func LayOutGroup(name, groupName string, members []Member) (offsets []int64, err error) {
	err = libhdf5.Do(func(h *scope) {
		file := h.Open("H5Fcreate", name, libhdf5.Truncate, defaults, defaults)
		group := h.Open("H5Gcreate2", file, groupName, defaults, defaults, defaults)
		for _, member := range members {
			data := reserve(h, group, member.Name, member.Type, member.Shape)
			setAttributes(h, data, member.Attributes)
			offsets = append(offsets, int64(h.Size("H5Dget_offset", data)))
		}
	})
	return offsets, err
}

// reserve makes a contiguous dataset, with room for values that it does not write.
func reserve(h *scope, group id, name string, t element.Type, shape []int) id {
	const allocateEarly, fillNever = 1, 1
	creation := untimed(h)
	h.Call("H5Pset_alloc_time", creation, allocateEarly)
	h.Call("H5Pset_fill_time", creation, fillNever)
	return h.Open("H5Dcreate2", group, name, datatype(h, t), newSpace(h, shape), defaults, creation, defaults)
}

// addAxes gives an NXdata group the position of each voxel along each dimension, from the first.
func addAxes(h *scope, group id, shape []int, micrometres float64) {
	names := []string{"z", "y", "x"}[3-len(shape):]
	for i, name := range names {
		positions := make([]float64, shape[i])
		for k := range positions {
			positions[k] = float64(k) * micrometres
		}
		t := datatype(h, element.Float64)
		axis := h.Open("H5Dcreate2", group, name, t, newSpace(h, shape[i:i+1]), defaults, untimed(h), defaults)
		h.Call("H5Dwrite", axis, t, defaults, defaults, defaults, positions)
		setAttributes(h, axis, map[string]any{"units": "um"})
		setAttributes(h, group, map[string]any{name + "_indices": i})
	}
	setTexts(h, group, "axes", []int{len(names)}, names...)
}

// untimed returns the creation properties of a dataset with no times, so that equal runs give equal files.
func untimed(h *scope) id {
	creation := h.Open("H5Pcreate", h.Global("H5P_CLS_DATASET_CREATE_ID_g"))
	h.Call("H5Pset_obj_track_times", creation, 0)
	return creation
}

func newSpace(h *scope, shape []int) id { return h.Open("H5Screate_simple", len(shape), shape, nil) }

func setAttributes(h *scope, object id, attributes map[string]any) {
	for _, name := range slices.Sorted(maps.Keys(attributes)) {
		if err := h.Try(func(h *scope) { setAttribute(h, object, name, attributes[name]) }); err != nil {
			h.Fail(fmt.Errorf("attribute %q: %w", name, err))
		}
	}
}

// setAttribute stores text, numbers and short lists of numbers as themselves,
// and anything else as JSON text.
func setAttribute(h *scope, object id, name string, value any) {
	const maxList = 4096 // an attribute holds 64 KiB, but variable-length text is exempt
	write := func(t id, shape []int, values any) {
		h.Call("H5Awrite", h.Open("H5Acreate2", object, name, t, newSpace(h, shape), defaults, defaults), t, values)
	}
	encoded, err := json.Marshal(value)
	h.Fail(err)
	text := string(encoded)
	isText := json.Unmarshal(encoded, &text) == nil // a string, or a value that marshals as one
	integers, _ := value.([]int)
	floats, _ := value.([]float64)
	switch v := reflect.ValueOf(value); {
	case !isText && v.Kind() == reflect.Bool:
		write(datatype(h, element.Bool), nil, []bool{v.Bool()})
	case !isText && v.CanInt():
		write(datatype(h, element.Int64), nil, []int64{v.Int()})
	case !isText && v.CanUint():
		write(datatype(h, element.Uint64), nil, []uint64{v.Uint()})
	case !isText && v.CanFloat():
		write(datatype(h, element.Float64), nil, []float64{v.Float()})
	case len(integers) > 0 && len(integers) <= maxList:
		write(datatype(h, element.Int64), []int{len(integers)}, integers)
	case len(floats) > 0 && len(floats) <= maxList:
		write(datatype(h, element.Float64), []int{len(floats)}, floats)
	default:
		setTexts(h, object, name, nil, text)
	}
}

func setTexts(h *scope, object id, name string, shape []int, texts ...string) {
	const utf8 = 1 // H5T_CSET_UTF8
	t := h.Open("H5Tcopy", h.Global("H5T_C_S1_g"))
	h.Call("H5Tset_size", t, libhdf5.Variable)
	h.Call("H5Tset_cset", t, utf8)
	var pin runtime.Pinner
	defer pin.Unpin()
	var pointers []*byte
	for _, text := range texts {
		terminated := append([]byte(strings.ReplaceAll(text, "\x00", "\uFFFD")), 0)
		pin.Pin(&terminated[0])
		pointers = append(pointers, &terminated[0])
	}
	h.Call("H5Awrite", h.Open("H5Acreate2", object, name, t, newSpace(h, shape), defaults, defaults), t, pointers)
}
