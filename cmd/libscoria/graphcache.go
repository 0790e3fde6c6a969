package main

// #include "entry.h"
import "C"

import (
	"cmp"
	"context"
	"fmt"
	"sync"

	"github.com/scoria/scoria/internal/catalog"
	"github.com/scoria/scoria/ops/graphcache"
)

const maxEdgeArrays = 1 << 10

type graphCache struct {
	*graphcache.Cache
	offsets catalog.Type
	edges   []catalog.Type // as a replace takes them, so with the positions
}

func (*graphCache) kind() string { return "scoria_graph_cache" }

func (c *graphCache) close() { c.Close() }

func (c *graphCache) keys() catalog.Type { return c.edges[0] }

//export goGraphCacheCreate
func goGraphCacheCreate(id C.scoria_device, dst *C.scoria_graph_cache, given *C.scoria_graph_cache_options) C.scoria_status {
	return create(dst, id, func(_ context.Context, d *device) (object, error) {
		options, err := readSized("options", given)
		if err != nil {
			return nil, err
		}
		c := &graphCache{offsets: cmp.Or(catalog.Type(options.offset_type), catalog.Int64)}
		opts := graphcache.Options{
			Capacity: int(options.capacity), Threshold: int(options.threshold), MaxKeys: int(options.max_keys),
			Offsets: graphcache.Type(c.offsets.String()), EdgePositions: options.edge_positions != 0,
		}
		var a arguments
		for _, t := range list(&a, "edge_types", options.edge_types, options.edge_type_count, maxEdgeArrays) {
			c.edges = append(c.edges, catalog.Type(t))
			opts.Edges = append(opts.Edges, graphcache.Type(catalog.Type(t).String()))
		}
		if a.err != nil {
			return nil, a.err
		}
		if opts.EdgePositions {
			c.edges = append(c.edges, c.offsets)
		}
		return c, d.makingRoom(func() (err error) {
			c.Cache, err = graphcache.New(d.Device, opts)
			return err
		})
	})
}

//export goGraphCacheStats
func goGraphCacheStats(id C.scoria_graph_cache, dst *C.scoria_graph_cache_stats) C.scoria_status {
	return with(id, func(_ context.Context, c *graphCache) error {
		s := c.Stats()
		return writeSized("stats", dst, C.scoria_graph_cache_stats{
			queries: C.int64_t(s.Queries), misses: C.int64_t(s.Misses),
			vertices: C.int64_t(s.Vertices), edges: C.int64_t(s.Edges),
			refusals: C.int64_t(s.Refusals), refused: C.int64_t(s.Refused),
			table_keys: C.int64_t(s.TableKeys), table_bytes: C.int64_t(s.TableBytes), uncounted: C.int64_t(s.Uncounted),
		})
	})
}

// graphQuery is a round of a cache, from its query to the reading of its result.
type graphQuery struct {
	*graphcache.Query
	cache *graphCache

	mu     sync.Mutex
	future *graphcache.Future // nil until a replace has started
	result *graphcache.Result // nil until that has been waited for, and again once it has been read
}

func (*graphQuery) kind() string { return "scoria_graph_query" }

func (q *graphQuery) close() {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.Close()
	q.result.Close()
}

//export goGraphQueryStart
func goGraphQueryStart(id C.scoria_graph_cache, dst *C.scoria_graph_query, cKeys *C.scoria_array) C.scoria_status {
	return create(dst, id, func(ctx context.Context, c *graphCache) (object, error) {
		var a arguments
		keys := a.shaped("keys", cKeys, c.keys(), anySize)
		if a.err != nil {
			return nil, a.err
		}
		query, err := c.StartQuery(ctx, graphcache.Bytes(keys.Data))
		return &graphQuery{Query: query, cache: c}, err
	})
}

// withQuery guards a call on a query. Such calls take turns.
func withQuery(id C.scoria_graph_query, body func(context.Context, *graphQuery) error) C.scoria_status {
	return with(id, func(ctx context.Context, q *graphQuery) error {
		q.mu.Lock()
		defer q.mu.Unlock()
		return body(ctx, q)
	})
}

