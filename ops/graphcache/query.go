package graphcache

import (
	"context"
	"fmt"
	"sync"

	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/ops/array"
	"github.com/scoria/scoria/ops/internal/op"
)

// Lookup is what a query found. Its tensors belong to the query: do not write or close them, and do not
// use them after its replace has been waited for.
type Lookup struct {
	// Hits and Misses count the keys that were and were not stored before the query, with every repeat.
	Hits, Misses int
	// Due counts the keys whose misses reached the threshold in this query. Its replace stores them all if
	// they fit together, and otherwise none. They are never due again.
	Due int
	// Index lists places among the keys: those of the hits in order, then those of the misses in reverse order.
	Index *engine.Tensor[uint32]
	// MissingKeys are the keys at Index[Hits:], as an *engine.Tensor of int32 or int64.
	MissingKeys engine.AnyTensor
}

// Query is a lookup that awaits its replace. It frees itself once a replace has given a result; otherwise
// close it. Calls on one query take turns.
type Query struct {
	cache *Cache

	mu       sync.Mutex
	owned    holdings
	findings findings
	mayAdd   int // keys to the table: all of them or none
	index    *engine.Tensor[uint32]
	missing  engine.AnyTensor // with room for all the keys
	task     *task            // nil once waited for
	header   header           // set by the task as it ends
	lookup   Lookup
	future   *Future // the replace that is under way or done
	err      error   // why the query is of no more use
}

// Query looks keys up, and waits for the outcome. The keys are an [Array] of the type of the first edge array.
// A negative one is an error, which leaves the counts and contents as they were.
//
// A query may have 8,388,543 keys on any device, and more where bindings are larger than 128 MiB.
func (c *Cache) Query(ctx context.Context, keys Array) (*Query, error) {
	q, err := c.StartQuery(ctx, keys)
	if err != nil {
		return nil, err
	}
	if _, err := q.Wait(ctx); err != nil {
		q.Close()
		return nil, err
	}
	return q, nil
}

// StartQuery is [Cache.Query] without the wait. A negative key is reported by [Query.Wait].
// Once it has returned a query, that takes effect even if ctx ends.
func (c *Cache) StartQuery(ctx context.Context, keys Array) (*Query, error) {
	q := &Query{cache: c, owned: holdings{dev: c.dev}, task: &task{holdings: holdings{dev: c.dev}}}
	if err := q.start(ctx, keys); err != nil {
		q.task.close()
		q.owned.close()
		return nil, wrap("Query", err)
	}
	return q, nil
}

func (q *Query) start(ctx context.Context, keyArray Array) error {
	c := q.cache
	if err := ctx.Err(); err != nil {
		return err
	}
	checked, err := check("keys", keyArray, c.layout.keys)
	if err != nil {
		return err
	}
	n := checked.n
	if most := maxQueryKeys(c.dev); n > most {
		return fmt.Errorf("%d keys, at most %d in one query on this device", n, most)
	}
	keys := q.task.onDevice(ctx, checked)
	q.findings, q.index, q.missing = allocFindings(&q.owned, c.layout, n), q.owned.words(n), q.owned.alloc(c.layout.keys, n)
	if q.owned.err != nil {
		return q.owned.err
	}

	c.mu.Lock()
	defer c.mu.Unlock()
	if c.closed {
		return fmt.Errorf("cache: %w", engine.ErrClosed)
	}
	q.mayAdd = c.keysToAdd(n)
	next, grows := c.tableFor(q.mayAdd)
	if err = next.shards.err; err == nil {
		promise := func(b *books, sign int) { b.keysAhead += sign * q.mayAdd }
		err = q.task.start(ctx, &c.ledger, promise, func(r *engine.Recorder) {
			if grows {
				next.recordRehash(r, c.table)
			}
			q.record(r, next, keys)
		})
	}
	if err != nil {
		if grows {
			next.shards.close()
		}
		return err
	}
	if grows {
		q.task.tensors = append(q.task.tensors, c.table.shards.tensors...) // freed once they have been read
		c.table = next
		c.ledger.update(func(b *books) { b.TableBytes = next.bytes() })
	}
	c.open[q] = true
	return nil
}

// keysToAdd returns how many of a query's n keys it may add to the table.
func (c *Cache) keysToAdd(n int) int {
	if b := c.ledger.read(); c.frugal && b.TableKeys+b.keysAhead+n > edgelessMaxKeys {
		return 0
	}
	return n
}

