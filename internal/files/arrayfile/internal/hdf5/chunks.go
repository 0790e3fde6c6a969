package hdf5

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"sync"

	"github.com/scoria/scoria/internal/files/arrayfile/internal/storage"
	"github.com/scoria/scoria/internal/files/libhdf5"
)

// chunked is a dataset stored as a grid of equal chunks. Those at its far edges overhang it.
type chunked struct {
	stored
	owner       *dataset
	chunk, grid []int
	filters     pipeline
	// rawEdges is set if the chunks that overhang were written with no filter.
	rawEdges bool
	// addressed is set if libhdf5 is asked where each chunk is. Otherwise it fetches the stored bytes.
	addressed bool
	extents   sync.Map // from a chunk's number in the grid to its extent, as they are found
}

// An extent is a chunk's place in the file.
type extent struct {
	offset, size int64  // the size of an unwritten chunk is 0
	skipped      uint32 // has a bit for each filter that was not applied
}

// buffers are what one goroutine needs to decode chunks.
type buffers struct{ stored, spare, values []byte }

var bufferPool = sync.Pool{New: func() any { return new(buffers) }}

// resize leaves some slack, since compressed chunks differ a little in length.
func resize(b *[]byte, n int) []byte {
	if n > cap(*b) {
		*b = make([]byte, n+n/16)
	}
	*b = (*b)[:n]
	return *b
}

func newChunked(h *scope, d *dataset, s stored, creation id) directReader {
	const unfilteredEdges = 2 // H5D_CHUNK_DONT_FILTER_PARTIAL_CHUNKS
	filters, known := readPipeline(h, creation)
	c := &chunked{stored: s, owner: d, filters: filters, chunk: make([]int, len(s.shape))}
	h.Call("H5Pget_chunk", creation, len(c.chunk), c.chunk)
	var options uint32
	h.Call("H5Pget_chunk_opts", creation, &options)
	c.rawEdges = options&unfilteredEdges != 0
	if _, err := storage.ByteSize(c.chunk, s.t.Size()); err != nil || !known || slices.Contains(c.chunk, 0) {
		return nil
	}
	for axis, size := range s.shape {
		c.grid = append(c.grid, (size+c.chunk[axis]-1)/c.chunk[axis])
	}
	c.addressed = c.canAddress(h)
	if !c.addressed && (len(filters) == 0 || readChunkFunction(h) == "") {
		return nil
	}
	return c
}

func (c *chunked) chunkBytes() int { return storage.Len(c.chunk) * c.t.Size() }

// canAddress reports whether the addresses that libhdf5 gives are both right and worth their cost.
func (c *chunked) canAddress(h *scope) bool {
	// Each address costs a walk over the chunks before it, about as long as reading this many bytes for each.
	const walkBytes, fewChunks = 64, 256
	if !h.Has("H5Dget_chunk_info_by_coord") || storage.Len(c.grid) > max(c.chunkBytes()/walkBytes, fewChunks) {
		return false
	}
	// Some versions count the user block and others do not: https://github.com/HDFGroup/hdf5/issues/3003
	var userBlock int64
	h.Call("H5Pget_userblock", h.Open("H5Fget_create_plist", h.Open("H5Iget_file_id", c.owner.object)), &userBlock)
	// An index that is an array has room for the dataset's largest shape, with its unlimited axis first, which the walk
	// does not always allow for. With several unlimited axes the index is a tree, which stores positions.
	largest, unlimited := make([]int, len(c.shape)), 0
	h.Call("H5Sget_simple_extent_dims", h.Open("H5Dget_space", c.owner.object), nil, largest)
	for _, size := range largest {
		if size < 0 {
			unlimited++
		}
	}
	return userBlock == 0 && (unlimited > 1 || slices.Equal(largest[1:], c.shape[1:]))
}

func (c *chunked) read(dst []byte, file io.ReaderAt, box storage.Box) error {
	b := bufferPool.Get().(*buffers)
	defer bufferPool.Put(b)
	for part := range storage.Divide(box, c.chunk) {
		target, inPlace := storage.Run(dst, c.t.Size(), box, part)
		inPlace = inPlace && (len(c.filters) == 0 || len(target) == c.chunkBytes())
		room := func(n int) []byte { return resize(&b.values, n) }
		if inPlace {
			room = func(int) []byte { return target }
		}
		loaded, err := c.load(room, file, part, b)
		if err != nil {
			return err
		}
		if !inPlace {
			storage.Copy(dst, box, b.values, loaded, part, c.t.Size())
		}
	}
	return nil
}

