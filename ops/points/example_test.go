package points_test

import (
	"context"
	"fmt"
	"log"

	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/ops/points"
)

// show records some steps on five points along x, with one feature each, and prints what they give.
func show(record func(r *engine.Recorder, coords, features *engine.Tensor[float32]) *engine.Tensor[float32]) {
	ctx := context.Background()
	dev, err := engine.Open(engine.Options{})
	if err != nil {
		log.Panic(err)
	}
	defer dev.Close()

	var result *engine.Tensor[float32]
	program, err := dev.Record(func(r *engine.Recorder) {
		coords := engine.Constant(r, []float32{0, 0.25, 0.5, 0.75, 1, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0}, 1, 3, 5)
		scratch := record(r, coords, engine.Constant(r, []float32{10, 20, 30, 40, 50}, 1, 1, 5))
		result, _ = engine.Alloc[float32](dev, scratch.Len())
		r.Copy(result, scratch)
	})
	if err == nil {
		err = program.Run(ctx)
	}
	if err != nil {
		log.Panic(err)
	}
	fmt.Println(result.Download(ctx))
}

func ExampleFurthestPointSample() {
	show(func(r *engine.Recorder, coords, features *engine.Tensor[float32]) *engine.Tensor[float32] {
		centres := points.FurthestPointSample(r, points.Samples[float32]{}, coords, 3)
		return points.Gather(r, nil, features, centres.Indices)
	})
	// Output: [10 50 30] <nil>
}

func ExampleBallQuery() {
	show(func(r *engine.Recorder, coords, features *engine.Tensor[float32]) *engine.Tensor[float32] {
		centre := engine.Constant(r, []float32{1, 0, 0}, 1, 3, 1)
		neighbours := points.BallQuery(r, nil, centre, coords, 0.6, 4)
		return points.Grouping(r, nil, features, neighbours)
	})
	// Output: [30 40 50 30] <nil>
}

func ExampleAvgVoxelize() {
	show(func(r *engine.Recorder, coords, features *engine.Tensor[float32]) *engine.Tensor[float32] {
		voxels := engine.Constant(r, []int32{0, 0, 1, 1, 1, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0}, 1, 3, 5)
		grid := points.AvgVoxelize(r, nil, features, voxels, 2, points.Options{})
		return points.TrilinearDevoxelize(r, nil, grid, coords)
	})
	// Output: [15 21.25 27.5 33.75 40] <nil>
}

func ExampleThreeNN() {
	show(func(r *engine.Recorder, _, features *engine.Tensor[float32]) *engine.Tensor[float32] {
		source := engine.Constant(r, []float32{0, 0, 0, 1, 0, 0, 2, 0, 0, 3, 0, 0, 4, 0, 0}, 1, 5, 3)
		near := points.ThreeNN(r, points.Nearest[float32]{}, engine.Constant(r, []float32{4, 0, 0}, 1, 1, 3), source)
		return points.ThreeInterpolate(r, nil, features, near.Indices, engine.Constant(r, []float32{0.5, 0.25, 0.25}, 1, 1, 3))
	})
	// Output: [42.5] <nil>
}
