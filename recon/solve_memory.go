package recon

import (
	"cmp"
	"fmt"

	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/ops/tomo"
)

// A batch of so many rows fills the projector's vectors. More only delay the first slice.
const goodSolverRowsOnCPU, goodSolverRows = 8, 32

// A solverPlan divides a run's memory between the solver and the stages that go by rows.
type solverPlan struct {
	rows, slices int // of a batch
	deviceBytes  int
	byRows       *job // which has the rest of the memory
}

// planSolver is for a run of so many rows.
func (j *job) planSolver(count int) (solverPlan, error) {
	g, opts := j.solverProblem()
	budget, onDevice := j.info.MemoryBytes, j.dev.Info().Limits.MemoryBytes
	plan := solverPlan{rows: j.goodSolverBatch(count), byRows: j.forSinograms(g.Bins)}
	plan.byRows.opts.SlabRows = 0
	leastRows, err := plan.byRows.measure(j.chain(), nil, 1)
	if err != nil {
		return plan, err
	}
	var taken, need int
	for ; ; plan.rows /= 2 {
		plan.slices = cmp.Or(g.Beam.Slices, plan.rows)
		if plan.deviceBytes, err = tomo.SolverBytes(j.dev, g, plan.rows, opts); err != nil {
			return plan, err
		}
		const outputSlices = 4 // as floats and as samples, on the host and the device
		taken = plan.deviceBytes + 4*(plan.rows*len(g.Angles)*g.Bins+(plan.slices+outputSlices)*g.Height*g.Width)
		need = taken + leastRows.slabBytes()
		fits := need <= budget && plan.deviceBytes <= onDevice/2
		if fits || plan.rows == 1 || j.solvesWhole() || j.opts.SlabRows > 0 {
			break
		}
	}
	what := fmt.Sprintf("%s on %d slices of %dx%d", opts.Algorithm, plan.slices, g.Height, g.Width)
	cause := ErrMemory
	if j.solvesWhole() {
		what, cause = what+", which a cone beam takes all at once,", ErrConeMemory
	}
	if need > budget && (plan.rows > 1 || need > smallRowBytes) {
		return plan, fmt.Errorf("%w: the memory is %s, but %s needs %s", cause, formatBytes(budget), what, formatBytes(need))
	}
	if plan.deviceBytes > onDevice {
		return plan, fmt.Errorf("%w: %w: the device has %s, but %s needs %s there", cause, engine.ErrOutOfMemory,
			formatBytes(onDevice), what, formatBytes(plan.deviceBytes))
	}
	plan.byRows.info.MemoryBytes = max(budget-taken, leastRows.slabBytes())
	return plan, nil
}

func (j *job) goodSolverBatch(count int) int {
	if j.solvesWhole() {
		return j.scan.rows
	}
	good := goodSolverRows
	if j.dev.Info().Kind == engine.CPU {
		good = goodSolverRowsOnCPU
	}
	// One slice by itself has other kernels, which round otherwise, so it is solved as if it had a neighbour.
	return min(max(min(cmp.Or(j.opts.SlabRows, good), count), 2), j.scan.rows)
}

// planWholeSolver is planWhole for a job with a solver.
func (j *job) planWholeSolver() (memoryPlan, error) {
	solver, err := j.planSolver(j.scan.rows)
	if err != nil {
		return memoryPlan{}, err
	}
	plan, err := solver.byRows.planMemory(j.chain(), []int{j.scan.rows})
	plan.slabRows, plan.DeviceBytes = solver.rows, plan.DeviceBytes+solver.deviceBytes
	return plan, err
}
