package main

import (
	"fmt"
	"slices"
	"text/tabwriter"

	"github.com/scoria/scoria/internal/catalog/hostgraph"
	"github.com/scoria/scoria/internal/files/arrayfile"
	"github.com/scoria/scoria/ops/graphcache"
)

type graphCacheCommand struct {
	Keys          []string `arg:"" help:"One file of vertex numbers for each batch, in order."`
	Indptr        string   `required:"" placeholder:"F" help:"The graph's offsets: vertex k owns entries indptr[k] to indptr[k+1]-1 of each edge array."`
	Edges         []string `required:"" sep:"none" placeholder:"F" help:"An edge array, the neighbours' ids first. Repeat it for more."`
	Capacity      int      `required:"" placeholder:"N" help:"The most edges to hold."`
	Threshold     *int     `required:"" placeholder:"N" help:"Store a vertex at its Nth miss."`
	EdgePositions bool     `help:"Also return each edge's position in the graph."`
	Lookahead     int      `placeholder:"K" help:"Run query n+K before replace n, as a pipelined sampler does."`
	Output        string   `short:"o" placeholder:"DIR" help:"Write each batch's missing keys, offsets and edges here."`
	Force         bool     `help:"Replace existing outputs."`
}

func (c *graphCacheCommand) Validate() error {
	switch {
	case c.Capacity < 0:
		return fmt.Errorf("--capacity %d, want 0 or more", c.Capacity)
	case c.Threshold != nil && *c.Threshold < 1:
		return fmt.Errorf("--threshold %d, want 1 or more", *c.Threshold)
	case c.Lookahead < 0:
		return fmt.Errorf("--lookahead %d, want 0 or more", c.Lookahead)
	}
	return nil
}

type graphCacheSummary struct {
	Batches        []graphCacheBatch `json:"batches"`
	TotalQueries   int               `json:"total_queries"`
	TotalMiss      int               `json:"total_miss"`
	MissRate       float64           `json:"miss_rate"`
	Edges          int               `json:"edges"`
	FetchedEdges   int               `json:"fetched_edges"`
	Capacity       int               `json:"capacity"`
	CachedVertices int               `json:"cached_vertices"`
	CachedEdges    int               `json:"cached_edges"`
	Refusals       int               `json:"refusals"`
	RefusedKeys    int               `json:"refused_keys"`
	TableKeys      int               `json:"table_keys"`
	TableBytes     int               `json:"table_bytes"`
	Uncounted      int               `json:"uncounted"`
}

type graphCacheBatch struct {
	File           string  `json:"file"`
	Queries        int     `json:"queries"`
	Hits           int     `json:"num_hit"`
	Misses         int     `json:"num_miss"`
	Due            int     `json:"num_threshold"`
	MissRate       float64 `json:"miss_rate"`
	Edges          int     `json:"edges"`
	FetchedEdges   int     `json:"fetched_edges"`
	CachedVertices int     `json:"cached_vertices"`
	CachedEdges    int     `json:"cached_edges"`
	Refused        bool    `json:"refused"`
}

