package recon

import (
	"cmp"
	"context"
	"os"
	"runtime"
	"slices"
	"sync/atomic"
	"unsafe"

	"github.com/scoria/scoria/internal/files/arrayfile"
	"github.com/scoria/scoria/internal/files/parallel"
	"github.com/scoria/scoria/internal/files/rowcache"
	"github.com/scoria/scoria/internal/files/scanfile"
)

// A scanReader reads a scan for the survey and then for one run, through a cache that decompresses each chunk once.
// It is not safe for concurrent use.
type scanReader struct {
	scan  *Scan
	cache *rowcache.Cache
	flips scanfile.Flips // to undo
	// pending lists the stored rows that a run has still to read, halos included. They rise.
	pending []int
	tempDir string
}

// openSurveyReader leaves half the memory for slabs, whose size is not yet known.
func (j *job) openSurveyReader() {
	j.reader = &scanReader{scan: j.scan, cache: rowcache.New(j.scan.stacks, j.info.MemoryBytes)}
	j.reader.cache.SetBudget(j.info.MemoryBytes / 2)
	j.reader.cache.SpillTo(j.opts.TempDir, false)
	j.surveyed = new(atomic.Pointer[scanReader])
	j.surveyed.Store(j.reader)
	if passes := j.reader.cache.Passes(); passes > 1 {
		j.warn(ChunksReread, values{"passes": passes}, "the scan is compressed in narrow chunks of many frames and rows, "+
			"and the memory does not hold those across one frame, so each is decompressed %d times.", passes)
	}
}

// readerForRun returns a reader of some rising rows and their halos, which the caller must close.
func (j *job) readerForRun(rows []int, halo, budget int) *scanReader {
	r := j.surveyed.Swap(nil)
	if r != nil && r.cache.HeldBytes() > budget {
		r.cache.Close()
		r = nil
	}
	if r == nil {
		r = &scanReader{cache: rowcache.New(j.scan.stacks, j.info.MemoryBytes)}
	}
	r.scan, r.flips = j.scan, j.flips()
	r.tempDir = j.tempDir()
	r.pending = r.stored(withHalos(rows, halo, j.scan.rows))
	slices.Sort(r.pending)
	r.cache.SetBudget(budget)
	r.cache.SpillTo(r.tempDir, true)
	return r
}

func (j *job) tempDir() string { return cmp.Or(j.opts.TempDir, rowcache.DirBeside(os.TempDir())) }

func (j *job) reportSpill(r *scanReader) {
	if bytes := r.cache.SpilledBytes(); bytes > 0 {
		j.note(RowsSpilled, values{"bytes": bytes, "folder": r.tempDir},
			"%s of decompressed rows did not fit in memory, and went through a temporary file in %s.", formatBytes(bytes), r.tempDir)
	}
}

// bytesToHold is what a cache needs, to do without its file in a job that has runs of so many rows.
func (s *Scan) bytesToHold(runs []int, halo int) (bytes int) {
	rows, lines := 0, s.binning().Rows
	for _, run := range runs {
		rows += run
	}
	for _, stack := range s.stacks {
		bytes += (min(stack.ChunkRows-1, rows*lines) + 2*halo*lines) * len(stack.Used) * stack.LineBytes
		bytes += 3 * stack.ChunkBytes
	}
	return bytes
}

// stored returns where the lines of some rows are in the stacks. The detector's first and last rows repeat beyond its edges.
func (r *scanReader) stored(rows []int) []int {
	b := r.scan.binning()
	stored := make([]int, 0, len(rows)*b.Rows)
	for _, row := range rows {
		top := min(max(row, 0), r.scan.rows-1) * b.Rows
		for line := top; line < top+b.Rows; line++ {
			if r.flips.UpDown {
				stored = append(stored, b.storedRows-1-line)
			} else {
				stored = append(stored, line)
			}
		}
	}
	return stored
}

// advance prepares for a run's next slab, whose own rows are given. The rows that no later slab needs are let go.
func (r *scanReader) advance(own []int, halo int) {
	r.pending = r.pendingFrom(own[0] - halo)
	r.cache.Expect(r.pending, r.pendingFrom(own[len(own)-1]+1-halo))
}

func (r *scanReader) pendingFrom(row int) []int {
	b := r.scan.binning()
	if r.flips.UpDown {
		end, _ := slices.BinarySearch(r.pending, b.storedRows-row*b.Rows)
		return r.pending[:end]
	}
	first, _ := slices.BinarySearch(r.pending, row*b.Rows)
	return r.pending[first:]
}

// read fills dst, which is (indices, rows, bins) in the frames' own type, before any binning. The indices rise.
func (r *scanReader) read(ctx context.Context, dst []byte, f frames, indices, rows []int) error {
	inStack := make([]int, len(indices))
	for i, index := range indices {
		inStack[i] = f.indices[index]
	}
	err := r.cache.Read(ctx, dst, f.stack, inStack, r.stored(rows))
	if err != nil || !r.flips.LeftRight {
		return err
	}
	b := r.scan.binning()
	switch f.pixel.Size() {
	case 1:
		return mirror(dst, len(rows)*b.Rows, b.storedBins)
	case 2:
		return mirror(view[uint16](dst), len(rows)*b.Rows, b.storedBins)
	default:
		return mirror(view[uint32](dst), len(rows)*b.Rows, b.storedBins)
	}
}

// mirror swaps left and right in frames of so many rows and bins.
func mirror[T any](frames []T, rows, bins int) error {
	return parallel.Each(len(frames)/(rows*bins), runtime.GOMAXPROCS(0), func(_, frame int) error {
		for line := range slices.Chunk(frames[frame*rows*bins:][:rows*bins], bins) {
			slices.Reverse(line)
		}
		return nil
	})
}

// floats is read for a survey, in the job's pixels.
func (r *scanReader) floats(ctx context.Context, f frames, indices, rows []int) ([]float32, error) {
	values, err := r.storedFloats(ctx, f, indices, rows)
	return r.scan.binning().onHost(values), err
}

// storedFloats is read, widened on the host.
func (r *scanReader) storedFloats(ctx context.Context, f frames, indices, rows []int) ([]float32, error) {
	b := r.scan.binning()
	values := make([]float32, len(indices)*len(rows)*b.Rows*b.storedBins)
	raw := view[byte](values)[:len(values)*f.pixel.Size()]
	err := r.read(ctx, raw, f, indices, rows)
	switch f.pixel {
	case arrayfile.Int8:
		widen(values, view[int8](raw))
	case arrayfile.Uint8:
		widen(values, raw)
	case arrayfile.Int16:
		widen(values, view[int16](raw))
	case arrayfile.Uint16:
		widen(values, view[uint16](raw))
	default:
	}
	return values, err
}

// widen works backwards, so that src may be the start of dst's own memory.
func widen[T int8 | uint8 | int16 | uint16](dst []float32, src []T) {
	for i := len(src) - 1; i >= 0; i-- {
		dst[i] = float32(src[i])
	}
}

// view returns the memory of s as elements of another type, which it must be aligned for.
func view[To, From any](s []From) []To {
	return unsafe.Slice((*To)(unsafe.Pointer(unsafe.SliceData(s))), uintptr(len(s))*unsafe.Sizeof(*new(From))/unsafe.Sizeof(*new(To)))
}

func indexRange(from, to int) []int {
	indices := make([]int, to-from)
	for i := range indices {
		indices[i] = from + i
	}
	return indices
}
