package recon

import (
	"context"
	"iter"
	"slices"
)

// Frames pass through a buffer of about readSamples, or up to chunkSamples to take in whole chunks.
const (
	readSamples  = 1 << 18
	chunkSamples = 1 << 23
)

// scanReader is the rowReader that turns frames into sinograms, and averages the darks and each group of flats.
type scanReader struct {
	scan    *Scan
	rows    []int // of the whole job, rising
	sources []*rowSource
	buffer  []float32
}

// rowSource is the projections, the darks or a group of flats.
type rowSource struct {
	frames
	indices  []int // of the frames that are used, rising
	averaged bool

	// Rows that are compressed together are decompressed together, and wait here for their slabs.
	capacity   int // in rows; 0 reads straight into each slab
	first, end int // the positions among the job's rows of those held
	wide       []float32
	narrow     []uint16
}

// newScanReader reads the given projections. Each compressed source keeps up to heldRows rows.
func newScanReader(scan *Scan, projections, rows []int, heldRows int) *scanReader {
	r := &scanReader{scan: scan, rows: rows, sources: []*rowSource{{frames: scan.projections, indices: projections}}}
	for _, field := range scan.fields() {
		r.sources = append(r.sources, &rowSource{frames: field, indices: indexRange(0, field.count), averaged: true})
	}
	for _, s := range r.sources {
		if s.chunkRows > 1 {
			s.capacity = min(heldRows, s.chunkRows, len(rows))
		}
	}
	return r
}

func indexRange(from, to int) []int {
	indices := make([]int, to-from)
	for i := range indices {
		indices[i] = from + i
	}
	return indices
}

// lines is how many lines of bins the source gives for each detector row.
func (s *rowSource) lines() int {
	if s.averaged {
		return 1
	}
	return len(s.indices)
}

func (s *rowSource) holdsNarrow() bool { return s.fitsUint16 && !s.averaged }

// heldRowCost returns the most rows that are compressed together, and the bytes that a scanReader takes for each
// that it holds. Both are 0 if every row can be read by itself.
func heldRowCost(scan *Scan) (chunkRows, rowBytes int) {
	for _, s := range newScanReader(scan, indexRange(0, scan.projections.count), nil, 0).sources {
		if s.chunkRows == 1 {
			continue
		}
		sampleBytes := 4
		if s.holdsNarrow() {
			sampleBytes = 2
		}
		chunkRows = max(chunkRows, s.chunkRows)
		rowBytes += sampleBytes * s.lines() * scan.bins
	}
	if chunkRows > 0 {
		rowBytes += (8 + 4 + 4) * scan.bins // a field's sums, and a frame before and after its conversion
	}
	return chunkRows, rowBytes
}

func (r *scanReader) read(ctx context.Context, dst hostSlab, first int) error {
	firstFlats := len(r.sources) - len(r.scan.flats)
	for i, s := range r.sources {
		part, offset := partCounts, 0
		if i >= firstFlats {
			part, offset = partFlats, (i-firstFlats)*r.scan.bins
		} else if i > 0 {
			part = partDarks
		}
		if err := r.fill(ctx, s, dst.parts[part][offset:], dst.rowLens[part], first, dst.rows()); err != nil {
			return err
		}
	}
	for i := range dst.rows() {
		dst.parts[partRowNumbers][i] = float32(r.rows[first+i])
	}
	return nil
}

// fill puts count rows of one source into dst, stride apart.
func (r *scanReader) fill(ctx context.Context, s *rowSource, dst []float32, stride, first, count int) error {
	bins := r.scan.bins
	if s.capacity == 0 {
		return r.load(ctx, s, r.rows[first:first+count], func(row, line int, values []float32) {
			copy(dst[row*stride+line*bins:], values)
		})
	}
	size := s.lines() * bins
	for i := range count {
		if first+i >= s.end {
			if err := r.hold(ctx, s, first+i); err != nil {
				return err
			}
		}
		if at := (first + i - s.first) * size; s.holdsNarrow() {
			convert(dst[i*stride:], s.narrow[at:][:size])
		} else {
			copy(dst[i*stride:], s.wide[at:][:size])
		}
	}
	return nil
}

func convert[To, From float32 | float64 | uint16](dst []To, src []From) {
	dst = dst[:len(src)]
	for i, value := range src {
		dst[i] = To(value)
	}
}

