// Package report tries a device out within a time limit, and writes a page that its owner can publish: the
// self-checks, the device's limits, the workloads as shares of those, and a whole reconstruction.
//
// Every step runs in a process of its own, so a driver that crashes or hangs costs only that step. plan.go lists the
// steps, process.go starts them, worker.go does them, privacy.go cleans what they say, and page.go sets it out.
package report

import (
	"context"
	"errors"
	"os"
	"runtime"
	"slices"
	"time"

	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/internal/catalog"
	"github.com/scoria/scoria/internal/version"
)

// Report is what is published. It names no user, host, path or individual device.
type Report struct {
	Version    string  `json:"version"`
	Go         string  `json:"go"`
	Platform   string  `json:"platform"`
	Processors int     `json:"processors"`
	Date       string  `json:"date"`
	Seconds    float64 `json:"seconds"`

	Device Device `json:"device"`
	Steps  []Step `json:"steps"` // in the order in which they ran
}

// Device is the part of an engine.Info that is the same for all devices of one model.
type Device struct {
	Name           string         `json:"name"`
	Driver         string         `json:"driver"`
	Kind           engine.Kind    `json:"kind"`
	Vulkan         string         `json:"vulkan"`
	Variant        engine.Variant `json:"variant"`
	Staging        bool           `json:"staging"`
	SubgroupSize   int            `json:"subgroup_size"`
	Features       []string       `json:"features"`
	MemoryBytes    int            `json:"memory_bytes"`
	BindingBytes   int            `json:"binding_bytes"`
	SharedBytes    int            `json:"shared_bytes"`
	SubmissionWork int            `json:"submission_work"`
}

// Kind is a sort of step.
type Kind string

// The kinds.
const (
	Opening        Kind = "device"
	Check          Kind = "check"
	Limit          Kind = "limit"
	Workload       Kind = "workload"
	Reconstruction Kind = "reconstruction"
)

// Result is how a step ended.
type Result string

// The results. Those in capitals are failures.
const (
	Passed      Result = "pass"
	Unsupported Result = "unsupported" // the device lacks a feature
	LeftOut     Result = "left out"    // for want of time, memory or disk space
	Failed      Result = "FAIL"
	Crashed     Result = "CRASH"
	Hung        Result = "HANG"
)

// Step is one thing that was tried. Figures that do not apply, or were not reached, are zero.
type Step struct {
	Kind    Kind           `json:"kind"`
	Name    string         `json:"name"`
	Variant engine.Variant `json:"variant,omitempty"`
	Scale   int            `json:"scale,omitempty"`
	About   string         `json:"about,omitempty"`

	Result    Result  `json:"result"`
	Message   string  `json:"message,omitempty"`
	Error     float64 `json:"error"`
	Tolerance float64 `json:"tolerance,omitempty"`

	Seconds       float64 `json:"seconds,omitempty"` // from host to host
	DeviceSeconds float64 `json:"device_seconds,omitempty"`
	Rate          float64 `json:"rate,omitempty"`
	Unit          string  `json:"unit,omitempty"`

	// The least that a workload must move and compute, and the share of each limit that doing so in DeviceSeconds takes.
	Bytes           float64        `json:"bytes,omitempty"`
	Operations      float64        `json:"operations,omitempty"`
	CopyShare       float64        `json:"copy_share,omitempty"`
	ArithmeticShare float64        `json:"arithmetic_share,omitempty"`
	Profile         []catalog.Step `json:"profile,omitempty"`

	allowed time.Duration
}

// Count returns how many steps ended in one of some ways.
func (r *Report) Count(results ...Result) (count int) {
	for _, s := range r.Steps {
		if slices.Contains(results, s.Result) {
			count++
		}
	}
	return count
}

// Failures counts the steps that failed, crashed or hung.
func (r *Report) Failures() int { return r.Count(Failed, Crashed, Hung) }

// Options say how to make a report.
type Options struct {
	// Worker is the command line of a program that calls [Work] when [IsWorker] says so.
	Worker []string
	// Time bounds the whole. Only opening the device may take longer.
	Time time.Duration
	// BothFamilies adds the family of kernels that the device was not opened with.
	BothFamilies bool
	// Progress, if set, hears of each step as it ends.
	Progress func(step Step, total int)
}

// Make runs the steps. A step that fails is part of the report. The error is for a device that is not there, and
// for the end of ctx.
func Make(ctx context.Context, opts Options) (*Report, error) {
	return makeFrom(ctx, opts, func(device Device) []Step { return plan(device, opts) })
}

func makeFrom(ctx context.Context, opts Options, plan func(Device) []Step) (*Report, error) {
	start := time.Now()
	dir, err := os.MkdirTemp("", "scoria-report-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	w := workers{command: opts.Worker, dir: dir, private: newPrivacy()}
	r := &Report{
		Version: version.Module(), Go: runtime.Version(), Platform: runtime.GOOS + "/" + runtime.GOARCH,
		Processors: runtime.GOMAXPROCS(0), Date: start.UTC().Format(time.DateOnly),
	}

	opened := w.run(ctx, Step{Kind: Opening, Name: "open", allowed: openingTime}, start.Add(2*openingTime))
	if opened.Step.Result == Failed {
		return nil, errors.New(opened.Step.Message)
	}
	r.Device, r.Steps = w.private.device(opened.Device), []Step{w.private.step(opened.Step)}
	var steps []Step
	if opened.Step.Result == Passed {
		steps = plan(opened.Device)
	}
	for _, step := range steps {
		step = w.private.step(w.run(ctx, step, start.Add(opts.Time)).Step)
		if ctx.Err() != nil {
			break
		}
		r.Steps = append(r.Steps, step)
		if opts.Progress != nil {
			opts.Progress(step, len(steps))
		}
	}
	r.fillShares()
	r.Seconds = time.Since(start).Seconds()
	return r, ctx.Err()
}

// fillShares sets each workload beside the faster of the two copies, and beside the arithmetic.
func (r *Report) fillShares() {
	rates := map[string]float64{}
	for _, s := range r.Steps {
		if s.Kind == Limit && s.Result == Passed {
			rates[s.Name] = 1e9 * s.Rate
		}
	}
	copying := max(rates[limitTransfer], rates[limitCopy])
	for i := range r.Steps {
		s := &r.Steps[i]
		if s.Kind == Workload && s.Result == Passed {
			s.CopyShare = ratio(s.Bytes, s.DeviceSeconds*copying)
			s.ArithmeticShare = ratio(s.Operations, s.DeviceSeconds*rates[limitArithmetic])
		}
	}
}

// ratio is zero where the divisor is not known, as on a queue with no timestamps.
func ratio(a, b float64) float64 {
	if b == 0 {
		return 0
	}
	return a / b
}
