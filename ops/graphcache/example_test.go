package graphcache_test

import (
	"context"
	"fmt"
	"log"

	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/ops/graphcache"
)

func must[T any](value T, err error) T {
	if err != nil {
		log.Panic(err)
	}
	return value
}

// fetch stands for the slow way to the graph.
func fetch(_ context.Context, missing graphcache.Array) (graphcache.Neighbourhoods, error) {
	fmt.Println("fetching", missing)
	neighbours := [][]int32{{1, 2}, {0}, {0, 1, 3}, {2}}
	offsets, ids := []int64{0}, []int32{}
	for _, key := range missing.([]int32) {
		ids = append(ids, neighbours[key]...)
		offsets = append(offsets, int64(len(ids)))
	}
	return graphcache.Neighbourhoods{Offsets: offsets, Edges: []graphcache.Array{ids}}, nil
}

func ExampleCache_Get() {
	ctx := context.Background()
	dev := must(engine.Open(engine.Options{}))
	defer dev.Close()
	cache := must(graphcache.New(dev, graphcache.Options{Capacity: 100, Edges: []graphcache.Type{graphcache.Int32}}))
	defer cache.Close()

	for _, keys := range [][]int32{{0, 2}, {2, 3, 0}} {
		result := must(cache.Get(ctx, keys, fetch))
		fmt.Println(must(result.Download(ctx)))
		result.Close()
	}
	fmt.Println("miss rate", cache.Stats().MissRate())
	// Output:
	// fetching [2 0]
	// {[0 2 5] [[1 2 0 1 3]]}
	// fetching [3]
	// {[0 3 4 6] [[0 1 3 2 1 2]]}
	// miss rate 0.6
}

// A vertex is stored by the replace that follows its second miss.
func ExampleCache_Query() {
	ctx := context.Background()
	dev := must(engine.Open(engine.Options{}))
	defer dev.Close()
	cache := must(graphcache.New(dev, graphcache.Options{Capacity: 100, Threshold: 2, Edges: []graphcache.Type{graphcache.Int32}}))
	defer cache.Close()

	for range 3 {
		query := must(cache.Query(ctx, []int32{1}))
		fetched := must(fetch(ctx, must(query.MissingKeys(ctx))))
		must(query.Replace(ctx, fetched)).Close()
	}
	// Output:
	// fetching [1]
	// fetching [1]
	// fetching []
}

// The device looks the second batch up while the host fetches for the first. Vertex 2 is not yet stored then,
// so it misses twice.
func ExampleCache_StartQuery() {
	ctx := context.Background()
	dev := must(engine.Open(engine.Options{}))
	defer dev.Close()
	cache := must(graphcache.New(dev, graphcache.Options{Capacity: 100, Edges: []graphcache.Type{graphcache.Int32}}))
	defer cache.Close()

	queries := []*graphcache.Query{must(cache.StartQuery(ctx, []int32{2})), must(cache.StartQuery(ctx, []int32{1, 2}))}
	var futures []*graphcache.Future
	for _, query := range queries {
		fetched := must(fetch(ctx, must(query.MissingKeys(ctx))))
		futures = append(futures, must(query.StartReplace(ctx, fetched)))
	}
	for _, future := range futures {
		result := must(future.Wait(ctx))
		ids := result.Edges[0].(*engine.Tensor[int32]) // ready for the next op
		fmt.Println(must(ids.Download(ctx)))
		result.Close()
	}
	// Output:
	// fetching [2]
	// fetching [2 1]
	// [0 1 3]
	// [0 0 1 3]
}
