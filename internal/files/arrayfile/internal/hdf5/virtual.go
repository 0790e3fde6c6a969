package hdf5

import (
	"errors"
	"fmt"
	"os"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"github.com/scoria/scoria/internal/files/arrayfile/internal/storage"
)

const maxVirtualDepth = 8

var errNested = fmt.Errorf("virtual datasets form a loop, or nest more than %d deep", maxVirtualDepth)

// A source is a dataset that a virtual dataset draws from.
type source struct{ shape, chunk []int }

// inspectVirtual fails unless every source exists and is large enough. It returns the chunk of the first compressed one.
func (s *survey) inspectVirtual(h *scope, object, creation id, shape []int, depth int) (chunk []int) {
	if depth == maxVirtualDepth {
		h.Fail(errNested)
	}
	holder := h.Text("H5Fget_name", object)
	var mappings int
	h.Call("H5Pget_virtual_count", creation, &mappings)
	unmapped := storage.Len(shape)
	for i := 0; i < mappings && h.Err() == nil; i++ {
		h.Fail(h.Try(func(h *scope) {
			m := readMapping(h, creation, i, shape)
			unmapped = max(unmapped-m.values, 0)
			for block := 0; block < m.sources && h.Err() == nil; block++ {
				file, name := numberName(m.file, block), numberName(m.name, block)
				err := h.Try(func(h *scope) {
					from := s.source(h, holder, file, name, depth)
					m.check(h, from.shape)
					if chunk == nil && from.chunk != nil {
						chunk = alignChunk(from.chunk, shape)
					}
				})
				if err != nil && !errors.Is(err, errNested) {
					err = fmt.Errorf("the virtual dataset's source %s::%s cannot be read: %w", file, name, err)
				}
				h.Fail(err)
			}
			m.checkLastBlock(h, holder)
		}))
	}
	if unmapped > 0 {
		s.warn(h, object, fmt.Sprintf("%d of its %d values have no source", unmapped, storage.Len(shape)))
	}
	return chunk
}

// checkSpareFiles fails if libhdf5 may have run out of file descriptors in a read. It opens a source when that is first
// read and keeps it open; one that it cannot open, it reads as the fill value without a word:
// https://github.com/HDFGroup/hdf5/issues/5088
func checkSpareFiles() error {
	spare := 4 + runtime.GOMAXPROCS(0) // each other reader may have closed a file meanwhile
	for range spare {
		f, err := os.Open(os.DevNull)
		if err != nil {
			return errTooManyFiles
		}
		defer f.Close()
	}
	return nil
}

func (s *survey) source(h *scope, holder, file, name string, depth int) source {
	file, err := findLinked(holder, file, "HDF5_VDS_PREFIX")
	h.Fail(err)
	key := [2]string{file, name}
	found, ok := s.sources[key]
	if ok {
		return found
	}
	object := openObject(h, openFile(h, file), name)
	found.chunk = s.inspect(h, object, depth+1)
	found.shape = shapeOf(h, h.Open("H5Dget_space", object))
	if s.sources == nil {
		s.sources = map[[2]string]source{}
	}
	s.sources[key] = found
	return found
}

// A mapping fills part of a virtual dataset from one source, or from numbered ones that give a block each.
type mapping struct {
	file, name string // "%b" in them stands for a block's number
	sources    int
	values     int // that it fills, within the dataset's present shape
	from       id  // the selection in a source
}

func numberName(name string, block int) string {
	return strings.NewReplacer("%%", "%", "%b", strconv.Itoa(block)).Replace(name)
}

func readMapping(h *scope, creation id, i int, shape []int) mapping {
	m := mapping{
		file: h.Text("H5Pget_virtual_filename", creation, i), name: h.Text("H5Pget_virtual_dsetname", creation, i),
		sources: 1, from: h.Open("H5Pget_virtual_srcspace", creation, i),
	}
	to := h.Open("H5Pget_virtual_vspace", creation, i)
	values, blocks, unlimited := countUnlimited(h, to, shape)
	if m.values = values; !unlimited {
		m.values = h.Size("H5Sget_select_npoints", to)
	} else if both := m.file + m.name; numberName(both, 0) != numberName(both, 1) {
		m.sources = blocks
	}
	return m
}

// Values of H5S_sel_type.
const (
	selectHyperslabs = 2
	selectAll        = 3
)

// countUnlimited counts the values and blocks of a selection that lie within shape, if it grows with its dataset.
func countUnlimited(h *scope, selection id, shape []int) (values, blocks int, unlimited bool) {
	const endless = -1 // H5S_UNLIMITED
	if h.Call("H5Sget_select_type", selection) != selectHyperslabs || h.Call("H5Sis_regular_hyperslab", selection) == 0 {
		return 0, 0, false
	}
	start := shapeOf(h, selection)
	stride, count, block := slices.Clone(start), slices.Clone(start), slices.Clone(start)
	h.Call("H5Sget_regular_hyperslab", selection, start, stride, count, block)
	if h.Err() != nil || !slices.Contains(count, endless) && !slices.Contains(block, endless) {
		return 0, 0, false
	}
	if len(start) != len(shape) {
		return 0, 0, true
	}
	values = 1
	for axis, size := range shape {
		room, step := max(size-start[axis], 0), max(stride[axis], 1)
		switch {
		case block[axis] == endless:
			values *= room
		case count[axis] == endless:
			values *= room/step*block[axis] + min(room%step, block[axis])
			blocks = (room + step - 1) / step
		case start[axis]+(count[axis]-1)*step+block[axis] > size:
			return 0, 0, true
		default:
			values *= count[axis] * block[axis]
		}
	}
	return values, blocks, true
}

// check fails if a source is smaller than the part that is taken from it, as after an interrupted scan.
func (m mapping) check(h *scope, shape []int) {
	taken := m.values / m.sources
	held, _, unlimited := countUnlimited(h, m.from, shape)
	if !unlimited {
		held = storage.Len(shape)
	}
	if held < taken {
		h.Fail(fmt.Errorf("it is too short: its shape is %s, but %d values are taken from it", storage.Tuple(shape), taken))
	}
	if unlimited || taken == 0 || h.Call("H5Sget_select_type", m.from) == selectAll {
		return
	}
	first, last := shapeOf(h, m.from), shapeOf(h, m.from)
	h.Call("H5Sget_select_bounds", m.from, first, last)
	for axis := range last {
		if len(last) != len(shape) || last[axis] >= shape[axis] {
			h.Fail(fmt.Errorf("it is too short: its shape is %s, but values up to index %s are taken from it",
				storage.Tuple(shape), storage.Tuple(last)))
		}
	}
}

// checkLastBlock fails if numbered files go on past a missing one, where libhdf5 silently ends the dataset.
func (m mapping) checkLastBlock(h *scope, holder string) {
	const lookAhead = 16
	if numberName(m.file, 0) == numberName(m.file, 1) {
		return
	}
	for block := m.sources; block <= m.sources+lookAhead; block++ {
		if later, err := findLinked(holder, numberName(m.file, block), "HDF5_VDS_PREFIX"); err == nil {
			h.Fail(fmt.Errorf("the virtual dataset ends early: there is a file %s, "+
				"but its source %s::%s is missing or cannot be read",
				later, numberName(m.file, m.sources), m.name))
		}
	}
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
