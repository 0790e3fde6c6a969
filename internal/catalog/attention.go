package catalog

import (
	"context"
	"fmt"
	"maps"
	"math/rand/v2"

	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/internal/reference"
	"github.com/scoria/scoria/ops/attention"
)

// AttendOptions are the options of attend and attend_backward.
type AttendOptions struct {
	Reproducible bool `json:"reproducible"`
}

const attentionTolerance = 1e-5

func init() {
	inputs := []Argument{
		{Name: "value", Dimensions: "B, S, H, D", Types: []Type{Float32, Float16, BFloat16, Float64}},
		{Name: "level_shapes", Dimensions: "L, 2", Types: []Type{Int64}, Table: true},
		{Name: "level_starts", Dimensions: "L", Types: []Type{Int64}, Table: true, Optional: true},
		{Name: "locations", Dimensions: "B, Q, H, L, P, 2", Types: realTypes},
		{Name: "weights", Dimensions: "B, Q, H, L, P", Types: realTypes},
	}
	register(Op{
		Name: "attend", Public: true,
		Outputs: []Argument{{Name: "output", Dimensions: "B, Q, H·D", Types: realTypes}},
		Inputs:  inputs,
		Options: AttendOptions{},
		record:  recordAttention,
		compare: func(c Call) float64 { return reference.RelativeL2(c.floats("output"), attentionOf(c).Forward()) },
		checks: []Check{
			attentionCheck("attention", 32, AttendOptions{}),
			attentionCheck("attention, reproducible", 32, AttendOptions{Reproducible: true}),
			attentionCheck("attention, odd channels", 5, AttendOptions{}),
		},
		workloads: attentionWorkloads,
	}, Op{
		Name: "attend_backward", Public: true,
		Outputs: []Argument{
			{Name: "grad_value", Dimensions: "B, S, H, D", Types: realTypes, Optional: true},
			{Name: "grad_locations", Dimensions: "B, Q, H, L, P, 2", Types: realTypes, Optional: true},
			{Name: "grad_weights", Dimensions: "B, Q, H, L, P", Types: realTypes, Optional: true},
		},
		Inputs:  append([]Argument{{Name: "grad_output", Dimensions: "B, Q, H·D", Types: realTypes}}, inputs...),
		Options: AttendOptions{},
		record:  recordAttention,
		compare: func(c Call) float64 {
			value, locations, weights := attentionOf(c).Backward(c.floats("grad_output"))
			return max(reference.RelativeL2(c.floats("grad_value"), value),
				reference.RelativeL2(c.floats("grad_locations"), locations),
				reference.RelativeL2(c.floats("grad_weights"), weights))
		},
	})
}

func levelsOf(c Call) ([]attention.Level, error) {
	shapes, starts := c.Arrays["level_shapes"], c.Arrays["level_starts"]
	if shapes.Shape[1] != 2 {
		return nil, fmt.Errorf("level_shapes has shape %v, want [L, 2]", shapes.Shape)
	}
	if starts != nil && starts.Shape[0] != shapes.Shape[0] {
		return nil, fmt.Errorf("level_starts has shape %v, want [%d]", starts.Shape, shapes.Shape[0])
	}
	return attention.Levels(Elements[int64](shapes), Elements[int64](starts))
}

func recordAttention(r *recording) {
	value := r.Arrays["value"].Type
	sums := Float32
	if value == Float64 {
		sums = Float64
	}
	for _, name := range []string{"locations", "weights", "output", "grad_output", "grad_value", "grad_locations", "grad_weights"} {
		if array := r.Arrays[name]; array != nil && array.Type != sums {
			r.Fail(fmt.Errorf("%w, beside a value of type %v", CheckType(name, array.Type, sums), value))
			return
		}
	}
	switch value {
	case Float64:
		recordAttention64(r)
	case Float16:
		recordAttentionOf[attention.Float16](r)
	case BFloat16:
		recordAttentionOf[attention.BFloat16](r)
	default:
		recordAttentionOf[float32](r)
	}
}

