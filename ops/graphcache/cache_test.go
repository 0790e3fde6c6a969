package graphcache_test

import (
	"context"
	"errors"
	"slices"
	"sync"
	"testing"

	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/internal/testkit/gputest"
	"github.com/scoria/scoria/ops/graphcache"
)

var ids32 = []graphcache.Type{graphcache.Int32}

func smallGraph(capacity int) graph {
	return graph{graphcache.Options{Capacity: capacity, Edges: ids32}, func(key int64) int { return []int{2, 3, 4, 1, 0, 3}[key%6] }}
}

func TestDueKeysEnterAllOrNone(t *testing.T) {
	gputest.Each(t, func(t *testing.T, dev *engine.Device) {
		g := smallGraph(6)
		cache := g.open(t, dev)
		wantEqual(t, "miss rate before any query", cache.Stats().MissRate(), 0)
		g.get(t, cache, 0)
		g.get(t, cache, 1, 2, 4)
		g.get(t, cache, 3, 5)
		g.get(t, cache, 0, 1, 2, 3, 4, 5)
		wantEqual(t, "statistics", cache.Stats(), graphcache.Stats{
			Queries: 12, Misses: 9, Vertices: 3, Edges: 6, Refusals: 1, Refused: 3, TableKeys: 6, TableBytes: 16 << 10,
		})
		wantEqual(t, "miss rate", cache.Stats().MissRate(), 0.75)
	})
}

func TestCapacityZeroHoldsNoEdge(t *testing.T) {
	gputest.Each(t, func(t *testing.T, dev *engine.Device) {
		g := smallGraph(0)
		cache := g.open(t, dev)
		g.get(t, cache, 0, 1, 4)
		g.get(t, cache, 0, 1, 4)
		stats := cache.Stats()
		wantEqual(t, "misses, vertices and edges", [3]int{stats.Misses, stats.Vertices, stats.Edges}, [3]int{6, 0, 0})
	})
}

// Neither a hub nor a run of empty neighbourhoods may cost one thread 65,535 steps.
func TestHubBetweenLongEmptyRuns(t *testing.T) {
	const hub, empty = 150_001, 70_000
	gputest.Each(t, func(t *testing.T, dev *engine.Device) {
		g := graph{
			graphcache.Options{Capacity: hub + 6, Edges: []graphcache.Type{graphcache.Int32, graphcache.Int8}},
			func(key int64) int { return map[int64]int{0: 3, empty: 3, empty + 1: hub}[key] },
		}
		cache, keys := g.open(t, dev), span(0, empty+100)
		g.get(t, cache, keys[empty/2:]...)
		g.get(t, cache, keys...) // the table grows under stored keys
		g.get(t, cache, keys...)
		wantEqual(t, "misses", cache.Stats().Misses, len(keys))
	})
}

// The most keys that a query may have, spread so that one group of the copy has to pass them all.
func TestLargestQuery(t *testing.T) {
	const most, edges = 8_388_543, 2048
	dev := gputest.Open(t, engine.Options{Limits: engine.Limits{BindingBytes: 128 << 20}})
	g := smallGraph(10)
	g.Offsets, g.MaxKeys = graphcache.Int32, 2
	cache := g.open(t, dev)
	g.get(t, cache, 3, 4) // of degrees 1 and 0
	keys := slices.Repeat([]int32{4}, most+1)
	for i := range edges {
		keys[i*(most/edges)] = 3
	}
	_, err := cache.Query(t.Context(), keys)
	gputest.WantError(t, err, "8388544 keys, at most 8388543")
	result, err := cache.Get(t.Context(), keys[:most], g.fetch)
	gputest.Check(t, err)
	defer result.Close()
	got, want := gputest.Read(t, engine.Reinterpret[byte](result.Edges[0])), g.slice(slices.Repeat([]int64{3}, edges))
	wantSlice(t, "ids", got, want.Edges[0].(graphcache.Bytes))
}

