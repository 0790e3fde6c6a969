package catalog

import (
	"context"
	"fmt"
	"slices"

	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/internal/reference"
	"github.com/scoria/scoria/ops/interp"
)

// InterpolateOptions are the options of interpolate and interpolate_backward.
type InterpolateOptions struct {
	Method       interp.Method `json:"method"`
	ChannelsLast bool          `json:"channels_last"`
	Reproducible bool          `json:"reproducible"`
}

const interpTolerance = 1e-5

func init() {
	register(Op{
		Name: "interpolate", Public: true,
		Outputs: []Argument{
			{Name: "output", Dimensions: "B, C, N", Types: realTypes},
			{Name: "indices", Dimensions: "B, 3, N", Types: []Type{Int32}, Optional: true},
			{Name: "weights", Dimensions: "B, 3, N", Types: realTypes, Optional: true},
		},
		Inputs: []Argument{
			{Name: "points", Dimensions: "B, 3, N", Types: realTypes},
			{Name: "centres", Dimensions: "B, 3, M", Types: realTypes},
			{Name: "features", Dimensions: "B, C, M", Types: realTypes},
		},
		Options: InterpolateOptions{},
		record:  recordInterpolation,
		compare: compareInterpolation,
		checks: []Check{
			interpCheck("interp", InterpolateOptions{}),
			interpCheck("interp exhaustive", InterpolateOptions{Method: interp.Exhaustive}),
			interpCheck("interp tree", InterpolateOptions{Method: interp.Tree, Reproducible: true}),
		},
		workloads: interpWorkloads,
	}, Op{
		Name: "interpolate_backward", Public: true,
		Outputs: []Argument{{Name: "grad_features", Dimensions: "B, C, M", Types: realTypes}},
		Inputs: []Argument{
			{Name: "grad_output", Dimensions: "B, C, N", Types: realTypes},
			{Name: "indices", Dimensions: "B, 3, N", Types: []Type{Int32}},
			{Name: "weights", Dimensions: "B, 3, N", Types: realTypes},
		},
		Options: InterpolateOptions{},
		record:  recordInterpolationBackward,
		compare: func(c Call) float64 {
			indices, weights := Elements[int32](c.Arrays["indices"]), reference.Widen(c.floats("weights"))
			sizes := cloudsOf(c.Arrays["grad_output"], c.Arrays["grad_features"])
			want := reference.InterpolateBackward(sizes, c.floats("grad_output"), indices, weights)
			return reference.RelativeL2(c.floats("grad_features"), want)
		},
	})
}

func recordInterpolation(r *recording) {
	if r.precision("features", "points", "centres", "output", "weights") == Float64 {
		interp.Forward64(r.Recorder, tensor[float64](r, "output"), neighbours64(r),
			tensor[float64](r, "points"), tensor[float64](r, "centres"), tensor[float64](r, "features"), interpOptions(r))
		return
	}
	interp.Forward(r.Recorder, r.float("output"), neighbours(r),
		r.float("points"), r.float("centres"), r.float("features"), interpOptions(r))
}

func recordInterpolationBackward(r *recording) {
	opts, shape := interpOptions(r), r.Arrays["grad_features"].Shape
	centres := shape[2]
	if opts.ChannelsLast {
		centres = shape[1]
	}
	if r.precision("grad_output", "weights", "grad_features") == Float64 {
		interp.Backward64(r.Recorder, tensor[float64](r, "grad_features"), tensor[float64](r, "grad_output"), neighbours64(r), centres, opts)
		return
	}
	interp.Backward(r.Recorder, r.float("grad_features"), r.float("grad_output"), neighbours(r), centres, opts)
}

func neighbours64(r *recording) interp.Neighbours64 {
	return interp.Neighbours64{Indices: tensor[int32](r, "indices"), Weights: tensor[float64](r, "weights")}
}

func neighbours(r *recording) interp.Neighbours {
	return interp.Neighbours{Indices: tensor[int32](r, "indices"), Weights: r.float("weights")}
}

func interpOptions(r *recording) interp.Options {
	opts := optionsOf[InterpolateOptions](r.Call)
	return interp.Options{Method: opts.Method, ChannelsLast: opts.ChannelsLast, Reproducible: opts.Reproducible}
}

// cloudsOf reads the sizes from the features of the points and of the centres.
func cloudsOf(atPoints, atCentres *Array) reference.Clouds {
	return reference.Clouds{
		Batch: atPoints.Shape[0], Channels: atPoints.Shape[1], Points: atPoints.Shape[2], Centres: atCentres.Shape[2],
		PointRows: 3, CentreRows: 3,
	}
}

