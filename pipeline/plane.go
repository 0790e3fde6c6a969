package pipeline

import (
	"fmt"
	"math"

	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/ops/attention"
)

// Plane places feature maps in a point cloud's space: the location (u, v) lies at Origin + u·U + v·V.
// If U and V are both zero they are the unit vectors along x and y, so the zero Plane is the unit square at z = 0.
type Plane struct {
	Origin, U, V [3]float64
}

func (p Plane) check() error {
	for axis := range 3 {
		if reach := math.Abs(p.Origin[axis]) + math.Abs(p.U[axis]) + math.Abs(p.V[axis]); !(reach <= math.MaxFloat32) {
			return fmt.Errorf("the plane %v is not finite in float32", p)
		}
	}
	return nil
}

// cellCentres returns the centre of every cell of every level, as points of shape [batch, 3, cells].
func (p Plane) cellCentres(r *engine.Recorder, levels []attention.Level, batch, cells int) *engine.Tensor[float32] {
	if p.U == [3]float64{} && p.V == [3]float64{} {
		p.U[0], p.V[1] = 1, 1
	}
	points := engine.Scratch[float32](r, batch, 3, cells)
	if batch == 0 || r.Err() != nil {
		return points
	}
	item := make([]float32, 0, 3*cells)
	for axis := range 3 {
		for _, l := range levels {
			for i := range l.Rows * l.Cols {
				u, v := (float64(i%l.Cols)+0.5)/float64(l.Cols), (float64(i/l.Cols)+0.5)/float64(l.Rows)
				item = append(item, float32(p.Origin[axis]+u*p.U[axis]+v*p.V[axis]))
			}
		}
	}
	r.Copy(points.Index(0), engine.Constant(r, item))
	for done := 1; done < batch; done *= 2 {
		more := min(done, batch-done)
		r.Copy(points.Slice(done, done+more), points.Slice(0, more))
	}
	return points
}
