package tune

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/internal/catalog"
)

const (
	// A winner is faster by leastGain in all rounds but one, which chance gives under once in 50 tries.
	rounds    = 9
	leastGain = 1.03
	// A candidate that has under worstSpeed of the holder's speed on any workload is out.
	worstSpeed = 0.9
	// The rounds stop early once the first few have all been under hopelessSpeed.
	fewRounds, hopelessSpeed = 2, 0.6
)

// tolerance is the relative error against float64 that a workload's op is held to.
func tolerance(w catalog.Workload) float64 {
	if strings.HasPrefix(w.Name, "fft") {
		return 1e-6
	}
	return 1e-5
}

// contest compares tunings on some workloads.
type contest struct {
	opts      engine.Options
	workloads []catalog.Workload
	checks    []catalog.Check
	time      func(ctx context.Context, c catalog.Case) (seconds float64, err error)
}

// lost is why a challenger is out. Any other error ends the tuning.
type lost struct{ error }

func (c contest) open(t engine.Tuning) (*engine.Device, error) {
	c.opts.Tuning = &t
	return engine.Open(c.opts)
}

// judge says whether a challenger should replace the holder.
func (c contest) judge(ctx context.Context, holder, challenger engine.Tuning) (Trial, error) {
	speedup, err := c.challenge(ctx, holder, challenger)
	if ctx.Err() != nil {
		return Trial{}, ctx.Err()
	}
	if reason, ok := errors.AsType[lost](err); ok {
		return Trial{Speedup: speedup, Verdict: reason.Error()}, nil
	}
	return Trial{Speedup: speedup, Won: true, Verdict: "faster"}, err
}

func (c contest) challenge(ctx context.Context, holder, challenger engine.Tuning) (speedup float64, err error) {
	means := slices.Repeat([]float64{1}, rounds) // geometric, over the workloads
	for _, w := range c.workloads {
		speeds, err := c.race(ctx, w, holder, challenger)
		if err != nil {
			return 0, err
		}
		if median(speeds) < worstSpeed {
			return median(speeds), lost{fmt.Errorf("slower on %s", w.Name)}
		}
		for round, speed := range speeds {
			means[round] *= math.Pow(speed, 1/float64(len(c.workloads)))
		}
	}
	slices.Sort(means)
	if !(means[1] > leastGain) {
		return median(means), lost{errors.New("no gain beyond the noise")}
	}
	return median(means), c.selfCheck(ctx, challenger)
}

// race returns the challenger's speed over the holder's in each round.
func (c contest) race(ctx context.Context, w catalog.Workload, holder, challenger engine.Tuning) (speeds []float64, err error) {
	var cases [2]catalog.Case
	blame := func(side int, err error) error {
		if err = fmt.Errorf("%s: %w", w.Name, err); side == 1 {
			return lost{err}
		}
		return err
	}
	for side, tuning := range []engine.Tuning{holder, challenger} {
		dev, err := c.open(tuning)
		if err != nil {
			return nil, err
		}
		defer dev.Close()
		if cases[side], err = w.Prepare(ctx, dev); err == nil {
			_, err = c.time(ctx, cases[side]) // compiles
		}
		if err != nil {
			return nil, blame(side, err)
		}
	}
	if e := cases[1].RelativeError(); !(e <= tolerance(w)) {
		return nil, blame(1, fmt.Errorf("a relative error of %.2g, at most %g", e, tolerance(w)))
	}
	for round := range rounds {
		var seconds [2]float64
		for _, side := range []int{round % 2, 1 - round%2} {
			if seconds[side], err = c.time(ctx, cases[side]); err != nil {
				return nil, blame(side, err)
			}
		}
		speeds = append(speeds, seconds[0]/seconds[1])
		if len(speeds) == fewRounds && slices.Max(speeds) < hopelessSpeed {
			break
		}
	}
	return speeds, nil
}

// selfCheck holds a would-be winner to every op's own check, since a choice may reach ops that were not timed.
func (c contest) selfCheck(ctx context.Context, t engine.Tuning) error {
	dev, err := c.open(t)
	if err != nil {
		return err
	}
	defer dev.Close()
	for _, check := range c.checks {
		e, err := check.Run(ctx, dev)
		if err == nil && !(e <= check.Tolerance) {
			err = fmt.Errorf("a relative error of %.2g, at most %g", e, check.Tolerance)
		}
		if err != nil && !errors.Is(err, engine.ErrUnsupported) {
			return lost{fmt.Errorf("%s: %w", check.Name, err)}
		}
	}
	return nil
}

// kernelSeconds times one run. It leaves out the transfers, which on a discrete GPU would drown the kernels.
// A device with no timestamps is timed by the host's clock.
func kernelSeconds(ctx context.Context, c catalog.Case) (float64, error) {
	profile, start := new(engine.Profile), time.Now()
	if err := c.Run(engine.WithProfile(ctx, profile)); err != nil {
		return 0, err
	}
	var total time.Duration
	for _, step := range profile.Steps() {
		if isKernel := strings.Contains(step.Name, "/"); isKernel {
			total += step.Time
		}
	}
	if total == 0 {
		total = time.Since(start)
	}
	return total.Seconds(), nil
}

func median(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }
