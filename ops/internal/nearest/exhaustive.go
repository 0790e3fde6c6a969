package nearest

import (
	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/ops/internal/op"
)

// MaxExhaustive bounds one thread's work, which no submission can be cut within. Old lavapipe allows 65,535 iterations.
const MaxExhaustive = 1 << 15

func searchExhaustively[T op.Real](r *engine.Recorder, dst Search[T], points, centres *engine.Tensor[T], s sizes) {
	const (
		groupSize = 128
		pairWork  = 10
		busyGPU   = 1 << 17 // the threads that a large GPU needs before it pays to give each a second point
	)
	info := r.Device().Info()
	perThread := 1
	switch {
	case op.IsSoftware(r):
		perThread = min(4, op.CeilPowerOfTwo(op.CeilDiv(s.points, groupSize)))
	case s.clouds*s.points >= 2*busyGPU && s.points > groupSize:
		perThread = 2
	}
	work := pairWork * perThread * s.centres
	kernel := op.NaNKernel("nearest/exhaustive_shared", work, groupSize, perThread)
	if op.IsSoftware(r) && info.Features.Has(engine.SubgroupBasic|engine.SubgroupShuffle) {
		kernel = op.NaNKernel("nearest/exhaustive_shuffle", work, groupSize, perThread, min(8, info.SubgroupSize))
	}
	r.Dispatch(kernel, engine.Grid{op.CeilDiv(s.points, perThread), s.clouds},
		struct {
			Points, PointRows, Centres, CentreRows int
			Weigh                                  bool
		}{s.points, points.Shape()[1], s.centres, centres.Shape()[1], dst.Weigh},
		points, centres, dst.Indices, dst.Values)
}

// searchFloat64 takes the centres a range at a time, so it has no limit of its own.
func searchFloat64[T op.Real](r *engine.Recorder, dst Search[T], points, centres *engine.Tensor[T], s sizes) {
	const (
		rangeSize = 1 << 13
		pairWork  = 300 // a GPU may take 32 times as long for float64
	)
	for from := 0; from < s.centres; from += rangeSize {
		to := min(from+rangeSize, s.centres)
		r.Dispatch(op.Kernel("nearest/exhaustive64", pairWork*(to-from)), engine.Grid{s.points, s.clouds},
			struct {
				Points, PointRows, Centres, CentreRows, From, To int
				Weigh                                            bool
			}{s.points, points.Shape()[1], s.centres, centres.Shape()[1], from, to, dst.Weigh && to == s.centres},
			points, centres, dst.Indices, dst.Values)
	}
}
