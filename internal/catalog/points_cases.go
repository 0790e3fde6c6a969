package catalog

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/internal/reference"
)

// The checks and workloads of the ops in points.go. All are in float32 and int32, on uniform clouds.

const pointsTolerance = 1e-5

// pointSizes serve every op, each of which reads those that concern it.
type pointSizes struct {
	clouds, points, centres, neighbours, channels, resolution int
	radius                                                    float64
}

var smallPoints = pointSizes{clouds: 2, points: 2100, centres: 132, neighbours: 9, channels: 19, resolution: 5, radius: 0.1}

// blockPoints are a batch of PVCNN++'s first level.
func blockPoints(scale int) pointSizes {
	return pointSizes{clouds: 8 * scale, points: 8192, centres: 1024, neighbours: 32, channels: 64, resolution: 32, radius: 0.125}
}

// scanPoints are one large cloud, with as many points in a ball as a block has.
func scanPoints(points int) pointSizes {
	s := blockPoints(1)
	s.radius *= math.Cbrt(float64(s.points) / float64(points))
	s.clouds, s.points, s.centres = 1, points, points/8
	return s
}

// cloudOf returns one cloud's part of an argument.
func cloudOf[T engine.Element](c Call, name string, cloud int) []T {
	all := Elements[T](c.Arrays[name])
	size := len(all) / c.Arrays[name].Shape[0]
	return all[cloud*size : (cloud+1)*size]
}

// uniformBelow returns int32 numbers from 0 to limit-1.
func uniformBelow(limit int, shape ...int) *Array {
	numbers := make([]int32, product(shape))
	for i, x := range reference.Uniform(1, len(numbers)) {
		numbers[i] = int32(float64(x) * float64(limit))
	}
	return ArrayOf(numbers, shape...)
}

func (s pointSizes) workload(name, about string, words int, tolerance float64, call func(pointSizes) Call) Workload {
	return Workload{
		Name: name, About: fmt.Sprintf("%d × %d points, %s", s.clouds, s.points, about), Extra: true,
		Amount: float64(s.clouds*s.points) / 1e6, Unit: "Mpoints/s",
		Bytes: float64(4 * s.clouds * words), Tolerance: tolerance,
		Prepare: func(_ context.Context, dev *engine.Device) (Case, error) { return caseOf(dev, call(s)) },
	}
}

// mostPairs is how many distances a comparison may measure.
const mostPairs = 1 << 26

func (s pointSizes) sample() Call {
	return Call{Op: "furthest_point_sample", Arrays: Arrays{
		"centres": zeros[float32](s.clouds, 3, s.centres),
		"indices": zeros[int32](s.clouds, s.centres),
		"coords":  uniform(1, s.clouds, 3, s.points),
	}}
}

// compareSamples checks the first samples of each cloud, and that all have the coordinates of their indices.
func compareSamples(c Call) (worst float64) {
	shape, samples := c.Arrays["coords"].Shape, c.Arrays["indices"].Shape[1]
	first := min(samples, 2+mostPairs/(shape[0]*shape[2]))
	for cloud := range shape[0] {
		coords, indices := cloudOf[float32](c, "coords", cloud), cloudOf[int32](c, "indices", cloud)
		var centres []float64
		for axis := range 3 {
			centres = append(centres, reference.Apply(reference.PickTaps(indices), coords[axis*shape[2]:], samples)...)
		}
		worst = max(worst, shareUnequal(indices[:first], reference.FurthestPoints(coords, first)),
			reference.RelativeL2(cloudOf[float32](c, "centres", cloud), centres))
	}
	return worst
}

func sampleChecks() []Check {
	few, many := smallPoints, smallPoints
	few.points, many.points = 101, 8301
	return []Check{checkOf("points: sampling", 0, func() []Call { return []Call{few.sample(), many.sample()} })}
}

func sampleWorkloads(scale int) []Workload {
	workload := func(name string, s pointSizes) Workload {
		return s.workload(name, fmt.Sprintf("%d samples", s.centres), 3*s.points+4*s.centres, 0, pointSizes.sample)
	}
	million := scanPoints(1 << 20)
	million.centres = 16384
	return []Workload{workload("points-sample", blockPoints(scale)), workload("points-sample-million", million)}
}

func (s pointSizes) ballQuery() Call {
	return Call{"ball_query", Arrays{
		"indices": zeros[int32](s.clouds, s.centres, s.neighbours),
		"centres": uniform(2, s.clouds, 3, s.centres),
		"points":  uniform(1, s.clouds, 3, s.points),
	}, BallOptions{s.radius}}
}

