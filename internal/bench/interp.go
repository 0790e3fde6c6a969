package bench

import (
	"context"
	"errors"
	"fmt"
	"math/bits"

	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/internal/reference"
	"github.com/scoria/scoria/ops/interp"
)

func init() { register(interpWorkloads) }

func interpWorkloads(scale int) []Workload {
	clouds := func(batch, points, centres, channels int) reference.Clouds {
		return reference.Clouds{Batch: batch * scale, Points: points, Centres: centres, Channels: channels, PointRows: 3, CentreRows: 3}
	}
	pvcnn := clouds(32, 8192, 1024, 128)
	return append([]Workload{interpolation{Clouds: clouds(1, 65536, 2048, 64)}.workload("interpolate")}, extra(
		interpolation{Clouds: pvcnn}.workload("interpolate-pvcnn"),
		interpolation{Clouds: pvcnn, backward: true}.workload("interpolate-pvcnn-backward"),
		interpolation{Clouds: pvcnn, backward: true, reproducible: true}.workload("interpolate-pvcnn-reproducible"),
		interpolation{Clouds: clouds(1, 131072, 1024, 64)}.workload("interpolate-one-cloud"),
		interpolation{Clouds: clouds(32, 4096, 1024, 64)}.workload("interpolate-many-clouds"),
		interpolation{Clouds: clouds(1, 131072, 131072, 16)}.workload("interpolate-many-centres"),
	)...)
}

// interpolation times the forward op on uniform clouds, or the backward op alone on neighbours found beforehand.
type interpolation struct {
	reference.Clouds
	backward, reproducible bool
}

func (p interpolation) workload(name string) Workload {
	return Workload{
		Name: name, About: fmt.Sprintf("%d × %d points, %d centres, %d channels", p.Batch, p.Points, p.Centres, p.Channels),
		Amount: float64(p.Batch*p.Points) / 1e6, Unit: "Mpoints/s", Prepare: p.prepare,
	}
}

func (p interpolation) prepare(ctx context.Context, dev *engine.Device) (Case, error) {
	from, to := p.Centres, p.Points
	if p.backward {
		from, to = to, from
	}
	points, centres := reference.Uniform(1, p.Batch*3*p.Points), reference.Uniform(2, p.Batch*3*p.Centres)
	input, output := reference.Uniform(3, p.Batch*p.Channels*from), make([]float32, p.Batch*p.Channels*to)

	var err error
	alloc := func(rows, items int) *engine.Tensor[float32] {
		t, failure := engine.Alloc[float32](dev, p.Batch, rows, items)
		err = errors.Join(err, failure)
		return t
	}
	pointTensor, centreTensor := alloc(3, p.Points), alloc(3, p.Centres)
	src, dst := alloc(p.Channels, from), alloc(p.Channels, to)
	near := interp.Neighbours{Indices: engine.Reinterpret[int32](alloc(3, p.Points)).Reshape(p.Batch, 3, -1), Weights: alloc(3, p.Points)}
	if err != nil {
		return Case{}, err
	}
	opts := interp.Options{Reproducible: p.reproducible}
	writeCoordinates := func(ctx context.Context) error {
		return errors.Join(pointTensor.Write(ctx, points), centreTensor.Write(ctx, centres))
	}
	run := func(ctx context.Context, program *engine.Program) error {
		return errors.Join(src.Write(ctx, input), program.Run(ctx), dst.Read(ctx, output))
	}

	if !p.backward {
		forward, err := dev.Record(func(r *engine.Recorder) { interp.Forward(r, dst, near, pointTensor, centreTensor, src, opts) })
		return Case{
			Run:           func(ctx context.Context) error { return errors.Join(writeCoordinates(ctx), run(ctx, forward)) },
			RelativeError: func() float64 { return p.forwardError(output, points, centres, input) },
		}, err
	}
	search, err := dev.Record(func(r *engine.Recorder) { interp.Search(r, near, pointTensor, centreTensor, opts) })
	if err != nil {
		return Case{}, err
	}
	backward, err := dev.Record(func(r *engine.Recorder) { interp.Backward(r, dst, src, near, p.Centres, opts) })
	return Case{
		Run:           func(ctx context.Context) error { return run(ctx, backward) },
		RelativeError: func() float64 { return p.backwardError(output, points, centres, input) },
	}, errors.Join(err, writeCoordinates(ctx), search.Run(ctx))
}

// forwardError checks points spread evenly over all clouds.
func (p interpolation) forwardError(output, points, centres, features []float32) float64 {
	const samples = 256
	sample := p.Clouds
	sample.Points = 1 << bits.Len(uint(samples/p.Batch/2)) // a power of two divides the points evenly
	thin := func(rows []float32) []float32 {
		thinned := make([]float32, len(rows)/p.Points*sample.Points)
		for i := range thinned {
			thinned[i] = rows[i*(p.Points/sample.Points)]
		}
		return thinned
	}
	indices, weights := reference.ThreeNearest(sample, thin(points), centres)
	return reference.RelativeL2(thin(output), reference.Interpolate(sample, features, indices, weights))
}

// backwardError checks the last cloud.
func (p interpolation) backwardError(gradFeatures, points, centres, gradOutput []float32) float64 {
	sample := p.Clouds
	sample.Batch = 1
	last := func(all []float32) []float32 { return all[len(all)/p.Batch*(p.Batch-1):] }
	indices, weights := reference.ThreeNearest(sample, last(points), last(centres))
	return reference.RelativeL2(last(gradFeatures), reference.InterpolateBackward(sample, last(gradOutput), indices, weights))
}
