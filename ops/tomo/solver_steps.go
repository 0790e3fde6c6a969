package tomo

import (
	"cmp"
	"errors"
	"fmt"
	"math"

	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/ops/array"
)

// solverSteps records the algorithms, for one batch. Its arrays have the projector's layout.
type solverSteps struct {
	projector
	opts SolverOptions

	x, b *engine.Tensor[float32]
	// voxels and rays are for passing results. With the slices first, they are also the batch's output and input.
	voxels, rays *engine.Tensor[float32]
	scalars      *engine.Tensor[float32] // (scalarCount, scalarRowLength)

	voxelSteps, raySteps      *engine.Tensor[float32] // of SIRT and TV
	direction, misfit         *engine.Tensor[float32] // of CGLS
	rayDual, edgeDual, pulled *engine.Tensor[float32] // of TV; pulled is the duals' last pull on x
}

// A solverArray is a field of solverSteps, and the shape that it wants.
type solverArray struct {
	tensor **engine.Tensor[float32]
	shape  []int
}

func newSolverSteps(dev *engine.Device, g Geometry, slices int, opts SolverOptions) (*solverSteps, error) {
	if dev == nil {
		return nil, errors.New("the device is nil")
	}
	if err := cmp.Or(g.Check(), opts.Check()); err != nil {
		return nil, err
	}
	if slices < 1 && !g.Beam.IsCone() {
		return nil, fmt.Errorf("%d slices, want at least 1", slices)
	}
	s := &solverSteps{projector: newProjector(dev.Info(), g, slices), opts: opts.WithDefaults()}
	if opts.Circle {
		s.radius = cmp.Or(opts.Radius, float64(g.Bins)/2)
	}
	return s, nil
}

func (s *solverSteps) arrays() []solverArray {
	volume, rays := s.volumeShape(), s.rayShape()
	all := []solverArray{
		{&s.x, volume}, {&s.b, rays}, {&s.voxels, volume}, {&s.rays, rays},
		{&s.scalars, []int{int(scalarCount), scalarRowLength}},
	}
	if s.opts.Algorithm == CGLS {
		return append(all, solverArray{&s.direction, volume}, solverArray{&s.misfit, rays})
	}
	all = append(all, solverArray{&s.voxelSteps, volume}, solverArray{&s.raySteps, rays})
	if s.opts.Algorithm == TV {
		edges := []int{volume[0], s.axes(), volume[1] * volume[2]}
		all = append(all, solverArray{&s.rayDual, rays}, solverArray{&s.edgeDual, edges}, solverArray{&s.pulled, volume})
	}
	return all
}

// problems is how many independent ones a batch has.
func (s *solverSteps) problems() int {
	if s.g.Beam.IsCone() {
		return 1
	}
	return s.volumeDepth
}

// problemLens returns the voxels and rays of one problem.
func (s *solverSteps) problemLens() (voxels, rays int) {
	height, width := s.g.SliceShape()
	return height * width * s.volumeDepth / s.problems(), len(s.g.Angles) * s.g.Bins * s.rayDepth / s.problems()
}

// axes is how many the gradient has.
func (s *solverSteps) axes() int {
	if s.g.Beam.IsCone() {
		return 3
	}
	return 2
}

// iterationsPerProgram spreads the wait between two programs over enough work to hide it.
func (s *solverSteps) iterationsPerProgram() int {
	const most = 16
	enoughUpdates := 1 << 32
	if s.info.Kind == engine.CPU {
		enoughUpdates = 1 << 24
	}
	voxels, _ := s.problemLens()
	return max(min(enoughUpdates/(voxels*s.problems()*len(s.g.Angles)), most, s.opts.Iterations), 1)
}

