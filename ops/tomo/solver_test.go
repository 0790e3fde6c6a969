package tomo_test

import (
	"context"
	"errors"
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/internal/reference"
	"github.com/scoria/scoria/internal/testkit/gputest"
	"github.com/scoria/scoria/ops/tomo"
)

// discs returns slices of two discs that move from one to the next, and their sinograms with some noise.
func (c projection) discs(noisiness float32) (volume []float64, sinograms []float32) {
	p := c.reference()
	for i := range p.Slices * p.Height * p.Width {
		x, y := float64(i%p.Width)/float64(p.Width)-0.5, float64(i/p.Width%p.Height)/float64(p.Height)-0.5
		value := 0.0
		if math.Hypot(x, y) < 0.36 {
			value++
		}
		if math.Hypot(x-0.1, y+0.1-0.02*float64(i/p.Width/p.Height)) < 0.13 {
			value++
		}
		volume = append(volume, value)
	}
	sinograms = reference.Narrow(p.Project(volume))
	for i, value := range noise(5, len(sinograms)) {
		sinograms[i] += noisiness * value
	}
	return volume, sinograms
}

// problems cuts sinograms into those that are solved apart.
func (c projection) problems(sinograms []float32, opts tomo.SolverOptions) (problems []reference.Problem) {
	p := c.reference()
	if !p.Cone {
		p.Slices, p.Rows = 1, 1
	}
	for data := range slices.Chunk(reference.Widen(sinograms), p.Rows*len(p.Angles)*p.Bins) {
		problems = append(problems, reference.Problem{Projector: p, Data: data, Radius: opts.Radius, Nonnegative: opts.Nonnegative})
	}
	return problems
}

func (c projection) solve(t *testing.T, dev *engine.Device, sinograms []float32, opts tomo.SolverOptions) ([]float32, tomo.Solution) {
	t.Helper()
	solver, err := tomo.NewSolver(dev, c.g, min(c.slices, 4), opts)
	gputest.Check(t, err)
	defer solver.Close()
	volumeShape, _ := c.shapes()
	volume := make([]float32, elements(volumeShape))
	solution, err := solver.Run(t.Context(), volume, sinograms)
	gputest.Check(t, err)
	return volume, solution
}

func fewViews(beam tomo.Beam, slices int) projection {
	return projection{g: tomo.Geometry{Bins: 29, Angles: awkwardAngles(11), Axis: []float64{13.6}, Height: 23, Width: 26, Beam: beam}, slices: slices}
}

func anyDevice(t *testing.T) *engine.Device {
	return gputest.Open(t, engine.Options{Device: gputest.Drivers[0]})
}

func TestSolversMatchFloat64(t *testing.T) {
	eachAndLowered(t, func(t *testing.T, dev *engine.Device) {
		for _, c := range []projection{fewViews(tomo.Beam{}, 1), fewViews(tomo.FanBeam(60), 9), fewViews(tomo.ConeBeam(40, 5), 0)} {
			_, sinograms := c.discs(2)
			for i := range c.g.Bins + 3 { // a projection and a little more are missing from the first slice
				sinograms[2*c.g.Bins+i] = float32(math.NaN())
			}
			for _, opts := range []tomo.SolverOptions{
				{Algorithm: tomo.SIRT, Iterations: 3, Nonnegative: true},
				{Algorithm: tomo.CGLS, Iterations: 3, Circle: true, Radius: 11.2},
				{Algorithm: tomo.TV, Iterations: 5, Circle: true, Radius: 11.2},
			} {
				got, solution := c.solve(t, dev, sinograms, opts)
				var want, misfits, data []float64
				for i, p := range c.problems(sinograms, opts) {
					var weight float64
					if opts.Algorithm == tomo.TV {
						weight = solution.TVWeights[i]
					}
					x := p.Solve(string(opts.Algorithm), opts.Iterations, weight)
					want, misfits = append(want, x...), append(misfits, p.Misfit(x)...)
					data = append(data, p.Misfit(make([]float64, len(x)))...)
				}
				wantNear(t, string(opts.Algorithm), got, want, 1e-5)
				residual := floats.Norm(misfits, 2) / floats.Norm(data, 2)
				wantNear(t, "residual", reference.Narrow(solution.Residuals[opts.Iterations-1:]), []float64{residual}, 1e-4)
			}
		}
	})
}