// compareBalls checks centres spread evenly over all clouds.
func compareBalls(c Call) float64 {
	shape, radius := c.Arrays["indices"].Shape, float32(optionsOf[BallOptions](c).Radius)
	balls, slots := shape[0]*shape[1], shape[2]
	var got, want []int32
	for ball := 0; ball < balls; ball += 1 + balls*c.Arrays["points"].Shape[2]/mostPairs {
		cloud := ball / shape[1]
		got = append(got, Elements[int32](c.Arrays["indices"])[ball*slots:][:slots]...)
		want = append(want, reference.InBall(cloudOf[float32](c, "centres", cloud), ball%shape[1], cloudOf[float32](c, "points", cloud), radius, slots)...)
	}
	return shareUnequal(got, want)
}

func ballChecks() []Check {
	few := smallPoints
	few.points = 1001
	return []Check{checkOf("points: ball query", 0, func() []Call { return []Call{few.ballQuery(), smallPoints.ballQuery()} })}
}

func ballWorkloads(scale int) []Workload {
	workload := func(name string, s pointSizes) Workload {
		about := fmt.Sprintf("%d centres, radius %.3g, %d neighbours", s.centres, s.radius, s.neighbours)
		return s.workload(name, about, 3*s.points+(3+s.neighbours)*s.centres, 0, pointSizes.ballQuery)
	}
	crowded := scanPoints(1 << 20)
	crowded.radius = blockPoints(1).radius
	return []Workload{
		workload("points-ball", blockPoints(scale)),
		workload("points-ball-quarter-million", scanPoints(1<<18)),
		workload("points-ball-million", scanPoints(1<<20)),
		workload("points-ball-million-crowded", crowded),
	}
}

func (s pointSizes) threeNN() Call {
	return Call{Op: "three_nn", Arrays: Arrays{
		"distances": zeros[float32](s.clouds, s.points, 3),
		"indices":   zeros[int32](s.clouds, s.points, 3),
		"target":    uniform(1, s.clouds, s.points, 3),
		"source":    uniform(2, s.clouds, s.centres, 3),
	}}
}

// compareThreeNN checks targets spread evenly over each cloud.
func compareThreeNN(c Call) (worst float64) {
	shape, sources := c.Arrays["target"].Shape, c.Arrays["source"].Shape[1]
	for cloud := range shape[0] {
		source := reference.SwapLastAxes(cloudOf[float32](c, "source", cloud), sources, 3)
		for n := 0; n < shape[1]; n += 1 + shape[0]*shape[1]*sources/mostPairs {
			at := 3 * (cloud*shape[1] + n)
			indices, squares := reference.ThreeClosest([3]float32(c.floats("target")[at:]), source)
			distances := []float64{math.Sqrt(squares[0]), math.Sqrt(squares[1]), math.Sqrt(squares[2])}
			worst = max(worst, shareUnequal(Elements[int32](c.Arrays["indices"])[at:at+3], indices[:]),
				reference.RelativeL2(c.floats("distances")[at:at+3], distances))
		}
	}
	return worst
}

func threeNNChecks() []Check {
	return []Check{checkOf("points: three_nn", pointsTolerance, func() []Call { return []Call{smallPoints.threeNN()} })}
}

func threeNNWorkloads(scale int) []Workload {
	s := blockPoints(scale)
	about := fmt.Sprintf("%d centres", s.centres)
	return []Workload{s.workload("points-three-nn", about, 9*s.points+3*s.centres, pointsTolerance, pointSizes.threeNN)}
}

// pointMap is an op that is linear in its features, together with its backward op.
type pointMap struct {
	name, workloadName string
	// shapes gives the dimensions after the channels, of the features and of the output.
	shapes func(s pointSizes) (from, to []int)
	// where makes the other inputs, and taps gives the map that they stand for in one cloud.
	where func(s pointSizes) Arrays
	taps  func(c Call, cloud int) reference.Taps
}

func pickTaps(c Call, cloud int) reference.Taps {
	return reference.PickTaps(cloudOf[int32](c, "indices", cloud))
}

func (s pointSizes) grid() []int { return []int{s.resolution, s.resolution, s.resolution} }

