package pipeline

import (
	"fmt"

	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/ops/points"
)

// CloudGrouping is the start of a set abstraction, as in PointNet++ and PVCNN. It samples centres, lists the points
// around each, and groups their coordinates and features. Its methods record steps, so the chain runs as one submission
// with nothing crossing to the host, unless it is too much work for one.
//
// It is a plain value that owns nothing. Package [points] gives the rules and limits.
type CloudGrouping struct {
	Coords   *engine.Tensor[float32] // [B, 3, N]
	Features *engine.Tensor[float32] // [B, C, N], or nil for none

	Centres    int // M
	Radius     float64
	Neighbours int // U
	// Reproducible makes the features' gradient the same bytes on every run. All other results always are.
	Reproducible bool
}

// CloudGroups are the results of [CloudGrouping.Forward].
type CloudGroups struct {
	Centres    points.Samples[float32]
	Neighbours *engine.Tensor[int32]   // [B, M, U]
	Coords     *engine.Tensor[float32] // [B, 3, M, U], where the neighbours lie in the cloud
	Features   *engine.Tensor[float32] // [B, C, M, U]
}

// Forward records the chain. It returns dst, with scratch for any nil tensor, but no features if the clouds have none.
func (c CloudGrouping) Forward(r *engine.Recorder, dst CloudGroups) CloudGroups {
	dst.Centres = points.FurthestPointSample(r, dst.Centres, c.Coords, c.Centres)
	dst.Neighbours = points.BallQuery(r, dst.Neighbours, dst.Centres.Coords, c.Coords, c.Radius, c.Neighbours)
	dst.Coords = points.Grouping(r, dst.Coords, c.Coords, dst.Neighbours)
	if c.Features == nil && dst.Features == nil {
		return dst
	}
	r.Fail(named("CloudGrouping.Forward", c.checkFeatures()))
	dst.Features = points.Grouping(r, dst.Features, c.Features, dst.Neighbours)
	return dst
}

// checkFeatures checks what no single op sees: that the features and the coordinates are of the same points.
func (c CloudGrouping) checkFeatures() error {
	coords, err := shapeOfRank("Coords", c.Coords, 3, "[B 3 N]")
	if err != nil {
		return err
	}
	features, err := shapeOfRank("Features", c.Features, 3, "[B C N]")
	if err == nil && features[2] != coords[2] {
		return fmt.Errorf("the features are of %d points, but the coordinates of %d", features[2], coords[2])
	}
	return err
}

// Backward records the gradient of the clouds' features, given that of the grouped ones and the groups that Forward
// returned. It returns dst, which is [B, C, N], or scratch if dst is nil. Scratch in groups serves only the same program.
func (c CloudGrouping) Backward(r *engine.Recorder, dst, gradGrouped *engine.Tensor[float32], groups CloudGroups) *engine.Tensor[float32] {
	shape, err := shapeOfRank("Coords", c.Coords, 3, "[B 3 N]")
	if err != nil {
		r.Fail(named("CloudGrouping.Backward", err))
		return dst
	}
	return points.GroupingBackward(r, dst, gradGrouped, groups.Neighbours, shape[2], points.Options{Reproducible: c.Reproducible})
}