// measure returns the bytes of all the arrays and programs, and of the largest array.
func (s *solverSteps) measure(dev *engine.Device) (total, largest int, err error) {
	for _, array := range s.arrays() {
		bytes := floatBytes
		for _, size := range array.shape {
			bytes *= size
		}
		total, largest = total+bytes, max(largest, bytes)
	}
	if limits := dev.Info().Limits; largest > limits.TensorBytes || total > limits.MemoryBytes {
		return total, largest, nil // such programs cannot be recorded, and would add little
	}
	trial := *s
	for _, record := range []func(*engine.Recorder){trial.start, trial.iterate, trial.iterate, trial.finish} {
		footprint, err := dev.Measure(func(r *engine.Recorder) {
			for _, array := range trial.arrays() {
				*array.tensor = engine.Placeholder[float32](r, array.shape...)
			}
			record(r)
		})
		if err != nil {
			return 0, 0, err
		}
		total += footprint.Bytes()
	}
	return total, largest, nil
}

func (s *solverSteps) checkFit(dev *engine.Device) error {
	total, largest, err := s.measure(dev)
	mebibytes := func(bytes int) int { return (bytes + 1<<20 - 1) >> 20 }
	height, width := s.g.SliceShape()
	needs := fmt.Sprintf("%s on %d slices of %dx%d needs %d MiB", s.opts.Algorithm, s.volumeDepth, height, width, mebibytes(total))
	switch limits := dev.Info().Limits; {
	case total > limits.MemoryBytes:
		return fmt.Errorf("%w: %s, and the device has %d", engine.ErrOutOfMemory, needs, limits.MemoryBytes>>20)
	case largest > limits.TensorBytes:
		return fmt.Errorf("%w: %s, with %d in one tensor, where this device allows %d",
			engine.ErrOutOfMemory, needs, mebibytes(largest), limits.TensorBytes>>20)
	}
	return err
}

// start takes the input from rays, and sets x to zero.
func (s *solverSteps) start(r *engine.Recorder) {
	array.Transpose(r, s.b.Reshape(-1, s.rayDepth), s.rays.Reshape(s.rayDepth, -1))
	r.Zero(s.scalars)
	s.sum(r, peak, largestTerm, s.b, s.b)
	s.each(r, elementStep{formula: normalise, dst: s.b})
	s.sum(r, dataSquares, productTerm, s.b, s.b)

	switch s.opts.Algorithm {
	case SIRT:
		s.chooseSteps(r, 0)
	case CGLS:
		r.Zero(s.direction)
	case TV:
		s.chooseSteps(r, float64(2*s.axes())*s.gradientScale())
		s.sum(r, roughness, bendTerm, s.b, s.b)
		r.Zero(s.rayDual)
		r.Zero(s.edgeDual)
		r.Zero(s.pulled)
	}
	misfit := cmp.Or(s.misfit, s.rays)
	r.Zero(s.x)
	r.Zero(misfit)
	s.each(r, elementStep{formula: takeMisfit, dst: misfit, a: s.b})
}

// chooseSteps gives each ray and voxel the inverse of the sum of its weights, over the rays that were measured and the
// voxels that those see. A voxel's sum has some more from outside the projector.
func (s *solverSteps) chooseSteps(r *engine.Recorder, more float64) {
	s.each(r, elementStep{formula: markMeasured, dst: s.rays, a: s.b})
	s.adjoint(r, s.voxelSteps, s.rays)
	s.each(r, elementStep{formula: markSeen, dst: s.voxels, a: s.voxelSteps})
	s.forward(r, s.raySteps, s.voxels)
	s.each(r, elementStep{formula: invert, dst: s.voxelSteps, constant: more})
	s.each(r, elementStep{formula: invert, dst: s.raySteps})
}

// iterate records one iteration, and the squares of the misfit that it leaves.
func (s *solverSteps) iterate(r *engine.Recorder) {
	switch s.opts.Algorithm {
	case SIRT:
		s.iterateSIRT(r)
	case CGLS:
		s.iterateCGLS(r)
	case TV:
		s.iterateTV(r)
	}
}

// iterateSIRT finds the misfit in rays, and leaves the next one there.
func (s *solverSteps) iterateSIRT(r *engine.Recorder) {
	s.each(r, elementStep{formula: multiply, dst: s.rays, a: s.raySteps})
	s.adjoint(r, s.voxels, s.rays)
	s.descend(r, s.voxels)
}

