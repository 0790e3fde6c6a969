// Sampling draws two-hop neighbourhoods from a power-law graph through a graph cache, as a graph-learning
// loader does. Most keys miss, yet the hubs that hit own most of the edges that are wanted.
package main

import (
	"context"
	"fmt"
	"io"
	"log"
	"math/rand/v2"
	"os"
	"slices"

	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/ops/graphcache"
)

const (
	vertices = 100_000
	seeds    = 256 // in a batch
	fanOut   = 10  // neighbours drawn for each seed
)

func main() {
	if err := run(context.Background(), os.Stdout); err != nil {
		log.Fatal(err)
	}
}

// graph lists each vertex's neighbours, and counts the edges that were fetched from it.
type graph struct {
	neighbours     [][]int32
	edges, fetched int
}

// newGraph grows a graph by preferential attachment, which gives its degrees a power law.
func newGraph(random *rand.Rand) *graph {
	const links = 4
	g := &graph{neighbours: make([][]int32, vertices)}
	ends := []int32{0} // each vertex appears once for each of its edges
	for v := int32(1); v < vertices; v++ {
		earlier := len(ends)
		for range links {
			u := ends[random.IntN(earlier)]
			g.neighbours[u], g.neighbours[v] = append(g.neighbours[u], v), append(g.neighbours[v], u)
			ends, g.edges = append(ends, u, v), g.edges+2
		}
	}
	return g
}

func (g *graph) fetch(_ context.Context, missing graphcache.Array) (graphcache.Neighbourhoods, error) {
	offsets, ids := []int64{0}, []int32{}
	for _, key := range missing.([]int32) {
		ids = append(ids, g.neighbours[key]...)
		offsets = append(offsets, int64(len(ids)))
	}
	g.fetched += len(ids)
	return graphcache.Neighbourhoods{Offsets: offsets, Edges: []graphcache.Array{ids}}, nil
}

// hop draws neighbours of each key. It returns the distinct ones, and the number of edges it drew from.
func hop(ctx context.Context, cache *graphcache.Cache, g *graph, random *rand.Rand, keys []int32) (drawn []int32, edges int, err error) {
	result, err := cache.Get(ctx, keys, g.fetch)
	if err != nil {
		return nil, 0, err
	}
	defer result.Close()
	// A real loader would leave the result on the device, and draw from it in a kernel.
	onHost, err := result.Download(ctx)
	if err != nil {
		return nil, 0, err
	}
	offsets, ids := onHost.Offsets.([]int64), onHost.Edges[0].([]int32)
	for i := range keys {
		own := ids[offsets[i]:offsets[i+1]]
		for range fanOut {
			drawn = append(drawn, own[random.IntN(len(own))])
		}
	}
	slices.Sort(drawn)
	return slices.Compact(drawn), len(ids), nil
}

func run(ctx context.Context, out io.Writer) error {
	random := rand.New(rand.NewPCG(1, 2))
	g := newGraph(random)
	dev, err := engine.Open(engine.Options{})
	if err != nil {
		return err
	}
	defer dev.Close()
	cache, err := graphcache.New(dev, graphcache.Options{Capacity: g.edges / 5, Threshold: 3, Edges: []graphcache.Type{graphcache.Int32}})
	if err != nil {
		return err
	}
	defer cache.Close()

	wanted := 0
	for batch := 1; batch <= 40; batch++ {
		keys := make([]int32, seeds)
		for i := range keys {
			keys[i] = random.Int32N(vertices)
		}
		for range 2 {
			var edges int
			if keys, edges, err = hop(ctx, cache, g, random, keys); err != nil {
				return err
			}
			wanted += edges
		}
		if batch%10 == 0 {
			stats := cache.Stats()
			fmt.Fprintf(out, "batch %d: holding %2d%% of the edges and serving %d%% of those wanted; miss rate so far %.2f\n",
				batch, 100*stats.Edges/g.edges, 100-100*g.fetched/wanted, stats.MissRate())
			wanted, g.fetched = 0, 0
		}
	}
	return nil
}
