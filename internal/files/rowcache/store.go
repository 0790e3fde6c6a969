package rowcache

import (
	"iter"
	"math"
	"unsafe"
)

const (
	// Slots are allocated a block at a time, and reused, so holding lines leaves no garbage.
	minBlockBytes, maxBlockBytes = 256 << 10, 32 << 20
	// bandBytes of a frame's rows stay together in the temporary file.
	bandBytes = 16 << 10
)

// A place is where a line is held: nowhere, in the file, or in the slot of memory with that number.
type place int32

const (
	nowhere   place = 0
	inFile    place = 1
	firstSlot place = 2
)

// stack is a Stack with the lines that are held of it.
type stack struct {
	Stack
	cache  *Cache
	passes int

	places     map[int][]place // by row, then by frame
	blocks     [][]byte
	blockLines int
	freeSlots  []place

	// A band is some rows of all the frames. Each has a region of the file, of shape (frames, bandRows, line),
	// so that a slab is read from it in order.
	bandRows    int
	regions     map[int]int64 // by band
	freeRegions []int64
}

// newStack reads fewer frames at a time than a chunk has only if it must, to keep a tile within a quarter of the budget.
func newStack(c *Cache, s Stack, budget int) *stack {
	blockBytes := minBlockBytes
	if s.ChunkBytes > 0 { // much of the stack may be held
		blockBytes = min(max(min(budget, len(s.Used)*s.Rows*s.LineBytes)/16, minBlockBytes), maxBlockBytes)
	}
	held := &stack{
		Stack: s, cache: c, passes: 1, places: map[int][]place{}, regions: map[int]int64{},
		blockLines: max(blockBytes/s.LineBytes, 1), bandRows: min(max(bandBytes/s.LineBytes, 1), s.Rows),
	}
	if limit := max(budget/4, minBufferBytes, s.ChunkBytes); held.tileBytes() > limit {
		held.ChunkFrames = max(limit/(s.ChunkRows*s.LineBytes), 1)
		if s.ChunkBytes > 0 {
			held.passes = (s.ChunkFrames + held.ChunkFrames - 1) / held.ChunkFrames
		}
	}
	return held
}

// tileBytes is the size of the chunks that lie side by side across a frame.
func (s *stack) tileBytes() int { return s.ChunkFrames * s.ChunkRows * s.LineBytes }

func (s *stack) line(lines []byte, i int) []byte { return lines[i*s.LineBytes:][:s.LineBytes] }

// slot is safe while slots are being added only on a copy of s.blocks.
func (s *stack) slot(blocks [][]byte, p place) []byte {
	n := int(p - firstSlot)
	return s.line(blocks[n/s.blockLines], n%s.blockLines)
}

func (s *stack) placesBytes() int { return s.Frames * int(unsafe.Sizeof(nowhere)) }

// heldRows returns the places of each row's lines, or nil for a row of which nothing is held.
func (s *stack) heldRows(rows []int) [][]place {
	held := make([][]place, len(rows))
	for i, row := range rows {
		held[i] = s.places[row]
	}
	return held
}

// copyHeld gives a request those lines of its frame i that are held.
func (s *stack) copyHeld(r request, i int, held [][]place) error {
	frame := r.frames[i]
	for j, row := range held {
		if row != nil && row[frame] >= firstSlot {
			copy(r.lines(i, j, 1), s.slot(s.blocks, row[frame]))
		}
	}
	for from, to := range s.fileRuns(r.rows, func(j int) bool { return held[j] != nil && held[j][frame] == inFile }) {
		step := to - from
		if !r.adjacent(from, to) {
			step = 1
		}
		for j := from; j < to; j += step {
			if err := s.cache.file.read(r.lines(i, j, step), s.offset(frame, r.rows[j])); err != nil {
				return err
			}
		}
	}
	return nil
}

