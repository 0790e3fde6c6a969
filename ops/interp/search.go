package interp

import (
	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/ops/internal/op"
)

// Method is a way to search the centres. The zero value picks the faster for the sizes and the device.
type Method string

// The methods, which give the same bytes.
const (
	// Exhaustive measures every point against every centre. It needs no scratch, and takes at most 32,768 centres.
	Exhaustive Method = "exhaustive"
	// Tree sorts the centres into nested cells on the device, in every run, and visits only the cells near a point.
	Tree Method = "tree"
)

// maxExhaustive keeps a thread's loops well under the 65,535 iterations that old lavapipe allows.
const maxExhaustive = 1 << 15

// Search finds each point's three nearest centres, exactly. points is (B, R, N) and centres is (B, R', M):
// rows 0 to 2 are x, y and z, and any further rows are ignored. It returns dst, with scratch for a nil field.
//
// Centres are ranked by the squared distance d in float32, and ties go to the lower index. One at a NaN or
// infinite d is never taken. A slot that no centre fills has index 0 and an infinite d. The weights are 1/d, with d
// clamped to [1e-10, 1e10], scaled to sum to 1.
//
// So a point with a NaN or infinite coordinate gets indices 0, 0, 0 and weights of 1/3, and is no error.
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

// treeIsFaster weighs the tree's costs in units of one pair of the exhaustive search.
func treeIsFaster(r *engine.Recorder, s sizes) bool {
	perPoint, perCentre, fixed := 4096.0, 4096.0, 2e9
	if isSoftware(r) {
		fixed = 1e8
	}
	points, centres := float64(s.points), float64(s.centres)
	return float64(s.clouds)*(points*centres-perPoint*points-perCentre*centres) > fixed
}

func searchExhaustively(r *engine.Recorder, dst Neighbours, points, centres *engine.Tensor[float32], s sizes) {
	const (
		groupSize = 128
		pairWork  = 10
		// A GPU wants this many threads before it pays to give each a second point.
		busyGPU = 1 << 17
	)
	info := r.Device().Info()
	perThread := 1
	switch {
	case isSoftware(r):
		perThread = min(4, powerOfTwoFrom(ceilDiv(s.points, groupSize)))
	case s.clouds*s.points >= 2*busyGPU && s.points > groupSize:
		perThread = 2
	}
	work := pairWork * perThread * s.centres
	kernel := op.Kernel("interp/exhaustive_shared", work, groupSize, perThread)
	if isSoftware(r) && info.Features.Has(engine.SubgroupBasic|engine.SubgroupShuffle) {
		kernel = op.Kernel("interp/exhaustive_shuffle", work, groupSize, perThread, min(8, info.SubgroupSize))
	}
	r.Dispatch(kernel, engine.Grid{ceilDiv(s.points, perThread), s.clouds},
		struct{ Points, PointRows, Centres, CentreRows int }{s.points, points.Shape()[1], s.centres, centres.Shape()[1]},
		points, centres, dst.Indices, dst.Weights)
}
