package recon

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"

	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/ops/tomo"
)

// An iterative solver takes the place of the weights, the filter and the backprojection:
//
//	scan → the corrections, by rows → a batch of sinograms → tomo.Solver → slices, cut to the output's shape
//
// A batch is a few rows of a parallel or fan beam, or all the rows of a cone.

// iterates reports whether the job has a solver.
func (j *job) iterates() bool { return j.opts.Solver != nil }

// solvesWhole reports whether every slice needs every other.
func (j *job) solvesWhole() bool { return j.iterates() && j.beam().IsCone() }

// checkSolver refuses the options that only filtered backprojection has.
func (j *job) checkSolver() error {
	switch filter := j.opts.Filter; {
	case filter.Response != nil || cmp.Or(filter.Window, tomo.RamLak) != tomo.RamLak ||
		cmp.Or(filter.Padding, tomo.EdgePadding) != tomo.EdgePadding:
		return errors.New("an iterative solver has no filter, so it takes no window and no padding")
	case cmp.Or(j.opts.Method, tomo.Direct) != tomo.Direct:
		return errors.New("an iterative solver has its own projector, so it takes no method of backprojection")
	case j.opts.Solver.Circle || j.opts.Solver.Radius != 0:
		return errors.New("the solver's Circle and Radius are the plan's to set: use NoCircle")
	}
	return j.opts.Solver.Check()
}

func (j *job) checkShards(shards int) error {
	if j.solvesWhole() && shards > 1 {
		return errors.New("a solver makes a cone beam's whole volume at once, so it cannot be cut into shards")
	}
	return nil
}

// forSolver ends a chain with unweighted line integrals.
func (j *job) forSolver(c chain) chain {
	at := slices.IndexFunc(c, func(s stage) bool { return s.name == "weights" })
	opts := j.opts.Solver.WithDefaults()
	parameters := values{
		"angle_digest": digest(j.opts.Angles), "grid": string(cmp.Or(j.opts.Grid, tomo.Centred)), "circle": !j.opts.NoCircle,
		"solver": string(opts.Algorithm), "iterations": opts.Iterations, "nonnegative": opts.Nonnegative,
	}
	if opts.TVWeight != 0 {
		parameters["tv_weight"] = opts.TVWeight
	} else if opts.Algorithm == tomo.TV { // each slice has its own, so the rule is what must match
		parameters["tv_weight_rule"] = "0.4 sqrt(angles) mean|second difference|"
	}
	if j.opts.HalfAcquisition {
		parameters["half_acquisition"] = true
	}
	blank := func(r *engine.Recorder, s *deviceSlab) {
		if s.lost != nil {
			tomo.BlankLost(r, s.data, engine.Reinterpret[uint32](s.lost).Reshape(s.lost.Shape()...))
		}
	}
	return append(c[:at], stage{name: "solver", parameters: parameters, record: blank})
}

// solverProblem returns what is solved for. That is all that the detector sees, even where the output is less, since
// a solver would put whatever lies outside its volume into the nearest voxels.
func (j *job) solverProblem() (tomo.Geometry, tomo.SolverOptions) {
	g, opts := j.geometry(), j.opts.Solver.WithDefaults()
	reach := max(g.Axis[0], float64(g.Bins-1)-g.Axis[0]) + 0.5
	if distance := g.Beam.SourceDistance; j.spreads() {
		reach *= distance / math.Hypot(distance, reach)
	}
	g.Height, g.Width = j.info.Height, j.info.Width
	if g.Grid != tomo.Silx { // whose axis would not stay in the middle
		margin := func(side int) int { return max(int(math.Ceil(reach-float64(side)/2)), 0) }
		g.Height, g.Width = g.Height+2*margin(g.Height), g.Width+2*margin(g.Width)
	}
	radius := math.Hypot(float64(g.Height), float64(g.Width)) / 2
	if !j.opts.NoCircle {
		_, shown := j.filteredGeometry()
		opts.Circle, opts.Radius = true, max(reach, shown)
		radius = min(radius, opts.Radius)
	}
	if b := &g.Beam; b.IsCone() {
		// The outer rows' rays leave the slices that are level with the detector.
		spread := radius / b.SourceDistance
		above := int(math.Ceil(math.Abs(b.CentreRow) * spread))
		below := int(math.Ceil(math.Abs(float64(b.Rows-1)-b.CentreRow) * spread))
		b.FirstSlice, b.Slices = -above, above+b.Rows+below
	}
	opts.TVWeight *= j.unitFactor() // as the sinograms are
	return g, opts
}

