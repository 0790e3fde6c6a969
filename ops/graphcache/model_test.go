package graphcache_test

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/internal/reference"
	"github.com/scoria/scoria/internal/testkit/gputest"
	"github.com/scoria/scoria/ops/graphcache"
)

// machine makes random calls on a cache and on the model, and compares all that they report.
type machine struct {
	graph
	t      *testing.T
	dev    *engine.Device
	rng    *rand.Rand
	cache  *graphcache.Cache
	model  reference.GraphCache
	pool   []int64
	rounds []*round // open
}

type round struct {
	keys   []int64
	want   reference.GraphQuery
	query  *graphcache.Query
	future *graphcache.Future
}

func newMachine(t *testing.T, dev *engine.Device, opts graphcache.Options, seed uint64) *machine {
	m := &machine{t: t, dev: dev, rng: rand.New(rand.NewPCG(seed, 0))}
	m.graph = graph{opts, func(key int64) int { return []int{0, 1, 7, 0, 2, 3, 0, 18, 1, 5, 2}[key%11] }}
	m.model = reference.GraphCache{Capacity: opts.Capacity, Threshold: opts.Threshold, MaxKeys: cmp.Or(opts.MaxKeys, math.MaxInt)}
	m.cache = m.open(t, dev)
	m.cache.SetSeed(uint32(seed))
	m.pool = slices.Concat(m.cache.CollidingKeys(40, 0, 1), []int64{0, math.MaxInt32}, span(1, 1500))
	if opts.Edges[0] == graphcache.Int64 {
		// These share a low word as well as a slot, or have a word of all ones.
		edgy := []int64{math.MaxInt64, math.MaxInt64 - 1, math.MaxUint32, 1 << 32, 1<<33 - 1, 1 << 31}
		m.pool = slices.Concat(edgy, m.cache.CollidingKeys(20, 5, 1<<32), m.pool)
	}
	return m
}

// array passes data from the host, or as often from the device.
func (m *machine) array(data graphcache.Bytes, t graphcache.Type) graphcache.Array {
	if m.rng.IntN(2) == 0 {
		return data
	}
	raw := gputest.Input(m.t, m.dev, []byte(data))
	return map[graphcache.Type]graphcache.Array{
		graphcache.Int8: engine.Reinterpret[int8](raw), graphcache.BFloat16: engine.Reinterpret[uint16](raw),
		graphcache.Int32: engine.Reinterpret[int32](raw), graphcache.Int64: engine.Reinterpret[int64](raw),
	}[t]
}

func (m *machine) startQuery() {
	keys := make([]int64, []int{0, 1, 30, 130, 383}[m.rng.IntN(5)])
	reach := []int{70, len(m.pool), len(m.pool)}[m.rng.IntN(3)]
	for i := range keys {
		keys[i] = m.pool[m.rng.IntN(reach)]
	}
	query, err := m.cache.StartQuery(m.t.Context(), m.array(m.keys(keys), m.Edges[0]))
	gputest.Check(m.t, err)
	m.rounds = append(m.rounds, &round{keys: keys, want: m.model.Query(keys), query: query})
}

func (m *machine) negativeQuery() {
	_, err := m.cache.Query(m.t.Context(), m.keys([]int64{m.pool[0], 1 << 20, -1}))
	gputest.WantError(m.t, err, "key 2 is -1")
}

func (m *machine) startReplace(r *round) {
	t := m.t
	lookup, err := r.query.Wait(t.Context())
	gputest.Check(t, err)
	missing, err := r.query.MissingKeys(t.Context())
	gputest.Check(t, err)
	wantSlice(t, "missing keys", widen(missing), r.want.Missing)
	wantSlice(t, "index", gputest.Read(t, lookup.Index), r.want.Index)
	wantEqual(t, "hits, misses and due", [3]int{lookup.Hits, lookup.Misses, lookup.Due},
		[3]int{len(r.keys) - len(r.want.Missing), len(r.want.Missing), len(r.want.Due)})

	fetched := m.slice(r.want.Missing)
	if m.rng.IntN(4) == 0 {
		spoiled := slices.Clone(fetched.Offsets.(graphcache.Bytes))
		spoiled[m.rng.IntN(len(r.want.Missing)+1)*sizes[m.Offsets]+sizes[m.Offsets]-1] ^= 0x40
		_, err := r.query.Replace(t.Context(), graphcache.Neighbourhoods{Offsets: spoiled, Edges: fetched.Edges})
		gputest.WantError(t, err, "offset")
	}
	fetched.Offsets = m.array(fetched.Offsets.(graphcache.Bytes), m.Offsets)
	for i, edges := range fetched.Edges {
		fetched.Edges[i] = m.array(edges.(graphcache.Bytes), append(slices.Clone(m.Edges), m.Offsets)[i])
	}
	r.future, err = r.query.StartReplace(t.Context(), fetched)
	gputest.Check(t, err)
	m.model.Replace(r.want, m.degree)
}

// advance takes an open round one step further.
func (m *machine) advance(i int) {
	r := m.rounds[i]
	switch {
	case m.rng.IntN(16) == 0:
		r.query.Close()
	case r.future == nil:
		m.startReplace(r)
		return
	default:
		result, err := r.future.Wait(m.t.Context())
		gputest.Check(m.t, err)
		m.check(m.t, r.keys, result)
	}
	m.rounds = slices.Delete(m.rounds, i, i+1)
}

func (m *machine) run(queries int) {
	for queries > 0 || len(m.rounds) > 0 {
		switch choice := m.rng.IntN(20); {
		case choice == 0:
			m.negativeQuery()
		case queries > 0 && (len(m.rounds) == 0 || choice < 7):
			m.startQuery()
			queries--
		default:
			m.advance(m.rng.IntN(len(m.rounds)))
		}
	}
	got, want := m.cache.Stats(), m.model
	wantEqual(m.t, "statistics", got, graphcache.Stats{
		Queries: want.Queries, Misses: want.Misses, Vertices: len(want.Stored), Edges: want.Edges,
		Refusals: want.Refusals, Refused: want.Refused,
		TableKeys: len(want.Counts), TableBytes: got.TableBytes, Uncounted: want.Uncounted,
	})
}

func againstModel(t *testing.T, dev *engine.Device) {
	const i8, bf16, i32, i64 = graphcache.Int8, graphcache.BFloat16, graphcache.Int32, graphcache.Int64
	for i, opts := range []graphcache.Options{
		{Capacity: 3001, Threshold: 1, Offsets: i64, Edges: []graphcache.Type{i64, i8, bf16}, EdgePositions: true},
		{Capacity: 400, Threshold: 3, Offsets: i32, Edges: []graphcache.Type{i32}, EdgePositions: true},
		{Capacity: 9999, Threshold: 2, Offsets: i64, Edges: []graphcache.Type{i32, i8}, MaxKeys: 400},
	} {
		t.Run(fmt.Sprint(i), func(t *testing.T) {
			m := newMachine(t, dev, opts, uint64(i))
			m.run(20)
			m.run(10)
			if stats := m.cache.Stats(); stats.Misses == stats.Queries || stats.Refusals+stats.Uncounted == 0 {
				t.Errorf("the run met no hit, or no limit: %+v", stats)
			}
		})
	}
}

func TestAgainstModel(t *testing.T) { gputest.Each(t, againstModel) }

// With bindings this small, the table, the store, the fetched edges and the results all span several.
func TestAgainstModelPastTheBindingLimit(t *testing.T) {
	gputest.EachWith(t, func(o *engine.Options) { o.Limits.BindingBytes = 6400 }, againstModel)
}
