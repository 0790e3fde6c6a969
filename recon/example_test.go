package recon_test

import (
	"context"
	"fmt"
	"log"
	"math"

	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/ops/tomo"
	"github.com/scoria/scoria/recon"
)

// A scan from a file starts with OpenScan in place of NewScan, and usually ends with Save.
func ExamplePlan_Stream() {
	ctx := context.Background()
	dev, err := engine.Open(engine.Options{})
	if err != nil {
		log.Fatal(err)
	}
	defer dev.Close()

	// One detector row sees a rod that absorbs 0.02 in each pixel, on an axis at column 70.
	angles, data := tomo.HalfTurn(180), recon.ScanData{Rows: 1, Bins: 128}
	for range angles {
		for bin := range 128 {
			chord := 2 * math.Sqrt(max(0, 30*30-math.Pow(float64(bin)-70, 2)))
			data.Projections = append(data.Projections, float32(1000*math.Exp(-0.02*chord)))
		}
	}
	scan, err := recon.NewScan(data)
	if err != nil {
		log.Fatal(err)
	}
	plan, err := recon.NewPlan(ctx, dev, scan, recon.Options{Angles: angles})
	if err != nil {
		log.Fatal(err)
	}
	_, err = plan.Stream(ctx, func(slice []float32, _ int) error {
		fmt.Printf("axis %.1f, density %.3f\n", plan.Info().Axis, slice[64*128+64])
		return nil
	}, 0, 1)
	if err != nil {
		log.Fatal(err)
	}
	// Output: axis 70.0, density 0.020
}
