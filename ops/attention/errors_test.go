package attention_test

import (
	"math"
	"slices"
	"testing"

	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/internal/testkit/gputest"
	"github.com/scoria/scoria/ops/attention"
)

func TestLevels(t *testing.T) {
	want := []attention.Level{{Rows: 2, Cols: 3}, {Rows: 4, Cols: 1, Start: 6}}
	packed, err := attention.Levels([]int32{2, 3, 4, 1}, nil)
	gputest.Check(t, err)
	given, err := attention.Levels([]int64{2, 3, 4, 1}, []int64{0, 6})
	gputest.Check(t, err)
	if !slices.Equal(packed, want) || !slices.Equal(given, want) {
		t.Errorf("got %v and %v, want %v", packed, given, want)
	}

	for message, tables := range map[string][2][]int64{
		"holds 3 numbers":           {{1, 2, 3}, nil},
		"0 starts for 1 shapes":     {{1, 2}, {}},
		"level 1 has 0 rows":        {{1, 2, 0, 2}, nil},
		"4294967297 columns":        {{1, 1<<32 + 1}, nil},
		"starts at pixel -1":        {{1, 2}, {-1}},
		"pixel 9223372036854775807": {{1, 2}, {math.MaxInt64}},
	} {
		_, err := attention.Levels(tables[0], tables[1])
		gputest.WantError(t, err, "attention.Levels", message)
	}
}

func TestBadArguments(t *testing.T) {
	dev := gputest.Open(t, engine.Options{})
	good := sizes{batch: 2, heads: 3, channels: 4, queries: 6, points: 2, maps: []int{2, 2, 1, 2}}.random(1)
	zeros := func(shape ...int) *engine.Tensor[float32] { return gputest.Output[float32](t, dev, shape...) }
	type args = staged[float32]
	// emptied gives a problem of no batch items, so that its other sizes cost nothing.
	emptied := func(s *args, pixels, channels, levels, points int) {
		s.value, s.levels = zeros(0, pixels, 1, channels), slices.Repeat([]attention.Level{{Rows: 1, Cols: 1}}, levels)
		s.locations, s.weights = zeros(0, 1, 1, levels, points, 2), zeros(0, 1, 1, levels, points)
	}
	for message, spoil := range map[string]func(*args){
		"value: the tensor is nil":           func(s *args) { s.value = nil },
		"value has shape [2 6 12]":           func(s *args) { s.value = zeros(2, 6, 12) },
		"want [1 any 3 2 any 2]":             func(s *args) { s.value = s.value.Slice(0, 1) },
		"want [2 any 3 1 any 2]":             func(s *args) { s.levels = s.levels[:1] },
		"locations has shape [2 6 3 2 2 3]":  func(s *args) { s.locations = zeros(2, 6, 3, 2, 2, 3) },
		"weights has shape [2 5 3 2 2]":      func(s *args) { s.weights = zeros(2, 5, 3, 2, 2) },
		"[2 6 3 4], want [2 6 12]":           func(s *args) { s.output, s.gradOutput = zeros(2, 6, 3, 4), zeros(2, 6, 3, 4) },
		"5 on, but there are only 6":         func(s *args) { s.levels[1].Start = 5 },
		"level 0 has -2 rows and -2 columns": func(s *args) { s.levels[0] = attention.Level{Rows: -2, Cols: -2} },
		"overlaps another argument":          func(s *args) { s.output, s.grads.Value = s.value.Reshape(2, 6, 12), s.value },
		"4097 levels, at most 4096":          func(s *args) { emptied(s, 1, 1, 4097, 1) },
		"2 levels of 524289 points":          func(s *args) { emptied(s, 1, 1, 2, 1<<19+1) },
		"1048577 channels":                   func(s *args) { emptied(s, 1, 1<<20+1, 1, 1) },
		"536870913 pixels":                   func(s *args) { emptied(s, 1<<29+1, 1, 1, 1) },
	} {
		s := stage(t, dev, good, good.Value)
		spoil(&s)
		gputest.WantRecordError(t, dev, s.forward, "attention.Forward", message)
		gputest.WantRecordError(t, dev, func(r *engine.Recorder) { s.backward(r, attention.Options{}) },
			"attention.Backward", message)
	}

	for message, spoil := range map[string]func(*attention.Gradients){
		"dst.Value has shape":     func(g *attention.Gradients) { g.Value = g.Value.Slice(0, 1) },
		"dst.Locations has shape": func(g *attention.Gradients) { g.Locations = g.Weights },
		"dst.Value overlaps":      func(g *attention.Gradients) { g.Weights = g.Value.Reshape(g.Weights.Shape()...) },
	} {
		s := stage(t, dev, good, good.Value)
		spoil(&s.grads)
		gputest.WantRecordError(t, dev, func(r *engine.Recorder) { s.backward(r, attention.Options{}) }, message)
	}
}

func TestEachGradientMustLieApartFromItsInput(t *testing.T) {
	dev := gputest.Open(t, engine.Options{})
	good := sizes{batch: 1, heads: 1, channels: 4, queries: 3, points: 2, maps: []int{2, 2}}.random(1)
	for message, spoil := range map[string]func(*staged[float32]){
		"dst.Locations overlaps": func(s *staged[float32]) { s.grads.Locations = s.locations },
		"dst.Weights overlaps":   func(s *staged[float32]) { s.grads.Weights = s.weights },
	} {
		s := stage(t, dev, good, good.Value)
		spoil(&s)
		gputest.WantRecordError(t, dev, func(r *engine.Recorder) { s.backward(r, attention.Options{}) }, message)
	}
}
