package main

import (
	"fmt"
	"time"

	"github.com/schollz/progressbar/v3"

	"github.com/scoria/scoria/ops/tomo"
)

// iterationDisplay shows a solver's progress and residual: as a bar on a terminal, and elsewhere as a line now and then.
type iterationDisplay struct {
	app      *app
	bar      *progressbar.ProgressBar // while a run is under way
	lastLine time.Time
}

const timeBetweenLines = 10 * time.Second

func (d *iterationDisplay) show(p tomo.SolverProgress) {
	state := fmt.Sprintf("iteration %d of %d, residual %.3g", p.Iteration, p.Iterations, p.Residual)
	if !d.app.onTerminal() {
		if time.Since(d.lastLine) >= timeBetweenLines {
			d.lastLine = time.Now()
			d.app.notef("Solving, %.0f%% done: %s.", 100*p.Done, state)
		}
		return
	}
	const steps = 100
	if d.bar == nil {
		d.bar = d.app.progress(steps, state)
	}
	d.bar.Describe(state)
	_ = d.bar.Set(int(steps * p.Done)) // a terminal that cannot be drawn on is no reason to stop
	if p.Done == 1 {
		d.bar = nil
	}
}

// clear takes away the bar of a run that failed.
func (d *iterationDisplay) clear() {
	if d.bar != nil {
		_ = d.bar.Clear()
	}
}