// fileRuns yields the ranges of positions in rows that are chosen and follow each other in the file.
func (s *stack) fileRuns(rows []int, chosen func(position int) bool) iter.Seq2[int, int] {
	return func(yield func(from, to int) bool) {
		for from, to := 0, 1; from < len(rows); from, to = to, to+1 {
			if !chosen(from) {
				continue
			}
			for to < len(rows) && rows[to] == rows[to-1]+1 && rows[to]%s.bandRows != 0 && chosen(to) {
				to++
			}
			if !yield(from, to) {
				return
			}
		}
	}
}

func (s *stack) offset(frame, row int) int64 {
	return s.regions[row/s.bandRows] + int64((frame*s.bandRows+row%s.bandRows)*s.LineBytes)
}

// keep holds some rows of a frame, whose lines from row first on are given.
func (s *stack) keep(frame int, rows []int, lines []byte, first int) error {
	if len(rows) == 0 {
		return nil
	}
	c := s.cache
	given := make([]place, len(rows))
	c.mu.Lock()
	for i, row := range rows {
		given[i] = s.assign(frame, row)
	}
	blocks := s.blocks
	c.mu.Unlock()

	for i, p := range given {
		if p >= firstSlot {
			copy(s.slot(blocks, p), s.line(lines, rows[i]-first))
		}
	}
	for from, to := range s.fileRuns(rows, func(i int) bool { return given[i] == inFile }) {
		c.mu.Lock()
		offset := s.offset(frame, rows[from])
		c.mu.Unlock()
		err := c.file.write(lines[(rows[from]-first)*s.LineBytes:][:(to-from)*s.LineBytes], offset)
		if err == nil {
			continue
		}
		c.mu.Lock()
		for _, row := range rows[from:to] {
			s.places[row][frame] = nowhere
		}
		c.mu.Unlock()
		if c.file.required {
			return err
		}
	}
	return nil
}

// assign finds a place for a line. It returns nowhere if there is none, or if the line is held already.
func (s *stack) assign(frame, row int) place {
	if places := s.places[row]; places != nil && places[frame] != nowhere {
		return nowhere
	}
	p := s.takeSlot()
	if p == nowhere {
		// Reading a line again from a file that is not compressed costs less than writing it.
		if s.ChunkBytes == 0 || s.cache.file.dir == "" {
			return nowhere
		}
		p = inFile
		s.reserveRegion(row / s.bandRows)
	}
	if s.places[row] == nil {
		s.places[row] = make([]place, s.Frames)
		s.cache.held += s.placesBytes()
	}
	s.places[row][frame] = p
	return p
}

func (s *stack) takeSlot() place {
	size, slots := s.blockLines*s.LineBytes, len(s.blocks)*s.blockLines
	if len(s.freeSlots) == 0 {
		if s.cache.held+size > s.cache.room || slots > math.MaxInt32/2 {
			return nowhere
		}
		s.cache.held += size
		s.blocks = append(s.blocks, newBlock(size))
		for i := s.blockLines - 1; i >= 0; i-- {
			s.freeSlots = append(s.freeSlots, firstSlot+place(slots+i))
		}
	}
	p := s.freeSlots[len(s.freeSlots)-1]
	s.freeSlots = s.freeSlots[:len(s.freeSlots)-1]
	return p
}

func (s *stack) reserveRegion(band int) {
	if _, ok := s.regions[band]; ok {
		return
	}
	if last := len(s.freeRegions) - 1; last >= 0 {
		s.regions[band], s.freeRegions = s.freeRegions[last], s.freeRegions[:last]
		return
	}
	s.regions[band] = s.cache.file.reserve(s.Frames * s.bandRows * s.LineBytes)
}

func (s *stack) dropUnexpected() {
	for row, places := range s.places {
		if has(s.cache.expected, row) {
			continue
		}
		for _, p := range places {
			if p >= firstSlot {
				s.freeSlots = append(s.freeSlots, p)
			}
		}
		delete(s.places, row)
		s.cache.held -= s.placesBytes()
	}
	for band, region := range s.regions {
		if len(s.cache.expectedIn(band*s.bandRows, (band+1)*s.bandRows)) == 0 {
			s.freeRegions = append(s.freeRegions, region)
			delete(s.regions, band)
		}
	}
}
