package tomo_test

import (
	"context"
	"fmt"
	"log"
	"math"
	"math/rand/v2"

	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/ops/tomo"
)

// Reconstruct a disc of density 1, with the filtered rows in scratch memory.
func Example() {
	ctx := context.Background()
	dev, err := engine.Open(engine.Options{})
	if err != nil {
		log.Fatal(err)
	}
	defer dev.Close()

	const angles, bins, radius = 90, 65, 25
	chords := make([]float32, angles*bins)
	for i := range chords {
		offset := float64(i%bins - bins/2)
		chords[i] = float32(2 * math.Sqrt(max(0, radius*radius-offset*offset)))
	}
	sinogram, _ := engine.Upload(ctx, dev, chords, angles, bins)
	slice, _ := engine.Alloc[float32](dev, bins, bins)

	geometry := tomo.Geometry{Bins: bins, Angles: tomo.HalfTurn(angles)}
	program, err := dev.Record(func(r *engine.Recorder) { // a tensor that could not be made fails here too
		rows := tomo.Filter(r, nil, sinogram, tomo.FilterOptions{Window: tomo.Hann})
		tomo.Backproject(r, slice, rows, geometry, tomo.BackprojectOptions{Circle: true})
	})
	if err == nil {
		err = program.Run(ctx)
	}
	if err != nil {
		log.Fatal(err)
	}
	pixels, _ := slice.Download(ctx)
	fmt.Printf("middle %.2f, corner %.2f\n", pixels[len(pixels)/2], pixels[0])
	// Output: middle 1.00, corner 0.00
}

// Make a filter of your own: the ramp, cut off at a quarter of a cycle per bin.
func ExampleResponse() {
	response, err := tomo.Response(4, tomo.RamLak)
	if err != nil {
		log.Fatal(err)
	}
	clear(response[len(response)/2+1:])
	opts := tomo.FilterOptions{Response: response}
	fmt.Printf("%.3f\n", opts.Response)
	// Output: [0.025 0.123 0.250 0.000 0.000]
}

// Turn counts into line integrals. One pixel is dead, and the third column is a stripe.
func ExampleCorrect() {
	ctx := context.Background()
	dev, err := engine.Open(engine.Options{})
	if err != nil {
		log.Fatal(err)
	}
	defer dev.Close()

	sinogram, _ := engine.Upload(ctx, dev, []float32{
		368, 368, 300, 368, 0,
		135, 135, 110, 135, 135,
	}, 2, 5)
	program, err := dev.Record(func(r *engine.Recorder) {
		tomo.Correct(r, sinogram, sinogram, tomo.CorrectOptions{OpenBeam: 1000})
		tomo.RemoveRings(r, sinogram, sinogram, tomo.RingOptions{Window: 5})
		tomo.WeighAngles(r, sinogram, sinogram, tomo.HalfTurn(2)) // even steps keep their weight
	})
	if err == nil {
		err = program.Run(ctx)
	}
	if err != nil {
		log.Fatal(err)
	}
	integrals, _ := sinogram.Download(ctx)
	fmt.Printf("%.1f\n", integrals)
	// Output: [1.0 1.0 1.0 1.0 1.0 2.0 2.0 2.0 2.0 2.0]
}

func ExampleDivideByMonitor() {
	ctx := context.Background()
	dev, err := engine.Open(engine.Options{})
	if err != nil {
		log.Fatal(err)
	}
	defer dev.Close()

	// The beam fell to half its strength between two frames, which have a dark level of 100.
	counts, _ := engine.Upload(ctx, dev, []float32{900, 500, 500, 300}, 2, 2)
	program, err := dev.Record(func(r *engine.Recorder) {
		tomo.DivideByMonitor(r, counts, counts, engine.Constant(r, []float32{100, 100}), []float64{1, 0.5})
	})
	if err == nil {
		err = program.Run(ctx)
	}
	if err != nil {
		log.Fatal(err)
	}
	even, _ := counts.Download(ctx)
	fmt.Println(even)
	// Output: [900 500 900 500]
}

// Mend a sinogram that has a zinger and a stuck column, and see that nothing is left.
func ExampleCountFlaws() {
	ctx := context.Background()
	dev, err := engine.Open(engine.Options{})
	if err != nil {
		log.Fatal(err)
	}
	defer dev.Close()

	const angles, bins = 100, 40
	random, integrals := rand.New(rand.NewPCG(1, 2)), make([]float32, angles*bins)
	for i := range integrals {
		integrals[i] = 0.5 + 0.01*random.Float32()
		if i%bins == 7 {
			integrals[i] = 0.2
		}
	}
	integrals[50*bins+20] = -0.3
	sinogram, _ := engine.Upload(ctx, dev, integrals, angles, bins)

	report := func(f tomo.Flaws) { fmt.Println(f.Zingers, "zingers,", f.BadColumns, "bad columns") }
	program, err := dev.Record(func(r *engine.Recorder) {
		tomo.CountFlaws(r, sinogram, tomo.FlawOptions{}, report)
		cleaned := tomo.RemoveZingers(r, nil, sinogram, tomo.ZingerOptions{})
		tomo.RemoveRings(r, cleaned, cleaned, tomo.RingOptions{Method: tomo.BadColumns})
		tomo.CountFlaws(r, cleaned, tomo.FlawOptions{}, report)
	})
	if err == nil {
		err = program.Run(ctx)
	}
	if err != nil {
		log.Fatal(err)
	}
	// Output:
	// 1 zingers, 1 bad columns
	// 0 zingers, 0 bad columns
}

// Retrieve the phase across an edge, whose bright and dark fringes become a slope.
func ExampleRetrievePhase() {
	ctx := context.Background()
	dev, err := engine.Open(engine.Options{})
	if err != nil {
		log.Fatal(err)
	}
	defer dev.Close()

	sinogram, _ := engine.Upload(ctx, dev, []float32{0, 0, -0.16, 0.3, 0.1, 0.1}, 1, 6)
	material := tomo.Paganin{DeltaOverBeta: 100, Energy: 25, Distance: 20e-3, PixelSize: 2e-6}
	program, err := dev.Record(func(r *engine.Recorder) {
		tomo.RetrievePhase(r, sinogram, sinogram, material, tomo.PhaseOptions{})
	})
	if err == nil {
		err = program.Run(ctx)
	}
	if err != nil {
		log.Fatal(err)
	}
	integrals, _ := sinogram.Download(ctx)
	fmt.Printf("%.2f, and %d rows matter\n", integrals, material.Reach())
	// Output: [0.00 -0.00 0.01 0.08 0.10 0.10], and 48 rows matter
}
