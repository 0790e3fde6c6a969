package attention_test

import (
	"math"
	"testing"

	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/internal/reference"
	"github.com/scoria/scoria/internal/testkit/gputest"
	"github.com/scoria/scoria/ops/attention"
)

func TestMain(m *testing.M) { gputest.Main(m) }

// tolerance bounds the largest error, as a share of the largest expected value.
const tolerance = 5e-6

type sizes struct {
	batch, heads, channels, queries, points int
	maps                                    []int // rows and cols of each level
}

// problem is an input with the gradient of its output.
type problem struct {
	reference.Attention
	gradOutput []float32
}

// random returns a problem with packed levels, and about a third of its samples near or past an edge.
func (s sizes) random(seed uint64) problem {
	a := reference.Attention{Batch: s.batch, Heads: s.heads, Channels: s.channels, Queries: s.queries, Points: s.points}
	for i := 0; i < len(s.maps); i += 2 {
		a.Levels = append(a.Levels, reference.AttentionLevel{Rows: s.maps[i], Cols: s.maps[i+1], Start: a.Pixels})
		a.Pixels += s.maps[i] * s.maps[i+1]
	}
	return randomized(a, seed)
}

func randomized(a reference.Attention, seed uint64) problem {
	gradOutput := reference.Uniform(seed, a.Batch*a.Queries*a.Heads*a.Channels)
	for i := range gradOutput {
		gradOutput[i] -= 0.4
	}
	return problem{a.Randomized(seed, 0.2), gradOutput}
}

func (p problem) levels() (levels []attention.Level) {
	for _, l := range p.Levels {
		levels = append(levels, attention.Level(l))
	}
	return levels
}

type results[F float32 | float64] struct{ output, value, locations, weights []F }

func (p problem) expected() (want results[float64]) {
	want.output = p.Forward()
	want.value, want.locations, want.weights = p.Backward(p.gradOutput)
	return want
}

// staged is a problem on a device, with guarded outputs that start as NaN.
type staged[T attention.Storage] struct {
	levels                                 []attention.Level
	value                                  *engine.Tensor[T]
	locations, weights, gradOutput, output *engine.Tensor[float32]
	grads                                  attention.Gradients
}

func stage[T attention.Storage](t testing.TB, dev *engine.Device, p problem, value []T) staged[T] {
	t.Helper()
	s := staged[T]{levels: p.levels()}
	s.value = gputest.Input(t, dev, value, p.Batch, p.Pixels, p.Heads, p.Channels)
	s.weights = gputest.Input(t, dev, p.Weights, p.Batch, p.Queries, p.Heads, len(p.Levels), p.Points)
	s.locations = gputest.Input(t, dev, p.Locations, append(s.weights.Shape(), 2)...)
	s.gradOutput = gputest.Input(t, dev, p.gradOutput, p.Batch, p.Queries, p.Heads*p.Channels)
	s.output = gputest.Output[float32](t, dev, s.gradOutput.Shape()...)
	s.grads = attention.Gradients{
		Value:     gputest.Output[float32](t, dev, s.value.Shape()...),
		Locations: gputest.Output[float32](t, dev, s.locations.Shape()...),
		Weights:   gputest.Output[float32](t, dev, s.weights.Shape()...),
	}
	return s
}

func (s staged[T]) forward(r *engine.Recorder) {
	attention.Forward(r, s.output, s.value, s.locations, s.weights, s.levels)
}

func (s staged[T]) backward(r *engine.Recorder, opts attention.Options) {
	attention.Backward(r, s.grads, s.gradOutput, s.value, s.locations, s.weights, s.levels, opts)
}

func (s staged[T]) run(t testing.TB, dev *engine.Device, opts attention.Options) results[float32] {
	t.Helper()
	gputest.Run(t, dev, func(r *engine.Recorder) {
		s.forward(r)
		s.backward(r, opts)
	})
	return results[float32]{
		gputest.Read(t, s.output),
		gputest.Read(t, s.grads.Value), gputest.Read(t, s.grads.Locations), gputest.Read(t, s.grads.Weights),
	}
}

// modes lists the options that take different paths on a device.
func modes(dev *engine.Device) []attention.Options {
	if info := dev.Info(); info.Variant == engine.Hardware && info.Features.Has(engine.FloatAtomicAdd) {
		return []attention.Options{{}, {Reproducible: true}}
	}
	return []attention.Options{{}}
}

// check compares every result in every mode with the reference. value is p.Value as it is to be stored.
func check[T attention.Storage](t *testing.T, dev *engine.Device, p problem, value []T) {
	t.Helper()
	want := p.expected()
	for _, opts := range modes(dev) {
		got := stage(t, dev, p, value).run(t, dev, opts)
		compare(t, "output", got.output, want.output)
		compare(t, "value gradient", got.value, want.value)
		compare(t, "location gradient", got.locations, want.locations)
		compare(t, "weight gradient", got.weights, want.weights)
	}
}

// compare also wants NaN exactly where the reference has it.
func compare(t *testing.T, name string, got []float32, want []float64) {
	t.Helper()
	if len(got) != len(want) {
		t.Fatalf("%s has %d elements, want %d", name, len(got), len(want))
	}
	var largest float64
	for _, w := range want {
		if !math.IsNaN(w) {
			largest = max(largest, math.Abs(w))
		}
	}
	for i, w := range want {
		g := float64(got[i])
		if math.IsNaN(g) != math.IsNaN(w) || math.Abs(g-w) > tolerance*largest {
			t.Errorf("%s[%d] = %g, want %g within %.2g", name, i, g, w, tolerance*largest)
			return
		}
	}
}
