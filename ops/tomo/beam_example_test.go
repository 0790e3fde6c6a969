package tomo_test

import (
	"context"
	"fmt"
	"log"
	"math"

	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/ops/tomo"
)

// A ball of density 1 about the axis casts the same shadow at every angle.
func ExampleWeighBeam() {
	const rows, angles, bins, distance, radius = 31, 60, 41, 100.0, 10.0
	g := tomo.Geometry{Bins: bins, Angles: tomo.HalfTurn(angles), Beam: tomo.ConeBeam(distance, rows)}
	for i := range g.Angles {
		g.Angles[i] *= 2
	}
	projections := make([]float32, rows*angles*bins)
	for i := range projections {
		away := math.Hypot(float64(i%bins-bins/2), float64(i/(angles*bins)-rows/2))
		miss := distance * away / math.Hypot(distance, away)
		projections[i] = float32(2 * math.Sqrt(max(radius*radius-miss*miss, 0)))
	}

	dev, err := engine.Open(engine.Options{})
	if err != nil {
		log.Fatal(err)
	}
	defer dev.Close()
	volume, err := engine.Alloc[float32](dev, rows, bins, bins)
	if err != nil {
		log.Panic(err)
	}
	program, err := dev.Record(func(r *engine.Recorder) {
		weighed := tomo.WeighBeam(r, nil, engine.Constant(r, projections, rows, angles, bins), g, tomo.BeamOptions{})
		tomo.Backproject(r, volume, tomo.Filter(r, weighed, weighed, tomo.FilterOptions{}), g, tomo.BackprojectOptions{})
	})
	if err != nil {
		log.Panic(err)
	}
	ctx := context.Background()
	if err := program.Run(ctx); err != nil {
		log.Panic(err)
	}
	voxels, err := volume.Download(ctx)
	fmt.Printf("%.1f %v\n", voxels[len(voxels)/2], err)
	// Output: 1.0 <nil>
}
