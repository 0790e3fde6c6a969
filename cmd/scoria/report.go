package main

import (
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/scoria/scoria/internal/files/atomicfile"
	"github.com/scoria/scoria/internal/report"
)

type reportCommand struct {
	Output string        `short:"o" default:"scoria-report" placeholder:"DIR" help:"The folder for report.md and report.json. Default: ${default}."`
	Force  bool          `help:"Replace existing outputs."`
	Time   time.Duration `default:"4m30s" placeholder:"TIME" help:"When to stop, and list what is left, such as 90s or 20m. Default: ${default}."`
}

func (c *reportCommand) Validate() error {
	if c.Time <= 0 {
		return fmt.Errorf("--time %v, want more than 0s", c.Time)
	}
	return nil
}

func (c *reportCommand) Run(a *app) error {
	if report.IsWorker() {
		return report.Work(a.ctx, a.deviceOptions())
	}
	var batch atomicfile.Batch
	defer batch.Abort()
	if err := batch.MkdirAll(c.Output); err != nil {
		return err
	}
	page, data := filepath.Join(c.Output, "report.md"), filepath.Join(c.Output, "report.json")
	for _, path := range []string{page, data} {
		if err := atomicfile.Check(path, c.Force); err != nil {
			return err
		}
	}

	r, err := c.try(a)
	if err != nil {
		return err
	}
	if err := batch.Write(page, c.Force, r.WriteMarkdown); err != nil {
		return err
	}
	if err := batch.Write(data, c.Force, r.WriteJSON); err != nil {
		return err
	}
	if err := batch.Commit(); err != nil {
		return err
	}

	passed, failed, leftOut := r.Count(report.Passed), r.Failures(), r.Count(report.LeftOut)
	a.notef("Wrote %s and %s in %.0f s. Steps: %d passed, %d failed, %d left out.", page, data, r.Seconds, passed, failed, leftOut)
	err = a.summarize(map[string]any{
		"page": page, "data": data, "device": r.Device.Name, "passed": passed, "failed": failed, "left_out": leftOut,
	})
	if failed > 0 {
		return fmt.Errorf("%d of %d steps failed: do not trust this device's results", failed, len(r.Steps))
	}
	return err
}

// try starts this same command line for each step, so that every flag about the device holds there too.
func (c *reportCommand) try(a *app) (*report.Report, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	a.notef("Trying the device out, for at most %v.", c.Time)
	done := 0
	return report.Make(a.ctx, report.Options{
		Worker: append([]string{self}, a.args...), Time: c.Time, BothFamilies: a.Variant == "auto" || a.Variant == "all",
		Progress: func(s report.Step, total int) {
			done++
			if s.Result != report.LeftOut {
				a.notef("%3d/%d %-14s %-34s %-8s %s", done, total, s.Kind, s.Name, s.Variant, s.Result)
			}
		},
	})
}
