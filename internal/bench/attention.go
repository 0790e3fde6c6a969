package bench

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"

	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/internal/reference"
	"github.com/scoria/scoria/ops/attention"
)

func init() { register(attentionWorkloads) }

func attentionWorkloads(scale int) []Workload {
	scattered := attentionShape{
		about: "10,000 queries anywhere on maps of 88² to 11²",
		batch: scale, queries: 10000, maps: []int{88, 88, 44, 44, 22, 22, 11, 11},
	}
	encoder := attentionShape{
		about: "the Deformable DETR encoder, local offsets",
		batch: 2 * scale, queries: 22223, maps: []int{100, 167, 50, 84, 25, 42, 13, 21}, local: true,
	}
	quick, reproducible := &attention.Options{}, &attention.Options{Reproducible: true}
	return append([]Workload{scattered.workload("msda", nil), scattered.workload("msda-backward", quick)}, extra(
		scattered.workload("msda-backward-reproducible", reproducible),
		encoder.workload("msda-encoder", nil),
		encoder.workload("msda-encoder-backward", quick),
		encoder.workload("msda-encoder-backward-reproducible", reproducible),
	)...)
}

// Deformable DETR's head layout.
const attentionHeads, attentionChannels, attentionPoints = 8, 32, 4

type attentionShape struct {
	about          string
	batch, queries int
	maps           []int // rows and cols of each level
	local          bool  // whether each pixel is a query that samples near itself
}

// workload runs forward, and then backward unless that is nil.
func (s attentionShape) workload(name string, backward *attention.Options) Workload {
	about := fmt.Sprintf("%s, batch %d", s.about, s.batch)
	if backward != nil {
		about += "; forward and backward"
	}
	return Workload{
		Name: name, About: about,
		Amount: float64(s.batch*s.queries*attentionHeads*len(s.maps)/2*attentionPoints) / 1e6, Unit: "Msamples/s",
		Prepare: func(_ context.Context, dev *engine.Device) (Case, error) { return s.prepare(dev, backward) },
	}
}

func (s attentionShape) inputs(levels []attention.Level) reference.Attention {
	p := reference.Attention{
		Batch: s.batch, Heads: attentionHeads, Channels: attentionChannels, Queries: s.queries, Points: attentionPoints,
	}
	var centres [][2]float64
	for _, l := range levels {
		p.Levels, p.Pixels = append(p.Levels, reference.AttentionLevel(l)), p.Pixels+l.Rows*l.Cols
		for i := range l.Rows * l.Cols {
			centres = append(centres, [2]float64{(float64(i%l.Cols) + 0.5) / float64(l.Cols), (float64(i/l.Cols) + 0.5) / float64(l.Rows)})
		}
	}
	p = p.Randomized(1, 0)
	if s.local {
		const reach = 4 // pixels of the level that is sampled
		random := rand.New(rand.NewPCG(2, 0))
		for i := range p.Locations {
			query, level := i/(2*p.Points*len(levels)*p.Heads)%p.Queries, levels[i/(2*p.Points)%len(levels)]
			side := [2]int{level.Cols, level.Rows}[i%2]
			p.Place(i, centres[query][i%2]+reach*(2*random.Float64()-1)/float64(side))
		}
	}
	return p
}

// mirrored is a tensor with its array on the host.
type mirrored struct {
	host   []float32
	tensor *engine.Tensor[float32]
}

func (s attentionShape) prepare(dev *engine.Device, backward *attention.Options) (Case, error) {
	levels, err := attention.Levels(s.maps, nil)
	if err != nil {
		return Case{}, err
	}
	p := s.inputs(levels)
	gradient := reference.Uniform(3, p.Batch*p.Queries*p.Heads*p.Channels)

	var inputs, outputs []mirrored
	program, err := dev.Record(func(r *engine.Recorder) {
		add := func(list *[]mirrored, host []float32, shape ...int) *engine.Tensor[float32] {
			tensor, err := engine.Alloc[float32](dev, shape...)
			r.Fail(err)
			*list = append(*list, mirrored{host, tensor})
			return tensor
		}
		outputLike := func(t *engine.Tensor[float32]) *engine.Tensor[float32] {
			return add(&outputs, make([]float32, t.Len()), t.Shape()...)
		}
		value := add(&inputs, p.Value, p.Batch, p.Pixels, p.Heads, p.Channels)
		locations := add(&inputs, p.Locations, p.Batch, p.Queries, p.Heads, len(levels), p.Points, 2)
		weights := add(&inputs, p.Weights, p.Batch, p.Queries, p.Heads, len(levels), p.Points)
		output := add(&outputs, make([]float32, len(gradient)), p.Batch, p.Queries, p.Heads*p.Channels)
		attention.Forward(r, output, value, locations, weights, levels)
		if backward != nil && r.Err() == nil {
			grads := attention.Gradients{Value: outputLike(value), Locations: outputLike(locations), Weights: outputLike(weights)}
			attention.Backward(r, grads, add(&inputs, gradient, output.Shape()...), value, locations, weights, levels, *backward)
		}
	})
	return Case{
		Run: func(ctx context.Context) (err error) {
			for _, in := range inputs {
				err = errors.Join(err, in.tensor.Write(ctx, in.host))
			}
			err = errors.Join(err, program.Run(ctx))
			for _, out := range outputs {
				err = errors.Join(err, out.tensor.Read(ctx, out.host))
			}
			return err
		},
		RelativeError: func() (worst float64) {
			want := [4][]float64{p.Forward()}
			if backward != nil {
				want[1], want[2], want[3] = p.Backward(gradient)
			}
			for i, out := range outputs {
				worst = max(worst, reference.RelativeL2(out.host, want[i]))
			}
			return worst
		},
	}, err
}
