package attention_test

import (
	"context"
	"fmt"
	"log"

	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/ops/attention"
)

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

// One query looks at the middle of a 2 × 2 map, and at its top left pixel.
func ExampleForward() {
	ctx := context.Background()
	dev := must(engine.Open(engine.Options{}))
	defer dev.Close()

	levels := []attention.Level{{Rows: 2, Cols: 2}}
	value := must(engine.Upload(ctx, dev, []float32{10, 20, 30, 40}, 1, 4, 1, 1))
	locations := must(engine.Upload(ctx, dev, []float32{0.5, 0.5, 0.25, 0.25}, 1, 1, 1, 1, 2, 2))
	weights := must(engine.Upload(ctx, dev, []float32{1, 0.5}, 1, 1, 1, 1, 2))
	output := must(engine.Alloc[float32](dev, 1, 1, 1))

	program := must(dev.Record(func(r *engine.Recorder) {
		attention.Forward(r, output, value, locations, weights, levels)
	}))
	if err := program.Run(ctx); err != nil {
		log.Panic(err)
	}
	fmt.Println(must(output.Download(ctx)))
	// Output: [30]
}

// The value is stored in 16 bits here. The weights' gradient is left nil, and so goes to scratch.
func ExampleBackward() {
	ctx := context.Background()
	dev := must(engine.Open(engine.Options{}))
	defer dev.Close()

	var halves []attention.Float16
	for _, x := range []float32{10, 20, 30, 40} {
		halves = append(halves, attention.ToFloat16(x))
	}
	levels := []attention.Level{{Rows: 2, Cols: 2}}
	value := must(engine.Upload(ctx, dev, halves, 1, 4, 1, 1))
	locations := must(engine.Upload(ctx, dev, []float32{0.375, 0.5}, 1, 1, 1, 1, 1, 2))
	weights := must(engine.Upload(ctx, dev, []float32{1}, 1, 1, 1, 1, 1))
	gradOutput := must(engine.Upload(ctx, dev, []float32{8}, 1, 1, 1))
	grads := attention.Gradients{
		Value:     must(engine.Alloc[float32](dev, value.Shape()...)),
		Locations: must(engine.Alloc[float32](dev, locations.Shape()...)),
	}

	program := must(dev.Record(func(r *engine.Recorder) {
		attention.Backward(r, grads, gradOutput, value, locations, weights, levels, attention.Options{Reproducible: true})
	}))
	if err := program.Run(ctx); err != nil {
		log.Panic(err)
	}
	fmt.Println(must(grads.Value.Download(ctx)), must(grads.Locations.Download(ctx)))
	// Output: [3 1 3 1] [160 320]
}

func ExampleLevels() {
	levels, err := attention.Levels([]int64{100, 167, 50, 84}, nil)
	fmt.Printf("%+v %v\n", levels, err)
	// Output: [{Rows:100 Cols:167 Start:0} {Rows:50 Cols:84 Start:16700}] <nil>
}

func ExampleToFloat16() {
	fmt.Printf("%#x\n", attention.ToFloat16(1.5))
	// Output: 0x3e00
}

func ExampleToBFloat16() {
	fmt.Printf("%#x\n", attention.ToBFloat16(1.5))
	// Output: 0x3fc0
}
