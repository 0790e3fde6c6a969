package interp

import (
	"fmt"

	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/ops/internal/op"
)

const (
	// itemBytes is the most that a point or centre takes in any buffer that has to be bound whole,
	// once their number is rounded up to a power of two.
	itemBytes = 32
	// maxItems keeps a tree within the depth that tree_search.comp tracks.
	maxItems = 1 << 25
)

// sizes are the dimensions of one call.
type sizes struct {
	clouds, points, centres, channels int
	channelsLast                      bool
}

// neighbourSizes checks neighbours that a caller supplies, and returns their clouds and points.
func neighbourSizes(c op.Call, near Neighbours, opts Options) sizes {
	shape := c.Shape("indices", near.Indices, op.Any, 3, op.Any)
	c.Shape("weights", near.Weights, shape...)
	return sizes{clouds: shape[0], points: shape[2], channelsLast: opts.ChannelsLast}
}

// featureShape is the shape of the features of so many points or centres.
func (s sizes) featureShape(items int) []int {
	if s.channelsLast {
		return []int{s.clouds, items, s.channels}
	}
	return []int{s.clouds, s.channels, items}
}

// checkFeatures returns the channels and the points or centres of a tensor. wantItems may be op.Any.
func (s sizes) checkFeatures(c op.Call, name string, t *engine.Tensor[float32], wantItems int) (channels, items int) {
	s.channels = op.Any
	shape := c.Shape(name, t, s.featureShape(wantItems)...)
	if s.channelsLast {
		return shape[2], shape[1]
	}
	return shape[1], shape[2]
}

// checkCounts refuses clouds that have no centres or are too large.
func (s sizes) checkCounts(r *engine.Recorder, c op.Call) {
	limit := min(op.CeilPowerOfTwo(r.Device().Info().Limits.BindingBytes/itemBytes+1)/2, maxItems)
	switch {
	case s.centres < 1:
		c.Failf("%d centres, want at least 1", s.centres)
	case s.centres > limit:
		c.Failf("%d centres in a cloud, at most %d on this device", s.centres, limit)
	case s.points > limit:
		c.Failf("%d points in a cloud, at most %d on this device", s.points, limit)
	}
}

// checkIndices makes a run fail, in the name of an op, if an index is not that of a centre.
func (s sizes) checkIndices(r *engine.Recorder, name string, indices *engine.Tensor[int32]) {
	if r.Err() != nil || indices.Len() == 0 {
		return
	}
	worst := engine.Scratch[uint32](r, 1)
	r.Zero(worst)
	for from, to := range r.Split(indices.Len(), 4) {
		r.Dispatch(op.Kernel("interp/check", 0), engine.Grid{to - from},
			struct{ Count, Centres int }{to - from, s.centres}, indices.Reshape(-1).Slice(from, to), worst)
	}
	r.Check(worst, func(worst []uint32) error {
		if worst[0] != 0 {
			return fmt.Errorf("%s: index %d is outside the %d centres", name, int32(worst[0]), s.centres)
		}
		return nil
	})
}
