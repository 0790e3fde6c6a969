package attention_test

import (
	"math"
	"slices"
	"testing"

	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/internal/reference"
	"github.com/scoria/scoria/internal/testkit/gputest"
	"github.com/scoria/scoria/ops/attention"
)

var nan = float32(math.NaN())

func TestShapes(t *testing.T) {
	for name, s := range map[string]sizes{
		"DETR heads":   {batch: 2, heads: 8, channels: 32, queries: 19, points: 4, maps: []int{9, 13, 5, 7, 3, 4, 2, 2}},
		"a decoder":    {batch: 2, heads: 2, channels: 32, queries: 131, points: 4, maps: []int{19, 23, 5, 7, 3, 4, 2, 2}},
		"odd channels": {batch: 3, heads: 3, channels: 37, queries: 17, points: 3, maps: []int{6, 5, 1, 1, 1, 7}},
		"one channel":  {batch: 70, heads: 1, channels: 1, queries: 3, points: 1, maps: []int{2, 3}},
		"wide head":    {batch: 1, heads: 2, channels: 140, queries: 5, points: 2, maps: []int{4, 4}},
		"many levels":  {batch: 2, heads: 2, channels: 32, queries: 3, points: 2, maps: slices.Repeat([]int{2, 3, 4, 1}, 7)},
		"many points":  {batch: 1, heads: 1, channels: 32, queries: 2, points: 411, maps: []int{7, 8, 3, 9, 5, 5}},
		"long maps":    {batch: 1, heads: 1, channels: 1, queries: 200, points: 2, maps: []int{2, 4001, 3999, 1}},
		"no batch":     {batch: 0, heads: 2, channels: 4, queries: 3, points: 2, maps: []int{2, 2}},
		"no queries":   {batch: 2, heads: 2, channels: 4, queries: 0, points: 2, maps: []int{2, 2}},
		"no heads":     {batch: 2, heads: 0, channels: 4, queries: 3, points: 2, maps: []int{2, 2}},
		"no channels":  {batch: 2, heads: 2, channels: 0, queries: 3, points: 2, maps: []int{2, 2}},
		"no points":    {batch: 2, heads: 2, channels: 4, queries: 3, points: 0, maps: []int{2, 2}},
		"no levels":    {batch: 2, heads: 2, channels: 4, queries: 3, points: 2},
	} {
		t.Run(name, func(t *testing.T) {
			p := s.random(1)
			gputest.Each(t, func(t *testing.T, dev *engine.Device) { check(t, dev, p, p.Value) })
		})
	}
}

func TestLevelsOverlapAndLeaveGaps(t *testing.T) {
	p := randomized(reference.Attention{
		Batch: 2, Pixels: 60, Heads: 2, Channels: 32, Queries: 40, Points: 2,
		Levels: []reference.AttentionLevel{{Rows: 4, Cols: 5, Start: 33}, {Rows: 3, Cols: 3, Start: 2}, {Rows: 5, Cols: 3, Start: 30}},
	}, 2)
	gputest.Each(t, func(t *testing.T, dev *engine.Device) { check(t, dev, p, p.Value) })
}

func TestDeadSamplesAddNothing(t *testing.T) {
	p := sizes{batch: 1, heads: 2, channels: 32, queries: 30, points: 3, maps: []int{4, 8, 2, 2}}.random(3)
	infinity := float32(math.Inf(1))
	far := []float32{nan, infinity, -infinity, 3e38, -3e38, 5e9, -5e9, 1.9, -1.9}
	for i := 0; i < len(p.Weights); i += 3 {
		level := p.Levels[i/p.Points%2]
		axis, size := i/6%2, []int{level.Cols, level.Rows}
		// The last two lie at -1 and at size exactly.
		half := 0.5 / float32(size[axis])
		dead := slices.Concat(far, []float32{-half, 1 + half})
		p.Locations[2*i+axis] = dead[i/3%len(dead)]
		p.Weights[i] = []float32{nan, infinity, 1}[i/3%3]
	}
	gputest.Each(t, func(t *testing.T, dev *engine.Device) { check(t, dev, p, p.Value) })
}

// A kernel that gave absent corners a factor of zero would spread these.
func TestNaNStaysWhereItIsUsed(t *testing.T) {
	p := sizes{batch: 1, heads: 2, channels: 32, queries: 25, points: 2, maps: []int{6, 7}}.random(4)
	p.Value[0], p.Value[len(p.Value)-1], p.Weights[9] = nan, nan, nan
	for row := 5; row < 50; row += 11 {
		p.gradOutput[row*p.Channels+row%7] = nan
	}
	gputest.Each(t, func(t *testing.T, dev *engine.Device) { check(t, dev, p, p.Value) })
}

// The sample has one corner on the map, so a kernel that gave the others a factor of zero would make NaN.
func TestInfinityAtABorder(t *testing.T) {
	p := sizes{batch: 1, heads: 1, channels: 32, queries: 1, points: 1, maps: []int{1, 1}}.random(4)
	p.Locations[0], p.Locations[1], p.Weights[0] = 0.25, 0.75, 1
	p.Value[3], p.gradOutput[5] = float32(math.Inf(1)), float32(math.Inf(-1))
	gputest.Each(t, func(t *testing.T, dev *engine.Device) {
		got := stage(t, dev, p, p.Value).run(t, dev, attention.Options{})
		if got.output[3] != p.Value[3] || got.value[5] != p.gradOutput[5] {
			t.Errorf("the output is %g and the value gradient %g, want +Inf and -Inf", got.output[3], got.value[5])
		}
	})
}

