package catalog

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/ops/points"
)

// BallOptions are the options of ball_query.
type BallOptions struct {
	Radius float64 `json:"radius"`
}

// SumOptions are the options of the ops that add many points' features into one place.
type SumOptions struct {
	Reproducible bool `json:"reproducible"`
}

func init() {
	reals := func(name, dimensions string) Argument {
		return Argument{Name: name, Dimensions: dimensions, Types: realTypes}
	}
	integers := func(name, dimensions string) Argument {
		return Argument{Name: name, Dimensions: dimensions, Types: []Type{Int32, Int64}}
	}
	found := func(dimensions string) Argument {
		return Argument{Name: "indices", Dimensions: dimensions, Types: []Type{Int32}}
	}
	register(Op{
		Name: "furthest_point_sample", Public: true,
		Outputs: []Argument{
			{Name: "centres", Dimensions: "B, 3, M", Types: realTypes, Optional: true},
			{Name: "indices", Dimensions: "B, M", Types: []Type{Int32}, Optional: true},
		},
		Inputs: []Argument{reals("coords", "B, 3, N")},
		record: recordPoints, compare: compareSamples, checks: sampleChecks(), workloads: sampleWorkloads,
	}, Op{
		Name: "ball_query", Public: true,
		Outputs: []Argument{found("B, M, U")},
		Inputs:  []Argument{reals("centres", "B, 3, M"), reals("points", "B, 3, N")},
		Options: BallOptions{},
		record:  recordPoints, compare: compareBalls, checks: ballChecks(), workloads: ballWorkloads,
	}, Op{
		Name: "three_nn", Public: true,
		Outputs: []Argument{reals("distances", "B, N, 3"), found("B, N, 3")},
		Inputs:  []Argument{reals("target", "B, N, 3"), reals("source", "B, M, 3")},
		record:  recordPoints, compare: compareThreeNN, checks: threeNNChecks(), workloads: threeNNWorkloads,
	})

	for _, m := range []struct {
		pointMap
		from, to string // the dimensions of the features and of the output
		where    []Argument
	}{
		{gatherMap, "B, C, N", "B, C, M", []Argument{integers("indices", "B, M")}},
		{groupingMap, "B, C, N", "B, C, M, U", []Argument{integers("indices", "B, M, U")}},
		{voxelizeMap, "B, C, N", "B, C, R, R, R", []Argument{integers("coords", "B, 3, N")}},
		{devoxelizeMap, "B, C, R, R, R", "B, C, N", []Argument{reals("coords", "B, 3, N")}},
		{threeMap, "B, C, M", "B, C, N", []Argument{integers("indices", "B, N, 3"), reals("weights", "B, N, 3")}},
	} {
		register(Op{
			Name: m.name, Public: true,
			Outputs: []Argument{reals("output", m.to)},
			Inputs:  append([]Argument{reals("features", m.from)}, m.where...),
			Options: SumOptions{},
			record:  recordPoints, compare: m.compare, checks: m.checks(), workloads: m.workloads,
		}, Op{
			Name: m.name + "_backward", Public: true,
			Outputs: []Argument{reals("grad_features", m.from)},
			Inputs:  append([]Argument{reals("grad_output", m.to)}, m.where...),
			Options: SumOptions{},
			record:  recordPoints, compare: m.compare,
		})
	}
}

// recordPoints finds the types of a call's real numbers and of its integers.
func recordPoints(r *recording) {
	op, _ := Find(r.Op)
	var reals []string
	wide := false
	for _, argument := range slices.Concat(op.Inputs, op.Outputs) {
		if array := r.Arrays[argument.Name]; argument.Types[0] == Float32 {
			reals = append(reals, argument.Name)
		} else if array != nil && array.Type == Int64 {
			wide = true
		}
	}
	switch double := r.precision(reals...) == Float64; {
	case double && wide:
		recordPointsOf[float64, int64](r)
	case double:
		recordPointsOf[float64, int32](r)
	case wide:
		recordPointsOf[float32, int64](r)
	default:
		recordPointsOf[float32, int32](r)
	}
}

func recordPointsOf[T points.Float, I points.Integer](r *recording) {
	reals := func(name string) *engine.Tensor[T] { return tensor[T](r, name) }
	integers := func(name string) *engine.Tensor[I] { return tensor[I](r, name) }
	// places is the third dimension of an output: its points, neighbours or resolution.
	places := func(name string) int { return r.Arrays[name].Shape[2] }
	opts := points.Options{Reproducible: optionsOf[SumOptions](r.Call).Reproducible}

	switch rec := r.Recorder; r.Op {
	case "furthest_point_sample":
		dst := points.Samples[T]{Coords: reals("centres"), Indices: tensor[int32](r, "indices")}
		points.FurthestPointSample(rec, dst, reals("coords"), sampleCount(r))
	case "ball_query":
		points.BallQuery(rec, tensor[int32](r, "indices"), reals("centres"), reals("points"), ballRadius(r), places("indices"))
	case "three_nn":
		dst := points.Nearest[T]{Distances: reals("distances"), Indices: tensor[int32](r, "indices")}
		points.ThreeNN(rec, dst, reals("target"), reals("source"))
	case "gather":
		points.Gather(rec, reals("output"), reals("features"), integers("indices"))
	case "gather_backward":
		points.GatherBackward(rec, reals("grad_features"), reals("grad_output"), integers("indices"), places("grad_features"), opts)
	case "grouping":
		points.Grouping(rec, reals("output"), reals("features"), integers("indices"))
	case "grouping_backward":
		points.GroupingBackward(rec, reals("grad_features"), reals("grad_output"), integers("indices"), places("grad_features"), opts)
	case "avg_voxelize":
		points.AvgVoxelize(rec, reals("output"), reals("features"), integers("coords"), places("output"), opts)
	case "avg_voxelize_backward":
		points.AvgVoxelizeBackward(rec, reals("grad_features"), reals("grad_output"), integers("coords"))
	case "trilinear_devoxelize":
		points.TrilinearDevoxelize(rec, reals("output"), reals("features"), reals("coords"))
	case "trilinear_devoxelize_backward":
		points.TrilinearDevoxelizeBackward(rec, reals("grad_features"), reals("grad_output"), reals("coords"), places("grad_features"), opts)
	case "three_interpolate":
		points.ThreeInterpolate(rec, reals("output"), reals("features"), integers("indices"), reals("weights"))
	case "three_interpolate_backward":
		points.ThreeInterpolateBackward(rec, reals("grad_features"), reals("grad_output"), integers("indices"), reals("weights"),
			places("grad_features"), opts)
	}
}

func sampleCount(r *recording) int {
	given := cmp.Or(r.Arrays["indices"], r.Arrays["centres"])
	if given == nil {
		r.Fail(errors.New("furthest_point_sample: centres and indices are both missing, want at least one"))
		return 0
	}
	return given.fromEnd(1)
}

// ballRadius refuses 0, which is also what a forgotten option reads as.
func ballRadius(r *recording) float64 {
	radius := optionsOf[BallOptions](r.Call).Radius
	if radius <= 0 {
		r.Fail(fmt.Errorf("ball_query: option radius is %v or missing, want a number above 0", radius))
	}
	return radius
}
