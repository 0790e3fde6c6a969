package interp_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/internal/reference"
	"github.com/scoria/scoria/internal/testkit/gputest"
	"github.com/scoria/scoria/ops/interp"
)

func TestMain(m *testing.M) { gputest.Main(m) }

const tolerance = 1e-6

var (
	methods  = []interp.Method{interp.Exhaustive, interp.Tree}
	nan, inf = float32(math.NaN()), float32(math.Inf(1))
)

func sizes(batch, points, centres, channels int) reference.Clouds {
	return reference.Clouds{Batch: batch, Points: points, Centres: centres, Channels: channels, PointRows: 3, CentreRows: 3}
}

// spread gives the position of item i of a cloud.
type spread func(random *rand.Rand, i int) [3]float32

func uniform(random *rand.Rand, _ int) [3]float32 {
	return [3]float32{random.Float32(), random.Float32(), random.Float32()}
}

// coordinates returns (batch, rows, count), with NaN in the rows past z.
func (s spread) coordinates(seed uint64, batch, rows, count int) []float32 {
	random := rand.New(rand.NewPCG(seed, 1))
	data := slices.Repeat([]float32{nan}, batch*rows*count)
	for b := range batch {
		for i := range count {
			for axis, x := range s(random, i) {
				data[(b*rows+axis)*count+i] = x
			}
		}
	}
	return data
}

// problem holds inputs with their float64 results, so that all devices share the cost of those.
type problem struct {
	reference.Clouds
	points, centres, features, gradOutput []float32
	indices                               []int32
	weights, output, gradFeatures         []float64
}

func newProblem(s reference.Clouds, points, centres spread) *problem {
	p := &problem{
		Clouds:     s,
		points:     points.coordinates(1, s.Batch, s.PointRows, s.Points),
		centres:    centres.coordinates(2, s.Batch, s.CentreRows, s.Centres),
		features:   signed(3, s.Batch*s.Channels*s.Centres),
		gradOutput: signed(4, s.Batch*s.Channels*s.Points),
	}
	p.indices, p.weights = reference.ThreeNearest(s, p.points, p.centres)
	p.output = reference.Interpolate(s, p.features, p.indices, p.weights)
	p.gradFeatures = reference.InterpolateBackward(s, p.gradOutput, p.indices, p.weights)
	return p
}

func signed(seed uint64, n int) []float32 {
	data := reference.Uniform(seed, n)
	for i := range data {
		data[i] = 2*data[i] - 1
	}
	return data
}

func (p *problem) coordinateTensors(t testing.TB, dev *engine.Device) (points, centres *engine.Tensor[float32]) {
	return gputest.Input(t, dev, p.points, p.Batch, p.PointRows, p.Points), gputest.Input(t, dev, p.centres, p.Batch, p.CentreRows, p.Centres)
}

func (p *problem) blankNeighbours(t testing.TB, dev *engine.Device) interp.Neighbours {
	return interp.Neighbours{
		Indices: gputest.Output[int32](t, dev, p.Batch, 3, p.Points), Weights: gputest.Output[float32](t, dev, p.Batch, 3, p.Points),
	}
}

// neighbours returns those of the reference, for tests that leave out the search.
func (p *problem) neighbours(t testing.TB, dev *engine.Device) interp.Neighbours {
	weights := make([]float32, len(p.weights))
	for i, w := range p.weights {
		weights[i] = float32(w)
	}
	return interp.Neighbours{
		Indices: gputest.Input(t, dev, p.indices, p.Batch, 3, p.Points), Weights: gputest.Input(t, dev, weights, p.Batch, 3, p.Points),
	}
}

// featureTensor uploads (batch, channels, items) in the layout of the options.
func (p *problem) featureTensor(t testing.TB, dev *engine.Device, data []float32, items int, opts interp.Options) *engine.Tensor[float32] {
	if opts.ChannelsLast {
		return gputest.Input(t, dev, reference.SwapLastAxes(data, p.Channels, items), p.Batch, items, p.Channels)
	}
	return gputest.Input(t, dev, data, p.Batch, p.Channels, items)
}

// readFeatures undoes featureTensor.
func readFeatures(t testing.TB, tensor *engine.Tensor[float32], opts interp.Options) []float32 {
	if shape := tensor.Shape(); opts.ChannelsLast {
		return reference.SwapLastAxes(gputest.Read(t, tensor), shape[1], shape[2])
	}
	return gputest.Read(t, tensor)
}

func (p *problem) checkSearch(t testing.TB, dev *engine.Device, method interp.Method) {
	t.Helper()
	points, centres := p.coordinateTensors(t, dev)
	near := p.blankNeighbours(t, dev)
	gputest.Run(t, dev, func(r *engine.Recorder) { interp.Search(r, near, points, centres, interp.Options{Method: method}) })
	weights := gputest.Read(t, near.Weights)
	for i, index := range gputest.Read(t, near.Indices) {
		if index != p.indices[i] || !(math.Abs(float64(weights[i])-p.weights[i]) <= tolerance*p.weights[i]) {
			t.Fatalf("%+v, method %q: slot %d of point %d is centre %d with weight %g, want %d with %g",
				p.Clouds, method, i/p.Points%3, i%p.Points, index, weights[i], p.indices[i], p.weights[i])
		}
	}
}

// mapBothWays runs Gather and Backward on the reference's neighbours.
func (p *problem) mapBothWays(t testing.TB, dev *engine.Device, opts interp.Options) (output, gradFeatures []float32) {
	t.Helper()
	near := p.neighbours(t, dev)
	features, gradOutput := p.featureTensor(t, dev, p.features, p.Centres, opts), p.featureTensor(t, dev, p.gradOutput, p.Points, opts)
	forward, backward := gputest.Output[float32](t, dev, gradOutput.Shape()...), gputest.Output[float32](t, dev, features.Shape()...)
	gputest.Run(t, dev, func(r *engine.Recorder) {
		interp.Gather(r, forward, features, near, opts)
		interp.Backward(r, backward, gradOutput, near, p.Centres, opts)
	})
	return readFeatures(t, forward, opts), readFeatures(t, backward, opts)
}

func (p *problem) checkMaps(t testing.TB, dev *engine.Device, opts interp.Options, tolerance float64) {
	t.Helper()
	output, gradFeatures := p.mapBothWays(t, dev, opts)
	forward, backward := reference.RelativeL2(output, p.output), reference.RelativeL2(gradFeatures, p.gradFeatures)
	if forward > tolerance || backward > tolerance {
		t.Errorf("%+v, %+v: the output is off by %g and the gradient by %g, at most %g", p.Clouds, opts, forward, backward, tolerance)
	}
}
