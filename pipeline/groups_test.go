package pipeline_test

import (
	"slices"
	"testing"

	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/internal/reference"
	"github.com/scoria/scoria/internal/testkit/gputest"
	"github.com/scoria/scoria/pipeline"
)

func TestCloudGrouping(t *testing.T) {
	const clouds, n, m, u, radius = 2, 101, 13, 7, 0.3
	coords, features, gradGrouped := reference.Uniform(1, clouds*3*n), reference.Uniform(2, clouds*3*n), reference.Uniform(3, clouds*3*m*u)
	var wantCoords, wantFeatures, wantGradient []float64
	for cloud := range clouds {
		own := coords[cloud*3*n:][:3*n]
		var neighbours []int32
		for _, centre := range reference.FurthestPoints(own, m) {
			neighbours = append(neighbours, reference.InBall(own, int(centre), own, radius, u)...)
		}
		taps := reference.PickTaps(neighbours)
		for row := 3 * cloud; row < 3*(cloud+1); row++ {
			wantCoords = append(wantCoords, reference.Apply(taps, coords[row*n:], m*u)...)
			wantFeatures = append(wantFeatures, reference.Apply(taps, features[row*n:], m*u)...)
			wantGradient = append(wantGradient, reference.Apply(taps.Adjoint(), gradGrouped[row*m*u:], n)...)
		}
	}

	gputest.Each(t, func(t *testing.T, dev *engine.Device) {
		chain := pipeline.CloudGrouping{
			Coords: gputest.Input(t, dev, coords, clouds, 3, n), Features: gputest.Input(t, dev, features, clouds, 3, n),
			Centres: m, Radius: radius, Neighbours: u, Reproducible: true,
		}
		dst := pipeline.CloudGroups{Coords: gputest.Output[float32](t, dev, clouds, 3, m, u), Features: gputest.Output[float32](t, dev, clouds, 3, m, u)}
		given, gradient := gputest.Input(t, dev, gradGrouped, clouds, 3, m, u), gputest.Output[float32](t, dev, clouds, 3, n)
		program := gputest.Run(t, dev, func(r *engine.Recorder) { chain.Backward(r, gradient, given, chain.Forward(r, dst)) })
		forward := reference.RelativeL2(slices.Concat(gputest.Read(t, dst.Coords), gputest.Read(t, dst.Features)), slices.Concat(wantCoords, wantFeatures))
		backward := reference.RelativeL2(gputest.Read(t, gradient), wantGradient)
		if forward != 0 || backward > 1e-6 || program.Submissions() != 1 {
			t.Errorf("errors of %g and %g, in %d submissions", forward, backward, program.Submissions())
		}
	})
}

func TestCloudGroupingOfABatchIsOneSubmissionOnAWeakGPU(t *testing.T) {
	dev := gputest.Open(t, engine.Options{Device: gputest.Drivers[0], Variant: engine.Hardware, Limits: engine.Limits{SubmissionWork: 1 << 34}})
	program, err := dev.Record(func(r *engine.Recorder) {
		coords, features := engine.Scratch[float32](r, 8, 3, 8192), engine.Scratch[float32](r, 8, 32, 8192)
		chain := pipeline.CloudGrouping{Coords: coords, Features: features, Centres: 1024, Radius: 0.125, Neighbours: 32}
		chain.Forward(r, pipeline.CloudGroups{})
	})
	gputest.Check(t, err)
	defer program.Close()
	if program.Submissions() != 1 {
		t.Errorf("%d submissions", program.Submissions())
	}
}

func TestCloudGroupingRefusesFeaturesOfOtherPoints(t *testing.T) {
	dev := gputest.Open(t, engine.Options{Device: gputest.Drivers[0]})
	gputest.WantRecordError(t, dev, func(r *engine.Recorder) {
		chain := pipeline.CloudGrouping{Coords: engine.Scratch[float32](r, 1, 3, 5), Features: engine.Scratch[float32](r, 1, 2, 6), Centres: 2}
		chain.Forward(r, pipeline.CloudGroups{})
	}, "CloudGrouping.Forward", "features are of 6 points, but the coordinates of 5")
}
