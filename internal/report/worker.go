package report

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/internal/catalog"
	"github.com/scoria/scoria/internal/reference"
)

// IsWorker reports whether [Make] started this process.
func IsWorker() bool { return os.Getenv(workerVariable) != "" }

// Work does the step that this process was started for, on the device that the options choose.
func Work(ctx context.Context, opts engine.Options) error {
	dir := os.Getenv(workerVariable)
	var o order
	if err := readJSON(filepath.Join(dir, orderFile), &o); err != nil {
		return err
	}
	// These matter only if the report's own process is gone. The deadline also tells a measurement to be brief.
	const grace = 5 * time.Second
	time.AfterFunc(time.Until(o.Deadline)+2*grace, func() { os.Exit(1) })
	ctx, cancel := context.WithDeadline(ctx, o.Deadline.Add(grace))
	defer cancel()

	a := answer{Step: o.Step}
	opts.Variant = cmp.Or(o.Step.Variant, opts.Variant)
	dev, err := engine.Open(opts)
	if err == nil {
		defer dev.Close() // after the answer is safe
		a.Device = describe(dev.Info())
		err = a.Step.do(ctx, dev, dir)
	}
	a.Step.judge(err)
	return writeJSON(filepath.Join(dir, answerFile), a)
}

func describe(info engine.Info) Device {
	return Device{
		Name: info.Name, Driver: info.Driver, Kind: info.Kind, Vulkan: info.Vulkan, Variant: info.Variant,
		Staging: info.Staging, SubgroupSize: info.SubgroupSize, Features: strings.Fields(info.Features.String()),
		MemoryBytes: info.Limits.MemoryBytes, BindingBytes: info.Limits.BindingBytes,
		SharedBytes: info.Limits.SharedBytes, SubmissionWork: info.Limits.SubmissionWork,
	}
}

func (s *Step) do(ctx context.Context, dev *engine.Device, dir string) error {
	switch {
	case s.Kind == Opening:
		return nil
	case s.Kind == Check:
		return s.check(ctx, dev)
	case s.Kind == Reconstruction:
		return s.reconstruct(ctx, dev, dir, scanFor(s.Scale))
	case s.Name == limitUpload || s.Name == limitDownload:
		return s.measureLink(ctx, dev)
	default:
		return s.measure(ctx, dev)
	}
}

// judge sets the result, from what do returned and the error that it measured.
func (s *Step) judge(err error) {
	if math.IsNaN(s.Error) || math.IsInf(s.Error, 0) {
		s.Error, err = 0, cmp.Or(err, errors.New("the result is not finite"))
	}
	if err == nil && (s.Kind == Check || s.Kind == Reconstruction) && s.Error > s.Tolerance {
		err = fmt.Errorf("the error is %.2g, want at most %.2g", s.Error, s.Tolerance)
	}
	switch {
	case err == nil:
		s.Result = Passed
		return
	case s.Kind != Opening && errors.Is(err, engine.ErrUnsupported):
		s.Result = Unsupported
	case s.Kind == Workload && errors.Is(err, engine.ErrOutOfMemory), errors.Is(err, syscall.ENOSPC):
		s.Result = LeftOut
	default:
		s.Result = Failed
	}
	s.Message = err.Error()
}

func (s *Step) check(ctx context.Context, dev *engine.Device) (err error) {
	checks := catalog.Checks()
	at := slices.IndexFunc(checks, func(c catalog.Check) bool { return c.Name == s.Name })
	if at < 0 {
		return fmt.Errorf("there is no check %q", s.Name)
	}
	s.Error, err = checks[at].Run(ctx, dev)
	return err
}

func (s *Step) measure(ctx context.Context, dev *engine.Device) error {
	workloads, err := catalog.Select([]string{s.Name}, s.Scale)
	if err != nil {
		return err
	}
	w := workloads[0]
	result, err := catalog.Measure(ctx, dev, w)
	s.About, s.Error = w.About, result.RelativeError
	if err != nil {
		return err
	}
	s.Seconds, s.DeviceSeconds, s.Rate, s.Unit = result.Seconds, result.DeviceSeconds, result.Rate, result.Unit
	s.Bytes, s.Operations, s.Profile = w.Bytes, w.Operations, result.Steps
	if s.Kind == Limit { // its longest step is the one that it is about
		longest := 0.0
		for _, step := range result.Steps {
			longest = max(longest, step.Seconds)
		}
		s.Rate = ratio(w.Amount, longest)
	}
	return nil
}

// measureLink times moving a large array one way between the host and the device.
func (s *Step) measureLink(ctx context.Context, dev *engine.Device) error {
	const runs = 5
	floats := min(8<<20*s.Scale, 64<<20)
	sent, received := reference.Uniform(1, floats), make([]float32, floats)
	tensor, err := engine.Alloc[float32](dev, floats)
	if err != nil {
		return err
	}
	s.Seconds = math.MaxFloat64
	for range runs {
		start := time.Now()
		// A write may return while its copy is under way. A read waits for it.
		writeErr := tensor.Write(ctx, sent)
		waitErr := tensor.Slice(0, 1).Read(ctx, received[:1])
		written := time.Now()
		readErr := tensor.Read(ctx, received)
		elapsed := map[string]time.Duration{limitUpload: written.Sub(start), limitDownload: time.Since(written)}
		s.Seconds = min(s.Seconds, elapsed[s.Name].Seconds())
		err = cmp.Or(err, writeErr, waitErr, readErr)
	}
	if err == nil && !slices.Equal(sent, received) {
		err = errors.New("the array came back changed")
	}
	if err == nil {
		s.About = fmt.Sprintf("%d MiB between an ordinary array and a tensor", 4*floats>>20)
		s.Rate, s.Unit = ratio(4e-9*float64(floats), s.Seconds), "GB/s"
	}
	return err
}
