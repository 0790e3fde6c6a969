package pipeline_test

import (
	"context"
	"fmt"
	"log"

	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/pipeline"
)

func ExampleCloudGrouping() {
	ctx := context.Background()
	dev, err := engine.Open(engine.Options{})
	if err != nil {
		log.Panic(err)
	}
	defer dev.Close()

	// Four points along x, in two pairs.
	coords, _ := engine.Upload(ctx, dev, []float32{0, 1, 8, 9, 0, 0, 0, 0, 0, 0, 0, 0}, 1, 3, 4)
	neighbours, _ := engine.Alloc[int32](dev, 1, 2, 3)
	chain := pipeline.CloudGrouping{Coords: coords, Centres: 2, Radius: 2, Neighbours: 3}
	program, err := dev.Record(func(r *engine.Recorder) { chain.Forward(r, pipeline.CloudGroups{Neighbours: neighbours}) })
	if err == nil {
		err = program.Run(ctx)
	}
	if err != nil {
		log.Panic(err)
	}
	fmt.Println(neighbours.Download(ctx))
	// Output: [0 1 0 2 3 2] <nil>
}
