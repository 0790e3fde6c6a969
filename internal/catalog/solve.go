package catalog

import (
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/internal/reference"
	"github.com/scoria/scoria/internal/reference/phantom"
	"github.com/scoria/scoria/ops/tomo"
)

type solveOptions struct {
	projectionOptions
	Solver      tomo.Algorithm `json:"solver"`
	Iterations  int            `json:"iterations"`
	Nonnegative bool           `json:"nonnegative"`
	TVWeight    float64        `json:"tv_weight"`
	Circle      bool           `json:"circle"`
}

const solveTolerance = 2e-5

func init() {
	register(Op{
		Name: "solve", Public: true,
		Outputs: []Argument{
			slicesArgument,
			{Name: "residual", Dimensions: "1", Optional: true},
			{Name: "tv_weights", Dimensions: "S", Optional: true},
		},
		Inputs:  []Argument{sinogramsArgument, anglesArgument, axisArgument},
		Options: solveOptions{},
		record:  func(r *recording) { r.Fail(prepareSolver(r)) },
		compare: compareSolution,
		checks: []Check{checkOf("tomo solvers", solveTolerance, func() []Call {
			cone := projectionOptions{SourceDistance: 90, Cone: true}
			return []Call{
				{"solve", smallProjection(5, "slices"), solveOptions{Solver: tomo.SIRT, Iterations: 3, Nonnegative: true}},
				{"solve", smallProjection(1, "slices"), solveOptions{Solver: tomo.CGLS, Iterations: 2}},
				{"solve", smallProjection(2, "slices"), solveOptions{Solver: tomo.TV, Iterations: 3, TVWeight: 0.01}},
				{"solve", smallProjection(3, "slices"), solveOptions{projectionOptions: cone, Solver: tomo.TV, Iterations: 3, TVWeight: 0.01}},
			}
		})},
		workloads: func(scale int) []Workload { return []Workload{extra(sirtWorkload(8 * scale))} },
	})
}

type watcherKey struct{}

// WithWatcher returns a context under which a call that iterates tells of each iteration, on the caller's goroutine.
func WithWatcher(ctx context.Context, watch func(tomo.SolverProgress)) context.Context {
	return context.WithValue(ctx, watcherKey{}, watch)
}

// prepareSolver records nothing, since a solver runs programs of its own.
func prepareSolver(r *recording) error {
	opts := optionsOf[solveOptions](r.Call)
	g, err := opts.geometry(r.Call)
	if err != nil {
		return err
	}
	dst, sinograms := r.float("slices"), r.float("sinograms")
	residual, weights := r.float("residual"), r.float("tv_weights")
	problems := product(sinograms.Shape()[:len(sinograms.Shape())-2])
	if opts.Cone {
		problems = 1
	}
	switch {
	case residual != nil && residual.Len() != 1:
		return fmt.Errorf("residual has shape %v, want [1]", residual.Shape())
	case weights != nil && opts.Solver != tomo.TV:
		return fmt.Errorf("tv_weights goes with the solver %s", tomo.TV)
	case weights != nil && weights.Len() != problems:
		return fmt.Errorf("tv_weights has shape %v, want [%d]", weights.Shape(), problems)
	}

	var watch func(tomo.SolverProgress) // of the run that is under way
	solver, err := tomo.NewSolver(r.Device(), g, max(problems, 1), tomo.SolverOptions{
		Algorithm: opts.Solver, Iterations: opts.Iterations, Nonnegative: opts.Nonnegative, TVWeight: opts.TVWeight, Circle: opts.Circle,
		Progress: func(p tomo.SolverProgress) {
			if watch != nil {
				watch(p)
			}
		},
	})
	if err != nil {
		return err
	}
	r.program.owned = append(r.program.owned, solver)
	r.program.afterwards = append(r.program.afterwards, func(ctx context.Context) error {
		watch, _ = ctx.Value(watcherKey{}).(func(tomo.SolverProgress))
		solution, err := solver.RunTensors(ctx, dst, sinograms)
		if err == nil && residual != nil {
			err = residual.Write(ctx, reference.Narrow(solution.Residuals[len(solution.Residuals)-1:]))
		}
		if err == nil && weights != nil {
			err = weights.Write(ctx, reference.Narrow(solution.TVWeights))
		}
		return err
	})
	return nil
}

// problemsOf returns those of a call that has run.
func problemsOf(c Call) (problems []reference.Problem) {
	opts := optionsOf[solveOptions](c)
	p := opts.reference(c)
	if !p.Cone {
		p.Slices, p.Rows = 1, 1
	}
	for data := range slices.Chunk(reference.Widen(c.floats("sinograms")), p.Rows*len(p.Angles)*p.Bins) {
		problems = append(problems, reference.Problem{Projector: p, Data: data, Nonnegative: opts.Nonnegative})
	}
	return problems
}

func compareSolution(c Call) float64 {
	opts := optionsOf[solveOptions](c)
	var want []float64
	for _, p := range problemsOf(c) {
		want = append(want, p.Solve(string(opts.Solver), opts.Iterations, opts.TVWeight)...)
	}
	return reference.RelativeL2(c.floats("slices"), want)
}

// sirtWorkload counts an update for each pixel and angle of both directions. Its time includes the weights' sums,
// which take as long as one more iteration.
func sirtWorkload(count int) Workload {
	const side, angles, iterations = 512, 180, 10
	updates := float64(2 * iterations * count * side * side * angles)
	return Workload{
		Name: "sirt", About: fmt.Sprintf("%d iterations on %d slices of %d², with %d angles", iterations, count, side, angles),
		Amount: updates / 1e9, Unit: "GUPS",
		Bytes: float64(8 * iterations * count * side * (side + angles)), Operations: 4 * updates,
		Tolerance: solveTolerance,
		Prepare: func(_ context.Context, dev *engine.Device) (Case, error) {
			radians, axis := tomo.HalfTurn(angles), float64(side-1)/2
			call := Call{"solve", Arrays{
				"slices": zeros[float32](count, side, side), "residual": zeros[float32](1),
				"sinograms": ArrayOf(slices.Repeat(phantom.Head.Sinogram(radians, side, axis), count), count, angles, side),
				"angles":    ArrayOf(radians, angles), "axis": ArrayOf([]float64{axis}, 1),
			}, solveOptions{Iterations: iterations}}
			c, err := caseOf(dev, call)
			c.RelativeError = func() float64 { return residualError(call) }
			return c, err
		},
	}
}

// residualError judges a call on equal sinograms that is too large to solve again in float64. The slices must be
// equal, and have the residual that was reported, which must be well under the data.
func residualError(c Call) float64 {
	p, got := problemsOf(c)[0], c.floats("slices")
	first := got[:p.Height*p.Width]
	residual := floats.Norm(p.Misfit(reference.Widen(first)), 2) / floats.Norm(p.Data, 2)
	if !(residual < 0.2) {
		return math.Inf(1)
	}
	unequal := reference.RelativeL2(got, slices.Repeat(first, len(got)/len(first)))
	return max(unequal, math.Abs(residual-float64(c.floats("residual")[0])))
}
