package tune

import (
	"context"
	"errors"
	"math"
	"strings"
	"testing"

	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/internal/catalog"
	"github.com/scoria/scoria/internal/testkit/gputest"
)

func TestMain(m *testing.M) { gputest.Main(m) }

// act is how a made-up op behaves at one radix.
type act struct {
	seconds            []float64 // of each run, repeated
	misses, checkError float64
	fails              error
}

func staged(acts map[int]act) contest {
	var last float64
	workload := catalog.Workload{Name: "fft", Prepare: func(_ context.Context, dev *engine.Device) (catalog.Case, error) {
		a, runs := acts[dev.Info().Tuning.FFTRadix], 0
		return catalog.Case{
			Run: func(context.Context) error {
				last = a.seconds[runs%len(a.seconds)]
				runs++
				return a.fails
			},
			RelativeError: func() float64 { return a.misses },
		}, nil
	}}
	check := catalog.Check{Name: "filter", Tolerance: 1e-5, Run: func(_ context.Context, dev *engine.Device) (float64, error) {
		return acts[dev.Info().Tuning.FFTRadix].checkError, nil
	}}
	return contest{
		opts:      engine.Options{Device: gputest.Drivers[0], Variant: engine.Software, NoCache: true},
		workloads: []catalog.Workload{workload}, checks: []catalog.Check{check},
		time: func(ctx context.Context, c catalog.Case) (float64, error) {
			err := c.Run(ctx)
			return last, err
		},
	}
}

func TestOnlyARightAndClearlyFasterCandidateWins(t *testing.T) {
	steady, fast := []float64{1}, []float64{0.5}
	for verdict, a := range map[string]act{
		"faster":                         {seconds: []float64{0.8, 0.9}},
		"no gain beyond the noise":       {seconds: []float64{0.7, 0.7, 1.2}},
		"no gain":                        {seconds: []float64{0.99}},
		"slower on fft":                  {seconds: []float64{3}},
		"fft: a relative error of 2e-06": {seconds: fast, misses: 2e-6},
		"fft: a relative error of NaN":   {seconds: fast, misses: math.NaN()},
		"filter: a relative error":       {seconds: fast, checkError: 1e-4},
		"fft: it broke":                  {seconds: fast, fails: errors.New("it broke")},
	} {
		// Radix 16 beats the default, but not a winner at 32.
		c := staged(map[int]act{0: {seconds: steady}, 32: a, 16: {seconds: []float64{0.93}}})
		var trials []Trial
		best, err := c.settle(t.Context(), Choices[1], engine.Tuning{}, func(trial Trial) { trials = append(trials, trial) })
		gputest.Check(t, err)
		want := engine.Tuning{FFTRadix: 16}
		if verdict == "faster" {
			want.FFTRadix = 32
		}
		if best != want || len(trials) != 2 || !strings.HasPrefix(trials[0].Verdict, verdict) {
			t.Errorf("%s: chose %+v after %+v", verdict, best, trials)
		}
	}
}

func TestAFailingDefaultEndsTheTuning(t *testing.T) {
	c := staged(map[int]act{0: {seconds: []float64{1}, fails: errors.New("it broke")}})
	_, err := c.settle(t.Context(), Choices[1], engine.Tuning{}, func(Trial) {})
	gputest.WantError(t, err, "fft: it broke")
}

func TestEveryChoiceHasItsWorkloads(t *testing.T) {
	for _, choice := range Choices {
		_, err := catalog.Select(choice.workloads, 1)
		gputest.Check(t, err)
	}
}
