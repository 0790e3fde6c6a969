package reconjob

import (
	"errors"
	"fmt"
	"maps"

	"github.com/scoria/scoria/ops/tomo"
	"github.com/scoria/scoria/recon"
)

// solverFlags choose an iterative solver in place of filtered backprojection.
type solverFlags struct {
	Solver      string       `default:"fbp" enum:"fbp,sirt,cgls,tv" help:"One of ${enum}. The last three iterate, and suit scans with few angles."`
	Iterations  *int         `placeholder:"N" help:"Default: 100 for sirt, 20 for cgls and 300 for tv."`
	Nonnegative bool         `help:"Keep every voxel at 0 or above, in sirt or tv."`
	TVWeight    positiveFlag `name:"tv-weight" placeholder:"W" help:"How much tv smooths. Default: what suits the data's scale and noise."`
}

func (f solverFlags) iterates() bool { return f.Solver != "fbp" }

func (f solverFlags) checkSolverFlags() error {
	switch solver := tomo.Algorithm(f.Solver); {
	case f.Iterations != nil && !f.iterates():
		return errors.New("--iterations goes with --solver sirt, cgls or tv")
	case f.Iterations != nil && *f.Iterations < 1:
		return fmt.Errorf("--iterations %d, want at least 1", *f.Iterations)
	case f.Nonnegative && solver != tomo.SIRT && solver != tomo.TV:
		return errors.New("--nonnegative goes with --solver sirt or tv")
	case f.TVWeight != 0 && solver != tomo.TV:
		return errors.New("--tv-weight goes with --solver tv")
	case f.iterates():
		return f.solverOptions().Check()
	}
	return nil
}

func (f solverFlags) solverOptions() *tomo.SolverOptions {
	opts := &tomo.SolverOptions{Algorithm: tomo.Algorithm(f.Solver), Nonnegative: f.Nonnegative, TVWeight: float64(f.TVWeight)}
	if f.Iterations != nil {
		opts.Iterations = *f.Iterations
	}
	return opts
}

// setSolverOptions also has the run's residual, and any weight that it chose, put among some findings.
func (f solverFlags) setSolverOptions(opts *recon.Options, findings map[string]any) {
	if !f.iterates() {
		return
	}
	opts.Solver = f.solverOptions()
	tell := opts.OnEvent
	opts.OnEvent = func(event recon.Event) {
		if event.Kind == recon.Solved {
			maps.Copy(findings, event.Values)
		}
		tell(event)
	}
}
