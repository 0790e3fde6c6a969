package catalog

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/internal/reference"
	"github.com/scoria/scoria/ops/graphcache"
)

// A cache has state and its rounds have several calls, so C reaches it through handles of its own.
func init() {
	register(Op{Name: "graph_cache", checks: []Check{{"graph cache", 0, checkGraphCache}}, workloads: graphWorkloads})
}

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

func graphWorkloads(scale int) []Workload {
	job := graphJob{vertices: 200_000 * scale, degree: 25, keys: 100_000 * scale, among: 200_000 * scale}
	resident, uncached := job.workload("graphcache-resident"), job.workload("graphcache-uncached")
	resident.About, resident.Prepare = "graphcache, with the result left on the device", job.prepareResident
	uncached.About, uncached.Prepare = "the same result from a gather on the host and an upload", job.prepareUncached
	return []Workload{
		job.workload("graphcache"),
		extra(resident),
		extra(uncached),
		extra(graphJob{vertices: 2_000_000, degree: 25, keys: 100_000, among: 200_000}.workload("graphcache-tenfold")),
		extra(graphJob{vertices: 2_000_000, degree: 25, keys: 100_000, among: 2_000_000}.workload("graphcache-tenfold-scattered")),
		extra(graphJob{vertices: 40_000, degree: 25, keys: 40_000, among: 40_000}.workload("graphcache-spread")),
		extra(graphJob{vertices: 1, degree: 1_000_000, keys: 1, among: 1}.workload("graphcache-hub")),
	}
}

// graphJob asks a cache that holds a whole graph for random keys among the first vertices.
// Like a sparse matrix, the graph has an int32 id and a float32 weight for each edge.
type graphJob struct{ vertices, degree, keys, among int }

func (j graphJob) workload(name string) Workload {
	return Workload{
		Name: name, Amount: float64(j.keys*j.degree) / 1e6, Unit: "M edges/s", Prepare: j.prepare,
		Bytes: float64(j.keys * (8 + 16*j.degree)), // a key and an offset, and each edge read and written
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

func consecutive(first, n int) []int32 {
	keys := make([]int32, n)
	for i := range keys {
		keys[i] = int32(first + i)
	}
	return keys
}

func (j graphJob) randomKeys() []int32 {
	keys := consecutive(0, j.among)
	rand.New(rand.NewPCG(1, 0)).Shuffle(len(keys), func(a, b int) { keys[a], keys[b] = keys[b], keys[a] })
	return keys[:j.keys]
}

// fullCache returns a function that asks a cache of the whole graph for the job's keys.
func (j graphJob) fullCache(ctx context.Context, dev *engine.Device) (func(context.Context) (*graphcache.Result, error), error) {
	cache, err := graphcache.New(dev, graphcache.Options{
		Capacity: j.vertices * j.degree, Offsets: graphcache.Int32, Edges: []graphcache.Type{graphcache.Int32, graphcache.Float32},
	})
	for first := 0; first < j.vertices && err == nil; first += j.keys {
		var result *graphcache.Result
		result, err = cache.Get(ctx, consecutive(first, j.keys), func(_ context.Context, missing graphcache.Array) (graphcache.Neighbourhoods, error) {
			offsets, ids, weights := j.slice(missing.([]int32))
			return graphcache.Neighbourhoods{Offsets: offsets, Edges: []graphcache.Array{ids, weights}}, nil
		})
		result.Close()
	}
	keys := j.randomKeys()
	return func(ctx context.Context) (*graphcache.Result, error) {
		return cache.Get(ctx, keys, func(context.Context, graphcache.Array) (graphcache.Neighbourhoods, error) {
			return graphcache.Neighbourhoods{}, errors.New("a stored key missed")
		})
	}, err
}

// graphRows is a job's result on the host.
type graphRows struct {
	offsets, ids []int32
	weights      []float32
}

func (j graphJob) newRows() graphRows {
	return graphRows{make([]int32, j.keys+1), make([]int32, j.keys*j.degree), make([]float32, j.keys*j.degree)}
}

func (rows graphRows) read(ctx context.Context, result *graphcache.Result) error {
	return cmp.Or(
		engine.Reinterpret[int32](result.Offsets).Read(ctx, rows.offsets),
		engine.Reinterpret[int32](result.Edges[0]).Read(ctx, rows.ids),
		engine.Reinterpret[float32](result.Edges[1]).Read(ctx, rows.weights))
}

// mismatch is 0 for the right rows, and 1 for any others.
func (j graphJob) mismatch(rows graphRows) float64 {
	offsets, ids, weights := j.slice(j.randomKeys())
	if slices.Equal(rows.offsets, offsets) && slices.Equal(rows.ids, ids) && slices.Equal(rows.weights, weights) {
		return 0
	}
	return 1
}

func (j graphJob) prepare(ctx context.Context, dev *engine.Device) (Case, error) {
	get, err := j.fullCache(ctx, dev)
	rows := j.newRows()
	return Case{
		Run: func(ctx context.Context) error {
			result, err := get(ctx)
			if err != nil {
				return err
			}
			defer result.Close()
			return rows.read(ctx, result)
		},
		RelativeError: func() float64 { return j.mismatch(rows) },
	}, err
}

func (j graphJob) prepareResident(ctx context.Context, dev *engine.Device) (Case, error) {
	get, err := j.fullCache(ctx, dev)
	var result *graphcache.Result
	return Case{
		Run: func(ctx context.Context) (err error) {
			result.Close()
			result, err = get(ctx)
			return err
		},
		RelativeError: func() float64 {
			rows := j.newRows()
			if rows.read(ctx, result) != nil {
				return 1
			}
			return j.mismatch(rows)
		},
	}, err
}

func (j graphJob) prepareUncached(ctx context.Context, dev *engine.Device) (Case, error) {
	offsets, ids, weights := j.slice(consecutive(0, j.vertices))
	keys, rows := j.randomKeys(), j.newRows()
	deviceOffsets, offsetsErr := engine.Upload(ctx, dev, rows.offsets)
	deviceIDs, idsErr := engine.Upload(ctx, dev, rows.ids)
	deviceWeights, weightsErr := engine.Upload(ctx, dev, rows.weights)
	return Case{
		Run: func(ctx context.Context) error {
			for i, key := range keys {
				at, from, to := rows.offsets[i], offsets[key], offsets[key+1]
				copy(rows.ids[at:], ids[from:to])
				copy(rows.weights[at:], weights[from:to])
				rows.offsets[i+1] = at + to - from
			}
			// Reading the offsets back waits for the uploads that were queued before them.
			return cmp.Or(deviceIDs.Write(ctx, rows.ids), deviceWeights.Write(ctx, rows.weights),
				deviceOffsets.Write(ctx, rows.offsets), deviceOffsets.Read(ctx, rows.offsets))
		},
		RelativeError: func() float64 { return j.mismatch(rows) },
	}, cmp.Or(offsetsErr, idsErr, weightsErr)
}