func (c *graphCacheCommand) Run(a *app) (err error) {
	var folder *outputFolder
	if c.Output != "" {
		var names []string
		for batch := range c.Keys {
			names = append(names, c.outputNames(batch)...)
		}
		inputs := slices.Concat(c.Keys, c.Edges, []string{c.Indptr})
		if folder, err = newOutputFolder(c.Output, c.Force, inputs, names...); err != nil {
			return err
		}
		defer folder.Abort()
	}
	graph, err := hostgraph.Load(c.Indptr, c.Edges)
	if err != nil {
		return err
	}
	a.warn(graph.Warnings)
	graph.Positions = c.EdgePositions
	dev, err := a.openDevice()
	if err != nil {
		return err
	}
	defer dev.Close()

	var batches []graphCacheBatch
	refusals, bar := 0, a.progress(len(c.Keys), "batches")
	stats, err := graph.Replay(a.ctx, dev, hostgraph.Replay{
		Capacity: c.Capacity, Threshold: *c.Threshold, Lookahead: c.Lookahead, KeyFiles: c.Keys,
		Done: func(b hostgraph.Batch) error {
			own := graphcache.Stats{Queries: b.Hits + b.Misses, Misses: b.Misses}
			batches = append(batches, graphCacheBatch{
				File: c.Keys[b.Number], Queries: own.Queries, Hits: b.Hits, Misses: b.Misses, Due: b.Due, MissRate: own.MissRate(),
				Edges: b.Edges, FetchedEdges: b.Fetched,
				CachedVertices: b.After.Vertices, CachedEdges: b.After.Edges, Refused: b.After.Refusals > refusals,
			})
			refusals = b.After.Refusals
			_ = bar.Add(1) // a terminal that cannot be drawn on is no reason to stop
			if folder == nil {
				return nil
			}
			return c.save(a, folder, b)
		},
	})
	bar.Close()
	if err == nil && folder != nil {
		err = folder.Commit()
	}
	if err != nil {
		return err
	}
	summary := graphCacheSummary{
		Batches: batches, TotalQueries: stats.Queries, TotalMiss: stats.Misses, MissRate: stats.MissRate(),
		Capacity: c.Capacity, CachedVertices: stats.Vertices, CachedEdges: stats.Edges, Refusals: stats.Refusals,
		RefusedKeys: stats.Refused, TableKeys: stats.TableKeys, TableBytes: stats.TableBytes, Uncounted: stats.Uncounted,
	}
	for _, b := range batches {
		summary.Edges, summary.FetchedEdges = summary.Edges+b.Edges, summary.FetchedEdges+b.FetchedEdges
	}
	if a.JSON {
		return a.summarize(summary)
	}
	return summary.print(a)
}

// outputNames names a batch's files, in the order of hostgraph.Batch.Columns.
func (c *graphCacheCommand) outputNames(batch int) []string {
	names := []string{"missing_keys", "indptr"}
	for i := range c.Edges {
		names = append(names, fmt.Sprint("edge_tensor_", i))
	}
	if c.EdgePositions {
		names = append(names, "edge_ids")
	}
	for i := range names {
		names[i] += fmt.Sprintf("_%03d", batch)
	}
	return names
}

func (c *graphCacheCommand) save(a *app, folder *outputFolder, b hostgraph.Batch) error {
	columns, err := b.Columns(a.ctx)
	if err != nil {
		return err
	}
	opts := arrayfile.CreateOptions{Force: c.Force, Batch: &folder.Batch}
	for i, name := range c.outputNames(b.Number) {
		if err := arrayfile.WriteRaw(folder.path(name), columns[i].Data, columns[i].Type, []int{columns[i].Len()}, opts); err != nil {
			return err
		}
	}
	return nil
}

func (s graphCacheSummary) print(a *app) error {
	table := tabwriter.NewWriter(a.stdout, 0, 0, 2, ' ', tabwriter.AlignRight)
	fmt.Fprintln(table, "BATCH\tKEYS\tMISSES\tMISS RATE\tEDGES\tFETCHED\tCACHED VERTICES\tCACHED EDGES\t")
	for i, b := range s.Batches {
		note := ""
		if b.Refused {
			note = fmt.Sprintf("  refused %d", b.Due)
		}
		fmt.Fprintf(table, "%d\t%d\t%d\t%.4f\t%d\t%d\t%d\t%d\t%s\n",
			i, b.Queries, b.Misses, b.MissRate, b.Edges, b.FetchedEdges, b.CachedVertices, b.CachedEdges, note)
	}
	fmt.Fprintf(table, "all\t%d\t%d\t%.4f\t%d\t%d\t%d\t%d\t\n",
		s.TotalQueries, s.TotalMiss, s.MissRate, s.Edges, s.FetchedEdges, s.CachedVertices, s.CachedEdges)
	if err := table.Flush(); err != nil {
		return err
	}
	a.notef("The table counts %d distinct keys in %d bytes.", s.TableKeys, s.TableBytes)
	if s.Refusals > 0 {
		a.notef("%d of them found no room, and will always miss. Try a larger --capacity or --threshold.", s.RefusedKeys)
	}
	return nil
}
