package catalog

import (
	"context"
	"math"
	"slices"

	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/internal/reference"
	"github.com/scoria/scoria/shaders"
)

// Each thread of bench/arithmetic scales several chains of numbers by a factor, so many steps in each round.
const arithmeticChains, arithmeticSteps, arithmeticRounds, arithmeticFactor = 12, 16, 64, 0.999

// These ops test the engine itself, and measure what bounds the others. Their device times are the ones to read.
func init() {
	const holeStart, holeEnd = 1001, 9002
	const multiplyAdds = arithmeticChains * arithmeticSteps * arithmeticRounds
	compareCopy := func(c Call) float64 { return reference.RelativeL2(c.floats("dst"), c.floats("src")) }
	register(step("copy_and_zero", Op{
		record: func(r *recording) {
			r.Copy(r.float("dst"), r.float("src"))
			r.Zero(r.float("dst").Slice(holeStart, holeEnd))
		},
		compare: func(c Call) float64 {
			want := slices.Clone(c.floats("src"))
			clear(want[holeStart:holeEnd])
			return reference.RelativeL2(c.floats("dst"), want)
		},
		checks: []Check{checkOf("transfer", 0, func() []Call {
			const floats = 5_000_011 // more than the staging buffers hold
			return stepCall("copy_and_zero", zeros[float32](floats), uniform(1, floats))
		})},
	}), step("limit-transfer", Op{
		record:    func(r *recording) { r.Copy(r.float("dst"), r.float("src")) },
		compare:   compareCopy,
		workloads: copyWorkload("limit-transfer", "the device's own copy of fft's data"),
	}), step("limit-copy", Op{
		record:    recordCopyByKernel,
		compare:   compareCopy,
		workloads: copyWorkload("limit-copy", "the same copy by a kernel, a word at a time"),
	}), step("limit-arithmetic", Op{
		record: func(r *recording) {
			dst := r.float("dst")
			push := struct {
				Rounds       int
				Factor, Term float32
			}{arithmeticRounds, arithmeticFactor, 0}
			r.Copy(dst, r.float("src"))
			r.Dispatch(limitKernel("bench/arithmetic", multiplyAdds), engine.Grid{dst.Len()}, push, dst)
		},
		compare: func(c Call) float64 {
			want := reference.Widen(c.floats("src"))
			for i, value := range want { // chain k starts at value + k, and the result is their mean
				want[i] = (value + (arithmeticChains-1)/2.0) * math.Pow(arithmeticFactor, arithmeticSteps*arithmeticRounds)
			}
			return reference.RelativeL2(c.floats("dst"), want)
		},
		workloads: func(scale int) []Workload {
			threads := scale << 18
			w := limitWorkload("limit-arithmetic", "multiply-adds in registers", threads)
			w.Operations = 2 * multiplyAdds * float64(threads)
			w.Amount, w.Unit = w.Operations/1e9, "GFLOP/s"
			w.Tolerance = arithmeticSteps * arithmeticRounds * 0x1p-24 // a rounding in each step of a chain
			return []Workload{w}
		},
	}))
}

func limitKernel(name string, work int) engine.Kernel {
	return engine.Kernel{Name: name, SPIRV: shaders.SPIRV(name), Work: work}
}

func recordCopyByKernel(r *recording) {
	const wordsPerThread, block = 16, 1 << 20
	dst, src := r.float("dst").Reshape(-1, block), r.float("src").Reshape(-1, block)
	for from, to := range r.Split(dst.Len()/block, 4*block) {
		threads := engine.Grid{(to - from) * block / wordsPerThread}
		r.Dispatch(limitKernel("bench/copy", 0), threads, nil, dst.Slice(from, to), src.Slice(from, to))
	}
}

func copyWorkload(name, about string) func(scale int) []Workload {
	return func(scale int) []Workload { return []Workload{limitWorkload(name, about, 2*fftPoints*scale)} }
}

// limitWorkload runs the op of the same name on some floats.
func limitWorkload(name, about string, floats int) Workload {
	return extra(Workload{
		Name: name, About: about,
		Amount: 8e-9 * float64(floats), Unit: "GB/s",
		Bytes: 8 * float64(floats),
		Prepare: func(_ context.Context, dev *engine.Device) (Case, error) {
			return caseOf(dev, stepCall(name, zeros[float32](floats), uniform(1, floats))...)
		},
	})
}
