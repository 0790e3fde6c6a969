// Package bench defines the benchmark workloads and times them. Each op family adds its own in one file.
// tools/peers times other libraries on the workloads of the same names.
package bench

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/scoria/scoria/engine"
)

// Workload is a named job.
type Workload struct {
	Name  string
	About string // the sizes, in a few words
	Extra bool   // left out unless it is asked for by name

	// Amount is the work of one run, such that Amount per second is in Unit.
	Amount float64
	Unit   string

	// Prepare makes the inputs and any plan. The device is closed afterwards, so nothing needs freeing.
	Prepare func(ctx context.Context, dev *engine.Device) (Case, error)
}

// Case is a workload that is ready to run.
type Case struct {
	// Run goes from host arrays to host arrays.
	Run func(ctx context.Context) error
	// RelativeError compares the last run's output, or a spread sample of it, with float64.
	RelativeError func() float64
}

// MaxScale keeps the inputs of the reference workloads within a few GiB.
const MaxScale = 32

// families give their workloads at a scale, which multiplies the slices, rows, clouds or keys of each.
// A workload that is about a single item stays as it is.
var families []func(scale int) []Workload

func register(family func(scale int) []Workload) { families = append(families, family) }

// extra marks workloads as such.
func extra(workloads ...Workload) []Workload {
	for i := range workloads {
		workloads[i].Extra = true
	}
	return workloads
}

// All lists every workload.
func All(scale int) (workloads []Workload) {
	for _, family := range families {
		workloads = append(workloads, family(scale)...)
	}
	return workloads
}

// Select returns the named workloads, or with no names all but the extra ones.
func Select(names []string, scale int) ([]Workload, error) {
	workloads := All(scale)
	if len(names) == 0 {
		return slices.DeleteFunc(workloads, func(w Workload) bool { return w.Extra }), nil
	}
	var known []string
	for _, w := range workloads {
		known = append(known, w.Name)
	}
	var selected []Workload
	for _, name := range names {
		at := slices.Index(known, name)
		if at < 0 {
			return nil, fmt.Errorf("workload %q, want one of %s", name, strings.Join(known, ", "))
		}
		selected = append(selected, workloads[at])
	}
	return selected, nil
}

// Result is the timing of one workload.
type Result struct {
	Workload      string  `json:"workload"`
	About         string  `json:"about"`
	Seconds       float64 `json:"seconds"`        // the best warm run
	DeviceSeconds float64 `json:"device_seconds"` // the sum of Steps
	FirstSeconds  float64 `json:"first_seconds"`  // the first run, which may compile kernels
	RelativeError float64 `json:"rel_error"`
	Rate          float64 `json:"rate,omitempty"`
	Unit          string  `json:"unit,omitempty"`
	Submissions   int     `json:"submissions"`
	Steps         []Step  `json:"steps"`

	Device  string         `json:"device"`
	Driver  string         `json:"driver"`
	Variant engine.Variant `json:"variant"`
	Staging bool           `json:"staging"`
}

// Step is the device time of one kernel, or of all copies.
type Step struct {
	Name    string  `json:"name"`
	Seconds float64 `json:"seconds"`
}

// Warm runs go on for this long, between these counts. A workload whose first run is slow gets only one.
const (
	warmTime         = time.Second
	slowSeconds      = 15
	minRuns, maxRuns = 3, 100
)

// Measure times a workload. Device times come from runs of their own, since timestamps are not free.
func Measure(ctx context.Context, dev *engine.Device, w Workload) (Result, error) {
	info := dev.Info()
	result := Result{
		Workload: w.Name, About: w.About, Seconds: math.Inf(1), DeviceSeconds: math.Inf(1), Unit: w.Unit,
		Device: info.Name, Driver: info.Driver, Variant: info.Variant, Staging: info.Staging,
	}
	c, err := w.Prepare(ctx, dev)
	timed := func(ctx context.Context) float64 {
		start := time.Now()
		if err == nil {
			err = c.Run(ctx)
		}
		return time.Since(start).Seconds()
	}
	result.FirstSeconds = timed(ctx)
	fewest := minRuns
	if result.FirstSeconds > slowSeconds {
		fewest = 1
	}
	for runs, start := 0, time.Now(); runs < fewest || runs < maxRuns && time.Since(start) < warmTime; runs++ {
		result.Seconds = min(result.Seconds, timed(ctx))
	}
	for range fewest {
		var profile engine.Profile
		timed(engine.WithProfile(ctx, &profile))
		if total := profile.Total().Seconds(); total < result.DeviceSeconds {
			result.DeviceSeconds, result.Submissions, result.Steps = total, profile.Submissions(), nil
			for _, s := range profile.Steps() {
				result.Steps = append(result.Steps, Step{s.Name, s.Time.Seconds()})
			}
		}
	}
	if err != nil {
		return result, fmt.Errorf("%s: %w", w.Name, err)
	}
	result.Rate = w.Amount / result.Seconds
	if result.RelativeError = c.RelativeError(); !(result.RelativeError < 1e-2) {
		return result, fmt.Errorf("%s: the result is wrong, with a relative error of %g", w.Name, result.RelativeError)
	}
	return result, nil
}
