package interp

import (
	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/ops/internal/op"
)

// sizes are the dimensions of one call.
type sizes struct {
	clouds, points, centres, channels int
	channelsLast                      bool
}

// neighbourSizes checks neighbours that a caller supplies, and returns their clouds and points.
func neighbourSizes[T op.Real](c op.Call, near neighbours[T], opts Options) sizes {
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
func (s sizes) checkFeatures(c op.Call, name string, t engine.AnyTensor, wantItems int) (channels, items int) {
	s.channels = op.Any
	shape := c.Shape(name, t, s.featureShape(wantItems)...)
	if s.channelsLast {
		return shape[2], shape[1]
	}
	return shape[1], shape[2]
}

// checkCounts refuses clouds that have no centres or are too large.
func (s sizes) checkCounts(c op.Call, limit int) {
	switch {
	case s.centres < 1:
		c.Failf("%d centres, want at least 1", s.centres)
	case s.centres > limit:
		c.Failf("%d centres in a cloud, at most %d on this device", s.centres, limit)
	case s.points > limit:
		c.Failf("%d points in a cloud, at most %d on this device", s.points, limit)
	}
}
