package tomo

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"sync"

	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/ops/internal/op"
)

// Algorithm is a way to find the volume x whose projections Ax, by [Project], fit the measured ones b.
// Each starts from zero, and an iteration takes one projection and one adjoint.
type Algorithm string

// The algorithms.
const (
	// SIRT adds the adjoint of the misfit, with each ray and voxel divided by the sum of its weights (Gilbert 1972).
	// It is the default.
	SIRT Algorithm = "sirt"
	// CGLS minimises ‖Ax − b‖² by conjugate gradients (Hestenes and Stiefel 1952). It needs far fewer iterations than
	// SIRT, and fits the noise if it is given too many.
	CGLS Algorithm = "cgls"
	// TV minimises ½‖Ax − b‖² + weight × Σ|∇x|, which favours even regions with sharp edges (Chambolle and Pock 2011).
	// The gradient is within each slice, or for a cone beam in three dimensions.
	TV Algorithm = "tv"
)

// Limits of a solver's options.
const (
	maxIterations = 1_000_000
	maxTVWeight   = 1e30
	minTVWeight   = 1e-30
)

// SolverOptions are the options of [NewSolver].
type SolverOptions struct {
	Algorithm Algorithm
	// Iterations is at most 1,000,000. Zero means 100 for SIRT, 20 for CGLS and 300 for TV.
	Iterations int
	// Nonnegative keeps every voxel at 0 or above. CGLS cannot.
	Nonnegative bool
	// TVWeight is the weight for TV. Zero chooses one for each slice, or cone-beam volume, from the scale and noise of
	// its own data. [Solution] tells which.
	TVWeight float64
	// Circle holds the pixels that are more than Bins/2 from the axis at zero. The object must then lie within that.
	Circle bool
	// Radius, if not 0, is the circle's in place of Bins/2.
	Radius float64
	// Progress, if set, is told of each iteration, on the goroutine that runs the solver.
	Progress func(SolverProgress)
}

// WithDefaults returns the options with the algorithm and the iterations filled in.
func (o SolverOptions) WithDefaults() SolverOptions {
	o.Algorithm = cmp.Or(o.Algorithm, SIRT)
	o.Iterations = cmp.Or(o.Iterations, map[Algorithm]int{SIRT: 100, CGLS: 20, TV: 300}[o.Algorithm])
	return o
}

// Check reports the first option that is out of range, or does not go with the algorithm.
func (o SolverOptions) Check() error {
	switch o = o.WithDefaults(); {
	case o.Algorithm != SIRT && o.Algorithm != CGLS && o.Algorithm != TV:
		return fmt.Errorf("the solver %q, want %s, %s or %s", o.Algorithm, SIRT, CGLS, TV)
	case o.Iterations < 1 || o.Iterations > maxIterations:
		return fmt.Errorf("%d iterations, want 1 to %d", o.Iterations, maxIterations)
	case o.Nonnegative && o.Algorithm == CGLS:
		return fmt.Errorf("%s cannot keep values nonnegative: use %s or %s", CGLS, SIRT, TV)
	case o.TVWeight != 0 && o.Algorithm != TV:
		return fmt.Errorf("a TV weight is for the solver %s, not %s", TV, o.Algorithm)
	case o.TVWeight != 0 && !(o.TVWeight >= minTVWeight && o.TVWeight <= maxTVWeight):
		return fmt.Errorf("a TV weight of %v, want %g to %g", o.TVWeight, minTVWeight, maxTVWeight)
	case !(o.Radius >= 0 && o.Radius <= maxAxis):
		return fmt.Errorf("a radius of %v, want 0 to %d", o.Radius, maxAxis)
	}
	return nil
}

// SolverProgress tells of one iteration on a batch of slices.
type SolverProgress struct {
	// FirstSlice and Slices are the batch's place in the stack.
	FirstSlice, Slices int
	// Iteration counts from 1 to Iterations.
	Iteration, Iterations int
	// Residual is the batch's ‖Ax − b‖ / ‖b‖ after this iteration.
	Residual float64
	// Done is the share of the whole run that is finished, up to 1.
	Done float64
}

// Solution tells how a run went.
type Solution struct {
	// Residuals has ‖Ax − b‖ / ‖b‖ of the whole stack after each iteration.
	Residuals []float64
	// TVWeights has, for TV, the weight of each slice, or one for a cone beam.
	TVWeights []float64
}

