// Package nearest finds each point's three nearest centres, exactly, and sorts points into cells.
//
// Callers check their arguments first.
package nearest

import (
	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/ops/internal/op"
)

// Method is a way to search in float32. All give the same bytes. In float64 every pair is measured.
type Method int

// The methods.
const (
	Fastest Method = iota
	Exhaustive
	Tree
)

// Search has the results of a search, both (clouds, 3, points) and nearest first, and says how to make them.
type Search[T op.Real] struct {
	Indices *engine.Tensor[int32]
	// Values are the squared distances, or with Weigh their inverses, clamped and scaled to sum to 1.
	Values *engine.Tensor[T]
	Weigh  bool
	Method Method
}

// MaxItems is the most points, and the most centres, in a cloud. Each takes at most eight numbers in any buffer that
// has to be bound whole, once their count is rounded up to a power of two.
func MaxItems[T op.Real](r *engine.Recorder) int {
	const deepestTree = 1 << 25 // that tree_search.comp tracks
	return min(op.CeilPowerOfTwo(r.Device().Info().Limits.BindingBytes/(8*op.SizeOf[T]())+1)/2, deepestTree)
}

// sizes are the dimensions of one search.
type sizes struct{ clouds, points, centres int }

// Record searches. points and centres are (clouds, at least 3, count), and there is at least one centre.
func (dst Search[T]) Record(r *engine.Recorder, points, centres *engine.Tensor[T]) {
	if r.Err() != nil || dst.Indices.Len() == 0 {
		return
	}
	s := sizes{points.Shape()[0], points.Shape()[2], centres.Shape()[2]}
	find, size := finderFor[T](r, dst.Method, s), op.SizeOf[T]()
	for from, to := range r.Split(s.clouds, 4*walkWords*s.points, 4*recordWords*treeOver(s.centres).records,
		12*s.points, size*points.Len()/s.clouds, size*centres.Len()/s.clouds) {
		piece := dst
		piece.Indices, piece.Values = dst.Indices.Slice(from, to), dst.Values.Slice(from, to)
		find(r, piece, coordinatesOf(points, from, to), coordinatesOf(centres, from, to), sizes{to - from, s.points, s.centres})
	}
}

// coordinatesOf returns a range of clouds. One that comes alone loses its further rows, which may not fit a binding.
func coordinatesOf[T op.Real](t *engine.Tensor[T], from, to int) *engine.Tensor[T] {
	if to-from == 1 {
		return t.Index(from).Slice(0, 3).Reshape(1, 3, -1)
	}
	return t.Slice(from, to)
}

// finder records the search of clouds that can be bound whole.
type finder[T op.Real] func(r *engine.Recorder, dst Search[T], points, centres *engine.Tensor[T], s sizes)

func finderFor[T op.Real](r *engine.Recorder, method Method, s sizes) finder[T] {
	switch {
	case op.IsFloat64[T]():
		return searchFloat64[T]
	case method == Fastest && gridIsFaster(r, s):
		return searchGrid[T]
	case method == Tree || method == Fastest && (s.centres > MaxExhaustive || treeIsFaster(r, s)):
		return searchTree[T]
	}
	return searchExhaustively[T]
}

// treeIsFaster weighs the tree's costs in pairs of the exhaustive search. They were measured on lavapipe,
// but for a GPU's fixed cost, which is an estimate for about a hundred small dispatches.
func treeIsFaster(r *engine.Recorder, s sizes) bool {
	const perItem = 2300
	fixed := 2e9
	if op.IsSoftware(r) {
		fixed = 2e7
	}
	points, centres := float64(s.points), float64(s.centres)
	return float64(s.clouds)*(points*centres-perItem*(points+centres)) > fixed
}
