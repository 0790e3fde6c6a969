package bench

import (
	"context"
	"errors"
	"math"

	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/internal/reference"
	"github.com/scoria/scoria/shaders"
)

func init() { register(limitWorkloads) }

// limitWorkloads measure what bounds the others. Their device times are the ones to read.
func limitWorkloads(scale int) []Workload {
	const wordsPerThread, chains, steps, rounds, factor = 16, 12, 16, 64, 0.999
	floats, threads := 2*fftPoints*scale, 1<<18*scale
	unchanged := func(value float64) float64 { return value }
	return extra(
		limitWorkload("limit-transfer", "the device's own copy of fft's data", 8e-9*float64(floats), "GB/s", floats, unchanged,
			func(r *engine.Recorder, dst, src *engine.Tensor[float32]) { r.Copy(dst, src) }),
		limitWorkload("limit-copy", "the same copy by a kernel, a word at a time", 8e-9*float64(floats), "GB/s", floats, unchanged,
			func(r *engine.Recorder, dst, src *engine.Tensor[float32]) {
				for from, to := range r.Split(floats/(1<<20), 4<<20) {
					r.Dispatch(limitKernel("bench/copy", 0), engine.Grid{(to - from) << 20 / wordsPerThread}, nil,
						dst.Slice(from<<20, to<<20), src.Slice(from<<20, to<<20))
				}
			}),
		limitWorkload("limit-arithmetic", "multiply-adds in registers", 2e-9*chains*steps*rounds*float64(threads), "GFLOP/s", threads,
			func(value float64) float64 { return (value + (chains-1)/2.0) * math.Pow(factor, steps*rounds) },
			func(r *engine.Recorder, dst, src *engine.Tensor[float32]) {
				r.Copy(dst, src)
				r.Dispatch(limitKernel("bench/arithmetic", chains*steps*rounds), engine.Grid{threads}, struct {
					Rounds       int
					Factor, Term float32
				}{rounds, factor, 0}, dst)
			}),
	)
}

func limitKernel(name string, work int) engine.Kernel {
	return engine.Kernel{Name: name, SPIRV: shaders.SPIRV(name), Work: work}
}

// limitWorkload times a step that makes each of some floats into what want does.
func limitWorkload(name, about string, amount float64, unit string, floats int, want func(float64) float64,
	step func(r *engine.Recorder, dst, src *engine.Tensor[float32]),
) Workload {
	prepare := func(_ context.Context, dev *engine.Device) (Case, error) {
		data, result := reference.Uniform(1, floats), make([]float32, floats)
		src, srcErr := engine.Alloc[float32](dev, floats)
		dst, dstErr := engine.Alloc[float32](dev, floats)
		if err := errors.Join(srcErr, dstErr); err != nil {
			return Case{}, err
		}
		program, err := dev.Record(func(r *engine.Recorder) { step(r, dst, src) })
		return Case{
			Run: func(ctx context.Context) error {
				return errors.Join(src.Write(ctx, data), program.Run(ctx), dst.Read(ctx, result))
			},
			RelativeError: func() float64 {
				wanted := reference.Widen(data)
				for i, value := range wanted {
					wanted[i] = want(value)
				}
				return reference.RelativeL2(result, wanted)
			},
		}, err
	}
	return Workload{Name: name, About: about, Amount: amount, Unit: unit, Prepare: prepare}
}
