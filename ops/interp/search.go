package interp

import (
	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/ops/internal/nearest"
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
	near, _ := search(r, op.Begin(r, "interp.Search"), neighbours[float32](dst), points, centres, opts.Method)
	return Neighbours(near)
}

func search[T op.Real](r *engine.Recorder, c op.Call, dst neighbours[T], points, centres *engine.Tensor[T], method Method) (neighbours[T], sizes) {
	var s sizes
	s.clouds, s.points = checkCoordinates(c, "points", points, op.Any)
	_, s.centres = checkCoordinates(c, "centres", centres, s.clouds)
	s.checkCounts(c, nearest.MaxItems[T](r))
	dst.Indices = op.Output(c, "indices", dst.Indices, s.clouds, 3, s.points)
	dst.Weights = op.Output(c, "weights", dst.Weights, s.clouds, 3, s.points)
	dst.checkApart(c, points, centres)
	c.Apart("indices", dst.Indices, dst.Weights)
	found := nearest.Search[T]{Indices: dst.Indices, Values: dst.Weights, Weigh: true, Method: checkMethod(c, method, s)}
	found.Record(r, points, centres)
	return dst, s
}

func checkCoordinates(c op.Call, name string, t engine.AnyTensor, wantClouds int) (clouds, items int) {
	shape := c.Shape(name, t, wantClouds, op.Any, op.Any)
	if shape[1] < 3 {
		c.Failf("%s has shape %v, want at least 3 rows for x, y and z", name, shape)
	}
	return shape[0], shape[2]
}

func checkMethod(c op.Call, method Method, s sizes) nearest.Method {
	switch method {
	case "":
	case Tree:
		return nearest.Tree
	case Exhaustive:
		if s.centres > nearest.MaxExhaustive {
			c.Failf("%d centres, at most %d for the method %q", s.centres, nearest.MaxExhaustive, Exhaustive)
		}
		return nearest.Exhaustive
	default:
		c.Failf("method %q, want %q or %q", method, Exhaustive, Tree)
	}
	return nearest.Fastest
}
