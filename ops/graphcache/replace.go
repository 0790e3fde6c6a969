package graphcache

import (
	"context"
	"errors"
	"fmt"

	"github.com/scoria/scoria/engine"
)

// ErrReplaced means a second replace on one query, or a second wait for one replace.
var ErrReplaced = errors.New("the query has had its replace")

// Future is a replace that is under way.
type Future struct {
	query   *Query
	task    task
	outputs holdings // the result's tensors
	result  *Result
	err     error // why it can no longer be waited for
}

// Replace takes the neighbourhoods of the missing keys, in their order, and returns those of all the keys.
// It stores the due keys if they fit together. A result has at most 2³¹-1 edges.
//
// A rejected call changes nothing, and another may follow it. After one that succeeds, another fails with
// [ErrReplaced]. If ctx ends while the device works, the replace still takes effect: close the query.
func (q *Query) Replace(ctx context.Context, fetched Neighbourhoods) (*Result, error) {
	f, err := q.StartReplace(ctx, fetched)
	if err != nil {
		return nil, err
	}
	return f.Wait(ctx)
}

// StartReplace is [Query.Replace], but waits only for the query. Offsets with wrong values are reported by
// [Future.Wait].
func (q *Query) StartReplace(ctx context.Context, fetched Neighbourhoods) (*Future, error) {
	q.mu.Lock()
	defer q.mu.Unlock()
	err := q.settle(ctx)
	if err == nil && q.future != nil {
		err = ErrReplaced
	}
	if err != nil {
		return nil, wrap("Replace", err)
	}
	dev := q.cache.dev
	f := &Future{query: q, task: task{holdings: holdings{dev: dev}}, outputs: holdings{dev: dev}}
	if err := f.start(ctx, fetched); err != nil {
		f.discard()
		return nil, wrap("Replace", err)
	}
	q.future = f
	return f, nil
}

func (f *Future) start(ctx context.Context, fetched Neighbourhoods) error {
	q, c := f.query, f.query.cache
	if err := ctx.Err(); err != nil {
		return err
	}
	offsets, edges, err := c.layout.checkFetched(fetched, q.lookup.Misses)
	if err != nil {
		return err
	}
	m := merge{Query: q, fetchedEdges: edges[0].n, hitEdges: int(q.header[wordHitEdges])}
	if q.header[wordHitEdgesOverflow] != 0 || m.hitEdges+m.fetchedEdges > maxEdges {
		return fmt.Errorf("the %d keys have more than %d edges, the most in one result: query fewer at a time",
			q.findings.keys, maxEdges)
	}
	f.result = &Result{Offsets: f.outputs.alloc(c.layout.offsets, q.findings.keys+1), layout: c.layout}
	for _, e := range c.layout.edges {
		f.result.Edges = append(f.result.Edges, f.outputs.alloc(e, m.hitEdges+m.fetchedEdges))
	}
	if f.outputs.err != nil {
		return f.outputs.err
	}
	m.result, m.offsets = f.result, f.task.onDevice(ctx, offsets)
	for _, a := range edges {
		m.edges = append(m.edges, f.task.onDevice(ctx, a))
	}

	c.mu.Lock()
	defer c.mu.Unlock()
	if c.closed {
		return fmt.Errorf("cache: %w", engine.ErrClosed)
	}
	promise := func(b *books, sign int) { b.edgesAhead += sign * m.fetchedEdges }
	return f.task.start(ctx, &c.ledger, promise, m.record)
}

// Wait returns the result, once. If ctx ends first, Wait can be called again.
// If the offsets were wrong, the query is open for another replace.
func (f *Future) Wait(ctx context.Context) (*Result, error) {
	q := f.query
	q.mu.Lock()
	defer q.mu.Unlock()
	if f.err != nil {
		return nil, wrap("Replace", f.err)
	}
	outcome, interrupted := f.task.wait(ctx)
	if interrupted != nil {
		return nil, wrap("Replace", interrupted)
	}
	if outcome != nil {
		f.discard()
		f.err, q.future = outcome, nil
		return nil, wrap("Replace", outcome)
	}
	f.task.close()
	f.err = ErrReplaced
	q.end(ErrReplaced)
	return f.result, nil
}

func (f *Future) discard() {
	f.task.close()
	f.outputs.close()
	f.err = fmt.Errorf("query: %w", engine.ErrClosed)
}