var (
	gatherMap = pointMap{
		name: "gather", workloadName: "points-gather", taps: pickTaps,
		shapes: func(s pointSizes) (_, _ []int) { return []int{s.points}, []int{s.centres} },
		where:  func(s pointSizes) Arrays { return Arrays{"indices": uniformBelow(s.points, s.clouds, s.centres)} },
	}
	groupingMap = pointMap{
		name: "grouping", workloadName: "points-group", taps: pickTaps,
		shapes: func(s pointSizes) (_, _ []int) { return []int{s.points}, []int{s.centres, s.neighbours} },
		where: func(s pointSizes) Arrays {
			return Arrays{"indices": uniformBelow(s.points, s.clouds, s.centres, s.neighbours)}
		},
	}
	voxelizeMap = pointMap{
		name: "avg_voxelize", workloadName: "points-voxelize",
		shapes: func(s pointSizes) (_, _ []int) { return []int{s.points}, s.grid() },
		where: func(s pointSizes) Arrays {
			return Arrays{"coords": uniformBelow(s.resolution, s.clouds, 3, s.points)}
		},
		taps: func(c Call, cloud int) reference.Taps {
			grid := cmp.Or(c.Arrays["output"], c.Arrays["grad_output"])
			return reference.VoxelMeanTaps(cloudOf[int32](c, "coords", cloud), grid.fromEnd(1))
		},
	}
	devoxelizeMap = pointMap{
		name: "trilinear_devoxelize", workloadName: "points-devoxelize",
		shapes: func(s pointSizes) (_, _ []int) { return s.grid(), []int{s.points} },
		where: func(s pointSizes) Arrays {
			coords := reference.Uniform(1, s.clouds*3*s.points)
			for i := range coords {
				coords[i] *= float32(s.resolution - 1)
			}
			return Arrays{"coords": ArrayOf(coords, s.clouds, 3, s.points)}
		},
		taps: func(c Call, cloud int) reference.Taps {
			grid := cmp.Or(c.Arrays["features"], c.Arrays["grad_features"])
			return reference.TrilinearTaps(cloudOf[float32](c, "coords", cloud), grid.fromEnd(1))
		},
	}
	threeMap = pointMap{
		name: "three_interpolate", workloadName: "points-three-interpolate",
		shapes: func(s pointSizes) (_, _ []int) { return []int{s.centres}, []int{s.points} },
		where: func(s pointSizes) Arrays {
			return Arrays{"indices": uniformBelow(s.centres, s.clouds, s.points, 3), "weights": uniform(2, s.clouds, s.points, 3)}
		},
		taps: func(c Call, cloud int) reference.Taps {
			return reference.ThreeTaps(cloudOf[int32](c, "indices", cloud), cloudOf[float32](c, "weights", cloud))
		},
	}
)

func (m pointMap) forward(s pointSizes) Call {
	from, to := m.shapes(s)
	arrays, rows := m.where(s), []int{s.clouds, s.channels}
	arrays["features"], arrays["output"] = uniform(3, slices.Concat(rows, from)...), zeros[float32](slices.Concat(rows, to)...)
	return Call{Op: m.name, Arrays: arrays}
}

func (m pointMap) backward(s pointSizes) Call {
	from, to := m.shapes(s)
	arrays, rows := m.where(s), []int{s.clouds, s.channels}
	arrays["grad_output"], arrays["grad_features"] = uniform(4, slices.Concat(rows, to)...), zeros[float32](slices.Concat(rows, from)...)
	return Call{Op: m.name + "_backward", Arrays: arrays}
}

// compare serves both directions.
func (m pointMap) compare(c Call) (worst float64) {
	src, dst := "features", "output"
	if c.Op != m.name {
		src, dst = "grad_output", "grad_features"
	}
	shape := c.Arrays[dst].Shape
	length := product(shape[2:])
	for cloud := range shape[0] {
		taps := m.taps(c, cloud)
		if c.Op != m.name {
			taps = taps.Adjoint()
		}
		from, got := cloudOf[float32](c, src, cloud), cloudOf[float32](c, dst, cloud)
		for channel := range shape[1] {
			want := reference.Apply(taps, from[channel*len(from)/shape[1]:], length)
			worst = max(worst, reference.RelativeL2(got[channel*length:][:length], want))
		}
	}
	return worst
}

func (m pointMap) checks() []Check {
	return []Check{checkOf("points: "+m.name, pointsTolerance, func() []Call {
		return []Call{m.forward(smallPoints), m.backward(smallPoints)}
	})}
}

func (m pointMap) workloads(scale int) []Workload {
	s := blockPoints(scale)
	from, to := m.shapes(s)
	about, words := fmt.Sprintf("%d channels from %v to %v", s.channels, from, to), s.channels*(product(from)+product(to))
	return []Workload{
		s.workload(m.workloadName, about, words, pointsTolerance, m.forward),
		s.workload(m.workloadName+"-backward", about, words, pointsTolerance, m.backward),
	}
}
