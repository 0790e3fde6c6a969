package attention_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/internal/reference"
	"github.com/scoria/scoria/internal/testkit/gputest"
	"github.com/scoria/scoria/ops/attention"
)

var reproducible = attention.Options{Reproducible: true}

func (s staged[T]) valueGradient(t *testing.T, dev *engine.Device, opts attention.Options) []float32 {
	t.Helper()
	gputest.Run(t, dev, func(r *engine.Recorder) { s.backward(r, opts) })
	return gputest.Read(t, s.grads.Value)
}

// Cells of every size from one sample to several chunks, so that they begin and end anywhere in a chunk.
func TestCrowdedCells(t *testing.T) {
	for _, channels := range []int{1, 32, 37} {
		p := sizes{batch: 1, heads: 1, channels: channels, queries: 1500, points: 3, maps: []int{5, 6}}.random(1)
		for i, u := range reference.Uniform(2, len(p.Locations)) {
			p.Place(i, math.Pow(float64(u), 4))
		}
		t.Run(fmt.Sprint(channels), func(t *testing.T) {
			gputest.Each(t, func(t *testing.T, dev *engine.Device) { check(t, dev, p, p.Value) })
		})
	}
}

// Added one by one in float32, these 140,000 equal terms would be off by 1e-3.
func TestAllSamplesInOneCell(t *testing.T) {
	p := sizes{batch: 1, heads: 1, channels: 1, queries: 35000, points: 4, maps: []int{3, 3}}.random(3)
	for _, data := range [][]float32{p.Locations, p.Weights, p.gradOutput} {
		for i := range data {
			data[i] = 0.3
		}
	}
	want := p.expected().value
	gputest.Each(t, func(t *testing.T, dev *engine.Device) {
		got := stage(t, dev, p, p.Value).valueGradient(t, dev, reproducible)
		if e := reference.RelativeL2(got, want); e > 2e-5 {
			t.Errorf("relative error %.2g", e)
		}
	})
}

// A fixed-point sum would repeat too, but would lose the small gradients.
func TestReproducibleKeepsSmallGradients(t *testing.T) {
	p := sizes{batch: 1, heads: 1, channels: 32, queries: 400, points: 1, maps: []int{1, 40}}.random(4)
	for q := range p.Queries {
		p.Weights[q] = 1
		p.Place(2*q, float64(q)/400)
		for d := range p.Channels {
			p.gradOutput[q*p.Channels+d] = float32(math.Pow(10, float64(q-200)/8+float64(d%5)))
		}
	}
	want := p.expected().value
	gputest.Each(t, func(t *testing.T, dev *engine.Device) {
		for i, got := range stage(t, dev, p, p.Value).valueGradient(t, dev, reproducible) {
			if !(math.Abs(float64(got)-want[i]) <= tolerance*want[i]) {
				t.Fatalf("element %d is %g, want %g", i, got, want[i])
			}
		}
	})
}

func TestReproducibleRepeats(t *testing.T) {
	p := sizes{batch: 1, heads: 1, channels: 32, queries: 1500, points: 4, maps: []int{3, 4, 1, 1}}.random(5)
	gputest.Each(t, func(t *testing.T, dev *engine.Device) {
		s := stage(t, dev, p, p.Value)
		bytes := func() (all []byte) {
			for _, grad := range []engine.AnyTensor{s.grads.Value, s.grads.Locations, s.grads.Weights} {
				all = append(all, gputest.Read(t, engine.Reinterpret[byte](grad))...)
			}
			return all
		}
		program := gputest.Run(t, dev, func(r *engine.Recorder) { s.backward(r, reproducible) })
		first := bytes()
		for range 2 {
			gputest.Check(t, program.Run(t.Context()))
			if !slices.Equal(bytes(), first) {
				t.Fatal("a later run gave other bytes")
			}
		}
	})
}

func dot(a, b []float32) (sum, size float64) {
	for i := range a {
		term := float64(a[i]) * float64(b[i])
		sum, size = sum+term, size+math.Abs(term)
	}
	return sum, size
}

// The output is linear in the value and in the weights, and within a cell quadratic in a location. So a
// central difference is exact but for rounding, and one along the value is <Forward(f), g> = <f, Backward(g)>.
func TestGradientsMatchFiniteDifferences(t *testing.T) {
	gputest.Each(t, func(t *testing.T, dev *engine.Device) {
		random := rand.New(rand.NewPCG(6, 0))
		upTo := func(n int) int { return 1 + random.IntN(n) }
		for trial := range uint64(6) {
			s := sizes{
				batch: upTo(3), heads: upTo(3), channels: []int{1, 32, 37}[trial%3], queries: 2 + upTo(9), points: upTo(5),
			}
			for range 2 * upTo(4) {
				s.maps = append(s.maps, upTo(8))
			}
			p, direction := s.random(trial), s.random(100+trial)
			on := stage(t, dev, p, p.Value)
			got := on.run(t, dev, attention.Options{Reproducible: trial%2 == 1})
			forward := gputest.Run(t, dev, on.forward)

			loss, size := dot(got.output, p.gradOutput)
			if adjoint, _ := dot(p.Value, got.value); !(math.Abs(loss-adjoint) <= 1e-6*size) {
				t.Errorf("%+v: <Forward(f), g> = %g, but <f, Backward(g)> = %g", s, loss, adjoint)
			}
			for _, input := range []struct {
				name                string
				tensor              *engine.Tensor[float32]
				at, along, gradient []float32
				step                float32
			}{
				{"value", on.value, p.Value, direction.Value, got.value, 1},
				{"weights", on.weights, p.Weights, direction.Weights, got.weights, 1},
				{"locations", on.locations, p.Locations, direction.Locations, got.locations, 0.015 / 8 / 1.3},
			} {
				var difference, predicted float64
				for _, sign := range []float32{1, -1} {
					moved := make([]float32, len(input.at))
					for i := range moved {
						moved[i] = input.at[i] + sign*input.step*input.along[i]
					}
					gputest.Check(t, input.tensor.Write(t.Context(), moved))
					gputest.Check(t, forward.Run(t.Context()))
					loss, _ := dot(gputest.Read(t, on.output), p.gradOutput)
					linear, _ := dot(moved, input.gradient)
					difference, predicted = difference+float64(sign)*loss, predicted+float64(sign)*linear
				}
				gputest.Check(t, input.tensor.Write(t.Context(), input.at))
				if !(math.Abs(difference-predicted) <= 1e-6*size) {
					t.Errorf("%+v: along the %s the loss moves by %g, want %g", s, input.name, difference, predicted)
				}
			}
		}
	})
}