// tableFor returns a table with room for n more keys, even if all those of the queries under way are new.
func (c *Cache) tableFor(n int) (t table, isNew bool) {
	b := c.ledger.read()
	// No key is added by a query that finds the table at its bound.
	most := max(1, min(b.TableKeys+b.keysAhead, c.opts.MaxKeys-1)+n)
	if b.TableKeys >= c.opts.MaxKeys || c.table.holds(most) {
		return c.table, false
	}
	return c.table.sizedFor(c.dev, most), true
}

func (q *Query) record(r *engine.Recorder, t table, keys engine.AnyTensor) {
	const group, checkItems = 128, 8
	c, f := q.cache, q.findings
	tiled := func(items int) engine.Grid { return engine.Grid{op.CeilDiv(f.keys, group*items) * group} }
	r.Dispatch(op.Kernel("graphcache/check_keys", 0, c.layout.wideKeys()), tiled(checkItems), f.keys, f.words, keys)

	items := 16
	if c.dev.Info().Variant == engine.Hardware {
		items = 1 // probes wait on memory, so the more threads the better
	}
	type params struct {
		Count                     int
		Shard                     shardParams
		Plane, Threshold, MaxKeys int
	}
	maxKeys := c.opts.MaxKeys
	if q.mayAdd == 0 {
		maxKeys = 0
	}
	r.Copy(f.word(wordKeysBefore), c.tableKeys)
	for i, shard := range t.shards.tensors {
		r.Dispatch(t.kernel("graphcache/lookup", 256*items, items), tiled(items),
			params{f.keys, t.shard(i), f.plane, c.opts.Threshold, maxKeys}, f.words, shard, keys, c.tableKeys)
	}
	r.Copy(f.word(wordKeysAfter), c.tableKeys)

	array.Partition(r, q.index, f.word(wordHits), nil, f.addresses(), array.PartitionOptions{ReverseRest: true})
	r.Dispatch(op.Kernel("graphcache/missing_keys", 0, c.layout.wideKeys()), engine.Grid{f.keys}, f.keys,
		f.words, keys, q.index, q.missing)
	r.Check(f.header(), q.conclude)
}

// conclude is called by the query's job as it ends.
func (q *Query) conclude(words []uint32) error {
	q.header = words
	q.cache.ledger.update(func(b *books) {
		b.keysAhead -= q.mayAdd
		b.TableKeys = int(words[wordKeysAfter])
		b.Uncounted += int(words[wordUncounted])
	})
	if place, bad := q.header.fault(); bad {
		return fmt.Errorf("key %d is %d, want 0 or more", place, q.header.int64At(wordFaultValue))
	}
	return nil
}

// Wait returns what the query found. The first call that succeeds adds it to the cache's [Stats].
// If ctx ends first, Wait can be called again.
func (q *Query) Wait(ctx context.Context) (Lookup, error) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if err := q.settle(ctx); err != nil {
		return Lookup{}, wrap("Query", err)
	}
	return q.lookup, nil
}

// MissingKeys waits as [Query.Wait] does, and returns [Lookup.MissingKeys] as a new []int32 or []int64.
func (q *Query) MissingKeys(ctx context.Context) (Array, error) {
	lookup, err := q.Wait(ctx)
	if err != nil {
		return nil, err
	}
	missing, err := q.cache.layout.keys.download(ctx, lookup.MissingKeys)
	return missing, wrap("MissingKeys", err)
}

// settle waits for the lookup, and returns an error if the query cannot be used.
func (q *Query) settle(ctx context.Context) error {
	if q.task == nil {
		return q.err
	}
	outcome, interrupted := q.task.wait(ctx)
	if interrupted != nil {
		return interrupted
	}
	q.task.close()
	q.task = nil
	if outcome != nil {
		q.end(outcome)
		return outcome
	}
	hits := int(q.header[wordHits])
	misses := q.findings.keys - hits
	q.lookup = Lookup{
		Hits: hits, Misses: misses, Due: int(q.header[wordDue]),
		Index: q.index, MissingKeys: q.cache.layout.keys.view(q.missing, 0, misses),
	}
	q.cache.ledger.update(func(b *books) {
		b.Queries += q.findings.keys
		b.Misses += misses
	})
	return nil
}

// Close waits for the query's jobs and frees it, with any result that has not been waited for. If no replace
// was started, its due keys are never stored. Close does nothing to a nil or finished query.
func (q *Query) Close() {
	if q == nil {
		return
	}
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.settle(context.Background()) != nil {
		return
	}
	if q.future != nil {
		q.future.discard()
	}
	q.end(fmt.Errorf("query: %w", engine.ErrClosed))
}

// end frees the query. Later calls on it fail with reason.
func (q *Query) end(reason error) {
	q.err = reason
	q.owned.close()
	q.cache.mu.Lock()
	defer q.cache.mu.Unlock()
	delete(q.cache.open, q)
}
