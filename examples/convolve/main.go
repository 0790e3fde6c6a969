// Convolve blurs an image in one submission: two FFTs, a multiplication by a shader of its own, and an inverse.
package main

//go:generate go run ../../tools/spvgen .

import (
	"context"
	_ "embed"
	"fmt"
	"log"

	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/ops/fft"
)

//go:embed multiply.spv
var multiply []byte

const height, width = 100, 150

func main() {
	if err := run(context.Background()); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context) error {
	dev, err := engine.Open(engine.Options{})
	if err != nil {
		return err
	}
	defer dev.Close()

	// A flat image with one bright pixel, and weights that spread each pixel over a 2 × 2 square.
	const row, column = 40, 70
	pixels, weights := make([]float32, height*width), make([]float32, height*width)
	for i := range pixels {
		pixels[i] = 1
	}
	pixels[row*width+column] = 9
	weights[0], weights[1], weights[width], weights[width+1] = 0.25, 0.25, 0.25, 0.25

	image, err := engine.Upload(ctx, dev, pixels, height, width)
	if err != nil {
		return err
	}
	plan, err := fft.NewPlan[float32, complex64](ctx, dev, image.Shape(), fft.Options{})
	if err != nil {
		return err
	}
	program, err := dev.Record(func(r *engine.Recorder) {
		spectrum := plan.Forward(r, nil, image)
		response := plan.Forward(r, nil, engine.Constant(r, weights, height, width))
		r.Dispatch(engine.Kernel{Name: "multiply", SPIRV: multiply}, engine.Grid{spectrum.Len()}, spectrum.Len(), spectrum, response)
		plan.Inverse(r, image, spectrum)
	})
	if err != nil {
		return err
	}
	if err := program.Run(ctx); err != nil {
		return err
	}
	if err := image.Read(ctx, pixels); err != nil {
		return err
	}

	fmt.Println("submissions:", program.Submissions())
	for y := row - 1; y < row+3; y++ {
		fmt.Printf("%.3f\n", pixels[y*width+column-1:][:4])
	}
	return nil
}
