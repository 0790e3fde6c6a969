package pipeline_test

import (
	"context"
	"fmt"
	"log"

	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/ops/attention"
	"github.com/scoria/scoria/pipeline"
)

// A cloud has a point at the centre of each cell of a 1 × 2 map, and one query looks between the two.
func ExampleCloudAttention() {
	ctx := context.Background()
	dev, err := engine.Open(engine.Options{})
	if err != nil {
		log.Fatal(err)
	}
	defer dev.Close()
	tensor := func(data []float32, shape ...int) *engine.Tensor[float32] {
		t, err := engine.Upload(ctx, dev, data, shape...)
		if err != nil {
			log.Panic(err)
		}
		return t
	}

	chain := pipeline.CloudAttention{
		Centres:   tensor([]float32{0.25, 0.75, 0.5, 0.5, 0, 0}, 1, 3, 2),
		Features:  tensor([]float32{10, 30}, 1, 1, 2),
		Locations: tensor([]float32{0.375, 0.5}, 1, 1, 1, 1, 1, 2),
		Weights:   tensor([]float32{1}, 1, 1, 1, 1, 1),
		Levels:    []attention.Level{{Rows: 1, Cols: 2}},
	}
	output, gradOutput := tensor([]float32{0}, 1, 1, 1), tensor([]float32{1}, 1, 1, 1)
	grads := pipeline.CloudGradients{Features: tensor([]float32{0, 0}, 1, 1, 2)}

	program, err := dev.Record(func(r *engine.Recorder) {
		_, maps := chain.Forward(r, output, pipeline.CloudMaps{})
		chain.Backward(r, grads, gradOutput, maps)
	})
	if err != nil {
		log.Panic(err)
	}
	if err := program.Run(ctx); err != nil {
		log.Panic(err)
	}
	for _, t := range []*engine.Tensor[float32]{output, grads.Features} {
		data, err := t.Download(ctx)
		if err != nil {
			log.Panic(err)
		}
		fmt.Printf("%.2f\n", data)
	}
	fmt.Println(program.Submissions(), "submission")
	// Output:
	// [15.00]
	// [0.75 0.25]
	// 1 submission
}
