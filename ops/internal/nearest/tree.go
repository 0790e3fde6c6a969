package nearest

import (
	"math/bits"

	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/ops/array"
	"github.com/scoria/scoria/ops/internal/op"
)

// These match tree.glsl, which describes the tree.
const (
	leafSize    = 4
	chunkSize   = 8
	recordWords = 16
	walkWords   = 8
)

// stepLimit is how far one dispatch walks. Old lavapipe ends a thread's loops after 65,535 iterations, and a GPU
// walks to the end.
func (t tree) stepLimit(info engine.Info) int {
	if info.Kind == engine.CPU {
		return 1 << 15
	}
	return max(t.records, 1<<15)
}

// tree has the dimensions of one cloud's tree.
type tree struct {
	padded    int // centres
	depth     int // the leaves' level
	firstLeaf int
	records   int
}

func treeOver(centres int) tree {
	padded := op.CeilDiv(centres, chunkSize) * chunkSize
	depth := bits.Len(uint(padded/leafSize - 1))
	return tree{padded: padded, depth: depth, firstLeaf: 1 << depth, records: 1<<depth + padded/leafSize}
}

func searchTree[T op.Real](r *engine.Recorder, dst Search[T], points, centres *engine.Tensor[T], s sizes) {
	t := treeOver(s.centres)
	records := t.build(r, centres, s)

	const stepWork, stepsPerLevel = 150, 4
	walks := engine.Scratch[uint32](r, s.clouds, s.points, walkWords)
	grid := engine.Grid{s.points, s.clouds}
	kernel := op.NaNKernel("nearest/tree_search", stepWork*stepsPerLevel*t.depth, t.depth/4+1)
	// No walk visits a node twice. Nearly all end in the first dispatch, and cost the others one load.
	stepLimit := t.stepLimit(r.Device().Info())
	for steps := 0; steps < t.records; steps += stepLimit {
		r.Dispatch(kernel, grid, struct {
			Points, PointRows, FirstLeaf, Records, StepLimit, Steps int
		}{s.points, points.Shape()[1], t.firstLeaf, t.records, stepLimit, steps}, points, records, walks)
		kernel.Work = 0
	}
	r.Dispatch(op.Kernel("nearest/tree_finish", 0), grid, struct {
		Points int
		Weigh  bool
	}{s.points, dst.Weigh}, walks, dst.Indices, dst.Values)
}

// build returns the records of every cloud's tree.
func (t tree) build(r *engine.Recorder, centres engine.AnyTensor, s sizes) *engine.Tensor[uint32] {
	rows, eachCentre := centres.Shape()[1], engine.Grid{t.padded, s.clouds}
	keys := engine.Scratch[uint32](r, s.clouds*3*t.padded)
	r.Dispatch(op.Kernel("nearest/tree_keys", 0), eachCentre, struct{ Padded, Centres, Rows int }{t.padded, s.centres, rows}, centres, keys)
	lists := t.sortLists(r, keys, s.clouds)
	for size := leafSize * t.firstLeaf; size > leafSize; size /= 2 {
		lists = t.cutLevel(r, lists, keys, s.clouds, size)
	}

	records := engine.Scratch[uint32](r, s.clouds, t.records, recordWords)
	r.Dispatch(op.Kernel("nearest/tree_leaves", 0), eachCentre,
		struct{ Padded, Centres, Rows, Records int }{t.padded, s.centres, rows, t.records}, centres, lists, records)
	for nodes := t.firstLeaf; nodes > 1; nodes /= 2 {
		r.Dispatch(op.Kernel("nearest/tree_boxes", 0), engine.Grid{nodes, s.clouds},
			struct{ Nodes, FirstLeaf, Records int }{nodes, t.firstLeaf, t.records}, records)
	}
	return records
}

// sortLists lists each cloud's centres along each axis, with equal keys in order of index.
func (t tree) sortLists(r *engine.Recorder, keys *engine.Tensor[uint32], clouds int) *engine.Tensor[uint32] {
	count := keys.Len()
	_, order := array.Sort(r, nil, nil, keys, nil, array.SortOptions{})
	owners, members := engine.Scratch[uint32](r, count), engine.Scratch[uint32](r, count)
	r.Dispatch(op.Kernel("nearest/tree_lists", 0), engine.Grid{count}, struct{ Padded, Count int }{t.padded, count}, order, owners, members)
	_, lists := array.Sort(r, nil, nil, owners, members, array.SortOptions{KeyBits: bits.Len(uint(3*clouds - 1))})
	return lists
}

// cutLevel returns the lists with every node of so many centres cut in two.
func (t tree) cutLevel(r *engine.Recorder, lists, keys *engine.Tensor[uint32], clouds, nodeSize int) *engine.Tensor[uint32] {
	const cutWork = 400
	chunks, params := t.padded/chunkSize, struct{ Padded, NodeSize int }{t.padded, nodeSize}
	marks, counts := engine.Scratch[uint32](r, clouds*3*chunks), engine.Scratch[uint32](r, clouds*3*chunks)
	r.Dispatch(op.Kernel("nearest/tree_cut", cutWork), engine.Grid{chunks, clouds}, params, keys, lists, marks, counts)
	array.Scan(r, counts, counts)
	moved := engine.Scratch[uint32](r, lists.Len())
	r.Dispatch(op.Kernel("nearest/tree_partition", 0), engine.Grid{chunks, 3 * clouds}, params, lists, marks, counts, moved)
	return moved
}