// No nearby volume has a lower objective, whatever the method's steps are.
func TestTVFindsTheMinimum(t *testing.T) {
	const weight = 3
	c := fewViews(tomo.Beam{}, 1)
	_, sinograms := c.discs(2)
	got, solution := c.solve(t, anyDevice(t), sinograms, tomo.SolverOptions{Algorithm: tomo.TV, Iterations: 1000, TVWeight: weight})
	p, x := c.problems(sinograms, tomo.SolverOptions{})[0], reference.Widen(got)
	objective := func(x []float64) float64 { return math.Pow(floats.Norm(p.Misfit(x), 2), 2)/2 + weight*p.Variation(x) }
	least := objective(x)
	for _, direction := range [][]float64{x, p.Adjoint(p.Misfit(x)), reference.Widen(noise(1, len(x)))} {
		for _, step := range []float64{-0.02, 0.02} {
			moved := floats.AddScaledTo(make([]float64, len(x)), x, step/floats.Norm(direction, 2), direction)
			if other := objective(moved); other < least {
				t.Errorf("the objective is %v, and %v nearby", least, other)
			}
		}
	}
	if !slices.Equal(solution.TVWeights, []float64{weight}) {
		t.Errorf("weights %v, want %v", solution.TVWeights, weight)
	}
}

func TestDefaultTVWeightSuitsTheNoise(t *testing.T) {
	dev, c := anyDevice(t), projection{g: tomo.Geometry{Bins: 48, Angles: tomo.HalfTurn(12)}, slices: 1}
	for _, noisiness := range []float32{1, 8} {
		truth, sinograms := c.discs(noisiness)
		sirt, _ := c.solve(t, dev, sinograms, tomo.SolverOptions{Nonnegative: true})
		tv, solution := c.solve(t, dev, sinograms, tomo.SolverOptions{Algorithm: tomo.TV, Nonnegative: true})
		bends := 0.0
		for row := range slices.Chunk(reference.Widen(sinograms), c.g.Bins) {
			for i := range len(row) - 2 {
				bends += math.Abs(row[i] - 2*row[i+1] + row[i+2])
			}
		}
		wantNear(t, "the weight", reference.Narrow(solution.TVWeights), []float64{0.4 * math.Sqrt(12) * bends / float64(len(sinograms))}, 1e-5)
		if e, plain := reference.RelativeL2(tv, truth), reference.RelativeL2(sirt, truth); !(e < 0.7*plain) {
			t.Errorf("noise of %v: TV's error is %.3g, and SIRT's %.3g", noisiness, e, plain)
		}
	}
}

// The slices of one batch differ by far more than float32 can square, and one is blank.
func TestSolversKeepSlicesApartAtAnyScale(t *testing.T) {
	dev, c := anyDevice(t), fewViews(tomo.Beam{}, 4)
	_, one := fewViews(tomo.Beam{}, 1).discs(1)
	factors := []float64{1, 1e25, 1e-25, 0}
	var sinograms []float32
	for _, factor := range factors {
		sinograms = append(sinograms, reference.Narrow(floats.ScaleTo(make([]float64, len(one)), factor, reference.Widen(one)))...)
	}
	for _, algorithm := range []tomo.Algorithm{tomo.SIRT, tomo.CGLS, tomo.TV} {
		got, _ := c.solve(t, dev, sinograms, tomo.SolverOptions{Algorithm: algorithm, Iterations: 4})
		area := len(got) / len(factors)
		for i, factor := range factors {
			want := floats.ScaleTo(make([]float64, area), factor, reference.Widen(got[:area]))
			wantNear(t, string(algorithm), got[i*area:][:area], want, 1e-5)
		}
	}
}

func TestCGLSStaysConverged(t *testing.T) {
	c := projection{g: tomo.Geometry{Bins: 8, Angles: tomo.HalfTurn(40)}, slices: 1}
	_, sinograms := c.discs(1)
	opts := tomo.SolverOptions{Algorithm: tomo.CGLS, Iterations: 600}
	got, _ := c.solve(t, anyDevice(t), sinograms, opts)
	wantNear(t, "the least-squares slice", got, c.problems(sinograms, opts)[0].CGLS(100), 1e-3)
}

