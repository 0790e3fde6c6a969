package pipeline_test

import (
	"math"
	"slices"
	"testing"

	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/internal/reference"
	"github.com/scoria/scoria/internal/testkit/gputest"
	"github.com/scoria/scoria/ops/array"
	"github.com/scoria/scoria/ops/attention"
	"github.com/scoria/scoria/ops/interp"
	"github.com/scoria/scoria/pipeline"
)

// cloudCase is a chain with its inputs on the host too. The maps lie in the plane y = 0.25, turned and stretched.
type cloudCase struct {
	chain                               pipeline.CloudAttention
	attention                           reference.Attention
	clouds                              reference.Clouds
	points, centres, features, gradient []float32
	gradOutput                          *engine.Tensor[float32]
}

func newCloudCase(t *testing.T, dev *engine.Device) cloudCase {
	const batch, centres, heads, channels, queries, points, cells = 3, 41, 2, 4, 9, 3, 4*8 + 2*4
	c := cloudCase{
		attention: reference.Attention{
			Batch: batch, Pixels: cells, Heads: heads, Channels: channels, Queries: queries, Points: points,
			Levels: []reference.AttentionLevel{{Rows: 4, Cols: 8}, {Rows: 2, Cols: 4, Start: 32}},
		}.Randomized(1, 0.1),
		clouds:   reference.Clouds{Batch: batch, Points: cells, Centres: centres, Channels: heads * channels, PointRows: 3, CentreRows: 3},
		centres:  reference.Uniform(2, batch*3*centres),
		features: reference.Uniform(3, batch*heads*channels*centres),
		gradient: reference.Uniform(4, batch*queries*heads*channels),
	}
	var x, z []float32
	for _, l := range c.attention.Levels {
		c.chain.Levels = append(c.chain.Levels, attention.Level(l))
		for row := range l.Rows {
			for col := range l.Cols {
				x, z = append(x, 1-(float32(row)+0.5)/float32(l.Rows)), append(z, 2*(float32(col)+0.5)/float32(l.Cols))
			}
		}
	}
	c.points = slices.Repeat(slices.Concat(x, slices.Repeat([]float32{0.25}, cells), z), batch)
	c.chain.Plane = pipeline.Plane{Origin: [3]float64{1, 0.25, 0}, U: [3]float64{0, 0, 2}, V: [3]float64{-1, 0, 0}}
	c.chain.Centres = gputest.Input(t, dev, c.centres, batch, 3, centres)
	c.chain.Features = gputest.Input(t, dev, c.features, batch, heads*channels, centres)
	c.chain.Locations = gputest.Input(t, dev, c.attention.Locations, batch, queries, heads, 2, points, 2)
	c.chain.Weights = gputest.Input(t, dev, c.attention.Weights, batch, queries, heads, 2, points)
	c.gradOutput = gputest.Input(t, dev, c.gradient, batch, queries, heads*channels)
	return c
}

var cloudResults = []string{"output", "feature gradient", "location gradient", "weight gradient"}

// results gives new destinations to run, and returns what they then hold, in the order of cloudResults.
func (c cloudCase) results(t *testing.T, dev *engine.Device, run func(output *engine.Tensor[float32], grads pipeline.CloudGradients)) (results [][]float32) {
	var tensors []*engine.Tensor[float32]
	for _, like := range []*engine.Tensor[float32]{c.gradOutput, c.chain.Features, c.chain.Locations, c.chain.Weights} {
		tensors = append(tensors, gputest.Output[float32](t, dev, like.Shape()...))
	}
	run(tensors[0], pipeline.CloudGradients{Features: tensors[1], Locations: tensors[2], Weights: tensors[3]})
	for _, tensor := range tensors {
		results = append(results, gputest.Read(t, tensor))
	}
	return results
}

func (c cloudCase) inOneSubmission(t *testing.T, dev *engine.Device) [][]float32 {
	return c.results(t, dev, func(output *engine.Tensor[float32], grads pipeline.CloudGradients) {
		program, err := dev.Record(func(r *engine.Recorder) {
			_, maps := c.chain.Forward(r, output, pipeline.CloudMaps{})
			c.chain.Backward(r, grads, c.gradOutput, maps)
		})
		gputest.Check(t, err)
		defer program.Close()
		var profile engine.Profile
		gputest.Check(t, program.Run(engine.WithProfile(t.Context(), &profile)))
		if profile.Submissions() != 1 {
			t.Errorf("%d submissions, want 1", profile.Submissions())
		}
	})
}

func (c cloudCase) ownMaps(t *testing.T, dev *engine.Device) pipeline.CloudMaps {
	a := c.attention
	return pipeline.CloudMaps{
		Value: gputest.Output[float32](t, dev, a.Batch, a.Pixels, a.Heads, a.Channels),
		Neighbours: interp.Neighbours{
			Indices: gputest.Output[int32](t, dev, a.Batch, 3, a.Pixels), Weights: gputest.Output[float32](t, dev, a.Batch, 3, a.Pixels),
		},
	}
}

