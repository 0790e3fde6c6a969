package bench

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/ops/graphcache"
)

func init() {
	register(
		graphJob{vertices: 200_000, degree: 25, keys: 100_000, among: 200_000}.workload("graphcache", false),
		graphJob{vertices: 2_000_000, degree: 25, keys: 100_000, among: 200_000}.workload("graphcache-tenfold", true),
		graphJob{vertices: 2_000_000, degree: 25, keys: 100_000, among: 2_000_000}.workload("graphcache-tenfold-scattered", true),
		graphJob{vertices: 40_000, degree: 25, keys: 40_000, among: 40_000}.workload("graphcache-spread", true),
		graphJob{vertices: 1, degree: 1_000_000, keys: 1, among: 1}.workload("graphcache-hub", true),
	)
}

// graphJob asks a cache that holds a whole graph for random keys among the first vertices.
// Like a sparse matrix, the graph has an int32 id and a float32 weight for each edge.
type graphJob struct{ vertices, degree, keys, among int }

func (j graphJob) workload(name string, extra bool) Workload {
	return Workload{
		Name: name, Extra: extra, Amount: float64(j.keys*j.degree) / 1e6, Unit: "M edges/s", Prepare: j.prepare,
		About: fmt.Sprintf("%d hits among %d of %d cached vertices of degree %d", j.keys, j.among, j.vertices, j.degree),
	}
}

// slice makes up the neighbourhoods of some vertices.
func (j graphJob) slice(keys []int32) (offsets, ids []int32, weights []float32) {
	offsets = []int32{0}
	for _, key := range keys {
		for edge := int(key) * j.degree; edge < int(key+1)*j.degree; edge++ {
			ids, weights = append(ids, int32(edge*7919%j.vertices)), append(weights, float32(edge))
		}
		offsets = append(offsets, int32(len(ids)))
	}
	return offsets, ids, weights
}

func (j graphJob) fill(ctx context.Context, cache *graphcache.Cache) error {
	for first := 0; first < j.vertices; first += j.keys {
		keys := make([]int32, j.keys)
		for i := range keys {
			keys[i] = int32(first + i)
		}
		result, err := cache.Get(ctx, keys, func(_ context.Context, missing graphcache.Array) (graphcache.Neighbourhoods, error) {
			offsets, ids, weights := j.slice(missing.([]int32))
			return graphcache.Neighbourhoods{Offsets: offsets, Edges: []graphcache.Array{ids, weights}}, nil
		})
		if err != nil {
			return err
		}
		result.Close()
	}
	return nil
}

func (j graphJob) prepare(ctx context.Context, dev *engine.Device) (Case, error) {
	cache, err := graphcache.New(dev, graphcache.Options{
		Capacity: j.vertices * j.degree, Offsets: graphcache.Int32, Edges: []graphcache.Type{graphcache.Int32, graphcache.Float32},
	})
	if err != nil {
		return Case{}, err
	}
	keys := make([]int32, j.keys)
	for i, key := range rand.New(rand.NewPCG(1, 0)).Perm(j.among)[:j.keys] {
		keys[i] = int32(key)
	}
	offsets, ids, weights := make([]int32, j.keys+1), make([]int32, j.keys*j.degree), make([]float32, j.keys*j.degree)
	return Case{
		Run: func(ctx context.Context) error {
			result, err := cache.Get(ctx, keys, func(context.Context, graphcache.Array) (graphcache.Neighbourhoods, error) {
				return graphcache.Neighbourhoods{}, errors.New("a stored key missed")
			})
			if err != nil {
				return err
			}
			defer result.Close()
			return cmp.Or(
				engine.Reinterpret[int32](result.Offsets).Read(ctx, offsets),
				engine.Reinterpret[int32](result.Edges[0]).Read(ctx, ids),
				engine.Reinterpret[float32](result.Edges[1]).Read(ctx, weights))
		},
		RelativeError: func() float64 {
			wantOffsets, wantIDs, wantWeights := j.slice(keys)
			if slices.Equal(offsets, wantOffsets) && slices.Equal(ids, wantIDs) && slices.Equal(weights, wantWeights) {
				return 0
			}
			return 1
		},
	}, j.fill(ctx, cache)
}