func TestNoCapacityKeepsASmallTable(t *testing.T) {
	gputest.Each(t, func(t *testing.T, dev *engine.Device) {
		g := smallGraph(0)
		cache := g.open(t, dev)
		g.get(t, cache, span(6, 9006)...)
		g.get(t, cache, 4) // of degree 0
		g.get(t, cache, span(0, 9000)...)
		stats := cache.Stats()
		wantEqual(t, "hits", stats.Queries-stats.Misses, 1)
		wantEqual(t, "uncounted misses", stats.Uncounted, 2*9000-1)
		wantEqual(t, "bytes in the table", stats.TableBytes, 16<<10)
	})
}

func TestStoreLargerThanOneTensor(t *testing.T) {
	gputest.EachDriver(t, engine.Options{Limits: engine.Limits{TensorBytes: 16 << 10}}, func(t *testing.T, dev *engine.Device) {
		g := smallGraph(13_000)
		cache := g.open(t, dev)
		for first := range int64(24) {
			g.get(t, cache, span(first%12*500, first%12*500+500)...)
		}
		stats := cache.Stats()
		wantEqual(t, "misses and edges", [2]int{stats.Misses, stats.Edges}, [2]int{6000, 13_000})
	})
}

func TestResultFeedsTheNextQuery(t *testing.T) {
	gputest.Each(t, func(t *testing.T, dev *engine.Device) {
		cache := smallGraph(10).open(t, dev)
		double := func(_ context.Context, missing graphcache.Array) (graphcache.Neighbourhoods, error) {
			offsets, ids := []int64{0}, []int32{}
			for _, key := range missing.([]int32) {
				offsets, ids = append(offsets, int64(len(ids)+2)), append(ids, key, 2*key)
			}
			return graphcache.Neighbourhoods{Offsets: offsets, Edges: []graphcache.Array{ids}}, nil
		}
		first, err := cache.Get(t.Context(), []int32{3}, double)
		gputest.Check(t, err)
		defer first.Close()
		second, err := cache.Get(t.Context(), first.Edges[0], double)
		gputest.Check(t, err)
		defer second.Close()
		cache.Close()
		got, err := second.Download(t.Context())
		gputest.Check(t, err)
		wantSlice(t, "offsets", got.Offsets.([]int64), []int64{0, 2, 4})
		wantSlice(t, "ids", got.Edges[0].([]int32), []int32{3, 6, 6, 12})
	})
}

func TestStatisticsMoveAtTheWait(t *testing.T) {
	cache := smallGraph(10).open(t, gputest.Open(t, engine.Options{}))
	first, err := cache.StartQuery(t.Context(), []int32{1, 2})
	gputest.Check(t, err)
	_, err = cache.Query(t.Context(), []int32{1})
	gputest.Check(t, err)
	wantEqual(t, "before the wait", cache.Stats().Queries, 1)
	for range 2 {
		_, err = first.Wait(t.Context())
		gputest.Check(t, err)
		wantEqual(t, "after the wait", cache.Stats().Queries, 3)
	}
}

func TestConcurrentRounds(t *testing.T) {
	gputest.EachDriver(t, engine.Options{}, func(t *testing.T, dev *engine.Device) {
		g := smallGraph(1 << 14)
		cache := g.open(t, dev)
		keys := func(round int) []int64 { return span(int64(round)*75, int64(round)*75+300) }
		var results [24]*graphcache.Result
		var errs [24]error
		var rounds sync.WaitGroup
		for i := range results {
			rounds.Go(func() { results[i], errs[i] = cache.Get(t.Context(), g.keys(keys(i)), g.fetch) })
		}
		rounds.Wait()
		for i, result := range results {
			gputest.Check(t, errs[i])
			g.check(t, keys(i), result)
		}
		stats := cache.Stats()
		wantEqual(t, "queries and vertices", [2]int{stats.Queries, stats.Vertices}, [2]int{7200, 2025})
	})
}