// solve is stream for a job with a solver.
func (j *job) solve(ctx context.Context, sink sampleSink, rows []int) (Repairs, error) {
	out := j.newSolverOutput(sink)
	defer out.close()
	if !j.solvesWhole() {
		return j.runSolver(ctx, rows, func(volume []float32, rows []int) error { return out.put(ctx, volume, rows, nil) })
	}
	whole := j.solved
	if whole == nil {
		var err error
		if whole, err = j.solveWhole(ctx); err != nil {
			return Repairs{}, err
		}
	}
	places := make([]int, len(rows))
	for i, row := range rows {
		places[i] = row - out.g.Beam.FirstSlice
	}
	return whole.repairs, out.put(ctx, whole.volume, rows, places)
}

// solvedVolume is a cone beam's, in the shape of solverProblem.
type solvedVolume struct {
	volume  []float32
	repairs Repairs
}

func (j *job) solveWhole(ctx context.Context) (whole *solvedVolume, err error) {
	whole = new(solvedVolume)
	whole.repairs, err = j.runSolver(ctx, indexRange(0, j.scan.rows), func(volume []float32, _ []int) error {
		whole.volume = volume
		return nil
	})
	return whole, err
}

// runSolver gives take the solution of each batch of some rising rows. The next batch overwrites it.
func (j *job) runSolver(ctx context.Context, rows []int, take func(volume []float32, rows []int) error) (Repairs, error) {
	plan, err := j.planSolver(len(rows))
	if err != nil {
		return Repairs{}, err
	}
	g, opts := j.solverProblem()
	done, batch := 0, 0 // rows
	if tell := opts.Progress; tell != nil {
		opts.Progress = func(p tomo.SolverProgress) {
			p.FirstSlice, p.Done = rows[done+p.FirstSlice], (float64(done)+p.Done*float64(batch))/float64(len(rows))
			p.Slices = min(p.Slices, batch)
			tell(p)
		}
	}
	solver, err := tomo.NewSolver(j.dev, g, plan.rows, opts)
	if err != nil {
		return Repairs{}, err
	}
	defer solver.Close()

	rowLen := len(g.Angles) * g.Bins
	sinograms, volume := make([]float32, 0, plan.rows*rowLen), make([]float32, plan.slices*g.Height*g.Width)
	var results solverResults
	gather := func(corrected []byte, _ int) error {
		for sinogram := range slices.Chunk(view[float32](corrected), rowLen) {
			sinograms, batch = append(sinograms, sinogram...), batch+1
			if batch < min(plan.rows, len(rows)-done) {
				continue
			}
			volume = volume[:(plan.slices-plan.rows+batch)*g.Height*g.Width]
			solution, err := solver.Run(ctx, volume, sinograms)
			if err != nil {
				return err
			}
			results.add(solution, sinograms)
			if err := take(volume, rows[done:done+batch]); err != nil {
				return err
			}
			sinograms, done, batch = sinograms[:0], done+batch, 0
		}
		return nil
	}
	repairs, err := plan.byRows.streamStages(ctx, j.chain(), gather, rows)
	if err == nil {
		j.reportSolved(opts, results)
	}
	return repairs, err
}

// solverResults gathers those of a run's batches.
type solverResults struct {
	dataSquares, misfitSquares float64
	tvWeights                  []float64
}

func (r *solverResults) add(solution tomo.Solution, sinograms []float32) {
	squares, residual := 0.0, solution.Residuals[len(solution.Residuals)-1]
	for _, ray := range sinograms {
		if value := float64(ray); math.Abs(value) <= math.MaxFloat32 {
			squares += value * value
		}
	}
	r.dataSquares += squares
	r.misfitSquares += residual * residual * squares
	r.tvWeights = append(r.tvWeights, solution.TVWeights...)
}

func (j *job) reportSolved(opts tomo.SolverOptions, results solverResults) {
	residual := math.Sqrt(results.misfitSquares / cmp.Or(results.dataSquares, 1))
	facts := values{"solver": string(opts.Algorithm), "iterations": opts.Iterations, "residual": residual}
	const told = "After %d iterations of %s, the residual is %.3g of the data."
	if opts.Algorithm != tomo.TV || opts.TVWeight != 0 {
		j.note(Solved, facts, told, opts.Iterations, opts.Algorithm, residual)
		return
	}
	slices.Sort(results.tvWeights)
	facts["tv_weight"] = results.tvWeights[len(results.tvWeights)/2] / j.unitFactor()
	j.note(Solved, facts, told+" The TV weight, chosen from the noise, was about %.3g.",
		opts.Iterations, opts.Algorithm, residual, facts["tv_weight"])
}
