// Package shelf keeps idle plans for reuse, within a bound on their number and their memory.
package shelf

import (
	"slices"
	"sync"
)

// Item is something that holds device memory.
type Item interface {
	Bytes() int
	Close()
}

// Shelf holds items while nobody uses them, so an item in use needs no lock and is never closed.
// It is safe for concurrent use.
type Shelf struct {
	MaxItems, MaxBytes int
	// StaleBytes, if not 0, bounds the items before the latest few. When keys never come back, the shelf then holds
	// little more than those few.
	StaleBytes int

	mu    sync.Mutex
	idle  []shelved // the least recently used first
	bytes int
}

// freshItems are spared by StaleBytes: a model's two sizes of layer, each forward and backward.
const freshItems = 4

type shelved struct {
	key  string
	item Item
}

// Take removes and returns an item that was put under a key, or nil.
func (s *Shelf) Take(key string) Item {
	s.mu.Lock()
	defer s.mu.Unlock()
	for i, found := range slices.Backward(s.idle) {
		if found.key == key {
			s.idle, s.bytes = slices.Delete(s.idle, i, i+1), s.bytes-found.item.Bytes()
			return found.item
		}
	}
	return nil
}

// Put adds an item, and closes the least recently used ones that no longer fit.
// An item that is too large by itself is closed, and displaces nothing.
func (s *Shelf) Put(key string, item Item) {
	if item.Bytes() > s.MaxBytes {
		item.Close()
		return
	}
	s.mu.Lock()
	s.idle, s.bytes = append(s.idle, shelved{key, item}), s.bytes+item.Bytes()
	s.mu.Unlock()
	s.trim(s.MaxItems)
}

// Clear closes every item, and reports whether there was any.
func (s *Shelf) Clear() bool { return s.trim(0) }

// Discard closes the items that match.
func (s *Shelf) Discard(matches func(Item) bool) {
	var discarded []Item
	s.mu.Lock()
	s.idle = slices.DeleteFunc(s.idle, func(found shelved) bool {
		if !matches(found.item) {
			return false
		}
		discarded = append(discarded, found.item)
		s.bytes -= found.item.Bytes()
		return true
	})
	s.mu.Unlock()
	for _, item := range discarded {
		item.Close()
	}
}

func (s *Shelf) trim(maxItems int) (closedAny bool) {
	var evicted []Item
	s.mu.Lock()
	for len(s.idle) > 0 && (len(s.idle) > maxItems || s.bytes > s.MaxBytes) {
		oldest := s.idle[0].item
		evicted, s.idle, s.bytes = append(evicted, oldest), slices.Delete(s.idle, 0, 1), s.bytes-oldest.Bytes()
	}
	evicted = append(evicted, s.dropStale()...)
	s.mu.Unlock()
	for _, item := range evicted {
		item.Close()
	}
	return len(evicted) > 0
}

// dropStale removes what does not fit in StaleBytes. A large item goes without taking the older, small ones along.
func (s *Shelf) dropStale() (dropped []Item) {
	room := s.StaleBytes
	for i := len(s.idle) - freshItems - 1; i >= 0 && s.StaleBytes > 0; i-- {
		item := s.idle[i].item
		if item.Bytes() <= room {
			room -= item.Bytes()
			continue
		}
		dropped = append(dropped, item)
		s.idle, s.bytes = slices.Delete(s.idle, i, i+1), s.bytes-item.Bytes()
	}
	return dropped
}

// Contents returns the number of items and their memory.
func (s *Shelf) Contents() (items, bytes int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return len(s.idle), s.bytes
}
