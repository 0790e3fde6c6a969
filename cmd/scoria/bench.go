package main

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/internal/catalog"
)

type benchCommand struct {
	Workloads []string `arg:"" optional:"" name:"workload" help:"What to time. Default: the reference workloads."`
	List      bool     `help:"List the workloads instead."`
	Steps     bool     `help:"Show the device time of each step, and each kernel's registers, shared memory, occupancy and spills."`
	Scale     int      `default:"1" placeholder:"N" help:"Take N times the slices, rows, clouds or keys, up to 32. 16 fills a large GPU."`
}

func (c *benchCommand) Run(a *app) error {
	if c.Scale < 1 || c.Scale > catalog.MaxScale {
		return usageError{fmt.Errorf("--scale %d, want 1 to %d", c.Scale, catalog.MaxScale)}
	}
	if c.List {
		return c.list(a)
	}
	workloads, err := catalog.Select(c.Workloads, c.Scale)
	if err != nil {
		return usageError{err}
	}
	for i, w := range workloads {
		for j, variant := range a.variants() {
			result, err := c.measure(a, w, variant)
			if err != nil {
				printKernels(a.stderr, result.Kernels) // they may show why
				return err
			}
			if err := a.summarize(result); err != nil {
				return err
			}
			if !a.JSON {
				c.print(a, result, i+j == 0)
			}
		}
	}
	return nil
}

// measure opens the device anew, so that no workload inherits another's memory or kernels.
func (c *benchCommand) measure(a *app, w catalog.Workload, variant engine.Variant) (catalog.Result, error) {
	opts := a.deviceOptions()
	opts.Variant = variant
	var compiled catalog.KernelLog
	if c.Steps {
		opts.Compiled = compiled.Add
	}
	dev, err := engine.Open(opts)
	if err != nil {
		return catalog.Result{}, err
	}
	defer dev.Close()
	result, err := catalog.Measure(a.ctx, dev, w)
	result.Kernels = compiled.Kernels()
	return result, err
}

func (c *benchCommand) print(a *app, r catalog.Result, withHeader bool) {
	if withHeader {
		fmt.Fprintf(a.stdout, "%s, %s, scale %d\n%-34s %-8s %10s %19s %10s %10s %10s %9s  %s\n", r.Device, r.Driver, c.Scale,
			"WORKLOAD", "KERNELS", "MEDIAN ms", "QUARTILES ms", "BEST ms", "DEVICE ms", "FIRST ms", "ERROR", "RATE")
	}
	rate := ""
	if r.Unit != "" {
		rate = fmt.Sprintf("%.4g %s", r.Rate, r.Unit)
	}
	quartiles := fmt.Sprintf("%.2f to %.2f", 1e3*r.QuartileSeconds[0], 1e3*r.QuartileSeconds[1])
	fmt.Fprintf(a.stdout, "%-34s %-8s %10.2f %19s %10.2f %10.2f %10.0f %9.1e  %s\n", r.Workload, r.Variant,
		1e3*r.MedianSeconds, quartiles, 1e3*r.Seconds, 1e3*r.DeviceSeconds, 1e3*r.FirstSeconds, r.RelativeError, rate)
	if c.Steps {
		for _, step := range r.Steps {
			fmt.Fprintf(a.stdout, "  %-83s %10.2f\n", step.Name, 1e3*step.Seconds)
		}
		printKernels(a.stdout, r.Kernels)
	}
}

func printKernels(to io.Writer, kernels []catalog.Kernel) {
	var lines []string
	for _, k := range kernels {
		lines = append(lines, fmt.Sprintf("  %-32s %s\n", k.Name+":", k.Usage()))
	}
	fmt.Fprint(to, strings.Join(slices.Compact(lines), ""))
}

func (c *benchCommand) list(a *app) error {
	table := tabwriter.NewWriter(a.stdout, 0, 0, 2, ' ', 0)
	for _, w := range catalog.Workloads(c.Scale) {
		entry := map[string]any{
			"workload": w.Name, "about": w.About, "extra": w.Extra, "bytes": w.Bytes, "operations": w.Operations,
		}
		if err := a.summarize(entry); err != nil {
			return err
		}
		if !a.JSON {
			fmt.Fprintf(table, "%s\t%s\n", w.Name, w.About)
		}
	}
	return table.Flush()
}
