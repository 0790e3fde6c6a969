package reference

import (
	"math"
	"slices"
)

// The point-cloud ops here take one cloud, or one channel of one, at a time. Coordinates are (3, count).
// Searches measure in the type of the coordinates, whose rounding decides what is a tie.

// Real is a type of coordinates or features.
type Real interface{ float32 | float64 }

func positionOf[T Real](coords []T, i int) [3]T {
	count := len(coords) / 3
	return [3]T{coords[i], coords[count+i], coords[2*count+i]}
}

func squaredDistance[T Real](a, b [3]T) T {
	dx, dy, dz := a[0]-b[0], a[1]-b[1], a[2]-b[2]
	return T(dx*dx) + T(dy*dy) + T(dz*dz) //nolint:unconvert // the conversions forbid fusing
}

// FurthestPoints returns so many indices: 0, and then each time that of the first point that is furthest from all
// before it. A point that is not finite counts as taken.
func FurthestPoints[T Real](coords []T, count int) []int32 {
	nearest := make([]T, len(coords)/3)
	for i := range nearest {
		if p := positionOf(coords, i); squaredDistance(p, p) == 0 && i > 0 {
			nearest[i] = T(math.Inf(1))
		}
	}
	samples := make([]int32, count)
	for m := 1; m < count; m++ {
		last, furthest := positionOf(coords, int(samples[m-1])), 0
		for i := range nearest {
			if distance := squaredDistance(positionOf(coords, i), last); distance < nearest[i] {
				nearest[i] = distance
			}
			if nearest[i] > nearest[furthest] {
				furthest = i
			}
		}
		samples[m] = int32(furthest)
	}
	return samples
}

// InBall returns the first so many points within a radius of one of the centres, filled up with the first, or with 0.
func InBall[T Real](centres []T, centre int, coords []T, radius T, count int) []int32 {
	var hits []int32
	middle := positionOf(centres, centre)
	for i := 0; i < len(coords)/3 && len(hits) < count; i++ {
		if squaredDistance(positionOf(coords, i), middle) < radius*radius {
			hits = append(hits, int32(i))
		}
	}
	filled := make([]int32, count)
	if hits != nil {
		filled = slices.Repeat(hits[:1], count)
	}
	copy(filled, hits)
	return filled
}

// ThreeClosest returns the indices and squared distances of the three centres that are nearest to a position.
// A slot that none fills has index 0 and an infinite distance.
func ThreeClosest[T Real](position [3]T, centres []T) (indices [3]int32, squared [3]float64) {
	squared = [3]float64{math.Inf(1), math.Inf(1), math.Inf(1)}
	for m := range len(centres) / 3 {
		distance := float64(squaredDistance(position, positionOf(centres, m)))
		for k := 2; k >= 0 && distance < squared[k]; k-- {
			if k < 2 {
				indices[k+1], squared[k+1] = indices[k], squared[k]
			}
			indices[k], squared[k] = int32(m), distance
		}
	}
	return indices, squared
}

// Tap says that a place in one row of features takes a share of a place in another.
type Tap struct {
	To, From int
	Weight   float64
}

// Taps are a linear map between the features of one cloud, the same for every channel.
type Taps []Tap

// Apply maps one channel to a row of a length.
func Apply[T Real](taps Taps, features []T, length int) []float64 {
	result := make([]float64, length)
	for _, tap := range taps {
		result[tap.To] += tap.Weight * float64(features[tap.From])
	}
	return result
}

// Adjoint returns the map of the gradients.
func (t Taps) Adjoint() Taps {
	adjoint := make(Taps, len(t))
	for i, tap := range t {
		adjoint[i] = Tap{tap.From, tap.To, tap.Weight}
	}
	return adjoint
}

// PickTaps is the map of gather and grouping.
func PickTaps[I int32 | int64](indices []I) (taps Taps) {
	for to, from := range indices {
		taps = append(taps, Tap{to, int(from), 1})
	}
	return taps
}

// ThreeTaps is the map of three_interpolate. Both arguments are (points, 3).
func ThreeTaps[T Real, I int32 | int64](indices []I, weights []T) (taps Taps) {
	for i, from := range indices {
		taps = append(taps, Tap{i / 3, int(from), float64(weights[i])})
	}
	return taps
}

// VoxelMeanTaps is the map of avg_voxelize.
func VoxelMeanTaps[I int32 | int64](coords []I, resolution int) (taps Taps) {
	points, counts := len(coords)/3, map[int]float64{}
	for i := range points {
		voxel := (int(coords[i])*resolution+int(coords[points+i]))*resolution + int(coords[2*points+i])
		taps = append(taps, Tap{To: voxel, From: i})
		counts[voxel]++
	}
	for i, tap := range taps {
		taps[i].Weight = 1 / counts[tap.To]
	}
	return taps
}

// TrilinearTaps is the map of trilinear_devoxelize. A voxel's share is a product of hat functions.
func TrilinearTaps[T Real](coords []T, resolution int) (taps Taps) {
	for i := range len(coords) / 3 {
		for corner := range 8 {
			tap := Tap{To: i, Weight: 1}
			for axis, x := range positionOf(coords, i) {
				at := int(x) + corner>>axis&1
				tap.From = tap.From*resolution + at
				tap.Weight *= 1 - math.Abs(float64(x)-float64(at))
			}
			if tap.Weight > 0 {
				taps = append(taps, tap)
			}
		}
	}
	return taps
}
