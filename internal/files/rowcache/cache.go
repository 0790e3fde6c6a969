// Package rowcache reads stacks of frames a few detector rows at a time, on every core, and decompresses each chunk
// once whatever its shape.
//
// A line is one row of one frame. Reaching a line decompresses its whole chunk, so the chunk's other lines wait here
// until they are asked for: in memory while there is room, and then in a temporary file that is sorted by row.
package rowcache

import (
	"errors"
	"runtime"
	"sync"
)

const (
	// readBytes is what one core reads at a time, where chunks are smaller.
	readBytes = 1 << 20
	// minBufferBytes may go to decompressing whatever the budget, so that a small one does not idle the cores.
	minBufferBytes = 32 << 20
)

// ErrTemporaryFile is matched by the error for a temporary file that cannot be made, written or read.
var ErrTemporaryFile = errors.New("the decompressed rows do not fit in memory, and their temporary file failed")

// A Stack is frames as a file stores them.
type Stack struct {
	Frames, Rows, LineBytes int
	// ChunkFrames and ChunkRows are read together at about the cost of one line of them.
	ChunkFrames, ChunkRows int
	// ChunkBytes is the size of one chunk once it is decompressed, or 0 if the stack is not compressed.
	ChunkBytes int
	// Used lists the frames that will be asked for.
	Used []int
	// Read fills dst, which is (frames, rows, LineBytes), on the calling goroutine. Calls overlap.
	Read func(dst []byte, frame, frames, row, rows int) error
}

// A Cache reads stacks that have the same rows. It is not safe for concurrent use.
type Cache struct {
	stacks  []*stack
	buffers [][]byte // one for each worker
	// expected lists the rows that may still be asked for, rising. Those in again may be asked for twice.
	expected, again []int

	mu         sync.Mutex // guards what follows, and where each stack keeps its lines
	room, held int        // bytes of the budget for lines, and those that are taken
	file       tempFile
}

// New returns a cache that takes up to budget bytes, or three chunks if that is more.
// At first it expects every row, again and again, and keeps what it has room for.
func New(stacks []Stack, budget int) *Cache {
	c := new(Cache)
	for _, s := range stacks {
		c.stacks = append(c.stacks, newStack(c, s, budget))
		for row := len(c.expected); row < s.Rows; row++ {
			c.expected = append(c.expected, row)
		}
	}
	c.again = c.expected
	c.SetBudget(budget)
	return c
}

// SetBudget changes the budget. What is held already stays, even if it is more.
func (c *Cache) SetBudget(budget int) {
	workerBytes := 0
	for _, s := range c.stacks {
		// A decoder holds a chunk as it is stored and before its last filter.
		workerBytes = max(workerBytes, max(s.tileBytes(), readBytes)+2*s.ChunkBytes)
	}
	workers := max(min(runtime.GOMAXPROCS(0), max(budget/2, minBufferBytes)/workerBytes), 1)
	c.buffers = append(c.buffers, make([][]byte, workers)...)[:workers]
	c.room = budget - workers*workerBytes
}

// HeldBytes returns the memory that lines have taken.
func (c *Cache) HeldBytes() int { return c.held }

// SpillTo lets lines that find no room in memory go to a temporary file in dir. Without it they are decompressed again.
// If the file fails, so does the read where required is set; otherwise the cache does without.
func (c *Cache) SpillTo(dir string, required bool) { c.file.dir, c.file.required = dir, required }

// Expect tells which rising rows may be asked for from here on, and lets go of all others. Only those in again will
// be asked for twice in a frame. The cache keeps both lists, and does not change them.
func (c *Cache) Expect(rows, again []int) {
	c.expected, c.again = rows, again
	for _, s := range c.stacks {
		s.dropUnexpected()
	}
}

// expectedIn returns the expected rows from first up to, but without, end.
func (c *Cache) expectedIn(first, end int) []int { return within(c.expected, first, end) }

// within returns the rising values that are at least first and less than end.
func within(rising []int, first, end int) []int {
	return rising[position(rising, first):position(rising, end)]
}

// SpilledBytes returns how much has gone to the temporary file.
func (c *Cache) SpilledBytes() int { return int(c.file.written.Load()) }

// Passes returns how often a chunk is decompressed, at the least. It is more than 1 only where the chunks that lie
// side by side across a frame do not fit in a quarter of the budget.
func (c *Cache) Passes() int {
	passes := 1
	for _, s := range c.stacks {
		passes = max(passes, s.passes)
	}
	return passes
}

// Close frees the temporary file's space.
func (c *Cache) Close() { c.file.close() }
