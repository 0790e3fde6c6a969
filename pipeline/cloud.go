package pipeline

import (
	"fmt"
	"slices"

	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/ops/array"
	"github.com/scoria/scoria/ops/attention"
	"github.com/scoria/scoria/ops/interp"
)

// CloudAttention is deformable attention over point clouds. It interpolates the clouds' features onto the
// cell centres of every level, and attends to the maps that this gives. Its methods record steps, so forward,
// backward or both run as one submission with nothing crossing to the host.
//
// It is a plain value that owns nothing. Packages [interp] and [attention] give the rules and limits.
type CloudAttention struct {
	Centres   *engine.Tensor[float32] // [B, R, M], with x, y and z in the first three rows
	Features  *engine.Tensor[float32] // [B, H·D, M]
	Locations *engine.Tensor[float32] // [B, Q, H, L, P, 2]
	Weights   *engine.Tensor[float32] // [B, Q, H, L, P]

	// Levels must each start where the one before ends, as attention.Levels gives them with nil starts.
	Levels []attention.Level
	// Plane is where the maps lie among the centres.
	Plane Plane
	// Reproducible makes the features' gradient the same bytes on every run. All other results always are.
	Reproducible bool
}

// CloudMaps is what the forward chain finds on its way, and the backward chain needs. S counts the cells
// of all levels.
type CloudMaps struct {
	Value      *engine.Tensor[float32] // [B, S, H, D]
	Neighbours interp.Neighbours       // [B, 3, S]
}

// CloudGradients are the results of [CloudAttention.Backward], each with the shape of the input that it is named for.
type CloudGradients struct {
	Features, Locations, Weights *engine.Tensor[float32]
}

// Forward records the chain. It returns dst, which is [B, Q, H·D], and maps, with scratch for any nil tensor.
// Scratch serves a Backward in the same program. For one in a later program, give maps tensors of your own.
func (c CloudAttention) Forward(r *engine.Recorder, dst *engine.Tensor[float32], maps CloudMaps) (*engine.Tensor[float32], CloudMaps) {
	maps = c.interpolate(r, "CloudAttention.Forward", maps)
	return attention.Forward(r, dst, maps.Value, c.Locations, c.Weights, c.Levels), maps
}

// Backward records the gradients of Forward, given that of its output and the maps that it returned.
// With zero maps it interpolates again. It returns dst, with scratch for any nil field.
// The centres have no gradient.
func (c CloudAttention) Backward(r *engine.Recorder, dst CloudGradients, gradOutput *engine.Tensor[float32], maps CloudMaps) CloudGradients {
	const call = "CloudAttention.Backward"
	if maps == (CloudMaps{}) {
		maps = c.interpolate(r, call, maps)
	}
	s, err := c.sizes(maps)
	if r.Fail(named(call, err)); r.Err() != nil {
		return dst
	}
	grads := attention.Backward(r, attention.Gradients{Locations: dst.Locations, Weights: dst.Weights}, gradOutput,
		maps.Value, c.Locations, c.Weights, c.Levels, attention.Options{Reproducible: c.Reproducible})
	gradFeatures := interp.Backward(r, nil, grads.Value.Reshape(s.batch, s.cells, s.channels), maps.Neighbours, s.centres,
		interp.Options{ChannelsLast: true, Reproducible: c.Reproducible})
	return CloudGradients{array.Transpose(r, dst.Features, gradFeatures), grads.Locations, grads.Weights}
}

// interpolate records the first half of the chain. With the features transposed, which are few,
// the interpolation writes the maps in the layout that attention reads.
func (c CloudAttention) interpolate(r *engine.Recorder, call string, maps CloudMaps) CloudMaps {
	s, err := c.sizes(maps)
	if r.Fail(named(call, err)); r.Err() != nil {
		return maps
	}
	if maps.Value == nil {
		maps.Value = engine.Scratch[float32](r, s.valueShape()...)
	}
	_, maps.Neighbours = interp.Forward(r, maps.Value.Reshape(s.batch, s.cells, s.channels), maps.Neighbours,
		c.Plane.cellCentres(r, c.Levels, s.batch, s.cells), c.Centres, array.Transpose(r, nil, c.Features),
		interp.Options{ChannelsLast: true})
	return maps
}

// maxCells is the most points that package interp takes on any device.
const maxCells = 1 << 25

type cloudSizes struct{ batch, channels, centres, heads, cells int }

func (s cloudSizes) valueShape() []int { return []int{s.batch, s.cells, s.heads, s.channels / s.heads} }

// sizes checks what joins the two ops. Each checks the rest itself.
func (c CloudAttention) sizes(maps CloudMaps) (s cloudSizes, err error) {
	features, err := shapeOfRank("Features", c.Features, 3, "[B H·D M]")
	if err != nil {
		return s, err
	}
	weights, err := shapeOfRank("Weights", c.Weights, 5, "[B Q H L P]")
	if err != nil {
		return s, err
	}
	s = cloudSizes{batch: features[0], channels: features[1], centres: features[2], heads: weights[2]}
	if s.heads == 0 || s.channels%s.heads != 0 {
		return s, fmt.Errorf("%d channels of features cannot be shared among %d heads", s.channels, s.heads)
	}
	for i, l := range c.Levels {
		if l.Start != s.cells {
			return s, fmt.Errorf("level %d starts at cell %d, want %d, where the one before ends", i, l.Start, s.cells)
		}
		if min(l.Rows, l.Cols) < 1 || l.Rows > (maxCells-s.cells)/l.Cols {
			return s, fmt.Errorf("level %d has %d × %d cells, want at least 1 × 1, and at most %d in all levels", i, l.Rows, l.Cols, maxCells)
		}
		s.cells += l.Rows * l.Cols
	}
	if maps.Value != nil && maps.Value.Err() == nil && !slices.Equal(maps.Value.Shape(), s.valueShape()) {
		return s, fmt.Errorf("maps.Value has shape %v, want %v", maps.Value.Shape(), s.valueShape())
	}
	return s, c.Plane.check()
}

func shapeOfRank(name string, t *engine.Tensor[float32], rank int, want string) ([]int, error) {
	if err := t.Err(); err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	if len(t.Shape()) != rank {
		return nil, fmt.Errorf("%s has shape %v, want %s", name, t.Shape(), want)
	}
	return t.Shape(), nil
}