// descend moves x along a pull, and puts the new misfit in rays.
func (s *solverSteps) descend(r *engine.Recorder, pull *engine.Tensor[float32]) {
	least := -math.MaxFloat32
	if s.opts.Nonnegative {
		least = 0
	}
	s.each(r, elementStep{formula: stepAtLeast, dst: s.x, a: pull, b: s.voxelSteps, constant: least})
	s.forward(r, s.rays, s.x)
	s.each(r, elementStep{formula: takeMisfit, dst: s.rays, a: s.b})
	s.sum(r, misfitSquares, productTerm, s.rays, s.rays)
}

// iterateCGLS takes its step from the misfit itself and not from the gradient. The two are equal in exact arithmetic,
// but only this one cannot raise the residual once rounding has spoilt the directions.
func (s *solverSteps) iterateCGLS(r *engine.Recorder) {
	s.adjoint(r, s.voxels, s.misfit)
	r.Copy(s.scalars.Index(int(lastGradientSquares)), s.scalars.Index(int(gradientSquares)))
	s.sum(r, gradientSquares, productTerm, s.voxels, s.voxels)
	s.each(r, elementStep{formula: turn, dst: s.direction, a: s.voxels, ratio: [2]scalar{gradientSquares, lastGradientSquares}})

	s.forward(r, s.rays, s.direction)
	s.each(r, elementStep{formula: keepMeasured, dst: s.rays, a: s.b})
	s.sum(r, changeTimesMisfit, productTerm, s.rays, s.misfit)
	s.sum(r, changeSquares, productTerm, s.rays, s.rays)
	step := [2]scalar{changeTimesMisfit, changeSquares}
	s.each(r, elementStep{formula: advance, dst: s.x, a: s.direction, ratio: step, constant: 1})
	s.each(r, elementStep{formula: advance, dst: s.misfit, a: s.rays, ratio: step, constant: -1})
	s.sum(r, misfitSquares, productTerm, s.misfit, s.misfit)
}

// iterateTV is Chambolle and Pock's method with a step for each ray and voxel (Pock and Chambolle 2011). It extrapolates
// the duals and not x, so that the one projection is of x itself, and gives the true residual.
func (s *solverSteps) iterateTV(r *engine.Recorder) {
	s.each(r, elementStep{formula: relax, dst: s.rayDual, a: s.rays, b: s.raySteps})
	s.stepEdgeDual(r)
	s.adjoint(r, s.voxels, s.rayDual)
	s.addDivergence(r)
	s.each(r, elementStep{formula: reflect, dst: s.pulled, a: s.voxels})
	s.descend(r, s.pulled)
	r.Copy(s.pulled, s.voxels)
}

// gradientScale weighs the gradient against the projector, whose weights for a voxel sum to about the number of angles.
// It changes only how fast TV converges.
func (s *solverSteps) gradientScale() float64 { return 0.15 * float64(len(s.g.Angles)) }

// roughWeight gives TV's default weight from the sum of a problem's second differences. Their mean measures the noise,
// of which a voxel gathers the square root of the angles. The factor gave about the least error at every level of noise.
// Package recon records this rule, and folders that are resumed depend on it.
func (s *solverSteps) roughWeight() float64 {
	_, rays := s.problemLens()
	return 0.4 * math.Sqrt(float64(len(s.g.Angles))) / float64(rays)
}

// tvWeights returns those of the first problems of a batch, in the data's units.
func (s *solverSteps) tvWeights(table scalarTable, problems int) (weights []float64) {
	if s.opts.Algorithm != TV {
		return nil
	}
	for problem := range problems {
		weights = append(weights, cmp.Or(s.opts.TVWeight, s.roughWeight()*table.at(roughness, problem)*table.at(peak, problem)))
	}
	return weights
}

// finish leaves the output in voxels.
func (s *solverSteps) finish(r *engine.Recorder) {
	s.each(r, elementStep{formula: restore, dst: s.x})
	array.Transpose(r, s.voxels.Reshape(s.volumeDepth, -1), s.x.Reshape(-1, s.volumeDepth))
}
