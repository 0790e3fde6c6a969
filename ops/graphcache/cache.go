package graphcache

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/scoria/scoria/engine"
)

// Cache holds whole neighbourhoods on a device. It never evicts one. It is safe for concurrent use.
type Cache struct {
	dev    *engine.Device
	opts   Options
	layout layout
	ledger ledger
	// frugal is whether the table must stay within edgelessMaxKeys.
	frugal bool

	owned     holdings
	tableKeys *engine.Tensor[uint32] // one word
	usedEdges *engine.Tensor[uint32] // one word
	store     []column               // one for each stored edge array

	mu     sync.Mutex // puts submissions in order, and guards what follows
	table  table
	open   map[*Query]bool
	closed bool
}

// New returns an empty cache. Close it before the device.
func New(dev *engine.Device, opts Options) (*Cache, error) {
	c, err := newCache(dev, opts)
	return c, wrap("New", err)
}

func newCache(dev *engine.Device, opts Options) (*Cache, error) {
	if dev == nil {
		return nil, errors.New("the device is nil")
	}
	frugal := opts.Capacity == 0 && opts.MaxKeys == 0
	l, err := opts.resolve()
	if err != nil {
		return nil, err
	}
	limits, edgeBytes := dev.Info().Limits, 0
	for _, e := range l.stored() {
		edgeBytes += e.size()
	}
	if opts.Capacity > limits.MemoryBytes/edgeBytes {
		return nil, fmt.Errorf("%w: %d edges of %d bytes, and the device has %d bytes: lower the capacity",
			engine.ErrOutOfMemory, opts.Capacity, edgeBytes, limits.MemoryBytes)
	}

	c := &Cache{dev: dev, opts: opts, layout: l, owned: holdings{dev: dev}, table: newTable(l), open: map[*Query]bool{}}
	c.frugal = frugal
	c.tableKeys, c.usedEdges = c.owned.words(1), c.owned.words(1)
	for _, e := range l.stored() {
		c.store = append(c.store, allocColumn(&c.owned, e, opts.Capacity))
	}
	if c.owned.err != nil {
		c.owned.close()
		return nil, c.owned.err
	}
	return c, nil
}

// Close waits for the cache's jobs and frees it, with its open queries. Results stay valid.
// Closing again does nothing.
func (c *Cache) Close() {
	if c == nil {
		return
	}
	c.mu.Lock()
	wasClosed, open := c.closed, slices.Collect(maps.Keys(c.open))
	c.closed = true
	c.mu.Unlock()
	if wasClosed {
		return
	}
	for _, q := range open {
		q.Close()
	}
	c.table.shards.close()
	c.owned.close()
}

// Get runs a whole round: it returns the neighbourhoods of keys, and calls fetch for those that miss.
// fetch gets the missing keys as an []int32 or []int64, and is not called if there are none.
func (c *Cache) Get(ctx context.Context, keys Array, fetch func(ctx context.Context, missing Array) (Neighbourhoods, error)) (*Result, error) {
	if fetch == nil {
		return nil, wrap("Get", errors.New("the fetch function is nil"))
	}
	q, err := c.Query(ctx, keys)
	if err != nil {
		return nil, err
	}
	defer q.Close()
	var fetched Neighbourhoods
	if q.lookup.Misses > 0 {
		missing, err := q.MissingKeys(ctx)
		if err != nil {
			return nil, err
		}
		if fetched, err = fetch(ctx, missing); err != nil {
			return nil, wrap("Get: fetch", err)
		}
	}
	return q.Replace(ctx, fetched)
}

// task is one run of a program, with the tensors that it alone needs.
type task struct {
	holdings
	program *engine.Program
	job     *engine.Job
}

// start records and queues the task. The books change by promise before the job can end and settle it.
// The job is not tied to ctx, since one that stopped half way would leave the cache inconsistent.
func (t *task) start(ctx context.Context, l *ledger, promise func(b *books, sign int), build func(r *engine.Recorder)) (err error) {
	if t.err != nil {
		return t.err
	}
	if t.program, err = t.dev.Record(build); err != nil {
		return err
	}
	l.update(func(b *books) { promise(b, +1) })
	if t.job, err = t.program.Start(context.WithoutCancel(ctx)); err != nil {
		l.update(func(b *books) { promise(b, -1) })
	}
	return err
}

// wait returns the job's outcome, or a second error if ctx ends first.
func (t *task) wait(ctx context.Context) (outcome, interrupted error) {
	select {
	case <-t.job.Done():
		return t.job.Wait(ctx), nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func (t *task) close() {
	t.program.Close()
	t.holdings.close()
}

func wrap(call string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("graphcache.%s: %w", call, err)
}
