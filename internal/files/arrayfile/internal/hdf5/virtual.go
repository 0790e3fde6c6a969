package hdf5

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/scoria/scoria/internal/files/arrayfile/internal/storage"
)

const maxVirtualDepth = 8

// A source is a dataset that a virtual dataset draws from.
type source struct{ shape, chunk []int }

// sourceName expands a source's name, which may be a pattern over numbered
// blocks. The first block stands for all: libhdf5 ends the dataset at a gap.
var sourceName = strings.NewReplacer("%%", "%", "%b", "0")

// inspectVirtual fails unless every source exists and is large enough. It
// returns the chunk of the first compressed one.
func (s *survey) inspectVirtual(h *scope, object, creation id, shape []int, depth int) (chunk []int) {
	if depth == maxVirtualDepth {
		h.Fail(errNested)
	}
	holder := h.Text("H5Fget_name", object)
	var mappings int
	h.Call("H5Pget_virtual_count", creation, &mappings)
	unmapped := storage.Len(shape)
	for i := 0; i < mappings && h.Err() == nil; i++ {
		file := sourceName.Replace(h.Text("H5Pget_virtual_filename", creation, i))
		name := sourceName.Replace(h.Text("H5Pget_virtual_dsetname", creation, i))
		err := h.Try(func(h *scope) {
			from := s.source(h, holder, file, name, depth)
			unmapped = max(unmapped-checkMapping(h, creation, i, from.shape), 0)
			if chunk == nil && from.chunk != nil {
				chunk = alignChunk(from.chunk, shape)
			}
		})
		if err != nil && !errors.Is(err, errNested) {
			err = fmt.Errorf("the virtual dataset's source %s::%s cannot be read: %w", file, name, err)
		}
		h.Fail(err)
	}
	if unmapped > 0 {
		s.warn(h, object, fmt.Sprintf("%d of its %d values have no source", unmapped, storage.Len(shape)))
	}
	return chunk
}

var errNested = fmt.Errorf("virtual datasets form a loop, or nest more than %d deep", maxVirtualDepth)

func (s *survey) source(h *scope, holder, file, name string, depth int) source {
	file, err := findSource(holder, file)
	h.Fail(err)
	key := [2]string{file, name}
	found, ok := s.sources[key]
	if !ok {
		object := openObject(h, openFile(h, file), name)
		found.chunk = s.inspect(h, object, depth+1)
		found.shape = shapeOf(h, h.Open("H5Dget_space", object))
		if s.sources == nil {
			s.sources = map[[2]string]source{}
		}
		s.sources[key] = found
	}
	return found
}

// findSource looks for a source file where libhdf5 does, and in the same order.
func findSource(holder, name string) (string, error) {
	if name == "." {
		return holder, nil
	}
	var places []string
	if filepath.IsAbs(name) {
		places, name = append(places, name), filepath.Base(name)
	}
	// Names are joined uncleaned, since ".." may follow a symbolic link.
	origin, _ := filepath.Split(holder)
	for _, prefix := range filepath.SplitList(os.Getenv("HDF5_VDS_PREFIX")) {
		places = append(places, strings.Replace(prefix, "${ORIGIN}", origin, 1)+"/"+name)
	}
	places = append(places, origin+name, name)
	if resolved, err := filepath.EvalSymlinks(holder); err == nil {
		places = append(places, filepath.Dir(resolved)+"/"+name)
	}
	for _, place := range places {
		if info, err := os.Stat(place); err == nil && info.Mode().IsRegular() {
			return place, nil
		}
	}
	return "", fmt.Errorf("there is no file %s; keep the files of a scan together", origin+name)
}

// checkMapping fails if a source is smaller than the part that mapping i takes
// from it, as after an interrupted scan. It returns the values mapped.
func checkMapping(h *scope, creation id, i int, sourceShape []int) (mapped int) {
	const selectAll = 3 // H5S_SEL_ALL
	to := h.Open("H5Pget_virtual_vspace", creation, i)
	if h.Try(func(h *scope) { mapped = h.Size("H5Sget_select_npoints", to) }) != nil {
		return storage.MaxBytes // an unlimited mapping grows and shrinks with its source
	}
	from := h.Open("H5Pget_virtual_srcspace", creation, i)
	if mapped == 0 || h.Call("H5Sget_select_type", from) == selectAll {
		if storage.Len(sourceShape) < mapped {
			h.Fail(fmt.Errorf("its shape is %s, but %d values are taken from it", storage.Tuple(sourceShape), mapped))
		}
		return mapped
	}
	first, last := shapeOf(h, from), shapeOf(h, from)
	h.Call("H5Sget_select_bounds", from, first, last)
	for axis := range last {
		if len(last) != len(sourceShape) || last[axis] >= sourceShape[axis] {
			h.Fail(fmt.Errorf("its shape is %s, but values up to index %s are taken from it", storage.Tuple(sourceShape), storage.Tuple(last)))
		}
	}
	return mapped
}

// alignChunk fits a source's chunk to a virtual dataset by their last axes.
func alignChunk(chunk, shape []int) []int {
	aligned := make([]int, len(shape))
	for axis, size := range shape {
		aligned[axis] = 1
		if from := axis + len(chunk) - len(shape); from >= 0 {
			aligned[axis] = min(chunk[from], size)
		}
	}
	return aligned
}
