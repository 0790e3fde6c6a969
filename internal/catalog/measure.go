package catalog

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/scoria/scoria/engine"
)

// Result is the timing of one workload.
type Result struct {
	Workload        string     `json:"workload"`
	About           string     `json:"about"`
	Seconds         float64    `json:"seconds"` // the best warm run
	MedianSeconds   float64    `json:"median_seconds"`
	QuartileSeconds [2]float64 `json:"quartile_seconds"` // between which half of the warm runs lie
	Runs            int        `json:"runs"`             // how many warm runs there were
	DeviceSeconds   float64    `json:"device_seconds"`   // the sum of Steps
	FirstSeconds    float64    `json:"first_seconds"`    // the first run, which may compile kernels
	RelativeError   float64    `json:"rel_error"`
	Tolerance       float64    `json:"tolerance"`
	Rate            float64    `json:"rate,omitempty"`
	Unit            string     `json:"unit,omitempty"`
	Bytes           float64    `json:"bytes"` // see Workload
	Operations      float64    `json:"operations"`
	Submissions     int        `json:"submissions"`
	Steps           []Step     `json:"steps"`
	Kernels         []Kernel   `json:"kernels,omitempty"` // for the caller to fill, from a KernelLog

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

// Warm runs go on for this long, between these counts. A workload whose first run is slow gets only one,
// as does one that would use up much of the time before its context ends.
const (
	warmTime         = time.Second
	slowSeconds      = 15
	minRuns, maxRuns = 3, 100
)

// Measure times a workload, and fails if its error is beyond its tolerance.
func Measure(ctx context.Context, dev *engine.Device, w Workload) (Result, error) {
	info := dev.Info()
	result := Result{
		Workload: w.Name, About: w.About, Unit: w.Unit, Bytes: w.Bytes, Operations: w.Operations, Tolerance: w.Tolerance,
		Device: info.Name, Driver: info.Driver, Variant: info.Variant, Staging: info.Staging,
	}
	c, err := w.Prepare(ctx, dev)
	if err == nil {
		err = result.time(ctx, c)
	}
	if err != nil {
		return result, fmt.Errorf("%s: %w", w.Name, err)
	}
	result.Rate = w.Amount / result.Seconds
	result.RelativeError = c.RelativeError()
	if !(result.RelativeError <= w.Tolerance) {
		return result, fmt.Errorf("%s: the result is wrong, with a relative error of %.3g, at most %g",
			w.Name, result.RelativeError, w.Tolerance)
	}
	return result, nil
}

// time fills in the times. Those of the device come from runs of their own, since timestamps are not free.
func (r *Result) time(ctx context.Context, c Case) error {
	start := time.Now()
	if err := c.Run(ctx); err != nil {
		return err
	}
	r.FirstSeconds = time.Since(start).Seconds()
	fewest := minRuns
	end, bounded := ctx.Deadline()
	if r.FirstSeconds > slowSeconds || bounded && time.Until(end).Seconds() < 8*minRuns*r.FirstSeconds {
		fewest = 1
	}

	var warm []float64
	deadline := time.Now().Add(warmTime)
	for runs := 0; runs < fewest || runs < maxRuns && time.Now().Before(deadline); runs++ {
		start := time.Now()
		if err := c.Run(ctx); err != nil {
			return err
		}
		warm = append(warm, time.Since(start).Seconds())
	}
	r.summarize(warm)

	var best *engine.Profile
	for range fewest {
		profile := new(engine.Profile)
		if err := c.Run(engine.WithProfile(ctx, profile)); err != nil {
			return err
		}
		if best == nil || profile.Total() < best.Total() {
			best = profile
		}
	}
	r.DeviceSeconds, r.Submissions = best.Total().Seconds(), best.Submissions()
	for _, s := range best.Steps() {
		r.Steps = append(r.Steps, Step{Name: s.Name, Seconds: s.Time.Seconds()})
	}
	return nil
}

// summarize fills in what follows from the times of the warm runs, which it sorts.
func (r *Result) summarize(warm []float64) {
	slices.Sort(warm)
	quantile := func(share float64) float64 {
		at := share * float64(len(warm)-1)
		below := int(at)
		above := min(below+1, len(warm)-1)
		return warm[below] + (at-float64(below))*(warm[above]-warm[below])
	}
	r.Runs, r.Seconds, r.MedianSeconds = len(warm), warm[0], quantile(0.5)
	r.QuartileSeconds = [2]float64{quantile(0.25), quantile(0.75)}
}
