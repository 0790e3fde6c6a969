package tomo_test

import (
	"context"
	"fmt"
	"log"
	"math"

	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/ops/tomo"
)

// printResult runs some steps, and prints the tensor of that shape which they fill.
func printResult(shape []int, steps func(r *engine.Recorder, dst *engine.Tensor[float32])) {
	ctx := context.Background()
	dev, err := engine.Open(engine.Options{})
	if err != nil {
		log.Fatal(err)
	}
	defer dev.Close()
	dst, _ := engine.Alloc[float32](dev, shape...)
	program, err := dev.Record(func(r *engine.Recorder) { steps(r, dst) })
	if err == nil {
		err = program.Run(ctx)
	}
	if err != nil {
		log.Fatal(err)
	}
	values, _ := dst.Download(ctx)
	fmt.Printf("%.1f\n", values)
}

// Average four flats of three pixels, one of which is hot in the second.
func ExampleMeanFields() {
	printResult([]int{1, 3}, func(r *engine.Recorder, mean *engine.Tensor[float32]) {
		flats := engine.Constant(r, []float32{
			990, 1010, 1000,
			1010, 65535, 1020,
			1000, 990, 980,
			1000, 1000, 1000,
		}, 4, 3)
		tomo.MeanFields(r, mean, flats, tomo.FieldOptions{})
	})
	// Output: [1000.0 1000.0 1000.0]
}

// The second of four projections had no beam. Its neighbours take its weight.
func ExamplePatchLost() {
	printResult([]int{4, 1}, func(r *engine.Recorder, sinogram *engine.Tensor[float32]) {
		counts, angles := engine.Constant(r, []float32{368, 2, 368, 368}, 4, 1), tomo.HalfTurn(4)
		lost := engine.Scratch[uint32](r, 4)
		tomo.PatchLost(r, sinogram, counts, angles, tomo.LostOptions{Lost: lost})
		tomo.Correct(r, sinogram, sinogram, tomo.CorrectOptions{OpenBeam: 1000})
		tomo.WeighLit(r, sinogram, sinogram, angles, lost)
	})
	// Output: [1.5 0.0 1.5 1.0]
}

// With the axis at column 1 of 5, the last two columns have no opposite, and so count double.
// The next steps are Filter, and Backproject with g.Widened().
func ExampleWeighOverlap() {
	g := tomo.Geometry{Bins: 5, Angles: []float64{math.Pi}, Axis: []float64{1}}
	printResult([]int{1, g.Widened().Bins}, func(r *engine.Recorder, wide *engine.Tensor[float32]) {
		tomo.WeighOverlap(r, wide, engine.Constant(r, []float32{1, 1, 1, 1, 1}, 1, 5), g, tomo.OverlapOptions{})
	})
	// Output: [0.0 0.0 0.3 1.0 1.7 2.0 2.0]
}

// A wire along a leaning axis comes to be centred on the middle column in every row.
func ExampleUpright() {
	printResult([]int{3, 1, 3}, func(r *engine.Recorder, upright *engine.Tensor[float32]) {
		projection := engine.Constant(r, []float32{
			0.2, 0.8, 0,
			0, 1, 0,
			0, 0.8, 0.2,
		}, 3, 1, 3)
		tomo.Upright(r, upright, projection, tomo.Tilt{Degrees: 11, Axis: 1, Rows: 3, Bins: 3}, tomo.UprightOptions{})
	})
	// Output: [0.2 0.7 0.2 0.0 1.0 0.0 0.2 0.7 0.2]
}
