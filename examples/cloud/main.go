// Cloud runs the interpolate → attention chain on a coloured point cloud, in one submission, and draws it.
//
//	go run ./examples/cloud -o cloud.png
//
// From the left, the picture shows the cloud, the three maps that its colours are interpolated onto, and the
// attention's output. That has a query for each pixel, which looks through a whirl at the finest map near the
// middle and at the coarser ones further out.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"math"
	"math/rand/v2"

	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/ops/attention"
	"github.com/scoria/scoria/pipeline"
)

const (
	cloudPoints  = 6000
	channels     = 3   // red, green and blue, as one head
	side         = 256 // of the square of queries
	samplePoints = 4   // on each level
)

func main() {
	path := flag.String("o", "cloud.png", "the picture to write")
	flag.Parse()
	if err := run(context.Background(), *path); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, path string) error {
	levels, err := attention.Levels([]int{128, 128, 32, 32, 8, 8}, nil)
	if err != nil {
		return err
	}
	centres, colours := scatter()
	maps, output, err := attend(ctx, centres, colours, levels)
	if err != nil {
		return err
	}

	sheet := newSheet(len(levels) + 2)
	sheet.drawCloud(0, centres, colours)
	for i, l := range levels {
		sheet.drawMap(1+i, maps[channels*l.Start:], l.Rows, l.Cols)
	}
	sheet.drawMap(1+len(levels), output, side, side)
	return sheet.save(path)
}

// attend returns the maps, as [cells, channels], and the output, as [side, side, channels].
func attend(ctx context.Context, centres, colours []float32, levels []attention.Level) (maps, output []float32, err error) {
	dev, err := engine.Open(engine.Options{})
	if err != nil {
		return nil, nil, err
	}
	defer dev.Close()

	last := levels[len(levels)-1]
	value, err := engine.Alloc[float32](dev, 1, last.Start+last.Rows*last.Cols, 1, channels)
	if err != nil {
		return nil, nil, err
	}
	attended, err := engine.Alloc[float32](dev, 1, side*side, channels)
	if err != nil {
		return nil, nil, err
	}
	locations, weights := whirl(len(levels))
	program, err := dev.Record(func(r *engine.Recorder) {
		pipeline.CloudAttention{
			Centres:   engine.Constant(r, centres, 1, 3, cloudPoints),
			Features:  engine.Constant(r, colours, 1, channels, cloudPoints),
			Locations: engine.Constant(r, locations, 1, side*side, 1, len(levels), samplePoints, 2),
			Weights:   engine.Constant(r, weights, 1, side*side, 1, len(levels), samplePoints),
			Levels:    levels,
		}.Forward(r, attended, pipeline.CloudMaps{Value: value})
	})
	if err != nil {
		return nil, nil, err
	}
	if err := program.Run(ctx); err != nil {
		return nil, nil, err
	}
	fmt.Printf("%d points and %d queries took %d submission on %s\n", cloudPoints, side*side, program.Submissions(), dev.Info().Name)

	if maps, err = value.Download(ctx); err != nil {
		return nil, nil, err
	}
	output, err = attended.Download(ctx)
	return maps, output, err
}

// scatter returns random points in the unit square, as [3, points], and their colours, as [channels, points]:
// a colour wheel cut by dark spokes.
func scatter() (centres, colours []float32) {
	random := rand.New(rand.NewPCG(1, 2))
	centres, colours = make([]float32, 3*cloudPoints), make([]float32, channels*cloudPoints)
	for i := range cloudPoints {
		x, y := random.Float64(), random.Float64()
		centres[i], centres[cloudPoints+i] = float32(x), float32(y)
		angle, brightness := math.Atan2(y-0.5, x-0.5), 1.0
		if math.Sin(8*angle) > 0.5 {
			brightness = 0.25
		}
		for c := range channels {
			colours[c*cloudPoints+i] = float32(brightness * (0.55 + 0.45*math.Cos(angle-2*math.Pi*float64(c)/channels)))
		}
	}
	return centres, colours
}

// whirl returns the sampling locations and weights that a network would predict.
func whirl(levels int) (locations, weights []float32) {
	for query := range side * side {
		x, y := (float64(query%side)+0.5)/side-0.5, (float64(query/side)+0.5)/side-0.5
		radius := math.Hypot(x, y)
		depth := min(max(6*radius-2, 0), float64(levels-1)) // the level to look at, with a fraction
		for level := range levels {
			for point := range samplePoints {
				sin, cos := math.Sincos(3*math.Exp(-5*radius) + 0.02*float64(point))
				locations = append(locations, float32(0.5+cos*x-sin*y), float32(0.5+sin*x+cos*y))
				weights = append(weights, float32(max(0, 1-math.Abs(depth-float64(level)))/samplePoints))
			}
		}
	}
	return locations, weights
}