func TestCloseFreesEverything(t *testing.T) {
	dev := gputest.Open(t, engine.Options{})
	g, before := smallGraph(100), dev.Usage()
	cache := g.open(t, dev)
	g.get(t, cache, 1, 2)
	replaced, err := cache.Query(t.Context(), []int32{3})
	gputest.Check(t, err)
	future, err := replaced.StartReplace(t.Context(), g.slice([]int64{3}))
	gputest.Check(t, err)
	unwaited, err := cache.StartQuery(t.Context(), g.keys(span(0, 2000)))
	gputest.Check(t, err)
	cache.Close()
	after := dev.Usage()
	wantEqual(t, "bytes and programs", [2]int{after.UsedBytes, after.Programs}, [2]int{before.UsedBytes, before.Programs})

	_, waitErr := unwaited.Wait(t.Context())
	_, futureErr := future.Wait(t.Context())
	_, queryErr := cache.Query(t.Context(), []int32{1})
	for _, err := range []error{waitErr, futureErr, queryErr} {
		wantIs(t, err, engine.ErrClosed)
	}
}

func wantIs(t *testing.T, err, target error) {
	t.Helper()
	if !errors.Is(err, target) {
		t.Errorf("got the error %v, want %v", err, target)
	}
}

func TestBadOptions(t *testing.T) {
	dev := gputest.Open(t, engine.Options{Limits: engine.Limits{MemoryBytes: 1 << 20}})
	for want, opts := range map[string]graphcache.Options{
		"capacity of -1 edges":           {Edges: ids32, Capacity: -1},
		"want 0 to 2147483647":           {Edges: ids32, Capacity: 1 << 31},
		"threshold of -2":                {Edges: ids32, Threshold: -2},
		"want 1 to 1073741824":           {Edges: ids32, Threshold: 1 << 31},
		"table of -1 keys":               {Edges: ids32, MaxKeys: -1},
		`offsets of type "uint32"`:       {Edges: ids32, Offsets: graphcache.Uint32},
		"no edge types":                  {},
		`ids of type "float32"`:          {Edges: []graphcache.Type{graphcache.Float32}},
		`array 1 is of type "complex64"`: {Edges: []graphcache.Type{graphcache.Int32, "complex64"}},
		"300000 edges of 4 bytes":        {Edges: ids32, Capacity: 300_000},
	} {
		_, err := graphcache.New(dev, opts)
		gputest.WantError(t, err, "graphcache.New", want)
	}
}

func TestBadKeys(t *testing.T) {
	dev := gputest.Open(t, engine.Options{})
	g := smallGraph(10)
	cache := g.open(t, dev)
	g.get(t, cache, 1)
	before := cache.Stats()
	for want, keys := range map[string]graphcache.Array{
		"key 1 is -7, want 0 or more":       []int32{2, -7, -1},
		"key 0 is -1":                       gputest.Input(t, dev, []int32{-1, 2}),
		"[]int64, want a slice or a tensor": []int64{1},
		"Tensor[float32], want":             gputest.Input(t, dev, []float32{1}),
		"shape [1 1], want one dimension":   gputest.Input(t, dev, []int32{1}, 1, 1),
		"the tensor is nil":                 (*engine.Tensor[int32])(nil),
		"another device":                    gputest.Input(t, gputest.Open(t, engine.Options{}), []int32{1}),
		"3 bytes, want a multiple of 4":     graphcache.Bytes{1, 2, 3},
	} {
		_, err := cache.Query(t.Context(), keys)
		gputest.WantError(t, err, "graphcache.Query", want)
	}
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	_, err := cache.Query(ended, []int32{2})
	wantIs(t, err, context.Canceled)
	wantEqual(t, "statistics", cache.Stats(), before)
}

