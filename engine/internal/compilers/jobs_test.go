//go:build compilers

package compilers

import (
	"context"
	"fmt"
	"strings"

	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/internal/catalog"
	"github.com/scoria/scoria/ops/array"
	"github.com/scoria/scoria/ops/attention"
	"github.com/scoria/scoria/ops/fft"
	"github.com/scoria/scoria/ops/points"
	"github.com/scoria/scoria/ops/tomo"
)

// job makes a device compile some kernels. Its results are not looked at, since a shim computes none.
type job struct {
	name string
	run  func(ctx context.Context, dev *engine.Device) error
}

// gpuJobs are the benchmarks' workloads, the sizes and types that users bring beyond those, and the self-checks.
func gpuJobs() []job {
	var jobs []job
	for _, w := range catalog.Workloads(1) {
		if !strings.HasPrefix(w.Name, "graphcache") { // see graphJobs
			jobs = append(jobs, workloadJob(w))
		}
	}
	for _, bins := range []int{640, 2048, 2560, 4096} {
		jobs = append(jobs, scanJob(bins))
	}
	for _, length := range []int{2, 16, 256, 4096, 7681, 8192} {
		jobs = append(jobs, fftJob[complex64, complex64](64, length))
	}
	jobs = append(jobs,
		fftJob[float32, complex64](4096, 1024), fftJob[complex128, complex128](4096, 1024), fftJob[float64, complex128](64, 1000),
		attentionJob[attention.Float16](32), attentionJob[attention.BFloat16](64), attentionJob[float32](30),
		recording("attention in float64", recordAttention64),
		recording("arrays", recordArrayOps), recording("points in 64 bits", recordWidePoints),
		recording("rings of more angles than a group sorts", func(r *engine.Recorder) {
			tomo.RemoveRings(r, nil, engine.Scratch[float32](r, 20001, 512), tomo.RingOptions{})
		}),
	)
	return append(jobs, checkJobs()...)
}

// narrowLimits bring out the kernels for a tensor past the largest binding, and for a device with few bindings.
var narrowLimits = engine.Limits{BindingBytes: 1 << 20, Bindings: 4}

func narrowJobs() []job {
	return []job{
		fftJob[complex64, complex64](1, 1<<18), fftJob[complex128, complex128](1, 1<<18), recording("arrays", recordArrayOps),
	}
}

func checkJobs() []job {
	var jobs []job
	for _, check := range catalog.Checks() {
		jobs = append(jobs, checkJob(check))
	}
	return jobs
}

// graphJobs choose their kernels by what earlier ones found, so only a device that executes reaches them all.
func graphJobs() []job {
	var jobs []job
	for _, w := range catalog.Workloads(1) {
		if w.Name == "graphcache-spread" {
			jobs = append(jobs, workloadJob(w))
		}
	}
	for _, check := range catalog.Checks() {
		if strings.HasPrefix(check.Name, "graph cache") {
			jobs = append(jobs, checkJob(check))
		}
	}
	return jobs
}

func workloadJob(w catalog.Workload) job {
	return job{w.Name, func(ctx context.Context, dev *engine.Device) error {
		c, err := w.Prepare(ctx, dev)
		if err != nil {
			return err
		}
		return c.Run(ctx)
	}}
}

func checkJob(check catalog.Check) job {
	return job{"check: " + check.Name, func(ctx context.Context, dev *engine.Device) error {
		_, err := check.Run(ctx, dev)
		return err
	}}
}

func recording(name string, build func(r *engine.Recorder)) job {
	return job{name, func(ctx context.Context, dev *engine.Device) error {
		program, err := dev.Record(build)
		if err != nil {
			return err
		}
		defer program.Close()
		return program.Run(ctx)
	}}
}

// scanJob has every step of a slab of a raw scan, by both methods.
func scanJob(bins int) job {
	const slices, angles = 4, 1801
	g := tomo.Geometry{Bins: bins, Angles: tomo.HalfTurn(angles), Axis: []float64{0.48 * float64(bins)}}
	for i := range g.Angles {
		g.Angles[i] *= angles / (angles - 1.0) // a repeated end, which needs weights
	}
	return recording(fmt.Sprintf("scan of %d bins", bins), func(r *engine.Recorder) {
		counts := tomo.Sinograms(r, nil, engine.Scratch[uint16](r, angles, slices, bins))
		flats := tomo.MeanFields(r, nil, engine.Scratch[float32](r, slices, 20, bins), tomo.FieldOptions{
			Groups: [][]int{{0, 1, 2, 3, 4, 5, 6, 7, 8, 9}, {10, 11, 12, 13, 14, 15, 16, 17, 18, 19}},
		})
		darks, lost := engine.Scratch[float32](r, slices, bins), engine.Scratch[uint32](r, slices, angles)
		tomo.PatchLost(r, counts, counts, g.Angles, tomo.LostOptions{
			Darks: darks, Lost: lost, Found: engine.Scratch[uint32](r, (angles+31)/32),
		})
		rows := tomo.Correct(r, nil, counts, tomo.CorrectOptions{
			Darks: darks, Flats: flats, FlatPositions: []int{0, angles}, AirBins: 20, Repairs: engine.Scratch[uint32](r, 2),
		})
		rows = tomo.RemoveRings(r, nil, rows, tomo.RingOptions{})
		rows = tomo.Upright(r, nil, rows, tomo.Tilt{Degrees: 0.5, Axis: g.Axis[0], Rows: slices, Bins: bins}, tomo.UprightOptions{})
		tomo.WeighOverlap(r, nil, rows, g, tomo.OverlapOptions{})
		tomo.BlankLost(r, rows, lost)
		tomo.WeighLit(r, rows, rows, g.Angles, lost)
		tomo.WeighAngles(r, rows, rows, g.Angles)
		rows = tomo.Filter(r, nil, rows, tomo.FilterOptions{Padding: tomo.EdgePadding})
		tomo.Backproject(r, nil, rows, g, tomo.BackprojectOptions{Circle: true, AxisShift: engine.Scratch[float32](r, 1)})
		tomo.Backproject(r, nil, rows, g, tomo.BackprojectOptions{Method: tomo.Fourier})
		binned := tomo.Scale(r, nil, tomo.Bin(r, nil, counts, tomo.Binning{Rows: 2, Columns: 2}), 0.5)
		tomo.Quantise[uint16](r, nil, binned, tomo.QuantiseOptions{High: 1})
		tomo.Quantise[uint8](r, nil, binned, tomo.QuantiseOptions{High: 1})
	})
}