func recordAttentionOf[T attention.Storage](r *recording) {
	levels, err := levelsOf(r.Call)
	r.Fail(err)
	value, locations, weights := tensor[T](r, "value"), r.float("locations"), r.float("weights")
	if r.Op == "attend" {
		attention.Forward(r.Recorder, r.float("output"), value, locations, weights, levels)
		return
	}
	gradients := attention.Gradients{
		Value: r.float("grad_value"), Locations: r.float("grad_locations"), Weights: r.float("grad_weights"),
	}
	opts := attention.Options{Reproducible: optionsOf[AttendOptions](r.Call).Reproducible}
	attention.Backward(r.Recorder, gradients, r.float("grad_output"), value, locations, weights, levels, opts)
}

func recordAttention64(r *recording) {
	levels, err := levelsOf(r.Call)
	r.Fail(err)
	of := func(name string) *engine.Tensor[float64] { return tensor[float64](r, name) }
	if r.Op == "attend" {
		attention.Forward64(r.Recorder, of("output"), of("value"), of("locations"), of("weights"), levels)
		return
	}
	gradients := attention.Gradients64{Value: of("grad_value"), Locations: of("grad_locations"), Weights: of("grad_weights")}
	attention.Backward64(r.Recorder, gradients, of("grad_output"), of("value"), of("locations"), of("weights"), levels)
}

// attentionOf gives a call's inputs in the reference's terms.
func attentionOf(c Call) reference.Attention {
	v, w := c.Arrays["value"].Shape, c.Arrays["weights"].Shape
	p := reference.Attention{
		Batch: v[0], Pixels: v[1], Heads: v[2], Channels: v[3], Queries: w[1], Points: w[4],
		Value: c.floats("value"), Locations: c.floats("locations"), Weights: c.floats("weights"),
	}
	levels, _ := levelsOf(c) // the call has run, so they are sound
	for _, level := range levels {
		p.Levels = append(p.Levels, reference.AttentionLevel(level))
	}
	return p
}

// withMaps gives a problem levels that follow each other, from the rows and columns of each.
func withMaps(p reference.Attention, sides ...int) reference.Attention {
	for i := 0; i < len(sides); i += 2 {
		p.Levels = append(p.Levels, reference.AttentionLevel{Rows: sides[i], Cols: sides[i+1], Start: p.Pixels})
		p.Pixels += sides[i] * sides[i+1]
	}
	return p
}

// attentionCalls runs a problem forward, and then backward unless that is nil.
func attentionCalls(p reference.Attention, backward *AttendOptions) []Call {
	var sides []int64
	for _, level := range p.Levels {
		sides = append(sides, int64(level.Rows), int64(level.Cols))
	}
	forward := Arrays{
		"output":       zeros[float32](p.Batch, p.Queries, p.Heads*p.Channels),
		"value":        ArrayOf(p.Value, p.Batch, p.Pixels, p.Heads, p.Channels),
		"level_shapes": ArrayOf(sides, len(p.Levels), 2),
		"locations":    ArrayOf(p.Locations, p.Batch, p.Queries, p.Heads, len(p.Levels), p.Points, 2),
		"weights":      ArrayOf(p.Weights, p.Batch, p.Queries, p.Heads, len(p.Levels), p.Points),
	}
	if backward == nil {
		return []Call{{"attend", forward, nil}}
	}
	arrays := maps.Clone(forward)
	arrays["grad_output"] = uniform(3, forward["output"].Shape...)
	for _, name := range []string{"value", "locations", "weights"} {
		arrays["grad_"+name] = zeros[float32](forward[name].Shape...)
	}
	return []Call{{"attend", forward, nil}, {"attend_backward", arrays, *backward}}
}

