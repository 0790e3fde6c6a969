package hostgraph

import (
	"context"
	"fmt"

	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/internal/files/arrayfile"
	"github.com/scoria/scoria/ops/graphcache"
)

// Replay describes a run of batches through one new cache.
type Replay struct {
	Capacity, Threshold int
	Lookahead           int      // query n+Lookahead runs before replace n
	KeyFiles            []string // one for each batch
	// Done is called for each batch in turn. The batch's result is valid until it returns.
	Done func(Batch) error
}

// Batch is the outcome of one query and its replace.
type Batch struct {
	Number            int
	Hits, Misses, Due int
	Edges, Fetched    int              // the edges of all the keys, and of those that missed
	After             graphcache.Stats // its figures on stored keys are as of this replace

	graph   Graph
	missing []int64
	result  *graphcache.Result
}

// Columns downloads the batch: its missing keys, its offsets, and then each edge array.
func (b Batch) Columns(ctx context.Context) ([]Column, error) {
	columns := []Column{integers(b.graph.Edges[0].Type, b.missing)}
	tensors := append([]engine.AnyTensor{b.result.Offsets}, b.result.Edges...)
	for i, t := range append([]arrayfile.Type{b.graph.OffsetType}, b.graph.sliceTypes()...) {
		data, err := engine.Reinterpret[byte](tensors[i]).Download(ctx)
		if err != nil {
			return nil, err
		}
		columns = append(columns, Column{t, data})
	}
	return columns, nil
}

func (g Graph) cacheOptions(capacity, threshold int) graphcache.Options {
	const mostKeys = 1 << 29
	opts := graphcache.Options{
		// A vertex is stored once at most, so more room than the graph has edges would change nothing.
		Capacity: min(capacity, g.Edges[0].Len()), Threshold: threshold, MaxKeys: min(g.Vertices()+1, mostKeys),
		Offsets: graphcache.Type(g.OffsetType.String()), EdgePositions: g.Positions,
	}
	for _, column := range g.Edges {
		opts.Edges = append(opts.Edges, graphcache.Type(column.Type.String()))
	}
	return opts
}

// Replay runs the batches, and returns the cache's statistics at the end.
func (g Graph) Replay(ctx context.Context, dev *engine.Device, r Replay) (graphcache.Stats, error) {
	cache, err := graphcache.New(dev, g.cacheOptions(r.Capacity, r.Threshold))
	if err != nil {
		return graphcache.Stats{}, err
	}
	defer cache.Close()
	var queries []*graphcache.Query
	for n, file := range r.KeyFiles {
		for len(queries) < len(r.KeyFiles) && len(queries)-n <= r.Lookahead {
			query, err := g.startQuery(ctx, cache, r.KeyFiles[len(queries)], dev.Info().Limits.TensorBytes)
			if err != nil {
				return graphcache.Stats{}, err
			}
			queries = append(queries, query)
		}
		batch, err := g.replace(ctx, queries[n])
		if err != nil {
			return graphcache.Stats{}, fmt.Errorf("%s: %w", file, err)
		}
		batch.Number, batch.After, queries[n] = n, cache.Stats(), nil
		err = r.Done(batch)
		batch.result.Close()
		if err != nil {
			return graphcache.Stats{}, err
		}
	}
	return cache.Stats(), nil
}

func (g Graph) startQuery(ctx context.Context, cache *graphcache.Cache, file string, tensorBytes int) (query *graphcache.Query, err error) {
	keys, err := loadKeys(file)
	if err != nil {
		return nil, err
	}
	if err = g.checkKeys(keys, tensorBytes); err == nil {
		query, err = cache.StartQuery(ctx, graphcache.Bytes(integers(g.Edges[0].Type, keys).Data))
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", file, err)
	}
	return query, nil
}

func (g Graph) replace(ctx context.Context, query *graphcache.Query) (Batch, error) {
	lookup, err := query.Wait(ctx)
	if err != nil {
		return Batch{}, err
	}
	missing, err := query.MissingKeys(ctx)
	if err != nil {
		return Batch{}, err
	}
	b := Batch{Hits: lookup.Hits, Misses: lookup.Misses, Due: lookup.Due, graph: g}
	switch keys := missing.(type) {
	case []int64:
		b.missing = keys
	case []int32:
		for _, key := range keys {
			b.missing = append(b.missing, int64(key))
		}
	}
	if b.result, err = query.Replace(ctx, g.slice(b.missing)); err != nil {
		return Batch{}, err
	}
	b.Edges, b.Fetched = b.result.Edges[0].Len(), g.countEdges(b.missing)
	return b, nil
}
