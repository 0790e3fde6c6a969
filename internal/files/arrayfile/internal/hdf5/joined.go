package hdf5

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"slices"
	"sort"
	"strings"
	"sync"

	"github.com/scoria/scoria/internal/files/arrayfile/internal/storage"
	"github.com/scoria/scoria/internal/files/libhdf5"
)

// joined is a virtual dataset that sets blocks of its sources one after another along its first axis, as detectors
// that fill a file at a time do. What it cannot read directly, it has libhdf5 read.
type joined struct {
	owner *dataset
	spans []span // in order, and apart
}

// A span is the indices from first to end on the first axis, and the whole of the others.
type span struct {
	first, end int
	// from is the block in the source, or has no Start if it is all the source.
	from   storage.Box
	source func() *detached
}

// detached is a source whose values have been located, so that it is open only while it is read.
type detached struct {
	directReader
	path  string
	shape []int
}

// newJoined returns nil unless every mapping is such a block.
func newJoined(h *scope, d *dataset, creation id) directReader {
	holder, shape := h.Text("H5Fget_name", d.object), d.layout.Shape
	var mappings int
	h.Call("H5Pget_virtual_count", creation, &mappings)
	j, sources := &joined{owner: d}, map[[2]string]func() *detached{}
	for i := range mappings {
		file, name := h.Text("H5Pget_virtual_filename", creation, i), h.Text("H5Pget_virtual_dsetname", creation, i)
		to, toBlock := selectedBlock(h, "H5Pget_virtual_vspace", creation, i)
		from, fromBlock := selectedBlock(h, "H5Pget_virtual_srcspace", creation, i)
		if to.Start == nil {
			to = storage.Whole(shape)
		}
		if !toBlock || !fromBlock || !slices.Equal(to.Count[1:], shape[1:]) || strings.Contains(file+name, "%") {
			return nil
		}
		key := [2]string{file, name}
		if sources[key] == nil {
			sources[key] = sync.OnceValue(func() *detached { return detach(holder, file, name, d) })
		}
		j.spans = append(j.spans, span{to.Start[0], to.Start[0] + to.Count[0], from, sources[key]})
	}
	slices.SortFunc(j.spans, func(a, b span) int { return cmp.Compare(a.first, b.first) })
	for i := 1; i < len(j.spans); i++ {
		if j.spans[i].first < j.spans[i-1].end {
			return nil
		}
	}
	return j
}

// selectedBlock returns one side of mapping i, if that is a block. The box has no Start if everything is selected.
func selectedBlock(h *scope, function string, creation id, i int) (box storage.Box, ok bool) {
	// Counting an unlimited selection fails.
	err := h.Try(func(h *scope) {
		space := h.Open(function, creation, i)
		if ok = h.Call("H5Sget_select_type", space) == selectAll; ok {
			return
		}
		selected := h.Size("H5Sget_select_npoints", space)
		box = storage.Box{Start: shapeOf(h, space), Count: shapeOf(h, space)}
		h.Call("H5Sget_select_bounds", space, box.Start, box.Count)
		for axis, first := range box.Start {
			box.Count[axis] += 1 - first
		}
		ok = selected == storage.Len(box.Count)
	})
	return box, ok && err == nil
}

// detach returns nil if the source must be read by libhdf5, which then also reports any fault in it.
func detach(holder, file, name string, virtual *dataset) (source *detached) {
	file, err := findLinked(holder, file, "HDF5_VDS_PREFIX")
	if err != nil {
		return nil
	}
	err = libhdf5.Do(func(h *scope) {
		d := &dataset{object: openObject(h, openFile(h, file), name)}
		d.layout.Type, d.memoryType = memoryType(h, h.Open("H5Dget_type", d.object))
		d.layout.Shape = shapeOf(h, h.Open("H5Dget_space", d.object))
		if _, err := storage.ByteSize(d.layout.Shape, 1); err != nil || d.layout.Type != virtual.layout.Type {
			return
		}
		reader := newDirectReader(h, d)
		_, located := reader.(contiguous)
		if c, ok := reader.(*chunked); ok {
			located = c.locateAll(h)
		}
		if located {
			source = &detached{reader, h.Text("H5Fget_name", d.object), d.layout.Shape}
		}
	})
	if err != nil {
		return nil
	}
	return source
}

func (j *joined) read(dst []byte, _ io.ReaderAt, box storage.Box) error {
	share := len(dst) / box.Count[0]
	part := storage.Box{Start: slices.Clone(box.Start), Count: slices.Clone(box.Count)}
	for len(dst) > 0 {
		first := part.Start[0]
		part.Count[0] = len(dst) / share
		read := j.owner.readThroughLibrary
		switch i := sort.Search(len(j.spans), func(i int) bool { return j.spans[i].end > first }); {
		case i == len(j.spans):
		case j.spans[i].first > first: // a gap
			part.Count[0] = min(part.Count[0], j.spans[i].first-first)
		default:
			part.Count[0] = min(part.Count[0], j.spans[i].end-first)
			read = func(dst []byte, part storage.Box) error { return j.readSpan(dst, j.spans[i], part) }
		}
		if err := read(dst[:part.Count[0]*share], part); err != nil {
			return err
		}
		dst = dst[part.Count[0]*share:]
		part.Start[0] += part.Count[0]
	}
	return nil
}

func (j *joined) readSpan(dst []byte, s span, part storage.Box) error {
	source := s.source()
	if source == nil {
		return j.owner.readThroughLibrary(dst, part)
	}
	box, ok := s.inSource(part, j.owner.layout.Shape, source.shape)
	if !ok {
		return j.owner.readThroughLibrary(dst, part)
	}
	file, err := os.Open(source.path)
	if err != nil {
		return err
	}
	defer file.Close()
	if err := source.read(dst, file, box); err != nil {
		return fmt.Errorf("its source %s: %w", source.path, err)
	}
	return nil
}

// inSource returns where a part of the span lies in its source, unless the mapping changes the block's shape.
func (s span) inSource(part storage.Box, shape, sourceShape []int) (box storage.Box, ok bool) {
	from := s.from
	if from.Start == nil {
		from = storage.Whole(sourceShape)
	}
	block := slices.Concat([]int{s.end - s.first}, shape[1:])
	box = storage.Box{Start: slices.Clone(part.Start), Count: part.Count}
	box.Start[0] -= s.first
	if len(from.Count) == len(block)-1 && block[0] == 1 { // the source is one frame
		block, box.Start, box.Count = block[1:], box.Start[1:], box.Count[1:]
	}
	if !slices.Equal(from.Count, block) || len(block) != len(sourceShape) {
		return box, false
	}
	for axis, start := range from.Start {
		if start+block[axis] > sourceShape[axis] {
			return box, false
		}
		box.Start[axis] += start
	}
	return box, true
}
