package pipeline_test

import (
	"context"
	"fmt"
	"log"

	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/ops/tomo"
	"github.com/scoria/scoria/pipeline"
)

// A point on the axis lights one bin at every angle, and comes back at the middle of the slice.
func ExampleFBP_Run() {
	dev, err := engine.Open(engine.Options{})
	if err != nil {
		log.Fatal(err)
	}
	defer dev.Close()

	const angles, bins, axis = 60, 48, 20
	geometry := tomo.Geometry{Bins: bins, Angles: tomo.HalfTurn(angles), Axis: []float64{axis}, Height: 1, Width: 5}
	fbp, err := pipeline.NewFBP(dev, geometry, pipeline.FBPOptions{})
	if err != nil {
		log.Fatal(err)
	}
	defer fbp.Close()

	sinogram, slice := make([]float32, angles*bins), make([]float32, 5)
	for angle := range angles {
		sinogram[angle*bins+axis] = 1
	}
	if err := fbp.Run(context.Background(), slice, sinogram); err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.2f\n", slice[1:4])
	// Output: [0.08 0.79 0.08]
}

// Reconstruct a stack that is never in memory as a whole.
func ExampleFBP_Stream() {
	dev, err := engine.Open(engine.Options{})
	if err != nil {
		log.Fatal(err)
	}
	defer dev.Close()

	const bins = 48
	fbp, err := pipeline.NewFBP(dev, tomo.Geometry{Bins: bins, Angles: tomo.HalfTurn(60)}, pipeline.FBPOptions{SlabSlices: 4})
	if err != nil {
		log.Fatal(err)
	}
	defer fbp.Close()

	source := func(sinograms []float32, _ int) error {
		clear(sinograms) // read them from a file here
		return nil
	}
	sink := func(slices []float32, first int) error {
		_, err := fmt.Println(len(slices)/(bins*bins), "slices from", first)
		return err
	}
	if err := fbp.Stream(context.Background(), sink, source, 10); err != nil {
		log.Fatal(err)
	}
	// Output:
	// 4 slices from 0
	// 4 slices from 4
	// 2 slices from 8
}
