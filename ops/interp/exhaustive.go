package interp

import (
	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/ops/internal/op"
)

// maxExhaustive bounds one thread's work, which no submission can be cut within. Old lavapipe allows 65,535 iterations.
const maxExhaustive = 1 << 15

func searchExhaustively(r *engine.Recorder, dst Neighbours, points, centres *engine.Tensor[float32], s sizes) {
	const (
		groupSize = 128
		pairWork  = 10
		busyGPU   = 1 << 17 // the threads that a large GPU needs before it pays to give each a second point
	)
	info := r.Device().Info()
	perThread := 1
	switch {
	case isSoftware(r):
		perThread = min(4, op.CeilPowerOfTwo(op.CeilDiv(s.points, groupSize)))
	case s.clouds*s.points >= 2*busyGPU && s.points > groupSize:
		perThread = 2
	}
	work := pairWork * perThread * s.centres
	kernel := op.NaNKernel("interp/exhaustive_shared", work, groupSize, perThread)
	if isSoftware(r) && info.Features.Has(engine.SubgroupBasic|engine.SubgroupShuffle) {
		kernel = op.NaNKernel("interp/exhaustive_shuffle", work, groupSize, perThread, min(8, info.SubgroupSize))
	}
	r.Dispatch(kernel, engine.Grid{op.CeilDiv(s.points, perThread), s.clouds},
		struct{ Points, PointRows, Centres, CentreRows int }{s.points, points.Shape()[1], s.centres, centres.Shape()[1]},
		points, centres, dst.Indices, dst.Weights)
}
