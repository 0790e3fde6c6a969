package rowcache

import (
	"context"
	"iter"
	"slices"

	"github.com/scoria/scoria/internal/files/parallel"
)

// A request is some frames and rows, and the memory of shape (frames, height, line) that they go to.
type request struct {
	dst               []byte
	height, lineBytes int
	frames, rows      []int // both rise
	targets           []int // of each of rows, among the height
}

func newRequest(dst []byte, lineBytes int, frames, rows []int) request {
	r := request{dst: dst, height: len(rows), lineBytes: lineBytes, frames: frames}
	r.rows = slices.Compact(slices.Sorted(slices.Values(rows)))
	r.targets = make([]int, len(r.rows))
	for target, row := range rows {
		r.targets[position(r.rows, row)] = target
	}
	return r
}

// lines returns the memory for count lines from frames[i] and rows[j] on.
func (r request) lines(i, j, count int) []byte {
	return r.dst[(i*r.height+r.targets[j])*r.lineBytes:][:count*r.lineBytes]
}

// adjacent reports whether rows[from:to] follow each other in dst.
func (r request) adjacent(from, to int) bool {
	for j := from + 1; j < to; j++ {
		if r.targets[j] != r.targets[j-1]+1 {
			return false
		}
	}
	return true
}

// copyRepeats fills the other places of the rows that were listed more than once.
func (r request) copyRepeats(rows []int) {
	for target, row := range rows {
		j := position(r.rows, row)
		for i := 0; i < len(r.frames) && r.targets[j] != target; i++ {
			copy(r.dst[(i*r.height+target)*r.lineBytes:], r.lines(i, j, 1))
		}
	}
}

func position(rising []int, value int) int {
	i, _ := slices.BinarySearch(rising, value)
	return i
}

func has(rising []int, value int) bool {
	_, found := slices.BinarySearch(rising, value)
	return found
}

// A box is the frames and rows from the first of each up to, but without, the end.
type box struct{ frame, frameEnd, row, rowEnd int }

func (b box) lines() int { return (b.frameEnd - b.frame) * (b.rowEnd - b.row) }

// Read fills dst, which is (frames, rows, LineBytes), from the stack that had that index in New.
// The frames rise, and are among those used. The rows are among those expected, in any order and with any repeats.
func (c *Cache) Read(ctx context.Context, dst []byte, index int, frames, rows []int) error {
	s := c.stacks[index]
	r := newRequest(dst, s.LineBytes, frames, rows)
	held := s.heldRows(r.rows)
	if slices.ContainsFunc(held, func(row []place) bool { return row != nil }) {
		const batch = 16 // frames, which are too little work to share out one by one
		err := parallel.Each((len(frames)+batch-1)/batch, len(c.buffers), func(_, n int) (err error) {
			for i := n * batch; i < min((n+1)*batch, len(frames)) && err == nil; i++ {
				err = s.copyHeld(r, i, held)
			}
			return err
		})
		if err != nil {
			return err
		}
	}
	boxes := s.missing(r, held)
	err := parallel.Each(len(boxes), len(c.buffers), func(worker, i int) error {
		if err := ctx.Err(); err != nil {
			return err
		}
		return s.load(r, boxes[i], &c.buffers[worker])
	})
	r.copyRepeats(rows)
	return err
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
	firstFrame, firstRow := position(r.frames, b.frame), position(r.rows, b.row)
	inPlace := len(frames)*len(rows) == b.lines() && r.adjacent(firstRow, firstRow+len(rows)) &&
		(len(frames) == 1 || len(rows) == r.height)

	var lines []byte
	if size := b.lines() * s.LineBytes; inPlace {
		lines = r.lines(firstFrame, firstRow, b.lines())
	} else {
		*buffer = slices.Grow((*buffer)[:0], size)
		lines = (*buffer)[:size]
	}
	height := b.rowEnd - b.row
	if err := s.Read(lines, b.frame, b.frameEnd-b.frame, b.row, height); err != nil {
		return err
	}
	frameLines := func(frame int) []byte { return lines[(frame-b.frame)*height*s.LineBytes:] }
	for i := 0; !inPlace && i < len(frames); i++ {
		for j, row := range rows {
			copy(r.lines(firstFrame+i, firstRow+j, 1), s.line(frameLines(frames[i]), row-b.row))
		}
	}

	expected := s.cache.expectedIn(b.row, b.rowEnd)
	later := slices.DeleteFunc(slices.Clone(expected), func(row int) bool { return has(rows, row) && !has(s.cache.again, row) })
	for _, frame := range within(s.Used, b.frame, b.frameEnd) {
		kept := expected
		if has(frames, frame) {
			kept = later
		}
		if err := s.keep(frame, kept, frameLines(frame), b.row); err != nil {
			return err
		}
	}
	return nil
}