// A Solver reconstructs iteratively. Its arrays stay on the device, and so do the dot products that steer it: the host
// only hears the residuals afterwards. A ray that is NaN or infinite counts as not measured, and is left out.
//
// Each slice of a parallel or fan beam is solved by itself, a batch at a time. A cone beam's volume is solved whole.
// A Solver is safe for concurrent use, and runs take turns.
type Solver struct {
	mutex   sync.Mutex
	dev     *engine.Device
	steps   *solverSteps
	tensors []*engine.Tensor[float32]
	// Brief iterations are recorded several to a program, and rest has those that are left over.
	start, several, rest, finish *engine.Program
	heard                        [][]uint32 // the scalars after each iteration of the last of those programs
}

// NewSolver holds the memory for a geometry until Close. slices is how many a run will usually have, which bounds the
// batch; a cone beam ignores it. A problem that is too large for the device gives an error that states the memory it
// needs, and matches [engine.ErrOutOfMemory].
func NewSolver(dev *engine.Device, g Geometry, slices int, opts SolverOptions) (*Solver, error) {
	s := &Solver{dev: dev}
	if err := s.build(g, slices, opts); err != nil {
		s.Close()
		return nil, fmt.Errorf("tomo.NewSolver: %w", err)
	}
	return s, nil
}

// SolverBytes returns the device memory that [NewSolver] would take. It allocates nothing.
func SolverBytes(dev *engine.Device, g Geometry, slices int, opts SolverOptions) (int, error) {
	steps, err := newSolverSteps(dev, g, slices, opts)
	if err != nil {
		return 0, err
	}
	need, _, err := steps.measure(dev)
	return need, err
}

func (s *Solver) build(g Geometry, slices int, opts SolverOptions) (err error) {
	if s.steps, err = newSolverSteps(s.dev, g, slices, opts); err != nil {
		return err
	}
	if err := s.steps.checkFit(s.dev); err != nil {
		return err
	}
	for _, array := range s.steps.arrays() {
		if *array.tensor, err = engine.Alloc[float32](s.dev, array.shape...); err != nil {
			return err
		}
		s.tensors = append(s.tensors, *array.tensor)
	}
	s.heard = make([][]uint32, s.steps.iterationsPerProgram())
	var errs [4]error
	s.start, errs[0] = s.dev.Record(s.steps.start)
	s.several, errs[1] = s.dev.Record(s.iterations(len(s.heard)))
	s.rest, errs[2] = s.dev.Record(s.iterations(s.steps.opts.Iterations % len(s.heard)))
	s.finish, errs[3] = s.dev.Record(s.steps.finish)
	return cmp.Or(errs[:]...)
}

func (s *Solver) iterations(count int) func(*engine.Recorder) {
	return func(r *engine.Recorder) {
		for i := range count {
			s.steps.iterate(r)
			r.Check(s.steps.reported(), func(words []uint32) error {
				s.heard[i] = words
				return nil
			})
		}
	}
}

// Run reconstructs host arrays, which are laid out as for [Project], with any number of slices. If ctx ends, it
// returns at once, and dst may be incomplete.
func (s *Solver) Run(ctx context.Context, dst, sinograms []float32) (Solution, error) {
	volumeLen, rayLen := s.steps.problemLens()
	count := len(sinograms) / rayLen
	if s.steps.g.Beam.IsCone() {
		count = 1
	}
	if len(sinograms) != count*rayLen || len(dst) != count*volumeLen {
		return Solution{}, fmt.Errorf("tomo.Solver: sinograms has %d elements and dst %d, want %d and %d for each problem",
			len(sinograms), len(dst), rayLen, volumeLen)
	}
	load := func(input *engine.Tensor[float32], from, to int) error {
		return input.Write(ctx, sinograms[from*rayLen:to*rayLen])
	}
	store := func(output *engine.Tensor[float32], from, to int) error {
		return output.Read(ctx, dst[from*volumeLen:to*volumeLen])
	}
	return s.solve(ctx, count, load, store)
}