// load reads a part that lies in one chunk, or all that chunk if it is filtered, into the memory that room gives.
// It returns the box that it read.
func (c *chunked) load(room func(bytes int) []byte, file io.ReaderAt, part storage.Box, b *buffers) (storage.Box, error) {
	whole := storage.Box{Start: make([]int, len(c.chunk)), Count: c.chunk}
	within := storage.Box{Start: make([]int, len(c.chunk)), Count: part.Count}
	for axis, start := range part.Start {
		within.Start[axis] = start % c.chunk[axis]
		whole.Start[axis] = start - within.Start[axis]
	}
	partBytes := storage.Len(part.Count) * c.t.Size()
	e, err := c.find(whole.Start, file, b)
	switch {
	case err != nil:
	case e.size == 0: // libhdf5 knows the fill value
		return part, c.owner.readThroughLibrary(room(partBytes), part)
	case len(c.filters) > 0:
		values := room(c.chunkBytes())
		if err = c.filtersOf(whole.Start, e).undo(values, b); err != nil {
			err = fmt.Errorf("the file is damaged: %w", err)
			break
		}
		c.toLittleEndian(values)
		return whole, nil
	default:
		values := room(partBytes)
		err = storage.ReadDense(values, file, e.offset, c.chunk, c.t.Size(), within)
		c.toLittleEndian(values)
	}
	if err != nil {
		err = fmt.Errorf("the chunk at %s: %w", storage.Tuple(whole.Start), err)
	}
	return part, err
}

func (c *chunked) filtersOf(origin []int, e extent) pipeline {
	for axis, start := range origin {
		if c.rawEdges && start+c.chunk[axis] > c.shape[axis] {
			return nil
		}
	}
	return c.filters.without(e.skipped)
}

// find returns the extent of the chunk at origin. If it is filtered, its bytes are left in b.stored.
func (c *chunked) find(origin []int, file io.ReaderAt, b *buffers) (e extent, err error) {
	if !c.addressed {
		return c.fetch(origin, b)
	}
	if known, ok := c.extents.Load(c.number(origin)); ok {
		e = known.(extent)
	} else if err := libhdf5.Do(func(h *scope) { e = c.locate(h, origin) }); err != nil {
		return e, err
	}
	if e.size > 0 && len(c.filters) > 0 {
		err = storage.ReadAt(file, resize(&b.stored, int(e.size)), e.offset)
	}
	return e, err
}

func (c *chunked) number(origin []int) (n int) {
	for axis, start := range origin {
		n = n*c.grid[axis] + start/c.chunk[axis]
	}
	return n
}

// locate asks libhdf5 for a chunk's extent, and remembers it.
func (c *chunked) locate(h *scope, origin []int) (e extent) {
	if c.owner.object == 0 {
		h.Fail(fs.ErrClosed)
	}
	h.Call("H5Dget_chunk_info_by_coord", c.owner.object, origin, &e.skipped, &e.offset, &e.size)
	h.Fail(c.checkStoredSize(e.size))
	if h.Err() == nil {
		c.extents.Store(c.number(origin), e)
	}
	return e
}

// locateAll reports whether every chunk has an address, in which case reading needs the dataset open no longer.
func (c *chunked) locateAll(h *scope) bool {
	if !c.addressed {
		return false
	}
	for part := range storage.Divide(storage.Whole(c.shape), c.chunk) {
		if c.locate(h, part.Start).size == 0 {
			return false
		}
	}
	return h.Err() == nil
}

// fetch has libhdf5 read a chunk as it is stored, which it finds without a walk.
func (c *chunked) fetch(origin []int, b *buffers) (e extent, err error) {
	err = libhdf5.Do(func(h *scope) {
		object := c.owner.object
		// This fails for an unwritten chunk. If the cause is another, libhdf5's own read will tell it.
		if h.Try(func(h *scope) { h.Call("H5Dget_chunk_storage_size", object, origin, &e.size) }) != nil {
			e.size = 0
		}
		if h.Fail(c.checkStoredSize(e.size)); h.Err() != nil || e.size == 0 {
			return
		}
		// Only the newer function takes the last argument.
		h.Call(readChunkFunction(h), object, defaults, origin, &e.skipped, resize(&b.stored, int(e.size)), new(e.size))
	})
	return e, err
}

func readChunkFunction(h *scope) string {
	for _, name := range []string{"H5Dread_chunk", "H5Dread_chunk2"} { // renamed in 2.0
		if h.Has(name) {
			return name
		}
	}
	return ""
}

func (c *chunked) checkStoredSize(size int64) error {
	const headers = 1 << 16
	if size < 0 || size > int64(c.chunkBytes()+c.chunkBytes()/4+headers) { // no compression known here adds so much
		return errors.New("the file is damaged: its index gives the chunk more bytes than its values could take")
	}
	return nil
}
