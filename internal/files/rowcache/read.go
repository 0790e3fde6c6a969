package rowcache

import (
	"context"
	"iter"
	"slices"

	"github.com/scoria/scoria/internal/files/parallel"
)

// A request is some rising frames and rows, and the memory of shape (frames, rows, line) that they go to.
type request struct {
	dst          []byte
	frames, rows []int
}

// A box is the frames and rows from the first of each up to, but without, the end.
type box struct{ frame, frameEnd, row, rowEnd int }

func (b box) lines() int { return (b.frameEnd - b.frame) * (b.rowEnd - b.row) }

// Read fills dst, which is (frames, rows, LineBytes), from the stack that had that index in New.
// The frames and rows rise. The frames are among those used, and the rows among those expected.
func (c *Cache) Read(ctx context.Context, dst []byte, index int, frames, rows []int) error {
	s, r := c.stacks[index], request{dst, frames, rows}
	held := s.heldRows(rows)
	if slices.ContainsFunc(held, func(row []place) bool { return row != nil }) {
		err := parallel.Each(len(frames), len(c.buffers), func(_, i int) error {
			return s.copyHeld(dst[i*len(rows)*s.LineBytes:], frames[i], rows, held)
		})
		if err != nil {
			return err
		}
	}
	boxes := s.missing(r, held)
	return parallel.Each(len(boxes), len(c.buffers), func(worker, i int) error {
		if err := ctx.Err(); err != nil {
			return err
		}
		return s.load(r, boxes[i], &c.buffers[worker])
	})
}

// missing returns boxes that cover the request's lines that are not held, with all else of use in their chunks.
// No two share a chunk.
func (s *stack) missing(r request, held [][]place) (boxes []box) {
	for from, to := range sameChunk(r.frames, s.ChunkFrames) {
		first := r.frames[from] - r.frames[from]%s.ChunkFrames
		used := within(s.Used, first, first+s.ChunkFrames)
		earlier := len(boxes)
		for top, bottom := range sameChunk(r.rows, s.ChunkRows) {
			if holdsAll(held[top:bottom], r.frames[from:to]) {
				continue
			}
			first := r.rows[top] - r.rows[top]%s.ChunkRows
			rows := s.cache.expectedIn(first, first+s.ChunkRows)
			boxes = s.appendJoined(boxes, box{used[0], used[len(used)-1] + 1, rows[0], rows[len(rows)-1] + 1})
		}
		if len(boxes) == earlier+1 {
			boxes = s.appendJoined(boxes[:earlier], boxes[earlier])
		}
	}
	return boxes
}

// sameChunk cuts rising indices into the ranges of positions that lie in one chunk.
func sameChunk(indices []int, chunk int) iter.Seq2[int, int] {
	return func(yield func(from, to int) bool) {
		for from, to := 0, 1; from < len(indices); from, to = to, to+1 {
			for to < len(indices) && indices[to]/chunk == indices[from]/chunk {
				to++
			}
			if !yield(from, to) {
				return
			}
		}
	}
}

func holdsAll(rows [][]place, frames []int) bool {
	for _, row := range rows {
		if row == nil || slices.ContainsFunc(frames, func(frame int) bool { return row[frame] == nowhere }) {
			return false
		}
	}
	return true
}

// appendJoined makes next a part of the last box, if the two form a small one.
func (s *stack) appendJoined(boxes []box, next box) []box {
	if len(boxes) == 0 {
		return append(boxes, next)
	}
	last := &boxes[len(boxes)-1]
	below := last.frame == next.frame && last.frameEnd == next.frameEnd && last.rowEnd == next.row
	behind := last.row == next.row && last.rowEnd == next.rowEnd && last.frameEnd == next.frame
	if !below && !behind || (last.lines()+next.lines())*s.LineBytes > readBytes {
		return append(boxes, next)
	}
	last.frameEnd, last.rowEnd = next.frameEnd, next.rowEnd
	return boxes
}

// load reads a box, gives the request its lines, and keeps those that will be asked for later.
func (s *stack) load(r request, b box, buffer *[]byte) error {
	frames, rows := within(r.frames, b.frame, b.frameEnd), within(r.rows, b.row, b.rowEnd)
	firstFrame, _ := slices.BinarySearch(r.frames, b.frame)
	firstRow, _ := slices.BinarySearch(r.rows, b.row)
	dst := r.dst[(firstFrame*len(r.rows)+firstRow)*s.LineBytes:]

	size, height := b.lines()*s.LineBytes, b.rowEnd-b.row
	inPlace := len(frames)*len(rows) == b.lines() && (len(frames) == 1 || len(rows) == len(r.rows))
	lines := dst
	if !inPlace {
		if size > len(*buffer) {
			*buffer = make([]byte, max(size, readBytes))
		}
		lines = *buffer
	}
	if err := s.Read(lines[:size], b.frame, b.frameEnd-b.frame, b.row, height); err != nil {
		return err
	}
	frameLines := func(frame int) []byte { return lines[(frame-b.frame)*height*s.LineBytes:] }
	for i := 0; !inPlace && i < len(frames); i++ {
		for j, row := range rows {
			copy(s.line(dst, i*len(r.rows)+j), s.line(frameLines(frames[i]), row-b.row))
		}
	}

	expected := s.cache.expectedIn(b.row, b.rowEnd)
	later := slices.DeleteFunc(slices.Clone(expected), func(row int) bool {
		_, given := slices.BinarySearch(rows, row)
		return given && row < s.cache.again
	})
	for _, frame := range within(s.Used, b.frame, b.frameEnd) {
		kept := expected
		if _, given := slices.BinarySearch(frames, frame); given {
			kept = later
		}
		if err := s.keep(frame, kept, frameLines(frame), b.row); err != nil {
			return err
		}
	}
	return nil
}
