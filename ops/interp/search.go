package interp

import (
	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/ops/internal/op"
)

// Method is a way to search the centres. The zero value picks the fastest for the sizes and the device,
// which on a software driver may be a third way, through a grid over the points.
type Method string

// The methods, which give the same bytes.
const (
	// Exhaustive measures every point against every centre. It needs no scratch, and takes at most 32,768 centres.
	Exhaustive Method = "exhaustive"
	// Tree sorts the centres into nested cells on the device, in every run, and visits only the cells near a point.
	Tree Method = "tree"
)

// Search finds each point's three nearest centres, exactly. points is (B, R, N) and centres is (B, R', M):
// rows 0 to 2 are x, y and z, and any further rows are ignored. It returns dst, with scratch for a nil field.
//
// Centres are ranked by the squared distance d in float32, and ties go to the lower index. One at a NaN or
// infinite d is never taken. A slot that no centre fills has index 0 and an infinite d. The weights are 1/d, with d
// clamped to [1e-10, 1e10], scaled to sum to 1.
//
// So a point with a NaN or infinite coordinate gets indices 0, 0, 0 and weights of 1/3, and is no error.
// On a device without [engine.PreserveNaN], all that is said here of NaN and infinity rests on the driver doing
// IEEE arithmetic, which Vulkan does not promise.
func Search(r *engine.Recorder, dst Neighbours, points, centres *engine.Tensor[float32], opts Options) Neighbours {
	dst, _ = search(r, op.Begin(r, "interp.Search"), dst, points, centres, opts.Method)
	return dst
}

func search(r *engine.Recorder, c op.Call, dst Neighbours, points, centres *engine.Tensor[float32], method Method) (Neighbours, sizes) {
	var s sizes
	s.clouds, s.points = checkCoordinates(c, "points", points, op.Any)
	_, s.centres = checkCoordinates(c, "centres", centres, s.clouds)
	s.checkCounts(r, c)
	dst.Indices = op.Output(c, "indices", dst.Indices, s.clouds, 3, s.points)
	dst.Weights = op.Output(c, "weights", dst.Weights, s.clouds, 3, s.points)
	dst.checkApart(c, points, centres)
	c.Apart("indices", dst.Indices, dst.Weights)
	find := chooseMethod(r, c, method, s)
	if c.Failed() || dst.Indices.Len() == 0 {
		return dst, s
	}

	for from, to := range r.Split(s.clouds, 4*walkWords*s.points, 4*recordWords*treeOver(s.centres).records,
		12*s.points, 4*points.Len()/s.clouds, 4*centres.Len()/s.clouds) {
		piece := s
		piece.clouds = to - from
		find(r, dst.slice(from, to), coordinatesOf(points, from, to), coordinatesOf(centres, from, to), piece)
	}
	return dst, s
}

func checkCoordinates(c op.Call, name string, t *engine.Tensor[float32], wantClouds int) (clouds, items int) {
	shape := c.Shape(name, t, wantClouds, op.Any, op.Any)
	if shape[1] < 3 {
		c.Failf("%s has shape %v, want at least 3 rows for x, y and z", name, shape)
	}
	return shape[0], shape[2]
}

// coordinatesOf returns a range of clouds. One that comes alone loses its further rows, which may not fit a binding.
func coordinatesOf(t *engine.Tensor[float32], from, to int) *engine.Tensor[float32] {
	if to-from == 1 {
		return t.Index(from).Slice(0, 3).Reshape(1, 3, -1)
	}
	return t.Slice(from, to)
}

// finder records the search of clouds that can be bound whole.
type finder func(r *engine.Recorder, dst Neighbours, points, centres *engine.Tensor[float32], s sizes)

func chooseMethod(r *engine.Recorder, c op.Call, method Method, s sizes) finder {
	switch method {
	case "":
		if gridIsFaster(r, s) {
			return searchGrid
		}
		if s.centres > maxExhaustive || treeIsFaster(r, s) {
			return searchTree
		}
	case Tree:
		return searchTree
	case Exhaustive:
		if s.centres > maxExhaustive {
			c.Failf("%d centres, at most %d for the method %q", s.centres, maxExhaustive, Exhaustive)
		}
	default:
		c.Failf("method %q, want %q or %q", method, Exhaustive, Tree)
	}
	return searchExhaustively
}

// treeIsFaster weighs the tree's costs in pairs of the exhaustive search. They were measured on lavapipe,
// but for a GPU's fixed cost, which is an estimate for about a hundred small dispatches.
func treeIsFaster(r *engine.Recorder, s sizes) bool {
	const perItem = 2300
	fixed := 2e9
	if isSoftware(r) {
		fixed = 2e7
	}
	points, centres := float64(s.points), float64(s.centres)
	return float64(s.clouds)*(points*centres-perItem*(points+centres)) > fixed
}