func TestSolverReportsEachIterationAndStops(t *testing.T) {
	dev, c := anyDevice(t), fewViews(tomo.Beam{}, 1)
	_, sinograms := c.discs(0)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	var heard []tomo.SolverProgress
	stopAt := 3
	solver, err := tomo.NewSolver(dev, c.g, 1, tomo.SolverOptions{Iterations: 37, Progress: func(p tomo.SolverProgress) {
		heard = append(heard, p)
		if p.Iteration == stopAt {
			cancel()
		}
	}})
	gputest.Check(t, err)
	defer solver.Close()
	volumeShape, sinogramsShape := c.shapes()
	dst, src := gputest.Output[float32](t, dev, volumeShape...), gputest.Input(t, dev, sinograms, sinogramsShape...)
	if _, err := solver.RunTensors(ctx, dst, src); !errors.Is(err, context.Canceled) || len(heard) >= 37 {
		t.Fatalf("after %d iterations: %v, want it cancelled", len(heard), err)
	}

	heard, stopAt = nil, 0
	solution, err := solver.RunTensors(t.Context(), dst, src)
	gputest.Check(t, err)
	wantNear(t, "the next run", gputest.Read(t, dst), c.problems(sinograms, tomo.SolverOptions{})[0].SIRT(37), 1e-5)
	if len(heard) != 37 {
		t.Fatalf("heard of %d iterations, want 37", len(heard))
	}
	for i, p := range heard {
		want := tomo.SolverProgress{Slices: 1, Iteration: i + 1, Iterations: 37, Residual: solution.Residuals[i], Done: float64(i+1) / 37}
		if p != want {
			t.Errorf("heard %+v, want %+v", p, want)
		}
	}
}

func TestSolverBytesIsWhatASolverTakes(t *testing.T) {
	dev := anyDevice(t)
	g, opts := tomo.Geometry{Bins: 200, Angles: tomo.HalfTurn(90), Beam: tomo.ConeBeam(500, 20)}, tomo.SolverOptions{Algorithm: tomo.TV}
	want, err := tomo.SolverBytes(dev, g, 0, opts)
	gputest.Check(t, err)
	before := dev.Usage().UsedBytes
	solver, err := tomo.NewSolver(dev, g, 0, opts)
	gputest.Check(t, err)
	if got := dev.Usage().UsedBytes - before; math.Abs(float64(got-want)) > 0.01*float64(want) {
		t.Errorf("it takes %d bytes, want %d", got, want)
	}
	if solver.Close(); dev.Usage().UsedBytes != before {
		t.Errorf("%d bytes are left after Close", dev.Usage().UsedBytes-before)
	}
}

func TestSolverRefusals(t *testing.T) {
	dev, g := anyDevice(t), fewViews(tomo.Beam{}, 1).g
	for want, opts := range map[string]tomo.SolverOptions{
		`"art", want sirt`:     {Algorithm: "art"},
		"-1 iterations":        {Iterations: -1},
		"cgls cannot keep":     {Algorithm: tomo.CGLS, Nonnegative: true},
		"is for the solver tv": {TVWeight: 1},
		"weight of NaN":        {Algorithm: tomo.TV, TVWeight: math.NaN()},
		"radius of -1":         {Radius: -1},
	} {
		_, err := tomo.NewSolver(dev, g, 1, opts)
		gputest.WantError(t, err, want)
	}

	huge := tomo.Geometry{Bins: 8192, Angles: tomo.HalfTurn(1024), Beam: tomo.ConeBeam(20000, 8192)}
	_, err := tomo.NewSolver(dev, huge, 0, tomo.SolverOptions{})
	if gputest.WantError(t, err, "needs 7077889 MiB"); !errors.Is(err, engine.ErrOutOfMemory) {
		t.Errorf("%v, want ErrOutOfMemory", err)
	}

	solver, err := tomo.NewSolver(dev, g, 1, tomo.SolverOptions{})
	gputest.Check(t, err)
	_, err = solver.Run(t.Context(), make([]float32, 23*26), make([]float32, 2*11*29))
	gputest.WantError(t, err, "want 319 and 598")
	_, err = solver.RunTensors(t.Context(), nil, gputest.Output[float32](t, dev, 11, 29))
	gputest.WantError(t, err, "dst", "nil")
	solver.Close()
	if _, err = solver.Run(t.Context(), make([]float32, 23*26), make([]float32, 11*29)); !errors.Is(err, engine.ErrClosed) {
		t.Errorf("after Close: %v", err)
	}
}
