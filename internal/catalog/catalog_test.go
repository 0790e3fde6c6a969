package catalog

import (
	"context"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/internal/reference"
	"github.com/scoria/scoria/internal/testkit/gputest"
)

func TestMain(m *testing.M) { gputest.Main(m) }

func TestNamesAreUniqueAndWorkloadsGiveTheirLeastWork(t *testing.T) {
	seen := map[string]bool{}
	unique := func(name string) {
		if seen[name] {
			t.Errorf("there are two of %s", name)
		}
		seen[name] = true
	}
	for _, op := range ops {
		unique("op " + op.Name)
	}
	for _, check := range Checks() {
		unique("check " + check.Name)
	}
	for _, w := range Workloads(MaxScale) {
		unique("workload " + w.Name)
		if w.Bytes <= 0 || w.Operations < 0 || w.Amount <= 0 {
			t.Errorf("%+v", w)
		}
	}
}

// A comparison that overlooked an output would pass on a device that does nothing.
func TestEveryCheckFailsIfItsOpRecordsNothing(t *testing.T) {
	dev := gputest.Open(t, engine.Options{Device: gputest.Drivers[0]})
	var checks []Check
	for i, op := range ops {
		if op.record != nil {
			checks = append(checks, op.checks...)
			ops[i].record = func(*recording) {}
			t.Cleanup(func() { ops[i] = op })
		}
	}
	for _, check := range checks {
		measured, err := check.Run(t.Context(), dev)
		if err != nil || measured < 0.5 {
			t.Errorf("%s: an error of %g, and %v", check.Name, measured, err)
		}
	}
}

// Sums in no fixed order may well repeat in a short test, so this looks for the kernels that make them.
func TestReproducibleCallsAddNothingAtomically(t *testing.T) {
	dev := gputest.Open(t, engine.Options{Device: gputest.Drivers[0], Variant: engine.Hardware})
	for _, reproducible := range []bool{false, true} {
		p := withMaps(reference.Attention{Batch: 1, Heads: 1, Channels: 2, Queries: 3, Points: 1}, 2, 2).Randomized(1, 0)
		forward, backward := clouds{1, 5, 4, 2}.bothWays(InterpolateOptions{Reproducible: reproducible})
		c, err := caseOf(dev, append(attentionCalls(p, &AttendOptions{Reproducible: reproducible}), forward, backward)...)
		gputest.Check(t, err)
		var profile engine.Profile
		gputest.Check(t, c.Run(engine.WithProfile(t.Context(), &profile)))
		for _, kernel := range []string{"attention/scatter", "sparse/scatter"} {
			ran := slices.ContainsFunc(profile.Steps(), func(s engine.StepTime) bool { return s.Name == kernel })
			if ran != (!reproducible && dev.Info().Features.Has(engine.FloatAtomicAdd)) {
				t.Errorf("reproducible: %v, and %s ran: %v", reproducible, kernel, ran)
			}
		}
	}
}

func TestMeasureHoldsAWorkloadToItsTolerance(t *testing.T) {
	dev := gputest.Open(t, engine.Options{Device: gputest.Drivers[0]})
	for _, c := range []struct {
		workload string
		error    float64
		right    bool
	}{
		{"fft", 1e-6, true}, {"fft", 2e-6, false}, {"fft-prime", 2e-6, true}, {"fft", math.NaN(), false},
		{"fbp-slice", 1e-3, false}, {"fbp-slice-fourier", 1e-3, true}, {"fbp-slice-fourier", 5e-3, false},
		{"msda", 2e-5, false}, {"interpolate", 2e-5, false}, {"graphcache", 0, true}, {"graphcache", 1e-9, false},
	} {
		selected, err := Select([]string{c.workload}, 1)
		gputest.Check(t, err)
		w := selected[0]
		w.Prepare = func(context.Context, *engine.Device) (Case, error) {
			return Case{func(context.Context) error { return nil }, func() float64 { return c.error }}, nil
		}
		_, err = Measure(t.Context(), dev, w)
		if (err == nil) != c.right || err != nil && !strings.Contains(err.Error(), "wrong") {
			t.Errorf("%s with an error of %g gives %v", c.workload, c.error, err)
		}
	}
}

func TestAWorkloadHasTheToleranceOfOneOfItsOpsChecks(t *testing.T) {
	for _, op := range ops {
		if op.workloads == nil || op.checks == nil {
			continue
		}
		checks := op.checks
		if inverse, err := Find(op.Name + "_inverse"); err == nil {
			checks = slices.Concat(checks, inverse.checks)
		}
		for _, w := range op.workloads(1) {
			if !slices.ContainsFunc(checks, func(c Check) bool { return c.Tolerance == w.Tolerance }) {
				t.Errorf("%s has a tolerance of %g, which no check of %s has", w.Name, w.Tolerance, op.Name)
			}
		}
	}
}

func TestTheSummaryOfWarmRuns(t *testing.T) {
	for _, c := range []struct {
		warm []float64
		want [4]float64 // the best, the lower quartile, the median and the upper quartile
	}{
		{[]float64{7}, [4]float64{7, 7, 7, 7}},
		{[]float64{90, 2, 4, 1, 3}, [4]float64{1, 2, 3, 4}},
		{[]float64{12, 8, 4, 16}, [4]float64{4, 7, 10, 13}},
	} {
		var r Result
		r.summarize(c.warm)
		got := [4]float64{r.Seconds, r.QuartileSeconds[0], r.MedianSeconds, r.QuartileSeconds[1]}
		if got != c.want || r.Runs != len(c.warm) {
			t.Errorf("%v gives %v of %d runs, want %v", c.warm, got, r.Runs, c.want)
		}
	}
}

func TestAKernelsUsageKeepsTheDriversMainStatistics(t *testing.T) {
	var log KernelLog
	log.Add(engine.CompiledKernel{GroupSize: [3]int{16, 4, 1}, SharedBytes: 512, Statistics: []engine.Statistic{
		{Name: "VGPRs", Value: 24}, {Name: "Pre-Sched VGPRs", Value: 20}, {Name: "Code size", Value: 900},
		{Name: "Subgroups per SIMD", Value: 16}, {Name: "Spilled VGPRs", Value: 2},
	}})
	const want = "64 threads, 512 shared bytes, Spilled VGPRs 2, Subgroups per SIMD 16, VGPRs 24"
	if k := log.Kernels()[0]; k.Usage() != want || k.Statistics["Code size"] != 900 {
		t.Errorf("%s, from %+v", k.Usage(), k)
	}
}
