package fft_test

import (
	"context"
	"fmt"
	"log"

	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/ops/fft"
)

func must(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

// A real signal has a half spectrum.
func ExampleNewPlan() {
	ctx := context.Background()
	dev, err := engine.Open(engine.Options{})
	must(err)
	defer dev.Close()

	plan, err := fft.NewPlan[float32, complex64](ctx, dev, []int{4}, fft.Options{})
	must(err)
	defer plan.Close()

	spectrum, signal := make([]complex64, plan.SpectrumShape()[0]), make([]float32, 4)
	must(plan.RunForward(ctx, spectrum, []float32{1, 2, 3, 4}))
	fmt.Println(real(spectrum[0]), spectrum[1], real(spectrum[2]))

	spectrum[0] = 0 // removes the mean
	must(plan.RunInverse(ctx, signal, spectrum))
	fmt.Println(signal)
	// Output:
	// 10 (-2+2i) -2
	// [-1.5 -0.5 0.5 1.5]
}

// On device tensors a transform is a step of a program. This one drops each row's highest frequency, and the
// host is free while it runs.
func ExamplePlan_Forward() {
	ctx := context.Background()
	dev, err := engine.Open(engine.Options{})
	must(err)
	defer dev.Close()

	rows, err := engine.Upload(ctx, dev, []float32{1, 3, 1, 3, 4, 8, 4, 8}, 2, 4)
	must(err)
	plan, err := fft.NewPlan[float32, complex64](ctx, dev, rows.Shape(), fft.Options{Axes: []int{-1}})
	must(err)
	program, err := dev.Record(func(r *engine.Recorder) {
		spectra := plan.Forward(r, nil, rows)
		r.Zero(spectra.Index(0).Index(2))
		r.Zero(spectra.Index(1).Index(2))
		plan.Inverse(r, rows, spectra)
	})
	must(err)

	job, err := program.Start(ctx)
	must(err)
	must(job.Wait(ctx))
	smoothed, err := rows.Download(ctx)
	must(err)
	fmt.Println(smoothed)
	// Output: [2 2 2 2 6 6 6 6]
}

// The response of the weights ¼ ½ ¼ is cos²(πk/L).
func ExampleFilterRows() {
	ctx := context.Background()
	dev, err := engine.Open(engine.Options{})
	must(err)
	defer dev.Close()

	row, err := engine.Upload(ctx, dev, []float32{4, 4, 8, 8})
	must(err)
	program, err := dev.Record(func(r *engine.Recorder) {
		response := engine.Constant(r, []float32{1, 0.75, 0.25, 0})
		fft.FilterRows(r, row, row, response, fft.FilterOptions{Length: 6, EdgePadding: true})
	})
	must(err)
	must(program.Run(ctx))
	smoothed, err := row.Download(ctx)
	must(err)
	fmt.Printf("%.3f\n", smoothed)
	// Output: [4.000 5.000 7.000 8.000]
}
