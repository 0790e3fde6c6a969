package selftest

import (
	"context"
	"math"
	"math/rand/v2"

	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/internal/reference"
	"github.com/scoria/scoria/ops/graphcache"
)

func init() { register(Check{"graph cache", 0, checkGraphCache}) }

func madeUpDegree(key int64) int { return int(key % 13) }

func madeUpNeighbourhoods(keys []int64) (offsets, ids []int64, labels []uint8) {
	offsets = []int64{0}
	for _, key := range keys {
		for edge := range int64(madeUpDegree(key)) {
			ids, labels = append(ids, key^edge), append(labels, uint8(key+edge))
		}
		offsets = append(offsets, int64(len(ids)))
	}
	return offsets, ids, labels
}

// checkGraphCache sends many repeats of 64-bit keys, so that threads race for slots while the table grows.
func checkGraphCache(ctx context.Context, dev *engine.Device) (worst float64, err error) {
	model := reference.GraphCache{Capacity: 50_000, Threshold: 2, MaxKeys: math.MaxInt}
	cache, err := graphcache.New(dev, graphcache.Options{
		Capacity: model.Capacity, Threshold: model.Threshold, Edges: []graphcache.Type{graphcache.Int64, graphcache.Uint8},
	})
	if err != nil {
		return 0, err
	}
	random := rand.New(rand.NewPCG(1, 0))
	for round := range int64(5) {
		keys := make([]int64, 5000*(round+1))
		for i := range keys {
			keys[i] = random.Int64N(60*(round+1))<<32 | random.Int64N(50)
		}
		var missed []int64
		result, err := cache.Get(ctx, keys, func(_ context.Context, missing graphcache.Array) (graphcache.Neighbourhoods, error) {
			missed = missing.([]int64)
			offsets, ids, labels := madeUpNeighbourhoods(missed)
			return graphcache.Neighbourhoods{Offsets: offsets, Edges: []graphcache.Array{ids, labels}}, nil
		})
		if err != nil {
			return 0, err
		}
		got, err := result.Download(ctx)
		if err != nil {
			return 0, err
		}
		want := model.Query(keys)
		model.Replace(want, madeUpDegree)
		offsets, ids, labels := madeUpNeighbourhoods(keys)
		worst = max(worst, shareUnequal(missed, want.Missing), shareUnequal(got.Offsets.([]int64), offsets),
			shareUnequal(got.Edges[0].([]int64), ids), shareUnequal(got.Edges[1].([]uint8), labels))
	}
	return worst, nil
}
