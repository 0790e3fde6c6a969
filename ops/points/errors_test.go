package points_test

import (
	"math"
	"testing"

	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/internal/testkit/gputest"
	"github.com/scoria/scoria/ops/points"
)

// wantRefused runs a program on zeros, on each bad value at the last two of its places, and on zeros again.
func wantRefused[T engine.Element](t *testing.T, dev *engine.Device, shape []int, bad map[string]T, build func(*engine.Recorder, *engine.Tensor[T])) {
	t.Helper()
	data := make([]T, product(shape))
	tensor := gputest.Input(t, dev, data, shape...)
	program := gputest.Run(t, dev, func(r *engine.Recorder) { build(r, tensor) })
	for want, value := range bad {
		data[len(data)-2], data[len(data)-1] = value, value
		gputest.Check(t, tensor.Write(t.Context(), data))
		gputest.WantError(t, program.Run(t.Context()), want)
	}
	clear(data)
	gputest.Check(t, tensor.Write(t.Context(), data))
	gputest.Check(t, program.Run(t.Context()))
}

func TestValuesOutOfRangeFailTheRun(t *testing.T) {
	gputest.Each(t, func(t *testing.T, dev *engine.Device) {
		floats := func(shape ...int) *engine.Tensor[float32] { return gputest.Output[float32](t, dev, shape...) }
		atPoints, atCentres, grouped, grid := floats(2, 2, 7), floats(2, 2, 5), floats(2, 2, 5, 3), floats(2, 2, 4, 4, 4)
		weights := floats(2, 7, 3)
		var opts points.Options
		wantRefused(t, dev, []int{2, 5}, map[string]int32{
			"points.Gather: indices[1, 3] is 7, want 0 to 6": 7, "is -1,": -1, "is -2147483648,": math.MinInt32,
		}, func(r *engine.Recorder, indices *engine.Tensor[int32]) {
			points.Gather(r, atCentres, atPoints, indices)
		})
		wantRefused(t, dev, []int{2, 5, 3}, map[string]int64{
			"points.GroupingBackward: indices[1, 4, 1] is 4294967297, want 0 to 6": 1<<32 + 1, "is -1,": -1, "is 7,": 7,
		}, func(r *engine.Recorder, indices *engine.Tensor[int64]) {
			points.GroupingBackward(r, atPoints, grouped, indices, 7, opts)
		})
		wantRefused(t, dev, []int{2, 7, 3}, map[string]int32{"points.ThreeInterpolate: indices[1, 6, 1] is 5, want 0 to 4": 5},
			func(r *engine.Recorder, indices *engine.Tensor[int32]) {
				points.ThreeInterpolate(r, atPoints, atCentres, indices, weights)
			})
		wantRefused(t, dev, []int{2, 3, 7}, map[string]int32{"points.AvgVoxelize: coords[1, 2, 5] is 4, want 0 to 3": 4, "is -9,": -9},
			func(r *engine.Recorder, coords *engine.Tensor[int32]) {
				points.AvgVoxelize(r, grid, atPoints, coords, 4, opts)
			})
		wantRefused(t, dev, []int{2, 3, 7}, map[string]float32{
			"points.TrilinearDevoxelize: coords[1, 2, 5] is 3.0000002, want 0 to 3": math.Nextafter32(3, 4),
			"is -1e-30,": -1e-30, "is NaN,": float32(math.NaN()), "is +Inf,": float32(math.Inf(1)),
		}, func(r *engine.Recorder, coords *engine.Tensor[float32]) {
			points.TrilinearDevoxelize(r, atPoints, grid, coords)
		})

		negativeZero := float32(math.Copysign(0, -1))
		coords := gputest.Input(t, dev, []float32{negativeZero, 0, 3, 3, negativeZero, 0}, 2, 3, 1)
		gputest.Run(t, dev, func(r *engine.Recorder) { points.TrilinearDevoxelize(r, nil, grid, coords) })
	})
}

func TestTheFirstBadIndexIsFoundPastTheBindingLimit(t *testing.T) {
	dev := lavapipe(t, engine.Options{Limits: engine.Limits{BindingBytes: 16 << 10}})
	wantRefused(t, dev, []int{9, 1001}, map[string]int64{"indices[8, 999] is 7,": 7}, func(r *engine.Recorder, indices *engine.Tensor[int64]) {
		points.Gather(r, nil, engine.Scratch[float32](r, 9, 2, 7), indices)
	})
}

