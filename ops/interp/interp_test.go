package interp_test

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/internal/reference"
	"github.com/scoria/scoria/internal/testkit/gputest"
	"github.com/scoria/scoria/ops/interp"
)

func TestForwardAndBackwardThroughScratch(t *testing.T) {
	p := newProblem(sizes(3, 301, 37, 133), uniform, uniform)
	gputest.Each(t, func(t *testing.T, dev *engine.Device) {
		var opts interp.Options
		points, centres := p.coordinateTensors(t, dev)
		features, gradOutput := p.featureTensor(t, dev, p.features, p.Centres, opts), p.featureTensor(t, dev, p.gradOutput, p.Points, opts)
		output, gradFeatures := gputest.Output[float32](t, dev, gradOutput.Shape()...), gputest.Output[float32](t, dev, features.Shape()...)
		program := gputest.Run(t, dev, func(r *engine.Recorder) {
			result, near := interp.Forward(r, nil, interp.Neighbours{}, points, centres, features, opts)
			r.Copy(output, result)
			r.Copy(gradFeatures, interp.Backward(r, nil, gradOutput, near, p.Centres, opts))
		})
		forward, backward := reference.RelativeL2(gputest.Read(t, output), p.output), reference.RelativeL2(gputest.Read(t, gradFeatures), p.gradFeatures)
		if forward > tolerance || backward > tolerance || program.Submissions() != 1 {
			t.Errorf("errors of %g and %g, in %d submissions", forward, backward, program.Submissions())
		}
	})
}

func TestEmptyDimensions(t *testing.T) {
	gputest.Each(t, func(t *testing.T, dev *engine.Device) {
		for _, s := range []reference.Clouds{sizes(0, 5, 4, 1), sizes(2, 0, 4, 1), sizes(2, 5, 4, 0)} {
			p := newProblem(s, uniform, uniform)
			for _, method := range methods {
				p.checkSearch(t, dev, method)
			}
			for _, opts := range modes {
				p.checkMaps(t, dev, opts, 0)
			}
		}
	})
}

func TestBadIndicesFailTheRun(t *testing.T) {
	p := newProblem(sizes(4, 131, 300, 1), uniform, uniform)
	gputest.Each(t, func(t *testing.T, dev *engine.Device) {
		near := p.neighbours(t, dev)
		features, output := gputest.Input(t, dev, p.features, 4, 1, 300), gputest.Input(t, dev, p.gradOutput, 4, 1, 131)
		check := func(name string, build func(r *engine.Recorder)) {
			program := gputest.Run(t, dev, build)
			for i, bad := range []int32{-1, 300, math.MaxInt32, math.MinInt32} {
				indices := slices.Clone(p.indices)
				at := (len(indices) - 1) * i / 3
				indices[at] = bad
				gputest.Check(t, near.Indices.Write(t.Context(), indices))
				gputest.WantError(t, program.Run(t.Context()), name, fmt.Sprintf("indices[%d, %d, %d] is %d, want 0 to 299", at/393, at/131%3, at%131, bad))
			}
			gputest.Check(t, near.Indices.Write(t.Context(), p.indices))
			gputest.Check(t, program.Run(t.Context()))
		}
		check("interp.Gather", func(r *engine.Recorder) { interp.Gather(r, output, features, near, interp.Options{}) })
		for _, opts := range modes[:2] {
			check("interp.Backward", func(r *engine.Recorder) { interp.Backward(r, features, output, near, 300, opts) })
		}
	})
}

func TestBadArguments(t *testing.T) {
	dev := gputest.Open(t, engine.Options{Limits: engine.Limits{BindingBytes: 3 << 20}})
	floats := func(shape ...int) *engine.Tensor[float32] { return gputest.Output[float32](t, dev, shape...) }
	points, centres, features, output := floats(2, 3, 7), floats(2, 3, 5), floats(2, 3, 5), floats(2, 3, 7)
	near := interp.Neighbours{Indices: gputest.Output[int32](t, dev, 2, 3, 7), Weights: floats(2, 3, 7)}
	var none interp.Neighbours
	var opts interp.Options

	type step = func(r *engine.Recorder)
	search := func(dst interp.Neighbours, points, centres *engine.Tensor[float32], method interp.Method) step {
		return func(r *engine.Recorder) { interp.Search(r, dst, points, centres, interp.Options{Method: method}) }
	}
	forward := func(dst *engine.Tensor[float32], near interp.Neighbours, features *engine.Tensor[float32]) step {
		return func(r *engine.Recorder) { interp.Forward(r, dst, near, points, centres, features, opts) }
	}
	gather := func(dst, features *engine.Tensor[float32], near interp.Neighbours) step {
		return func(r *engine.Recorder) { interp.Gather(r, dst, features, near, opts) }
	}
	backward := func(dst, gradOutput *engine.Tensor[float32], near interp.Neighbours, centres int) step {
		return func(r *engine.Recorder) { interp.Backward(r, dst, gradOutput, near, centres, opts) }
	}
	for want, build := range map[string]step{
		"Search: points: the tensor is nil":                    search(none, nil, centres, ""),
		"Search: points has shape [3 7], want [any any any]":   search(none, floats(3, 7), centres, ""),
		"Search: points has shape [2 2 7], want at least 3":    search(none, floats(2, 2, 7), centres, ""),
		"Search: centres has shape [1 3 5], want [2 any any]":  search(none, points, floats(1, 3, 5), ""),
		"Search: 0 centres, want at least 1":                   search(none, points, floats(2, 3, 0), ""),
		"Search: 65537 centres in a cloud, at most 65536":      search(none, points, floats(2, 3, 65537), ""),
		"Search: 65537 points in a cloud, at most 65536":       search(none, floats(2, 3, 65537), centres, ""),
		"Search: 32769 centres, at most 32768":                 search(none, points, floats(2, 3, 32769), interp.Exhaustive),
		`Search: method "guess", want "exhaustive" or "tree"`:  search(none, points, centres, "guess"),
		"Search: weights has shape [2 3 5], want [2 3 7]":      search(interp.Neighbours{Weights: features}, points, centres, ""),
		"Search: weights overlaps":                             search(interp.Neighbours{Weights: points}, points, centres, ""),
		"Forward: features has shape [2 3 7], want [2 any 5]":  forward(nil, none, output),
		"Forward: dst has shape [2 4 7], want [2 3 7]":         forward(floats(2, 4, 7), none, features),
		"Forward: dst overlaps":                                forward(points, none, features),
		"Gather: indices: the tensor is nil":                   gather(nil, features, none),
		"Gather: weights has shape [2 3 5], want [2 3 7]":      gather(nil, features, interp.Neighbours{Indices: near.Indices, Weights: centres}),
		"Gather: features has shape [3 3 5], want [2 any any]": gather(nil, floats(3, 3, 5), near),
		"Gather: 0 centres":                                    gather(nil, floats(2, 3, 0), near),
		"Gather: dst overlaps":                                 gather(near.Weights, features, near),
		"Backward: gradOutput has shape [2 3 5]":               backward(nil, features, near, 5),
		"Backward: dst has shape [2 3 5], want [2 3 6]":        backward(features, output, near, 6),
		"Backward: -1 centres":                                 backward(nil, output, near, -1),
		"Backward: dst overlaps":                               backward(output, output, near, 7),
	} {
		gputest.WantRecordError(t, dev, build, "interp."+want)
	}
}
