package graphcache

import "sync"

// Stats count what a cache has done. A query's keys and misses count once it has been waited for or closed,
// and the rest as soon as the device has finished.
type Stats struct {
	Queries int // keys asked for, with every repeat
	Misses  int

	Vertices int // stored
	Edges    int // stored, out of Options.Capacity
	Refusals int // replaces whose due keys did not fit
	Refused  int // those keys, which miss for ever

	TableKeys  int // distinct keys that have a count or are stored
	TableBytes int
	Uncounted  int // misses that found the table at Options.MaxKeys
}

// MissRate returns Misses / Queries, or 0 before any query.
func (s Stats) MissRate() float64 { return float64(s.Misses) / float64(max(s.Queries, 1)) }

// Stats returns the counts so far. It does not wait for the device.
func (c *Cache) Stats() Stats { return c.ledger.read().Stats }

// books are the host's view of the cache. The device's own figures may be ahead by the jobs under way.
type books struct {
	Stats
	keysAhead  int // the most that those jobs can add to the table
	edgesAhead int // and to the store
}

// ledger guards the books. Jobs write to it as they end, so its lock is never held over a wait.
type ledger struct {
	mu    sync.Mutex
	books books
}

func (l *ledger) read() books {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.books
}

func (l *ledger) update(change func(*books)) {
	l.mu.Lock()
	defer l.mu.Unlock()
	change(&l.books)
}