//export goGraphQueryWait
func goGraphQueryWait(id C.scoria_graph_query, missingCount *C.int64_t) C.scoria_status {
	return withQuery(id, func(ctx context.Context, q *graphQuery) error {
		lookup, err := q.Wait(ctx)
		if err != nil {
			return err
		}
		return writeCount("missing_count", missingCount, lookup.Misses)
	})
}

//export goGraphQueryRead
func goGraphQueryRead(id C.scoria_graph_query, cMissing *C.scoria_array) C.scoria_status {
	return withQuery(id, func(ctx context.Context, q *graphQuery) error {
		lookup, err := q.Wait(ctx)
		a := arguments{err}
		missing := a.shaped("missing_keys", cMissing, q.cache.keys(), lookup.Misses)
		if a.err != nil {
			return a.err
		}
		return download(ctx, missing, lookup.MissingKeys)
	})
}

// edgeArrays reads one array for each of a cache's edge types, all of a length that may be anySize.
func (a *arguments) edgeArrays(c *graphCache, first *C.scoria_array, count C.int64_t, length int) (edges []*catalog.Array) {
	if int(count) != len(c.edges) {
		a.fail(fmt.Errorf("%d edge arrays, want %d, of types %v", count, len(c.edges), c.edges))
	}
	given := list(a, "edges", first, count, len(c.edges))
	for i := range given {
		edges = append(edges, a.shaped(fmt.Sprint("edge array ", i), &given[i], c.edges[i], length))
	}
	return edges
}

//export goGraphReplaceStart
func goGraphReplaceStart(id C.scoria_graph_query, offsets, edges *C.scoria_array, count C.int64_t) C.scoria_status {
	return withQuery(id, func(ctx context.Context, q *graphQuery) error {
		var a arguments
		fetched := graphcache.Neighbourhoods{Offsets: graphcache.Bytes(a.shaped("offsets", offsets, q.cache.offsets, anySize).Data)}
		for _, h := range a.edgeArrays(q.cache, edges, count, anySize) {
			fetched.Edges = append(fetched.Edges, graphcache.Bytes(h.Data))
		}
		if a.err != nil {
			return a.err
		}
		future, err := q.StartReplace(ctx, fetched)
		q.future = cmp.Or(future, q.future)
		return err
	})
}

// awaitResult sets q.result.
func (q *graphQuery) awaitResult(ctx context.Context) (err error) {
	if q.future == nil {
		return failf(C.SCORIA_ERROR_HANDLE, "the query has no replace to wait for")
	}
	if q.result == nil {
		q.result, err = q.future.Wait(ctx)
	}
	return err
}

//export goGraphReplaceWait
func goGraphReplaceWait(id C.scoria_graph_query, edgeCount *C.int64_t) C.scoria_status {
	return withQuery(id, func(ctx context.Context, q *graphQuery) error {
		if err := q.awaitResult(ctx); err != nil {
			return err
		}
		return writeCount("edge_count", edgeCount, q.result.Edges[0].Len())
	})
}

//export goGraphReplaceRead
func goGraphReplaceRead(id C.scoria_graph_query, cOffsets, cEdges *C.scoria_array, count C.int64_t) C.scoria_status {
	return withQuery(id, func(ctx context.Context, q *graphQuery) error {
		if err := q.awaitResult(ctx); err != nil {
			return err
		}
		var a arguments
		offsets := a.shaped("offsets", cOffsets, q.cache.offsets, q.result.Offsets.Len())
		edges := a.edgeArrays(q.cache, cEdges, count, q.result.Edges[0].Len())
		if a.err != nil {
			return a.err
		}
		a.fail(download(ctx, offsets, q.result.Offsets))
		for i, h := range edges {
			a.fail(download(ctx, h, q.result.Edges[i]))
		}
		if a.err == nil {
			q.result.Close()
			q.result = nil
		}
		return a.err
	})
}
