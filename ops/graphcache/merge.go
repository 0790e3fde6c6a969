package graphcache

import (
	"fmt"

	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/ops/array"
	"github.com/scoria/scoria/ops/internal/op"
)

// merge is the device's part of a replace. Every step that changes the cache or the query depends on the
// check of the offsets, so the host need not see its outcome first.
type merge struct {
	*Query
	offsets      engine.AnyTensor // fetched
	edges        []engine.AnyTensor
	fetchedEdges int
	hitEdges     int
	result       *Result
}

func (m merge) record(r *engine.Recorder) {
	l, f, misses := m.cache.layout, m.findings, m.lookup.Misses
	due := dueList{engine.Scratch[uint32](r, 3, planeWords(misses)), misses}
	params := struct{ Misses, Edges, Plane, DuePlane int }{misses, m.fetchedEdges, f.plane, planeWords(misses)}
	r.Zero(f.word(wordFault)) // an earlier replace may have been rejected
	r.Dispatch(op.Kernel("graphcache/check_offsets", 0, l.wideOffsets()), engine.Grid{misses + 1}, params, f.words, m.offsets)
	r.Dispatch(op.Kernel("graphcache/plan", 0, l.wideOffsets()), engine.Grid{misses + 1}, params,
		f.words, m.offsets, m.index, due.planes)

	fetched := make([]column, len(l.edges))
	for i, e := range l.edges {
		fetched[i] = splitColumn(r, e, m.edges[i], m.fetchedEdges)
	}
	b := m.cache.ledger.read()
	mostUsed := b.Edges + b.edgesAhead
	if m.lookup.Due > 0 {
		m.recordAdmission(r, due, fetched, b.Edges, mostUsed)
		m.recordCommit(r, due, fetched[len(fetched)-1])
	}
	m.recordResult(r, fetched, mostUsed)
	r.Check(f.header(), m.conclude)
}

// dueList is the buffer of due.glsl.
type dueList struct {
	planes *engine.Tensor[uint32]
	misses int
}

func (d dueList) sums() *engine.Tensor[uint32]    { return d.planes.Index(0).Slice(0, d.misses+1) }
func (d dueList) sources() *engine.Tensor[uint32] { return d.planes.Index(1).Slice(0, d.misses) }
func (d dueList) places() *engine.Tensor[uint32]  { return d.planes.Index(2).Slice(0, d.misses+1) }

// recordAdmission copies the due keys' edges to the store if they fit. The store then holds from leastUsed
// to mostUsed edges, depending on the replaces that are still under way.
func (m merge) recordAdmission(r *engine.Recorder, due dueList, fetched []column, leastUsed, mostUsed int) {
	c := m.cache
	array.Scan(r, due.sums(), due.sums().Slice(0, due.misses))
	params := struct{ Misses, DuePlane, Capacity int }{due.misses, planeWords(due.misses), c.opts.Capacity}
	r.Dispatch(op.Kernel("graphcache/admit", 0), engine.Grid{due.misses + 1}, params, m.findings.words, c.usedEdges, due.planes)
	r.Copy(c.usedEdges, m.findings.word(wordEdgesAfter))

	s := segments{due.places(), due.sources(), min(m.fetchedEdges, c.opts.Capacity-leastUsed)}
	for i, e := range c.layout.stored() {
		s.recordCopy(r, e, c.store[i].between(leastUsed, mostUsed+m.fetchedEdges), source{column: fetched[i]})
	}
}

// recordCommit enters the admitted keys in the table.
func (m merge) recordCommit(r *engine.Recorder, due dueList, positions column) {
	t := m.cache.table
	if !t.layout.positions || len(positions) == 0 {
		positions = column{{m.missing, 0, m.fetchedEdges}} // bound, and not read
	}
	type params struct {
		Misses                            int
		Shard                             shardParams
		DuePlane, WindowFirst, WindowLast int
	}
	for _, w := range positions {
		last := w.first + w.count
		if last < m.fetchedEdges {
			last--
		}
		for i, shard := range t.shards.tensors {
			r.Dispatch(t.kernel("graphcache/commit", 128), engine.Grid{due.misses},
				params{due.misses, t.shard(i), planeWords(due.misses), w.first, last}, m.missing, shard, w.tensor, due.planes)
		}
	}
}

// recordResult gathers every key's edges, from the first mostUsed of the store and from those fetched.
func (m merge) recordResult(r *engine.Recorder, fetched []column, mostUsed int) {
	c, f, total := m.cache, m.findings, m.hitEdges+m.fetchedEdges
	offsets := engine.Reinterpret[uint32](m.result.Offsets)
	if c.layout.wideOffsets() {
		narrow := array.Scan(r, nil, f.degrees())
		r.Dispatch(op.Kernel("graphcache/widen", 0), engine.Grid{f.keys + 1}, f.keys+1, offsets, narrow)
		offsets = narrow
	} else {
		array.Scan(r, offsets, f.degrees())
	}

	s := segments{offsets, f.addresses(), total}
	for i, e := range c.layout.edges {
		dst := splitColumn(r, e, m.result.Edges[i], total)
		s.recordCopy(r, e, dst, source{column: fetched[i]})
		switch {
		case m.hitEdges == 0:
		case i < len(c.store):
			s.recordCopy(r, e, dst, source{column: c.store[i].between(0, mostUsed), base: storedBase})
		default:
			s.recordCopy(r, e, dst, source{column{{f.firstPositions(), 0, c.opts.Capacity}}, storedBase, true})
		}
	}
}

// conclude is called by the replace's job as it ends.
func (m merge) conclude(words []uint32) error {
	h, due := header(words), m.lookup.Due
	place, bad := h.fault()
	m.cache.ledger.update(func(b *books) {
		b.edgesAhead -= m.fetchedEdges
		switch {
		case bad || due == 0:
		case h[wordAdmitted] != 0:
			b.Vertices, b.Edges = b.Vertices+due, int(h[wordEdgesAfter])
		default:
			b.Refusals, b.Refused = b.Refusals+1, b.Refused+due
		}
	})
	switch offset, previous := h.int64At(wordFaultValue), h.int64At(wordFaultPrevious); {
	case !bad:
		return nil
	case place == 0 && offset != 0:
		return fmt.Errorf("offset 0 is %d, want 0", offset)
	case offset < previous:
		return fmt.Errorf("offset %d is %d, below the %d before it", place, offset, previous)
	default:
		return fmt.Errorf("offset %d is %d, but the edge arrays have %d elements", place, offset, m.fetchedEdges)
	}
}
