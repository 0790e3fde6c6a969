package interp_test

import (
	"context"
	"fmt"
	"log"

	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/ops/interp"
)

func must[T any](value T, err error) T {
	if err != nil {
		log.Panic(err)
	}
	return value
}

// run records a program and runs it once.
func run(dev *engine.Device, build func(r *engine.Recorder)) {
	program := must(dev.Record(build))
	defer program.Close()
	if err := program.Run(context.Background()); err != nil {
		log.Panic(err)
	}
}

// onXAxis returns one cloud, as rows of x, y and z.
func onXAxis(dev *engine.Device, x ...float32) *engine.Tensor[float32] {
	rows := make([]float32, 3*len(x))
	copy(rows, x)
	return must(engine.Upload(context.Background(), dev, rows, 1, 3, len(x)))
}

// One point lies on a centre, and one between centres.
func ExampleForward() {
	ctx := context.Background()
	dev := must(engine.Open(engine.Options{}))
	defer dev.Close()

	points, centres := onXAxis(dev, 3, 1), onXAxis(dev, 0, 2, 3, 9)
	features := must(engine.Upload(ctx, dev, []float32{10, 20, 60, 1000}, 1, 1, 4))
	output := must(engine.Alloc[float32](dev, 1, 1, 2))
	run(dev, func(r *engine.Recorder) {
		interp.Forward(r, output, interp.Neighbours{}, points, centres, features, interp.Options{})
	})
	fmt.Printf("%.1f\n", must(output.Download(ctx)))
	// Output: [60.0 20.0]
}

// Centres 0 and 1 tie, so the lower index comes first.
func ExampleSearch() {
	ctx := context.Background()
	dev := must(engine.Open(engine.Options{}))
	defer dev.Close()

	points, centres := onXAxis(dev, 1), onXAxis(dev, 2, 0, 9, 3)
	near := interp.Neighbours{Indices: must(engine.Alloc[int32](dev, 1, 3, 1)), Weights: must(engine.Alloc[float32](dev, 1, 3, 1))}
	run(dev, func(r *engine.Recorder) { interp.Search(r, near, points, centres, interp.Options{}) })
	fmt.Printf("%d %.2f\n", must(near.Indices.Download(ctx)), must(near.Weights.Download(ctx)))
	// Output: [0 1 3] [0.44 0.44 0.11]
}

// One search serves two feature maps, of which one has its channels last.
func ExampleGather() {
	ctx := context.Background()
	dev := must(engine.Open(engine.Options{}))
	defer dev.Close()

	points, centres := onXAxis(dev, 1), onXAxis(dev, 0, 2, 3)
	heights := must(engine.Upload(ctx, dev, []float32{10, 20, 60}, 1, 1, 3))
	colours := must(engine.Upload(ctx, dev, []float32{90, 0, 0, 90, 0, 0, 0, 0, 90}, 1, 3, 3))
	height, colour := must(engine.Alloc[float32](dev, 1, 1, 1)), must(engine.Alloc[float32](dev, 1, 1, 3))
	run(dev, func(r *engine.Recorder) {
		near := interp.Search(r, interp.Neighbours{}, points, centres, interp.Options{})
		interp.Gather(r, height, heights, near, interp.Options{})
		interp.Gather(r, colour, colours, near, interp.Options{ChannelsLast: true})
	})
	fmt.Printf("%.0f %.0f\n", must(height.Download(ctx)), must(colour.Download(ctx)))
	// Output: [20] [80 0 10]
}

// A point's gradient is shared among its three centres by weight.
func ExampleBackward() {
	ctx := context.Background()
	dev := must(engine.Open(engine.Options{}))
	defer dev.Close()

	points, centres := onXAxis(dev, 1), onXAxis(dev, 0, 2, 3, 9)
	gradOutput := must(engine.Upload(ctx, dev, []float32{9}, 1, 1, 1))
	gradFeatures := must(engine.Alloc[float32](dev, 1, 1, 4))
	run(dev, func(r *engine.Recorder) {
		near := interp.Search(r, interp.Neighbours{}, points, centres, interp.Options{})
		interp.Backward(r, gradFeatures, gradOutput, near, 4, interp.Options{Reproducible: true})
	})
	fmt.Printf("%.1f\n", must(gradFeatures.Download(ctx)))
	// Output: [4.0 4.0 1.0 0.0]
}
