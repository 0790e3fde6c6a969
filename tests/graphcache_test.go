package tests

import (
	"bytes"
	"fmt"
	"math"
	"path/filepath"
	"testing"

	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/internal/catalog/hostgraph"
	"github.com/scoria/scoria/internal/files/arrayfile"
	"github.com/scoria/scoria/internal/testkit/gputest"
)

type graphCacheCase struct {
	Capacity           int `json:"num_edges"`
	Threshold          int
	Dtypes             []string
	HasOriginalEdgeIDs bool `json:"has_original_edge_ids"`
	Batches, Lookahead int

	Hits         []int   `json:"num_hit"`
	Due          []int   `json:"num_threshold"`
	Vertices     []int   `json:"cached_vertices"`
	Edges        []int   `json:"cached_edges"`
	FirstRefused *int    `json:"first_refused_batch"`
	Queries      int     `json:"total_queries"`
	Misses       int     `json:"total_miss"`
	MissRate     float64 `json:"miss_rate"`
}

func TestGraphCacheGolden(t *testing.T) {
	eachCase(t, "graphcache", 11, func(t *testing.T, dir string, c graphCacheCase) {
		path := func(format string, args ...any) string {
			return filepath.Join(dir, fmt.Sprintf(format, args...)+".npy")
		}
		var edgeFiles, keyFiles []string
		outputs := []string{"missing_keys", "indptr"}
		for i := range c.Dtypes {
			edgeFiles, outputs = append(edgeFiles, path("edge_tensor_%d", i)), append(outputs, fmt.Sprint("edge_tensor_", i))
		}
		for n := range c.Batches {
			keyFiles = append(keyFiles, path("keys_%03d", n))
		}
		graph, err := hostgraph.Load(path("indptr"), edgeFiles)
		gputest.Check(t, err)
		if graph.Positions = !c.HasOriginalEdgeIDs; graph.Positions {
			outputs = append(outputs, "edge_ids")
		}

		gputest.Each(t, func(t *testing.T, dev *engine.Device) {
			checkBatch := func(b hostgraph.Batch) error {
				n := b.Number
				got, want := [4]int{b.Hits, b.Due, b.After.Vertices, b.After.Edges}, [4]int{c.Hits[n], c.Due[n], c.Vertices[n], c.Edges[n]}
				if got != want || (b.After.Refusals > 0) != (c.FirstRefused != nil && n >= *c.FirstRefused) {
					t.Errorf("batch %d: hits, due keys, vertices and edges are %v, want %v; %d refusals", n, got, want, b.After.Refusals)
				}
				columns, err := b.Columns(t.Context())
				gputest.Check(t, err)
				for i, name := range outputs {
					wantColumn(t, columns[i], path("expected_%s_%03d", name, n))
				}
				return nil
			}
			stats, err := graph.Replay(t.Context(), dev, hostgraph.Replay{
				Capacity: c.Capacity, Threshold: c.Threshold, Lookahead: c.Lookahead, KeyFiles: keyFiles, Done: checkBatch,
			})
			gputest.Check(t, err)
			if stats.Queries != c.Queries || stats.Misses != c.Misses || math.Abs(stats.MissRate()-c.MissRate) > 1e-15 {
				t.Errorf("totals %+v, want %d misses of %d", stats, c.Misses, c.Queries)
			}
		})
	})
}

func wantColumn(t *testing.T, got hostgraph.Column, path string) {
	t.Helper()
	file, err := arrayfile.Open(path)
	gputest.Check(t, err)
	defer file.Close()
	want, err := arrayfile.ReadRaw(file)
	gputest.Check(t, err)
	if got.Type != file.Type() || !bytes.Equal(got.Data, want) {
		t.Errorf("%d elements of %v differ from %s, with %d of %v", got.Len(), got.Type, filepath.Base(path), file.Len(), file.Type())
	}
}
