package hdf5

import (
	"errors"
	"fmt"
	"slices"

	"github.com/scoria/scoria/internal/files/arrayfile/internal/codec"
	"github.com/scoria/scoria/internal/files/arrayfile/internal/storage"
)

// maxChunkBytes bounds a filtered chunk, which is held whole to reach any value in it.
const maxChunkBytes = 1 << 30

// The numbers of the filters that are undone here.
const (
	filterDeflate    = 1
	filterShuffle    = 2
	filterFletcher32 = 3
	filterLZF        = 32000
	filterZstd       = 32015
)

var decompressors = map[int]codec.Decompressor{filterDeflate: codec.Zlib, filterLZF: codec.LZF, filterZstd: codec.Zstd}

// lendDecompressors gives libhdf5 those that it lacks, for the reads that are left to it: of odd number types,
// of chunks that also pass through its own filters, and of intricate virtual datasets.
func lendDecompressors(h *scope) {
	for _, number := range []int{filterLZF, filterZstd} {
		h.LendDecoder(number, func(allocate func(int) []byte, src []byte) int {
			// libhdf5 does not tell a filter how long its output should be.
			for size := min(4*len(src)+1024, maxChunkBytes); ; size = min(4*size, maxChunkBytes) {
				n, err := decompressors[number](allocate(size), src)
				if err == nil {
					return n
				}
				if !errors.Is(err, codec.ErrTooLong) || size == maxChunkBytes {
					return 0
				}
			}
		})
	}
}

// checkChunkSize fails if a dataset's filtered chunks, as declared, are past the limit.
func checkChunkSize(h *scope, object, creation id, chunk []int) {
	size := h.Size("H5Tget_size", h.Open("H5Dget_type", object))
	if h.Call("H5Pget_nfilters", creation) == 0 {
		return
	}
	if n, err := storage.ByteSize(chunk, size); err != nil || n > maxChunkBytes {
		h.Fail(fmt.Errorf("it is compressed in chunks of %s values of %d bytes, over the limit of 1 GiB for a chunk; "+
			"save it with smaller chunks, as h5repack -l CHUNK=... does", storage.Tuple(chunk), size))
	}
}

// A pipeline is the filters that a chunk went through, in order, as it was written.
type pipeline []filter

type filter struct {
	number      int
	elementSize int // of a shuffle
}

// readPipeline also reports whether the filters can all be undone here.
func readPipeline(h *scope, creation id) (p pipeline, known bool) {
	compressions := 0
	for i := range h.Call("H5Pget_nfilters", creation) {
		var parameters [1]uint32
		count := len(parameters)
		number := h.Call("H5Pget_filter2", creation, i, nil, &count, &parameters, 0, nil, nil)
		switch {
		case decompressors[number] != nil:
			compressions++
		case number == filterShuffle && count == 1 && parameters[0] > 0:
		case number == filterFletcher32:
		default:
			return nil, false
		}
		p = append(p, filter{number, int(parameters[0])})
	}
	return p, compressions <= 1 // between two, a chunk's length is unknown
}

// without returns the filters whose bits are clear in a chunk's mask. A writer skips a compression that gains nothing.
func (p pipeline) without(mask uint32) (applied pipeline) {
	for i, f := range p {
		if mask>>i&1 == 0 {
			applied = append(applied, f)
		}
	}
	return applied
}

// undo fills dst with the chunk that was stored as b.stored, which it may overwrite.
func (p pipeline) undo(dst []byte, b *buffers) (err error) {
	data := b.stored
	free, taken := &b.spare, &b.stored
	for i, f := range slices.Backward(p) {
		if f.number == filterFletcher32 {
			if data, err = codec.CheckFletcher32(data); err != nil {
				return err
			}
			continue
		}
		size := len(data)
		if f.number != filterShuffle {
			size = len(dst) + p[:i].checksumBytes()
		}
		out := dst
		if i > 0 || size != len(dst) {
			out = resize(free, size)
			free, taken = taken, free
		}
		if f.number == filterShuffle {
			codec.Unshuffle(out, data, f.elementSize)
		} else if size, err = decompressors[f.number](out, data); err != nil {
			return err
		}
		data = out[:size]
	}
	if len(data) != len(dst) {
		return fmt.Errorf("it holds %d bytes, not %d", len(data), len(dst))
	}
	if &data[0] != &dst[0] {
		copy(dst, data)
	}
	return nil
}

func (p pipeline) checksumBytes() (n int) {
	for _, f := range p {
		if f.number == filterFletcher32 {
			n += codec.Fletcher32Size
		}
	}
	return n
}