// compareInterpolation checks points spread evenly over all clouds, as many as a plain search finds quickly.
func compareInterpolation(c Call) float64 {
	const maxDistances = 1 << 25
	all := cloudsOf(c.Arrays["output"], c.Arrays["features"])
	stride := 1 + all.Batch*all.Points*all.Centres/maxDistances
	thin := func(name string) (thinned []float32) {
		for row := range slices.Chunk(c.floats(name), all.Points) {
			for n := 0; n < all.Points; n += stride {
				thinned = append(thinned, row[n])
			}
		}
		return thinned
	}
	sample := all
	sample.Points = (all.Points + stride - 1) / stride
	indices, weights := reference.ThreeNearest(sample, thin("points"), c.floats("centres"))
	worst := reference.RelativeL2(thin("output"), reference.Interpolate(sample, c.floats("features"), indices, weights))
	if c.Arrays["weights"] != nil {
		worst = max(worst, reference.RelativeL2(thin("weights"), weights))
	}
	if c.Arrays["indices"] != nil && stride == 1 {
		worst = max(worst, shareUnequal(Elements[int32](c.Arrays["indices"]), indices))
	}
	return worst
}

// clouds are the sizes of an interpolation on uniform clouds.
type clouds struct{ batch, points, centres, channels int }

func (s clouds) forward(opts InterpolateOptions) Call {
	return Call{"interpolate", Arrays{
		"output":   zeros[float32](s.batch, s.channels, s.points),
		"points":   uniform(1, s.batch, 3, s.points),
		"centres":  uniform(2, s.batch, 3, s.centres),
		"features": uniform(3, s.batch, s.channels, s.centres),
	}, opts}
}

// bothWays returns a forward call that gives its neighbours, and a backward one that takes them.
func (s clouds) bothWays(opts InterpolateOptions) (forward, backward Call) {
	indices, weights := zeros[int32](s.batch, 3, s.points), zeros[float32](s.batch, 3, s.points)
	forward = s.forward(opts)
	forward.Arrays["indices"], forward.Arrays["weights"] = indices, weights
	return forward, Call{"interpolate_backward", Arrays{
		"grad_features": zeros[float32](s.batch, s.channels, s.centres),
		"grad_output":   uniform(4, s.batch, s.channels, s.points),
		"indices":       indices,
		"weights":       weights,
	}, opts}
}

// interpCheck runs both directions. A fifth of the centres are repeats, which tests the rule for ties.
func interpCheck(name string, opts InterpolateOptions) Check {
	return checkOf(name, interpTolerance, func() []Call {
		s := clouds{batch: 2, points: 4101, centres: 605, channels: 19}
		forward, backward := s.bothWays(opts)
		for row := range slices.Chunk(forward.floats("centres"), s.centres) {
			copy(row[:s.centres/5], row[s.centres/2:])
		}
		return []Call{forward, backward}
	})
}

func interpWorkloads(scale int) []Workload {
	pvcnn := clouds{32 * scale, 8192, 1024, 128}
	return []Workload{
		clouds{scale, 65536, 2048, 64}.workload("interpolate"),
		extra(pvcnn.workload("interpolate-pvcnn")),
		extra(pvcnn.backwardWorkload("interpolate-pvcnn-backward", InterpolateOptions{})),
		extra(pvcnn.backwardWorkload("interpolate-pvcnn-reproducible", InterpolateOptions{Reproducible: true})),
		extra(clouds{scale, 131072, 1024, 64}.workload("interpolate-one-cloud")),
		extra(clouds{32 * scale, 4096, 1024, 64}.workload("interpolate-many-clouds")),
		extra(clouds{scale, 131072, 131072, 16}.workload("interpolate-many-centres")),
	}
}

func (s clouds) workload(name string) Workload {
	return Workload{
		Name: name, About: fmt.Sprintf("%d × %d points, %d centres, %d channels", s.batch, s.points, s.centres, s.channels),
		Amount: float64(s.batch*s.points) / 1e6, Unit: "Mpoints/s",
		Bytes:      float64(4 * s.batch * (3 + s.channels) * (s.points + s.centres)),
		Operations: float64(6 * s.batch * s.channels * s.points), // the search is not counted
		Tolerance:  interpTolerance,
		Prepare: func(_ context.Context, dev *engine.Device) (Case, error) {
			return caseOf(dev, s.forward(InterpolateOptions{}))
		},
	}
}

// backwardWorkload times the backward op alone, on neighbours that are already on the device.
func (s clouds) backwardWorkload(name string, opts InterpolateOptions) Workload {
	w := s.workload(name)
	w.Bytes = float64(4 * s.batch * (6*s.points + s.channels*(s.points+s.centres)))
	w.Prepare = func(ctx context.Context, dev *engine.Device) (Case, error) {
		forward, backward := s.bothWays(opts)
		search, err := Record(ctx, dev, forward)
		if err != nil {
			return Case{}, err
		}
		defer search.Close()
		if err := search.Run(ctx, forward); err != nil {
			return Case{}, err
		}
		for _, found := range []*Array{backward.Arrays["indices"], backward.Arrays["weights"]} {
			if found.Device, err = engine.Upload(ctx, dev, found.Data); err != nil {
				return Case{}, err
			}
		}
		return caseOf(dev, backward)
	}
	return w
}