func attentionCheck(name string, channels int, opts AttendOptions) Check {
	return checkOf(name, attentionTolerance, func() []Call {
		p := reference.Attention{Batch: 2, Heads: 3, Channels: channels, Queries: 150, Points: 4}
		return attentionCalls(withMaps(p, 9, 13, 1, 2).Randomized(1, 0.1), &opts)
	})
}

func attentionWorkloads(scale int) []Workload {
	// Both have Deformable DETR's heads.
	scattered := attentionJob{about: "10,000 queries anywhere on maps of 88² to 11²", Attention: withMaps(
		reference.Attention{Batch: scale, Queries: 10000, Heads: 8, Channels: 32, Points: 4},
		88, 88, 44, 44, 22, 22, 11, 11)}
	encoder := attentionJob{about: "the Deformable DETR encoder, local offsets", local: true, Attention: withMaps(
		reference.Attention{Batch: 2 * scale, Queries: 22223, Heads: 8, Channels: 32, Points: 4},
		100, 167, 50, 84, 25, 42, 13, 21)}
	decoder := attentionJob{about: "a decoder's 300 queries on maps of 88² to 11²", Attention: scattered.Attention}
	decoder.Batch, decoder.Queries = 2*scale, 300
	quick, reproducible := &AttendOptions{}, &AttendOptions{Reproducible: true}
	return []Workload{
		scattered.workload("msda", nil),
		scattered.workload("msda-backward", quick),
		extra(scattered.workload("msda-backward-reproducible", reproducible)),
		extra(decoder.workload("msda-decoder", quick)),
		extra(encoder.workload("msda-encoder", nil)),
		extra(encoder.workload("msda-encoder-backward", quick)),
		extra(encoder.workload("msda-encoder-backward-reproducible", reproducible)),
	}
}

type attentionJob struct {
	reference.Attention // without data
	about               string
	local               bool // whether each pixel is a query that samples near itself
}

// workload runs forward, and then backward unless that is nil.
func (j attentionJob) workload(name string, backward *AttendOptions) Workload {
	samples := float64(j.Batch * j.Queries * j.Heads * len(j.Levels) * j.Points)
	inputs := float64(j.Batch*j.Pixels*j.Heads*j.Channels) + 3*samples
	outputs := float64(j.Batch * j.Queries * j.Heads * j.Channels)
	w := Workload{
		Name: name, About: fmt.Sprintf("%s, batch %d", j.about, j.Batch),
		Amount: samples / 1e6, Unit: "Msamples/s",
		Bytes:      4 * (inputs + outputs),
		Operations: 8 * samples * float64(j.Channels), // a multiply-add for each corner
		Tolerance:  attentionTolerance,
		Prepare: func(_ context.Context, dev *engine.Device) (Case, error) {
			return caseOf(dev, attentionCalls(j.withData(), backward)...)
		},
	}
	if backward != nil {
		w.About += "; forward and backward"
		w.Bytes += 4 * (outputs + 2*inputs)
		w.Operations *= 3 // each corner also meets the output's gradient, and adds to the value's
	}
	return w
}

func (j attentionJob) withData() reference.Attention {
	p := j.Randomized(1, 0)
	if !j.local {
		return p
	}
	var centres [][2]float64
	for _, l := range p.Levels {
		for i := range l.Rows * l.Cols {
			x, y := float64(i%l.Cols)+0.5, float64(i/l.Cols)+0.5
			centres = append(centres, [2]float64{x / float64(l.Cols), y / float64(l.Rows)})
		}
	}
	const reach = 4 // pixels of the level that is sampled
	random := rand.New(rand.NewPCG(2, 0))
	for i := range p.Locations {
		sample, axis := i/2, i%2
		level := p.Levels[sample/p.Points%len(p.Levels)]
		query := sample / (p.Points * len(p.Levels) * p.Heads) % p.Queries
		side := [2]int{level.Cols, level.Rows}[axis]
		p.Place(i, centres[query][axis]+reach*(2*random.Float64()-1)/float64(side))
	}
	return p
}
