package interp_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/internal/testkit/gputest"
	"github.com/scoria/scoria/ops/interp"
)

var modes = []interp.Options{{}, {Reproducible: true}, {ChannelsLast: true}, {ChannelsLast: true, Reproducible: true}}

func TestGatherAndBackward(t *testing.T) {
	problems := []*problem{
		newProblem(sizes(1, 1, 1, 1), uniform, uniform),
		newProblem(sizes(4, 131, 300, 1), uniform, uniform), // many centres go unused
		newProblem(sizes(2, 257, 5, 131), uniform, uniform), // each centre has a whole block of terms or none
		newProblem(sizes(3, 129, 37, 133), uniform, uniform),
		newProblem(sizes(3, 262, 37, 38), uniform, uniform), // even counts move in pairs
	}
	gputest.Each(t, func(t *testing.T, dev *engine.Device) {
		for _, p := range problems {
			for _, opts := range modes {
				p.checkMaps(t, dev, opts, tolerance)
			}
		}
	})
}

// Each centre has more terms than old lavapipe would loop over.
func TestBackwardIntoFewCentres(t *testing.T) {
	p := newProblem(sizes(2, 70_001, 3, 1), uniform, uniform)
	gputest.Each(t, func(t *testing.T, dev *engine.Device) {
		for _, opts := range modes[:2] {
			p.checkMaps(t, dev, opts, 1e-5)
		}
	})
}

func TestReproducibleBytesDependOnNothingButTheCloud(t *testing.T) {
	batch := newProblem(sizes(3, 1500, 20, 133), uniform, uniform)
	alone := &problem{Clouds: sizes(1, 1500, 20, 133)}
	alone.features, alone.gradOutput = batch.features[2*133*20:], batch.gradOutput[2*133*1500:]
	alone.indices, alone.weights = batch.indices[2*3*1500:], batch.weights[2*3*1500:]
	var first []float32
	gputest.Each(t, func(t *testing.T, dev *engine.Device) {
		for _, p := range []*problem{batch, batch, alone} {
			_, got := p.mapBothWays(t, dev, interp.Options{Reproducible: true, ChannelsLast: p == alone})
			if got = got[len(got)-133*20:]; first == nil {
				first = got
			}
			if !slices.Equal(got, first) {
				t.Errorf("in a batch of %d, the gradient differs from the first run's", p.Batch)
			}
		}
	})
}

func dot(a, b []float32) (sum, size float64) {
	for i := range a {
		product := float64(a[i]) * float64(b[i])
		sum, size = sum+product, size+math.Abs(product)
	}
	return sum, size
}

func TestBackwardIsTheAdjointAndTheDerivative(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	gputest.Each(t, func(t *testing.T, dev *engine.Device) {
		for _, opts := range modes {
			p := newProblem(sizes(1+random.IntN(3), 1+random.IntN(300), 1+random.IntN(60), 129+random.IntN(20)), uniform, clustered)
			output, gradFeatures := p.mapBothWays(t, dev, opts)
			loss, size := dot(output, p.gradOutput)
			if adjoint, _ := dot(p.features, gradFeatures); !(math.Abs(loss-adjoint) <= tolerance*size) {
				t.Errorf("%+v, %+v: <forward(f), g> is %g, but <f, backward(g)> is %g", p.Clouds, opts, loss, adjoint)
			}

			// The op is linear, so a step of any size gives the derivative.
			used := int(p.indices[0]) + p.Centres*random.IntN(p.Channels)
			p.features[used]++
			output, _ = p.mapBothWays(t, dev, opts)
			if stepped, _ := dot(output, p.gradOutput); !(math.Abs(stepped-loss-float64(gradFeatures[used])) <= tolerance*float64(p.Points)) {
				t.Errorf("%+v, %+v: the difference is %g, but the gradient is %g", p.Clouds, opts, stepped-loss, gradFeatures[used])
			}
		}
	})
}

func TestPastTheBindingLimit(t *testing.T) {
	manyClouds, wideClouds := newProblem(sizes(23, 101, 33, 1), uniform, uniform), newProblem(sizes(2, 511, 509, 133), uniform, uniform)
	manyRows := sizes(2, 512, 512, 0)
	manyRows.PointRows, manyRows.CentreRows = 9, 10
	searches := []*problem{manyClouds, newProblem(manyRows, uniform, uniform)}
	gputest.EachWith(t, func(opts *engine.Options) { opts.Limits.BindingBytes = 16 << 10 }, func(t *testing.T, dev *engine.Device) {
		for i, method := range methods {
			for _, p := range searches {
				p.checkSearch(t, dev, method)
			}
			manyClouds.checkMaps(t, dev, interp.Options{ChannelsLast: i == 0}, tolerance)
			wideClouds.checkMaps(t, dev, interp.Options{ChannelsLast: i == 0}, tolerance)
		}
	})
}