// hold decompresses as many rows of one chunk as there is room for.
func (r *scanReader) hold(ctx context.Context, s *rowSource, first int) error {
	bins, size := r.scan.bins, s.lines()*r.scan.bins
	s.first, s.end = first, r.heldEnd(s, first)
	if s.holdsNarrow() {
		s.narrow = slices.Grow(s.narrow[:0], s.capacity*size)[:s.capacity*size]
	} else {
		s.wide = slices.Grow(s.wide[:0], s.capacity*size)[:s.capacity*size]
	}
	return r.load(ctx, s, r.rows[s.first:s.end], func(row, line int, values []float32) {
		if at := row*size + line*bins; s.holdsNarrow() {
			convert(s.narrow[at:], values)
		} else {
			copy(s.wide[at:], values)
		}
	})
}

func (r *scanReader) heldEnd(s *rowSource, first int) int {
	end, _ := slices.BinarySearch(r.rows, (r.rows[first]/s.chunkRows+1)*s.chunkRows)
	return min(end, first+s.capacity)
}

func (r *scanReader) passes() (passes, rows int) {
	for _, s := range r.sources {
		if s.capacity == 0 {
			continue
		}
		inChunk := map[int]int{}
		for _, row := range r.rows {
			inChunk[row/s.chunkRows]++
			n := inChunk[row/s.chunkRows]
			passes, rows = max(passes, (n+s.capacity-1)/s.capacity), max(rows, n)
		}
	}
	return passes, rows
}

// load calls put with each line of a source, for some rising rows.
func (r *scanReader) load(ctx context.Context, s *rowSource, rows []int, put func(row, line int, values []float32)) error {
	if !s.averaged {
		return r.visit(ctx, s, rows, put)
	}
	bins := r.scan.bins
	sums := make([]float64, len(rows)*bins)
	err := r.visit(ctx, s, rows, func(row, _ int, values []float32) {
		for x, value := range values {
			sums[row*bins+x] += float64(value)
		}
	})
	mean := make([]float32, bins)
	for row := range rows {
		for x := range mean {
			mean[x] = float32(sums[row*bins+x] / float64(s.count))
		}
		put(row, 0, mean)
	}
	return err
}

// visit calls use with each row of each frame, by their positions in rows and s.indices.
// It reads boxes that cover whole chunks, so that none is decompressed twice.
func (r *scanReader) visit(ctx context.Context, s *rowSource, rows []int, use func(row, frame int, values []float32)) error {
	bins := r.scan.bins
	mostRows := max(readSamples/(s.chunkFrames*s.chunkRows*bins), 1) * s.chunkRows
	for top, bottom := range runs(rows, s.chunkRows, mostRows) {
		height := rows[bottom-1] + 1 - rows[top]
		mostFrames := max(readSamples/(s.chunkFrames*height*bins), 1) * s.chunkFrames
		for from, to := range runs(s.indices, s.chunkFrames, min(mostFrames, max(chunkSamples/(height*bins), 1))) {
			if err := ctx.Err(); err != nil {
				return err
			}
			count := s.indices[to-1] + 1 - s.indices[from]
			r.buffer = slices.Grow(r.buffer[:0], count*height*bins)[:count*height*bins]
			if err := s.read(r.buffer, s.indices[from], count, rows[top], height); err != nil {
				return err
			}
			for frame := from; frame < to; frame++ {
				for row := top; row < bottom; row++ {
					use(row, frame, r.buffer[((s.indices[frame]-s.indices[from])*height+rows[row]-rows[top])*bins:][:bins])
				}
			}
		}
	}
	return nil
}

// runs cuts rising indices into ranges of positions that are worth one read: those that are next to each other
// or in one chunk, and that cross no multiple of most.
func runs(indices []int, chunk, most int) iter.Seq2[int, int] {
	joined := func(a, b int) bool { return a/most == b/most && (a+1 == b || a/chunk == b/chunk) }
	return func(yield func(from, to int) bool) {
		for from, to := 0, 1; from < len(indices); from, to = to, to+1 {
			for to < len(indices) && joined(indices[to-1], indices[to]) {
				to++
			}
			if !yield(from, to) {
				return
			}
		}
	}
}
