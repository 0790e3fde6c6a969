package graphcache

import (
	"cmp"
	"errors"
	"fmt"
	"math"
)

const (
	// maxEdges bounds the capacity and one result, since an edge's address has 31 bits and a flag.
	maxEdges = math.MaxInt32
	// maxThreshold leaves a count room to overshoot by a whole query.
	maxThreshold = 1 << 30

	defaultMaxKeys = 1 << 26
	mostMaxKeys    = 1 << 29
	// edgelessMaxKeys is the default where the counts can only serve to remember vertices with no edges.
	edgelessMaxKeys = 1 << 13
)

// Options describe a cache. Only Edges must be set.
type Options struct {
	// Capacity is the most edges that the cache holds, up to 2³¹-1. [New] allocates them.
	Capacity int
	// Threshold is the miss at which a key is stored, up to 2³⁰. Zero means 1.
	Threshold int
	// Offsets is the type of offsets and edge positions: Int32 or Int64. Empty means Int64.
	Offsets Type
	// Edges has the type of each edge array. The first, of the neighbours' ids, is Int32 or Int64,
	// and is also the type of the keys.
	Edges []Type
	// EdgePositions adds a last edge array, of type Offsets, with each edge's position in the whole graph.
	// It takes no room by the edge: the cache keeps a vertex's first position and counts up from it.
	// This is DGL's has_original_edge_ids=False.
	EdgePositions bool
	// MaxKeys bounds the table of counts. A query that finds this many keys there adds none: new keys are
	// answered as misses, and are never stored. It is at most 2²⁹. Zero means 2²⁶, but with
	// a Capacity of 0 it means that only the queries which keep the table within 2¹³ keys add any.
	MaxKeys int
}

// layout is what the options say about the data.
type layout struct {
	offsets, keys element
	edges         []element // as a replace takes them, so with the positions
	positions     bool
}

func (l layout) stored() []element {
	if l.positions {
		return l.edges[:len(l.edges)-1]
	}
	return l.edges
}

func (l layout) wideKeys() bool    { return l.keys.size() == 8 }
func (l layout) wideOffsets() bool { return l.offsets.size() == 8 }

// resolve fills in the defaults and checks the options.
func (o *Options) resolve() (layout, error) {
	o.Threshold, o.Offsets, o.MaxKeys = cmp.Or(o.Threshold, 1), cmp.Or(o.Offsets, Int64), cmp.Or(o.MaxKeys, defaultMaxKeys)
	switch {
	case o.Capacity < 0 || o.Capacity > maxEdges:
		return layout{}, fmt.Errorf("a capacity of %d edges, want 0 to %d", o.Capacity, maxEdges)
	case o.Threshold < 1 || o.Threshold > maxThreshold:
		return layout{}, fmt.Errorf("a threshold of %d, want 1 to %d", o.Threshold, maxThreshold)
	case o.MaxKeys < 1 || o.MaxKeys > mostMaxKeys:
		return layout{}, fmt.Errorf("a table of %d keys, want 1 to %d", o.MaxKeys, mostMaxKeys)
	case o.Offsets != Int32 && o.Offsets != Int64:
		return layout{}, fmt.Errorf("offsets of type %q, want int32 or int64", o.Offsets)
	case len(o.Edges) == 0:
		return layout{}, errors.New("no edge types, want at least that of the neighbours' ids")
	case o.Edges[0] != Int32 && o.Edges[0] != Int64:
		return layout{}, fmt.Errorf("neighbours' ids of type %q, want int32 or int64", o.Edges[0])
	}
	l := layout{offsets: elements[o.Offsets], keys: elements[o.Edges[0]], positions: o.EdgePositions}
	for i, t := range o.Edges {
		if elements[t] == nil {
			return layout{}, fmt.Errorf("edge array %d is of type %q, want bool, or an integer or float of up to 64 bits", i, t)
		}
		l.edges = append(l.edges, elements[t])
	}
	if l.positions {
		l.edges = append(l.edges, l.offsets)
	}
	return l, nil
}
