// Package suballoc hands out ranges of a fixed address space. It never touches the memory itself.
package suballoc

import "slices"

type span struct{ start, end int }

// Space tracks the free ranges of [0, size). Offsets are sums of the sizes asked for, so asking
// only for multiples of an alignment keeps every offset aligned. It is not safe for concurrent use.
type Space struct {
	size int
	free []span // sorted, and never adjacent
}

// New returns a space that is all free.
func New(size int) *Space { return &Space{size, []span{{0, size}}} }

// Take reserves the start of the smallest free range that has room, which keeps large ranges whole.
func (s *Space) Take(size int) (offset int, ok bool) {
	best := -1
	for i, f := range s.free {
		if room := f.end - f.start; room >= size && (best < 0 || room < s.free[best].end-s.free[best].start) {
			best = i
		}
	}
	if best < 0 {
		return 0, false
	}
	offset = s.free[best].start
	if s.free[best].start += size; s.free[best].start == s.free[best].end {
		s.free = slices.Delete(s.free, best, best+1)
	}
	return offset, true
}

// Return frees a range that Take gave.
func (s *Space) Return(offset, size int) {
	freed := span{offset, offset + size}
	first, _ := slices.BinarySearchFunc(s.free, offset, func(f span, offset int) int { return f.start - offset })
	last := first
	if first > 0 && s.free[first-1].end == freed.start {
		first--
		freed.start = s.free[first].start
	}
	if last < len(s.free) && s.free[last].start == freed.end {
		freed.end = s.free[last].end
		last++
	}
	s.free = slices.Replace(s.free, first, last, freed)
}

// Idle reports whether nothing is taken.
func (s *Space) Idle() bool { return len(s.free) == 1 && s.free[0] == span{0, s.size} }