func fftJob[S float32 | float64 | complex64 | complex128, C complex64 | complex128](batch, length int) job {
	name := fmt.Sprintf("fft of %d %T", length, *new(S))
	return job{name, func(ctx context.Context, dev *engine.Device) error {
		plan, err := fft.NewPlan[S, C](ctx, dev, []int{batch, length}, fft.Options{Axes: []int{1}})
		if err != nil {
			return err
		}
		defer plan.Close()
		return recording(name, func(r *engine.Recorder) {
			plan.Inverse(r, nil, plan.Forward(r, nil, engine.Scratch[S](r, batch, length)))
		}).run(ctx, dev)
	}}
}

func attentionJob[T attention.Storage](channels int) job {
	const batch, heads, queries, points, pixels = 2, 8, 900, 4, 100*167 + 50*84
	return recording(fmt.Sprintf("attention on %d of %T", channels, *new(T)), func(r *engine.Recorder) {
		levels, err := attention.Levels([]int{100, 167, 50, 84}, nil)
		r.Fail(err)
		like := func(shape ...int) *engine.Tensor[float32] { return engine.Scratch[float32](r, shape...) }
		value := engine.Scratch[T](r, batch, pixels, heads, channels)
		locations := like(batch, queries, heads, len(levels), points, 2)
		weights := like(batch, queries, heads, len(levels), points)
		output := attention.Forward(r, nil, value, locations, weights, levels)
		gradients := attention.Gradients{
			Value: like(value.Shape()...), Locations: like(locations.Shape()...), Weights: like(weights.Shape()...),
		}
		for _, reproducible := range []bool{false, true} {
			opts := attention.Options{Reproducible: reproducible}
			attention.Backward(r, gradients, output, value, locations, weights, levels, opts)
		}
	})
}

func recordWidePoints(r *engine.Recorder) {
	points.Gather(r, nil, engine.Scratch[float32](r, 2, 3, 64), engine.Scratch[int64](r, 2, 8))
	if !r.Device().Info().Features.Has(engine.Float64) {
		return
	}
	for _, n := range []int{1024, 4096, 16384} {
		coords, features := engine.Scratch[float64](r, 2, 3, n), engine.Scratch[float64](r, 2, 64, n)
		centres := points.FurthestPointSample(r, points.Samples[float64]{}, coords, 64)
		points.Grouping(r, nil, features, points.BallQuery(r, nil, centres.Coords, coords, 0.1, 32))
		grid := points.AvgVoxelize(r, nil, features, engine.Scratch[int32](r, 2, 3, n), 8, points.Options{})
		points.TrilinearDevoxelize(r, nil, grid, coords)
		points.ThreeNN(r, points.Nearest[float64]{}, coords.Reshape(2, n, 3), centres.Coords.Reshape(2, -1, 3))
	}
}

func recordAttention64(r *engine.Recorder) {
	if !r.Device().Info().Features.Has(engine.Float64) {
		return
	}
	levels := []attention.Level{{Rows: 50, Cols: 84}}
	like := func(shape ...int) *engine.Tensor[float64] { return engine.Scratch[float64](r, shape...) }
	value, locations, weights := like(2, 50*84, 8, 32), like(2, 900, 8, 1, 4, 2), like(2, 900, 8, 1, 4)
	output := attention.Forward64(r, nil, value, locations, weights, levels)
	attention.Backward64(r, attention.Gradients64{}, output, value, locations, weights, levels)
}

func recordArrayOps(r *engine.Recorder) {
	const n = 1 << 20
	words := func() *engine.Tensor[uint32] { return engine.Scratch[uint32](r, n) }
	array.Fill(r, engine.Scratch[complex64](r, n), 1+2i)
	array.Transpose(r, nil, words().Reshape(1024, -1))
	array.Transpose(r, nil, words().Reshape(2, -1))
	array.Window[uint8](r, nil, engine.Scratch[float32](r, n), 0, 1)
	values := engine.Scratch[float32](r, n)
	array.Sum(r, nil, values)
	for _, count := range []int{4096, 1 << 16} { // in shared memory, and not
		bins := array.Bins{Count: count, Range: array.Range(r, nil, values)}
		array.WindowBy[uint32](r, nil, values, array.Quantiles(r, nil, array.Histogram(r, nil, values, bins), bins, 0, 1))
	}
	array.Partition(r, nil, nil, words(), words(), array.PartitionOptions{})
	array.Sort(r, words(), words(), words(), words(), array.SortOptions{})
}