// RunTensors is Run for tensors, which have the shapes that [ProjectAdjoint] takes.
func (s *Solver) RunTensors(ctx context.Context, dst, sinograms *engine.Tensor[float32]) (Solution, error) {
	_, err := s.dev.Measure(func(r *engine.Recorder) {
		c := op.Begin(r, "tomo.Solver")
		volumeShape, _ := s.steps.g.shapesLike(c, "sinograms", sinograms, true)
		c.Shape("dst", dst, volumeShape...)
		c.Apart("dst", dst, sinograms)
	})
	if err != nil {
		return Solution{}, err
	}
	volumeLen, rayLen := s.steps.problemLens()
	load := func(input *engine.Tensor[float32], from, to int) error {
		return s.copy(ctx, input, sinograms.Reshape(-1).Slice(from*rayLen, to*rayLen))
	}
	store := func(output *engine.Tensor[float32], from, to int) error {
		return s.copy(ctx, dst.Reshape(-1).Slice(from*volumeLen, to*volumeLen), output)
	}
	return s.solve(ctx, sinograms.Len()/rayLen, load, store)
}

func (s *Solver) copy(ctx context.Context, dst, src *engine.Tensor[float32]) error {
	return s.runOnce(ctx, func(r *engine.Recorder) { r.Copy(dst, src) })
}

func (s *Solver) runOnce(ctx context.Context, build func(*engine.Recorder)) error {
	program, err := s.dev.Record(build)
	if err != nil {
		return err
	}
	defer program.Close()
	return program.Run(ctx)
}

// A transfer moves the problems [from, to) between the caller's array and a tensor of one dimension.
type transfer func(own *engine.Tensor[float32], from, to int) error

func (s *Solver) solve(ctx context.Context, count int, load, store transfer) (Solution, error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	volumeLen, rayLen := s.steps.problemLens()
	input, output := s.steps.rays.Reshape(-1), s.steps.voxels.Reshape(-1)
	t := tally{problems: count, misfits: make([]float64, s.steps.opts.Iterations)}
	for from, batch := 0, s.steps.problems(); from < count; from += batch {
		to := min(from+batch, count)
		if to-from < batch {
			if err := s.runOnce(ctx, func(r *engine.Recorder) { r.Zero(input) }); err != nil {
				return Solution{}, err
			}
		}
		if err := load(input.Slice(0, (to-from)*rayLen), from, to); err != nil {
			return Solution{}, err
		}
		if err := s.solveBatch(ctx, &t, from, to); err != nil {
			return Solution{}, err
		}
		if err := store(output.Slice(0, (to-from)*volumeLen), from, to); err != nil {
			return Solution{}, err
		}
	}
	for i, misfit := range t.misfits {
		t.misfits[i] = relativeResidual(misfit, t.data)
	}
	return Solution{Residuals: t.misfits, TVWeights: t.weights}, nil
}

// tally sums the squares of a run's data and misfits, and lists its weights.
type tally struct {
	problems         int
	data             float64
	misfits, weights []float64
}

func relativeResidual(misfit, data float64) float64 {
	if data == 0 {
		return 0
	}
	return math.Sqrt(misfit / data)
}

func (s *Solver) solveBatch(ctx context.Context, t *tally, from, to int) error {
	if err := s.start.Run(ctx); err != nil {
		return err
	}
	opts := s.steps.opts
	progress := SolverProgress{FirstSlice: from, Slices: to - from, Iterations: opts.Iterations}
	if s.steps.g.Beam.IsCone() {
		progress.Slices = s.steps.volumeDepth
	}
	var last scalarTable
	for progress.Iteration < opts.Iterations {
		program, count := s.several, min(len(s.heard), opts.Iterations-progress.Iteration)
		if count < len(s.heard) {
			program = s.rest
		}
		if err := program.Run(ctx); err != nil {
			return err
		}
		for _, last = range s.heard[:count] {
			misfit := last.total(misfitSquares, to-from)
			if math.IsNaN(misfit) || math.IsInf(misfit, 0) {
				return errors.New("tomo.Solver: the residual overflows float32")
			}
			t.misfits[progress.Iteration] += misfit
			progress.Iteration++
			progress.Residual = relativeResidual(misfit, last.total(dataSquares, to-from))
			progress.Done = float64(from*opts.Iterations+(to-from)*progress.Iteration) / float64(t.problems*opts.Iterations)
			if opts.Progress != nil {
				opts.Progress(progress)
			}
		}
	}
	t.data += last.total(dataSquares, to-from)
	t.weights = append(t.weights, s.steps.tvWeights(last, to-from)...)
	return s.finish.Run(ctx)
}

// Close waits for a run, and frees the device memory. It does nothing to a nil or closed solver.
func (s *Solver) Close() {
	if s == nil {
		return
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	for _, program := range []*engine.Program{s.start, s.several, s.rest, s.finish} {
		program.Close()
	}
	for _, tensor := range s.tensors {
		tensor.Close()
	}
}