func TestCloudAttentionMatchesReference(t *testing.T) {
	narrow := func(data []float64) (narrowed []float32) {
		for _, x := range data {
			narrowed = append(narrowed, float32(x))
		}
		return narrowed
	}
	gputest.Each(t, func(t *testing.T, dev *engine.Device) {
		c := newCloudCase(t, dev)
		indices, weights := reference.ThreeNearest(c.clouds, c.points, c.centres)
		maps := reference.Interpolate(c.clouds, c.features, indices, weights)
		c.attention.Value = narrow(reference.SwapLastAxes(maps, c.clouds.Channels, c.clouds.Points))
		gradValue, gradLocations, gradWeights := c.attention.Backward(c.gradient)
		gradMaps := narrow(reference.SwapLastAxes(gradValue, c.clouds.Points, c.clouds.Channels))
		want := [][]float64{
			c.attention.Forward(), reference.InterpolateBackward(c.clouds, gradMaps, indices, weights), gradLocations, gradWeights,
		}
		for i, got := range c.inOneSubmission(t, dev) {
			if e := reference.RelativeL2(got, want[i]); e > 2e-6 {
				t.Errorf("the %s has a relative error of %.2g", cloudResults[i], e)
			}
		}
	})
}

func TestCloudAttentionEqualsItsParts(t *testing.T) {
	gputest.Each(t, func(t *testing.T, dev *engine.Device) {
		c := newCloudCase(t, dev)
		c.chain.Reproducible = true
		chain, want := c.chain, c.inOneSubmission(t, dev)
		each := func(steps ...func(r *engine.Recorder)) {
			for _, step := range steps {
				gputest.Run(t, dev, step)
			}
		}
		for name, run := range map[string]func(*engine.Tensor[float32], pipeline.CloudGradients){
			"the ops apart": func(output *engine.Tensor[float32], grads pipeline.CloudGradients) {
				maps, gradValue := c.ownMaps(t, dev), c.ownMaps(t, dev).Value
				flat := []int{c.clouds.Batch, c.clouds.Points, c.clouds.Channels}
				points := gputest.Input(t, dev, c.points, c.clouds.Batch, 3, c.clouds.Points)
				opts := interp.Options{ChannelsLast: true, Reproducible: true}
				each(func(r *engine.Recorder) {
					interp.Forward(r, maps.Value.Reshape(flat...), maps.Neighbours, points, chain.Centres, array.Transpose(r, nil, chain.Features), opts)
				}, func(r *engine.Recorder) {
					attention.Forward(r, output, maps.Value, chain.Locations, chain.Weights, chain.Levels)
				}, func(r *engine.Recorder) {
					attention.Backward(r, attention.Gradients{Value: gradValue, Locations: grads.Locations, Weights: grads.Weights},
						c.gradOutput, maps.Value, chain.Locations, chain.Weights, chain.Levels, attention.Options{Reproducible: true})
				}, func(r *engine.Recorder) {
					array.Transpose(r, grads.Features, interp.Backward(r, nil, gradValue.Reshape(flat...), maps.Neighbours, c.clouds.Centres, opts))
				})
			},
			"saved maps": func(output *engine.Tensor[float32], grads pipeline.CloudGradients) {
				maps := c.ownMaps(t, dev)
				each(func(r *engine.Recorder) { chain.Forward(r, output, maps) },
					func(r *engine.Recorder) { chain.Backward(r, grads, c.gradOutput, maps) })
			},
			"maps found again": func(output *engine.Tensor[float32], grads pipeline.CloudGradients) {
				each(func(r *engine.Recorder) { chain.Forward(r, output, pipeline.CloudMaps{}) },
					func(r *engine.Recorder) { chain.Backward(r, grads, c.gradOutput, pipeline.CloudMaps{}) })
			},
		} {
			for i, got := range c.results(t, dev, run) {
				if !slices.Equal(got, want[i]) {
					t.Errorf("%s: the %s differs from the chain's", name, cloudResults[i])
				}
			}
		}
	})
}

func TestCloudAttentionErrors(t *testing.T) {
	dev := gputest.Open(t, engine.Options{})
	type chain = pipeline.CloudAttention
	for message, spoil := range map[string]func(*chain, *pipeline.CloudMaps){
		"Features: ":                 func(c *chain, _ *pipeline.CloudMaps) { c.Features = nil },
		"centres: ":                  func(c *chain, _ *pipeline.CloudMaps) { c.Centres = nil },
		"Weights has shape":          func(c *chain, _ *pipeline.CloudMaps) { c.Weights = c.Locations },
		"3 channels of features":     func(c *chain, _ *pipeline.CloudMaps) { c.Features = c.Centres },
		"starts at cell 33, want 32": func(c *chain, _ *pipeline.CloudMaps) { c.Levels[1].Start++ },
		"at most 33554432":           func(c *chain, _ *pipeline.CloudMaps) { c.Levels[0].Rows = math.MaxInt },
		"4 × 0 cells":                func(c *chain, _ *pipeline.CloudMaps) { c.Levels[0].Cols = 0 },
		"not finite":                 func(c *chain, _ *pipeline.CloudMaps) { c.Plane.U[1] = math.NaN() },
		"locations has shape":        func(c *chain, _ *pipeline.CloudMaps) { c.Levels = c.Levels[:1] },
		"want [3 40 2 4]":            func(c *chain, maps *pipeline.CloudMaps) { maps.Value = c.Features },
	} {
		c, maps := newCloudCase(t, dev), pipeline.CloudMaps{}
		spoil(&c.chain, &maps)
		gputest.WantRecordError(t, dev, func(r *engine.Recorder) { c.chain.Forward(r, nil, maps) }, message)
		gputest.WantRecordError(t, dev, func(r *engine.Recorder) {
			c.chain.Backward(r, pipeline.CloudGradients{}, c.gradOutput, maps)
		}, message)
	}
}