func TestRejectedReplaceChangesNothing(t *testing.T) {
	gputest.Each(t, func(t *testing.T, dev *engine.Device) {
		g := smallGraph(20)
		g.EdgePositions = true
		cache := g.open(t, dev)
		g.get(t, cache, 0)
		query, err := cache.Query(t.Context(), []int32{4, 0, 1, 3})
		gputest.Check(t, err)
		before, good := cache.Stats(), g.slice([]int64{3, 1, 4})
		with := func(offsets ...int64) graphcache.Neighbourhoods {
			return graphcache.Neighbourhoods{Offsets: offsets, Edges: good.Edges}
		}
		for want, fetched := range map[string]graphcache.Neighbourhoods{
			"0 offsets, want 4 for 3 missing keys":          {},
			"3 offsets, want 4":                             with(0, 1, 4),
			"offset 0 is 1, want 0":                         with(1, 1, 4, 4),
			"offset 2 is 1, below the 2 before it":          with(0, 2, 1, 4),
			"offset 1 is -1, below the 0":                   with(0, -1, 4, 4),
			"offset 3 is 3, but the edge arrays have 4":     with(0, 1, 3, 3),
			"offset 3 is 5, but the edge arrays have 4":     with(0, 1, 4, 5),
			"offset 1 is 4294967297, but the edge arrays":   with(0, 1<<32+1, 4, 4),
			"Offsets is of type []int32":                    {Offsets: []int32{0, 1, 4, 4}, Edges: good.Edges},
			"1 edge arrays, want 2":                         {Offsets: good.Offsets, Edges: good.Edges[:1]},
			"edge array 1 has 3 elements, but the first":    {Offsets: good.Offsets, Edges: []graphcache.Array{good.Edges[0], []int64{1, 2, 3}}},
			"Edges[1] is of type []float64, want a slice o": {Offsets: good.Offsets, Edges: []graphcache.Array{good.Edges[0], make([]float64, 4)}},
		} {
			_, err := query.Replace(t.Context(), fetched)
			gputest.WantError(t, err, "graphcache.Replace", want)
		}
		wantEqual(t, "statistics", cache.Stats(), before)

		future, err := query.StartReplace(t.Context(), good)
		gputest.Check(t, err)
		_, whileRunning := query.Replace(t.Context(), good)
		result, err := future.Wait(t.Context())
		gputest.Check(t, err)
		g.check(t, []int64{4, 0, 1, 3}, result)
		_, secondWait := future.Wait(t.Context())
		_, afterwards := query.Replace(t.Context(), good)
		for _, err := range []error{whileRunning, secondWait, afterwards} {
			wantIs(t, err, graphcache.ErrReplaced)
		}
		g.get(t, cache, 0, 1, 3, 4)
		stats := cache.Stats()
		wantEqual(t, "misses and edges", [2]int{stats.Misses, stats.Edges}, [2]int{4, 6})
	})
}

func TestResultPastInt32IsAnError(t *testing.T) {
	gputest.Each(t, func(t *testing.T, dev *engine.Device) {
		const degree = 1 << 16
		g := graph{graphcache.Options{Capacity: degree, Offsets: graphcache.Int32, Edges: ids32}, func(int64) int { return degree }}
		cache := g.open(t, dev)
		g.get(t, cache, 7)
		for _, repeats := range []int{1 << 15, 1 << 16} { // the second wraps to exactly 0
			_, err := cache.Get(t.Context(), slices.Repeat([]int32{7}, repeats), g.fetch)
			gputest.WantError(t, err, "more than 2147483647 edges")
		}
		g.get(t, cache, 7)
	})
}

func TestFailuresLeaveTheCacheUsable(t *testing.T) {
	dev := gputest.Open(t, engine.Options{Limits: engine.Limits{MemoryBytes: 1 << 20}})
	g := smallGraph(10)
	cache := g.open(t, dev)
	g.get(t, cache, 1)
	used := dev.Usage().UsedBytes

	_, err := cache.Query(t.Context(), g.keys(span(0, 20_000))) // the table cannot grow
	wantIs(t, err, engine.ErrOutOfMemory)
	offline := errors.New("offline")
	_, err = cache.Get(t.Context(), []int32{2}, func(context.Context, graphcache.Array) (graphcache.Neighbourhoods, error) {
		return graphcache.Neighbourhoods{}, offline
	})
	wantIs(t, err, offline)

	wantEqual(t, "device memory", dev.Usage().UsedBytes, used)
	g.get(t, cache, 1, 3)
	wantEqual(t, "misses", cache.Stats().Misses, 3)
}
