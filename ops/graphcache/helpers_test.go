package graphcache_test

import (
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/internal/testkit/gputest"
	"github.com/scoria/scoria/ops/graphcache"
)

func TestMain(m *testing.M) { gputest.Main(m) }

var sizes = map[graphcache.Type]int{
	graphcache.Bool: 1, graphcache.Int8: 1, graphcache.BFloat16: 2, graphcache.Int32: 4, graphcache.Float32: 4,
	graphcache.Int64: 8, graphcache.Float64: 8,
}

// graph makes up the neighbourhood of any key, so that keys can be as large as their type allows.
type graph struct {
	graphcache.Options
	degree func(key int64) int
}

func appendInteger(dst graphcache.Bytes, t graphcache.Type, value uint64) graphcache.Bytes {
	return binary.LittleEndian.AppendUint64(dst, value)[:len(dst)+sizes[t]]
}

func (g graph) keys(keys []int64) (encoded graphcache.Bytes) {
	for _, key := range keys {
		encoded = appendInteger(encoded, g.Edges[0], uint64(key))
	}
	return encoded
}

func (g graph) slice(keys []int64) graphcache.Neighbourhoods {
	offsetType := cmp.Or(g.Offsets, graphcache.Int64)
	offsets, edges, total := appendInteger(nil, offsetType, 0), make([]graphcache.Bytes, len(g.Edges)+1), 0
	for _, key := range keys {
		random := rand.NewPCG(uint64(key), 1)
		firstPosition := random.Uint64()>>34<<32 - 2 // so that counting up carries into the high word
		for edge := range g.degree(key) {
			for i, t := range g.Edges {
				edges[i] = appendInteger(edges[i], t, random.Uint64())
			}
			edges[len(g.Edges)] = appendInteger(edges[len(g.Edges)], offsetType, firstPosition+uint64(edge))
		}
		total += g.degree(key)
		offsets = appendInteger(offsets, offsetType, uint64(total))
	}
	n := graphcache.Neighbourhoods{Offsets: offsets}
	for i, data := range edges {
		if i < len(g.Edges) || g.EdgePositions {
			n.Edges = append(n.Edges, data)
		}
	}
	return n
}

func (g graph) fetch(_ context.Context, missing graphcache.Array) (graphcache.Neighbourhoods, error) {
	return g.slice(widen(missing)), nil
}

func widen(keys graphcache.Array) (wide []int64) {
	if narrow, ok := keys.([]int32); ok {
		for _, key := range narrow {
			wide = append(wide, int64(key))
		}
		return wide
	}
	return keys.([]int64)
}

func (g graph) open(t *testing.T, dev *engine.Device) *graphcache.Cache {
	t.Helper()
	cache, err := graphcache.New(dev, g.Options)
	gputest.Check(t, err)
	t.Cleanup(cache.Close)
	return cache
}

// check compares a result with the graph's own slice, byte for byte, and closes it.
func (g graph) check(t *testing.T, keys []int64, got *graphcache.Result) {
	t.Helper()
	defer got.Close()
	want := g.slice(keys)
	if len(got.Edges) != len(want.Edges) {
		t.Fatalf("%d edge arrays, want %d", len(got.Edges), len(want.Edges))
	}
	wanted := append([]graphcache.Array{want.Offsets}, want.Edges...)
	for i, tensor := range append([]engine.AnyTensor{got.Offsets}, got.Edges...) {
		if !bytes.Equal(gputest.Read(t, engine.Reinterpret[byte](tensor)), wanted[i].(graphcache.Bytes)) {
			t.Fatalf("array %d (0 is the offsets) differs from the graph's, for %d keys", i, len(keys))
		}
	}
}

// get runs a checked round.
func (g graph) get(t *testing.T, cache *graphcache.Cache, keys ...int64) {
	t.Helper()
	result, err := cache.Get(t.Context(), g.keys(keys), g.fetch)
	gputest.Check(t, err)
	g.check(t, keys, result)
}

func wantEqual[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Fatalf("%s: got %+v, want %+v", what, got, want)
	}
}

func wantSlice[T comparable](t *testing.T, what string, got, want []T) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Fatalf("%s: got %v, want %v", what, got, want)
	}
}

func span(from, to int64) (keys []int64) {
	for key := from; key < to; key++ {
		keys = append(keys, key)
	}
	return keys
}
