// Package tune finds a device's [engine.Tuning], by timing each candidate against the best so far.
package tune

import (
	"context"
	"fmt"

	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/internal/catalog"
)

// Choice is a field of a tuning.
type Choice struct {
	Name string
	// workloads are those that the choice bears on. None means all the reference workloads.
	workloads []string
	// candidates changes a tuning in each way that differs from the default of a family of kernels.
	candidates func(base engine.Tuning, family engine.Variant) []candidate
}

type candidate struct {
	value  any
	tuning engine.Tuning
}

// Choices are in the order in which to settle them, since the family decides which of the others matter.
var Choices = []Choice{
	{"family", nil, func(base engine.Tuning, family engine.Variant) []candidate {
		other := engine.Hardware
		if family == engine.Hardware {
			other = engine.Software
		}
		return vary(base, func(t *engine.Tuning) *engine.Variant { return &t.Variant }, other)
	}},
	{"radix", []string{"fft", "fft-2d"}, func(base engine.Tuning, family engine.Variant) []candidate {
		radices := map[engine.Variant][]int{engine.Hardware: {8}, engine.Software: {32, 16}}
		return vary(base, func(t *engine.Tuning) *int { return &t.FFTRadix }, radices[family]...)
	}},
	{"tile", []string{"fbp-slice", "fbp-volume"}, func(base engine.Tuning, family engine.Variant) []candidate {
		tiles := map[engine.Variant][]int{engine.Hardware: {16, 64}}
		return vary(base, func(t *engine.Tuning) *int { return &t.BackprojectionTile }, tiles[family]...)
	}},
}

func vary[T any](base engine.Tuning, field func(*engine.Tuning) *T, values ...T) (all []candidate) {
	for _, value := range values {
		*field(&base) = value
		all = append(all, candidate{value, base})
	}
	return all
}

// Trial is how one candidate did.
type Trial struct {
	Choice  string  `json:"choice"`
	Value   any     `json:"value"`
	Speedup float64 `json:"speedup"` // over the best before it: the median of runs taken in turns
	Won     bool    `json:"won"`
	Verdict string  `json:"verdict"`
}

// Run settles the choices, starting from the defaults, on the device that opts name. It saves nothing.
func Run(ctx context.Context, opts engine.Options, scale int, report func(Trial)) (best engine.Tuning, err error) {
	opts.Variant = ""
	for _, choice := range Choices {
		workloads, err := catalog.Select(choice.workloads, scale)
		if err != nil {
			return best, err
		}
		c := contest{opts: opts, workloads: workloads, checks: catalog.Checks(), time: kernelSeconds}
		if best, err = c.settle(ctx, choice, best, report); err != nil {
			return best, fmt.Errorf("tuning the %s: %w", choice.Name, err)
		}
	}
	return best, nil
}

// settle returns the best of a tuning and its candidates for one choice.
func (c contest) settle(ctx context.Context, choice Choice, best engine.Tuning, report func(Trial)) (engine.Tuning, error) {
	dev, err := c.open(best)
	if err != nil {
		return best, err
	}
	family := dev.Info().Variant
	dev.Close()
	for _, challenger := range choice.candidates(best, family) {
		trial, err := c.judge(ctx, best, challenger.tuning)
		if err != nil {
			return best, err
		}
		trial.Choice, trial.Value = choice.Name, challenger.value
		report(trial)
		if trial.Won {
			best = challenger.tuning
		}
	}
	return best, nil
}
