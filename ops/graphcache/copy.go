package graphcache

import (
	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/ops/internal/op"
)

// storedBase is the address of the store's first edge: STORED in common.glsl.
const storedBase = 1 << 31

// window is a run of an edge array that fits one binding.
type window struct {
	tensor       engine.AnyTensor
	first, count int
}

// column is one edge array, in windows. The store's are separate tensors, so it may be larger than any one.
type column []window

func allocColumn(h *holdings, e element, edges int) (c column) {
	most := max(1, bindable(h.dev)/4*4/e.size())
	for first := 0; first < edges && h.err == nil; first += most {
		count := min(most, edges-first)
		c = append(c, window{h.alloc(e, count), first, count})
	}
	return c
}

func splitColumn(r *engine.Recorder, e element, t engine.AnyTensor, edges int) (c column) {
	for from, to := range r.Split(edges, e.size()) {
		c = append(c, window{e.view(t, from, to), from, to - from})
	}
	return c
}

// between returns the windows that hold any of the edges [from, to).
func (c column) between(from, to int) (part column) {
	for _, w := range c {
		if max(from, w.first) < min(to, w.first+w.count) {
			part = append(part, w)
		}
	}
	return part
}

// segments describe a copy: destination edges offsets[s] to offsets[s+1] come from addresses[s] onwards.
type segments struct {
	offsets, addresses *engine.Tensor[uint32]
	mostEdges          int // a bound on the last offset less the first, which only the device knows
}

// source is where a copy reads. Its windows start at the address base.
type source struct {
	column  column
	base    int
	countUp bool // see COUNT_UP in copy.comp
}

// recordCopy copies the edges whose addresses lie in src, and leaves the rest of dst as it is.
func (s segments) recordCopy(r *engine.Recorder, e element, dst column, src source) {
	const items = 8
	// A tile of 2,048 edges keeps the longest possible walk, about 45,000 loop steps, within old lavapipe's 65,535.
	group, blocks, lockstep := 8, 32, true
	if r.Device().Info().Variant == engine.Hardware {
		group, blocks, lockstep = 128, 1, false
	}
	kernel := op.Kernel("graphcache/copy", 64*items*blocks, group, blocks, lockstep, e.size(), src.countUp)
	type params struct{ Segments, DstFirst, DstCount, SrcFirst, SrcCount int }
	for _, to := range dst {
		tiles := op.CeilDiv(min(s.mostEdges+3, to.count), group*items*blocks) // the first edge may lie inside a word
		for _, from := range src.column {
			r.Dispatch(kernel, engine.Grid{tiles * group},
				params{s.addresses.Len(), to.first, to.count, src.base + from.first, from.count},
				to.tensor, from.tensor, s.offsets, s.addresses)
		}
	}
}
