package tomo_test

import (
	"context"
	"fmt"
	"log"

	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/ops/tomo"
)

// Two views of a slice sum its columns, and then its rows from the bottom up.
func ExampleProject() {
	g := tomo.Geometry{Bins: 2, Angles: tomo.HalfTurn(2)}
	printResult([]int{2, 2}, func(r *engine.Recorder, sinogram *engine.Tensor[float32]) {
		tomo.Project(r, sinogram, engine.Constant(r, []float32{1, 2, 3, 4}, 2, 2), g)
	})
	// Output: [4.0 6.0 7.0 3.0]
}

func ExampleProjectAdjoint() {
	g := tomo.Geometry{Bins: 2, Angles: tomo.HalfTurn(2)}
	printResult([]int{2, 2}, func(r *engine.Recorder, slice *engine.Tensor[float32]) {
		tomo.ProjectAdjoint(r, slice, engine.Constant(r, []float32{1, 0, 0, 10}, 2, 2), g)
	})
	// Output: [11.0 10.0 1.0 0.0]
}

func ExampleBlankLost() {
	printResult([]int{2, 2}, func(r *engine.Recorder, sinogram *engine.Tensor[float32]) {
		r.Copy(sinogram, engine.Constant(r, []float32{4, 6, 7, 3}))
		tomo.BlankLost(r, sinogram, engine.Constant(r, []uint32{0, 1}))
	})
	// Output: [4.0 6.0 NaN NaN]
}

func ExampleSolver() {
	dev, err := engine.Open(engine.Options{})
	if err != nil {
		log.Fatal(err)
	}
	defer dev.Close()

	g := tomo.Geometry{Bins: 2, Angles: tomo.HalfTurn(2)}
	solver, err := tomo.NewSolver(dev, g, 1, tomo.SolverOptions{Algorithm: tomo.CGLS, Iterations: 2})
	if err != nil {
		log.Print(err)
		return
	}
	defer solver.Close()
	slice := make([]float32, 2*2)
	solution, err := solver.Run(context.Background(), slice, []float32{4, 6, 7, 3})
	fmt.Printf("%.2f, after residuals of %.2f: %v\n", slice, solution.Residuals, err)
	// Output: [1.00 2.00 3.00 4.00], after residuals of [0.15 0.00]: <nil>
}
