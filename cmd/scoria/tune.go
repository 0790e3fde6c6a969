package main

import (
	"cmp"
	"fmt"

	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/internal/catalog"
	"github.com/scoria/scoria/internal/tune"
)

type tuneCommand struct {
	Show  bool `xor:"action" help:"Show the tuning that is in force, and time nothing."`
	Reset bool `xor:"action" help:"Remove the tuning that is kept for this device and driver."`
	Scale int  `default:"1" placeholder:"N" help:"Time N times the slices or rows, up to 32. 16 fills a large GPU."`
}

type tuneSummary struct {
	Device string        `json:"device"`
	Driver string        `json:"driver"`
	Tuning engine.Tuning `json:"tuning"`
	Trials []tune.Trial  `json:"trials,omitempty"`
}

func (c *tuneCommand) Run(a *app) error {
	if c.Scale < 1 || c.Scale > catalog.MaxScale {
		return usageError{fmt.Errorf("--scale %d, want 1 to %d", c.Scale, catalog.MaxScale)}
	}
	if a.Variant != "auto" {
		return usageError{fmt.Errorf("--variant %s: tune chooses the family itself", a.Variant)}
	}
	dev, err := a.openDevice()
	if err != nil {
		return err
	}
	defer dev.Close()
	info := dev.Info()
	summary := tuneSummary{Device: info.Name, Driver: info.Driver}
	switch {
	case c.Show:
		summary.Tuning = info.Tuning
	case !c.Reset:
		a.notef("Timing %s. Keep it otherwise idle.", info.Name)
		summary.Tuning, err = tune.Run(a.ctx, a.deviceOptions(), c.Scale, func(t tune.Trial) {
			summary.Trials = append(summary.Trials, t)
			a.notef("%-6s %-8v %5.2f times the speed: %s", t.Choice, t.Value, t.Speedup, t.Verdict)
		})
	}
	if err == nil && !c.Show {
		err = dev.SaveTuning(summary.Tuning)
	}
	if err != nil {
		return err
	}
	if !a.JSON {
		t := summary.Tuning
		fmt.Fprintf(a.stdout, "%s, %s\nFamily of kernels:   %s\nFFT radix:           %s\nBackprojection tile: %s\n",
			info.Name, info.Driver, cmp.Or(t.Variant, "default"), orDefault(t.FFTRadix), orDefault(t.BackprojectionTile))
	}
	return a.summarize(summary)
}

func orDefault(choice int) string {
	if choice == 0 {
		return "default"
	}
	return fmt.Sprint(choice)
}