func TestWholeCoordinateTakesTheHigherCell(t *testing.T) {
	p := sizes{batch: 1, heads: 1, channels: 1, queries: 16, points: 1, maps: []int{4, 4}}.random(5)
	for q := range p.Queries {
		p.Locations[2*q], p.Locations[2*q+1] = (float32(q%4)+0.5)/4, (float32(q/4)+0.5)/4
	}
	gputest.Each(t, func(t *testing.T, dev *engine.Device) { check(t, dev, p, p.Value) })
}

// Debian's lavapipe ends a thread's loops after 65,535 iterations in all.
func TestLongLoops(t *testing.T) {
	for name, s := range map[string]sizes{
		"channels": {batch: 1, heads: 1, channels: 70001, queries: 1, points: 2, maps: []int{2, 2}},
		"points":   {batch: 1, heads: 1, channels: 1, queries: 1, points: 70001, maps: []int{30, 30}},
		"queries":  {batch: 1, heads: 1, channels: 1, queries: 40001, points: 1, maps: []int{130, 130}},
	} {
		t.Run(name, func(t *testing.T) {
			p := s.random(6)
			// Sums of mixed signs cancel, which would measure the data and not the kernels.
			for _, data := range [][]float32{p.Value, p.Weights} {
				for i, x := range data {
					data[i] = max(x, -x) * float32(1+i/p.Channels%4)
				}
			}
			gputest.Each(t, func(t *testing.T, dev *engine.Device) { check(t, dev, p, p.Value) })
		})
	}
}

func TestPastTheBindingLimit(t *testing.T) {
	const limit = 16 << 10
	cases := map[string]sizes{
		"by batch":          {batch: 7, heads: 2, channels: 32, queries: 5, points: 2, maps: []int{4, 4, 2, 3}},
		"by query":          {batch: 2, heads: 2, channels: 32, queries: 150, points: 2, maps: []int{4, 4, 2, 3}},
		"by pixel":          {batch: 1, heads: 2, channels: 32, queries: 40, points: 2, maps: []int{13, 11, 2, 3, 1, 70}},
		"by all, unaligned": {batch: 2, heads: 3, channels: 37, queries: 50, points: 3, maps: []int{9, 7, 5, 3}},
	}
	gputest.EachWith(t, func(o *engine.Options) { o.Limits.BindingBytes = limit }, func(t *testing.T, dev *engine.Device) {
		for name, s := range cases {
			t.Run(name, func(t *testing.T) {
				p := s.random(7)
				check(t, dev, p, p.Value)
			})
		}
		t.Run("16 bits", func(t *testing.T) {
			p := cases["by all, unaligned"].random(8)
			check(t, dev, p, stored(p.Value, attention.ToBFloat16, widenBFloat16))
		})
	})
}

// BEVFormer's value tensor is 189 MB, for six cameras. Seen as one batch item, it is split by pixel.
func TestBEVFormer(t *testing.T) {
	cameras := sizes{batch: 6, heads: 8, channels: 32, queries: 20, points: 8, maps: []int{116, 200, 58, 100, 29, 50, 15, 25}}.random(8)
	one := cameras
	one.Batch, one.Pixels, one.Queries = 1, 6*cameras.Pixels, 6*cameras.Queries
	one.Levels = slices.Clone(cameras.Levels)
	for i, camera := range []int{4, 5, 0, 2} { // level 0 now lies across the 128 MiB mark
		one.Levels[i].Start += camera * cameras.Pixels
	}
	for name, p := range map[string]problem{"six items": cameras, "one item": one} {
		t.Run(name, func(t *testing.T) {
			check(t, gputest.Open(t, engine.Options{Limits: engine.Limits{BindingBytes: 128 << 20}}), p, p.Value)
		})
	}
}

func TestScratchIsBounded(t *testing.T) {
	dev := gputest.Open(t, engine.Options{})
	const queries, heads, channels, points = 300_000, 8, 4, 4 // 9.6 million samples
	zeros := func(shape ...int) *engine.Tensor[float32] {
		tensor, err := engine.Alloc[float32](dev, shape...)
		gputest.Check(t, err)
		return tensor
	}
	inputs := func() attention.Gradients {
		return attention.Gradients{
			Value:     zeros(1, 100, heads, channels),
			Locations: zeros(1, queries, heads, 1, points, 2), Weights: zeros(1, queries, heads, 1, points),
		}
	}
	in, grads, gradOutput := inputs(), inputs(), zeros(1, queries, heads*channels)
	before := dev.Usage().UsedBytes
	_, err := dev.Record(func(r *engine.Recorder) {
		attention.Backward(r, grads, gradOutput, in.Value, in.Locations, in.Weights, []attention.Level{{Rows: 10, Cols: 10}}, reproducible)
	})
	gputest.Check(t, err)
	if grown := dev.Usage().UsedBytes - before; grown > 128<<20 {
		t.Errorf("the program holds %d bytes", grown)
	}
}

func TestForwardNeedsNoMemory(t *testing.T) {
	p := sizes{batch: 2, heads: 2, channels: 32, queries: 300, points: 4, maps: []int{13, 11, 6, 5}}.random(9)
	// Not the first driver, on which the engine itself keeps a word for each dispatch that has a loop.
	last := gputest.Drivers[len(gputest.Drivers)-1]
	dev := gputest.Open(t, engine.Options{Device: last, Limits: engine.Limits{BindingBytes: 16 << 10}})
	s := stage(t, dev, p, p.Value)
	before := dev.Usage().UsedBytes
	gputest.Run(t, dev, s.forward)
	if grown := dev.Usage().UsedBytes - before; grown != 0 {
		t.Errorf("the program holds %d bytes", grown)
	}
}