func TestBadArguments(t *testing.T) {
	dev := lavapipe(t, engine.Options{Limits: engine.Limits{BindingBytes: 1 << 20}})
	floats := func(shape ...int) *engine.Tensor[float32] { return gputest.Output[float32](t, dev, shape...) }
	integers := func(shape ...int) *engine.Tensor[int32] { return gputest.Output[int32](t, dev, shape...) }
	coords, voxels, triples := floats(2, 3, 7), integers(2, 3, 7), floats(2, 7, 3)
	var opts points.Options

	type build = func(r *engine.Recorder)
	type tensor = *engine.Tensor[float32]
	sample := func(dst, coords tensor, samples int) build {
		return func(r *engine.Recorder) {
			points.FurthestPointSample(r, points.Samples[float32]{Coords: dst}, coords, samples)
		}
	}
	ball := func(centres tensor, radius float64, neighbours int) build {
		return func(r *engine.Recorder) { points.BallQuery(r, nil, centres, coords, radius, neighbours) }
	}
	gather := func(dst, features tensor, indices *engine.Tensor[int32]) build {
		return func(r *engine.Recorder) { points.Gather(r, dst, features, indices) }
	}
	voxelize := func(features tensor, resolution int) build {
		return func(r *engine.Recorder) { points.AvgVoxelize(r, nil, features, voxels, resolution, opts) }
	}
	devoxelize := func(features tensor) build {
		return func(r *engine.Recorder) { points.TrilinearDevoxelize(r, nil, features, coords) }
	}
	three := func(source tensor) build {
		return func(r *engine.Recorder) { points.ThreeNN(r, points.Nearest[float32]{}, triples, source) }
	}
	for want, build := range map[string]build{
		"FurthestPointSample: coords: the tensor is nil":                 sample(nil, nil, 1),
		"FurthestPointSample: coords has shape [2 7 3], want [any 3 any": sample(nil, triples, 1),
		"FurthestPointSample: 1 samples of a cloud of 0 points":          sample(nil, floats(2, 3, 0), 1),
		"FurthestPointSample: -1 samples in a cloud, want 0 to 32768":    sample(nil, coords, -1),
		"FurthestPointSample: 32769 points in a cloud, want 0 to 32768":  sample(nil, floats(1, 3, 32769), 1),
		"FurthestPointSample: dst.Coords overlaps":                       sample(coords, coords, 7),
		"BallQuery: points has shape [2 3 7], want [1 3 any]":            ball(floats(1, 3, 2), 1, 1),
		"BallQuery: a radius of -1, want 0 or more":                      ball(coords, -1, 1),
		"BallQuery: a radius of NaN":                                     ball(coords, math.NaN(), 1),
		"BallQuery: -1 neighbours":                                       ball(coords, 1, -1),
		"Gather: indices: the tensor is nil":                             gather(nil, coords, nil),
		"Gather: indices has shape [2 3 7], want [any any]":              gather(nil, coords, voxels),
		"Gather: features has shape [2 3 7], want [3 any any]":           gather(nil, coords, integers(3, 1)),
		"Gather: indices of shape [2 1] into clouds of 0 points":         gather(nil, floats(2, 3, 0), integers(2, 1)),
		"Gather: dst overlaps":                                           gather(coords, coords, integers(2, 7)),
		"AvgVoxelize: a resolution of 0, want 1 to 50":                   voxelize(coords, 0),
		"AvgVoxelize: a resolution of 51, want 1 to 50":                  voxelize(coords, 51),
		"AvgVoxelize: features has shape [2 7 3], want [2 any 7]":        voxelize(triples, 2),
		"TrilinearDevoxelize: features has shape [2 1 2 2 3]":            devoxelize(floats(2, 1, 2, 2, 3)),
		"TrilinearDevoxelize: features: the tensor is nil":               devoxelize(nil),
		"ThreeNN: source has shape [2 3 7], want [2 any 3]":              three(coords),
		"ThreeNN: 7 targets and 0 sources":                               three(floats(2, 0, 3)),
		"ThreeInterpolate: weights has shape [2 3 7], want [2 7 3]": func(r *engine.Recorder) {
			points.ThreeInterpolate(r, nil, coords, integers(2, 7, 3), coords)
		},
		"GroupingBackward: gradOutput has shape [2 3 7], want [2 any 3 7]": func(r *engine.Recorder) {
			points.GroupingBackward(r, nil, coords, voxels, 7, opts)
		},
	} {
		gputest.WantRecordError(t, dev, build, "points."+want)
	}
}
