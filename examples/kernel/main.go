// Kernel puts a shader of its own between Scoria's filter and backprojection, in one submission.
// The shader weighs each projection by the arc that it stands for, which mends unevenly spaced angles.
package main

//go:generate go run github.com/scoria/scoria/tools/spvgen .

import (
	"context"
	_ "embed"
	"fmt"
	"log"
	"math"

	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/ops/tomo"
)

//go:embed weigh.spv
var weighSPIRV []byte

const angles, bins = 180, 129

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
	geometry, sinogram, weights := unevenScan()
	slices, err := engine.Alloc[float32](dev, 2, bins, bins)
	if err != nil {
		return err
	}

	weigh := engine.Kernel{Name: "weigh", SPIRV: weighSPIRV}
	program, err := dev.Record(func(r *engine.Recorder) {
		rows := tomo.Filter(r, nil, engine.Constant(r, sinogram, angles, bins), tomo.FilterOptions{})
		tomo.Backproject(r, slices.Index(0), rows, geometry, tomo.BackprojectOptions{})
		r.Dispatch(weigh, engine.Grid{bins, angles}, struct{ Bins int }{bins}, rows, engine.Constant(r, weights))
		tomo.Backproject(r, slices.Index(1), rows, geometry, tomo.BackprojectOptions{})
	})
	if err != nil {
		return err
	}
	if err := program.Run(ctx); err != nil {
		return err
	}
	pixels, err := slices.Download(ctx)
	if err != nil {
		return err
	}
	const middle = bins * bins / 2
	fmt.Printf("density 1 comes out as %.2f unweighed and %.2f weighed, in %d submission\n",
		pixels[middle], pixels[bins*bins+middle], program.Submissions())
	return nil
}

// unevenScan views an ellipse of density 1 from angles that crowd around 90 degrees.
func unevenScan() (g tomo.Geometry, sinogram, weights []float32) {
	const wide, high, crowding = 60, 30, 0.6
	g.Bins = bins
	for _, even := range tomo.HalfTurn(angles) {
		angle := even + crowding*math.Sin(2*even)/2
		g.Angles, weights = append(g.Angles, angle), append(weights, float32(1+crowding*math.Cos(2*even)))
		shadow := math.Hypot(wide*math.Cos(angle), high*math.Sin(angle))
		for bin := range bins {
			t := float64(bin-bins/2) / shadow
			sinogram = append(sinogram, float32(2*wide*high/shadow*math.Sqrt(max(0, 1-t*t))))
		}
	}
	return g, sinogram, weights
}
