package reference

import "math"

// Clouds gives the sizes of an interpolation. Points are (Batch, PointRows, Points), centres are
// (Batch, CentreRows, Centres), and features have their Channels before the points or centres.
type Clouds struct {
	Batch, Points, Centres, Channels int
	PointRows, CentreRows            int
}

// ThreeNearest returns each point's three nearest centres and their weights, both (Batch, 3, Points).
//
// Centres are ranked by the squared distance in float32, whose rounding decides what is a tie.
// The weights come from distances in float64.
func ThreeNearest(s Clouds, points, centres []float32) (indices []int32, weights []float64) {
	indices, weights = make([]int32, s.Batch*3*s.Points), make([]float64, s.Batch*3*s.Points)
	for b := range s.Batch {
		p, c := points[b*s.PointRows*s.Points:], centres[b*s.CentreRows*s.Centres:]
		for n := range s.Points {
			point := [3]float32{p[n], p[s.Points+n], p[2*s.Points+n]}
			nearest := nearestTo(point, c, s.Centres)
			var inverse [3]float64
			for k, m := range nearest {
				distance := math.Inf(1)
				if m >= 0 {
					distance = 0
					for axis, x := range point {
						offset := float64(x) - float64(c[axis*s.Centres+m])
						distance += offset * offset
					}
				}
				inverse[k] = 1 / min(max(distance, 1e-10), 1e10)
			}
			for k, m := range nearest {
				at := (b*3+k)*s.Points + n
				indices[at], weights[at] = int32(max(m, 0)), inverse[k]/(inverse[0]+inverse[1]+inverse[2])
			}
		}
	}
	return indices, weights
}

// nearestTo gives -1 for a slot that no centre fills.
func nearestTo(point [3]float32, centres []float32, count int) [3]int {
	infinite := float32(math.Inf(1))
	nearest, distances := [3]int{-1, -1, -1}, [3]float32{infinite, infinite, infinite}
	for m := range count {
		dx, dy, dz := point[0]-centres[m], point[1]-centres[count+m], point[2]-centres[2*count+m]
		distance := float32(dx*dx) + float32(dy*dy) + float32(dz*dz) // the conversions forbid fusing
		for k := 2; k >= 0 && distance < distances[k]; k-- {
			if k < 2 {
				nearest[k+1], distances[k+1] = nearest[k], distances[k]
			}
			nearest[k], distances[k] = m, distance
		}
	}
	return nearest
}

// Interpolate returns the points' features (Batch, Channels, Points) from the centres'.
func Interpolate(s Clouds, features []float32, indices []int32, weights []float64) []float64 {
	output := make([]float64, s.Batch*s.Channels*s.Points)
	s.eachTerm(indices, weights, func(point, centre int, weight float64) {
		output[point] += weight * float64(features[centre])
	})
	return output
}

// InterpolateBackward returns the centres' gradients (Batch, Channels, Centres) from the points'.
func InterpolateBackward(s Clouds, gradOutput []float32, indices []int32, weights []float64) []float64 {
	gradFeatures := make([]float64, s.Batch*s.Channels*s.Centres)
	s.eachTerm(indices, weights, func(point, centre int, weight float64) {
		gradFeatures[centre] += weight * float64(gradOutput[point])
	})
	return gradFeatures
}

// eachTerm visits every pair of a point's and a centre's feature that a weight joins.
func (s Clouds) eachTerm(indices []int32, weights []float64, visit func(point, centre int, weight float64)) {
	for row := range s.Batch * s.Channels {
		for k := range 3 {
			first := (row/s.Channels*3 + k) * s.Points
			for n := range s.Points {
				visit(row*s.Points+n, row*s.Centres+int(indices[first+n]), weights[first+n])
			}
		}
	}
}

// SwapLastAxes turns (..., rows, columns) into (..., columns, rows).
func SwapLastAxes[T any](data []T, rows, columns int) []T {
	swapped := make([]T, len(data))
	for i, value := range data {
		within := i % (rows * columns)
		swapped[i-within+within%columns*rows+within/columns] = value
	}
	return swapped
}
