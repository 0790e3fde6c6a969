package main

import (
	"errors"
	"fmt"
	"math"

	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/internal/catalog"
)

type selftestCommand struct{}

type checkOutcome struct {
	Name      string  `json:"name"`
	Result    string  `json:"result"` // pass, FAIL or unsupported
	Error     float64 `json:"error"`
	Tolerance float64 `json:"tolerance"`
	Message   string  `json:"message,omitempty"`
}

func judge(check catalog.Check, measured float64, err error) checkOutcome {
	outcome := checkOutcome{Name: check.Name, Result: "FAIL", Tolerance: check.Tolerance}
	switch {
	case errors.Is(err, engine.ErrUnsupported):
		outcome.Result, outcome.Message = "unsupported", err.Error()
	case err != nil:
		outcome.Message = err.Error()
	case math.IsNaN(measured) || math.IsInf(measured, 0):
		outcome.Message = "the result is not finite"
	case measured <= check.Tolerance:
		outcome.Result, outcome.Error = "pass", measured
	default:
		outcome.Error = measured
	}
	return outcome
}

func (selftestCommand) Run(a *app) error { return runChecks(a, catalog.Checks()) }

func runChecks(a *app, checks []catalog.Check) error {
	dev, err := a.openDevice()
	if err != nil {
		return err
	}
	defer dev.Close()
	info := dev.Info()
	printf := func(format string, args ...any) {
		if !a.JSON {
			fmt.Fprintf(a.stdout, format, args...)
		}
	}
	printf("%s, %s\n%-32s %-11s %9s %9s\n", info.Name, info.Driver, "CHECK", "RESULT", "ERROR", "TOLERANCE")

	var outcomes []checkOutcome
	failed := 0
	for _, check := range checks {
		measured, err := check.Run(a.ctx, dev)
		if a.ctx.Err() != nil {
			return a.ctx.Err()
		}
		o := judge(check, measured, err)
		outcomes = append(outcomes, o)
		if o.Result == "FAIL" {
			failed++
		}
		printf("%-32s %-11s %9.2g %9.2g %s\n", o.Name, o.Result, o.Error, o.Tolerance, o.Message)
	}
	err = a.summarize(map[string]any{"device": info.Name, "driver": info.Driver, "checks": outcomes, "failed": failed})
	if failed > 0 {
		return fmt.Errorf("%d of %d checks failed: do not trust this device's results", failed, len(outcomes))
	}
	return err
}
