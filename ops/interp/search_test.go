package interp_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/internal/reference"
	"github.com/scoria/scoria/internal/testkit/gputest"
	"github.com/scoria/scoria/ops/interp"
)

// moved returns a uniform cloud, scaled and then shifted.
func moved(scale, shift [3]float32) spread {
	return func(random *rand.Rand, i int) (position [3]float32) {
		for axis, x := range uniform(random, i) {
			position[axis] = x*scale[axis] + shift[axis]
		}
		return position
	}
}

func cube(side, shift float32) spread {
	return moved([3]float32{side, side, side}, [3]float32{shift, shift, shift})
}

// mixed takes every n-th item from rare.
func mixed(common, rare spread, n int) spread {
	return func(random *rand.Rand, i int) [3]float32 {
		if i%n == n/2 {
			return rare(random, i)
		}
		return common(random, i)
	}
}

func clustered(random *rand.Rand, i int) [3]float32 {
	cluster := random.IntN(8)
	return cube(float32(math.Pow(4, -float64(cluster))), float32(3*cluster-9))(random, i)
}

func lattice(random *rand.Rand, _ int) [3]float32 {
	return [3]float32{float32(random.IntN(5) - 2), float32(random.IntN(5)), -float32(random.IntN(5))}
}

func sphere(random *rand.Rand, _ int) [3]float32 {
	x, y, z := random.NormFloat64(), random.NormFloat64(), random.NormFloat64()
	length := math.Sqrt(x*x + y*y + z*z)
	return [3]float32{float32(x / length), float32(y / length), float32(z / length)}
}

func broken(random *rand.Rand, i int) [3]float32 {
	position := uniform(random, i)
	position[random.IntN(3)] = []float32{nan, -nan, inf, -inf, 3e38, -3e38, math.MaxFloat32}[random.IntN(7)]
	return position
}

var (
	flat     = moved([3]float32{1, 1e-6, 1}, [3]float32{})
	outliers = mixed(uniform, cube(2e9, -1e9), 50)
)

var hardClouds = []struct {
	name            string
	points, centres spread
}{
	{"uniform", uniform, uniform},
	{"clustered", clustered, clustered},
	{"between clusters", cube(24, -10), clustered},
	{"flat", flat, flat},
	{"above a plane", uniform, flat},
	{"line", uniform, moved([3]float32{0, 0, 1}, [3]float32{})},
	{"far offset", cube(100, 4e6), cube(100, 4e6)},
	{"outliers", outliers, outliers},
	{"all far away", cube(1e9, 1e9), uniform},
	{"lattice", lattice, lattice},
	{"one position", uniform, cube(0, 0.5)},
	{"tiny", cube(1e-4, 0), cube(1e-4, 0)},
	{"some not finite", mixed(uniform, broken, 7), mixed(uniform, broken, 2)},
	{"few finite", uniform, mixed(broken, uniform, 400)},
	{"none finite", uniform, cube(nan, 0)},
}

// gridSizes are among the least for which a software driver picks the grid.
var gridSizes = reference.Clouds{Batch: 2, Points: 4099, Centres: 259, PointRows: 4, CentreRows: 5}

func TestDefaultMethodFollowsTheSizes(t *testing.T) {
	gputest.Each(t, func(t *testing.T, dev *engine.Device) {
		for want, s := range map[string]reference.Clouds{"exhaustive": sizes(1, 301, 777, 0), "tree": sizes(1, 1, 32769, 0), "grid": gridSizes} {
			if info := dev.Info(); want == "grid" && (info.Variant == engine.Hardware || info.Features == 0) {
				want = "exhaustive"
			}
			points, centres := newProblem(s, uniform, uniform).coordinateTensors(t, dev)
			program := gputest.Run(t, dev, func(r *engine.Recorder) { interp.Search(r, interp.Neighbours{}, points, centres, interp.Options{}) })
			steps := gputest.Steps(t, program)
			if first := steps[0].Name; !strings.HasPrefix(first, "nearest/"+want) {
				t.Errorf("%+v: the search starts with %s, want the %s method", s, first, want)
			}
		}
	})
}

func TestSearchIsExactOnHardClouds(t *testing.T) {
	for _, cloud := range hardClouds {
		t.Run(cloud.name, func(t *testing.T) {
			p, forGrid := newProblem(sizes(2, 301, 777, 0), cloud.points, cloud.centres), newProblem(gridSizes, cloud.points, cloud.centres)
			gputest.Each(t, func(t *testing.T, dev *engine.Device) {
				for _, method := range methods {
					p.checkSearch(t, dev, method)
				}
				forGrid.checkSearch(t, dev, "")
			})
		})
	}
}

func TestSearchAwkwardSizes(t *testing.T) {
	var problems []*problem
	for i, centres := range []int{1, 2, 3, 4, 7, 8, 9, 17, 64, 65, 511, 512, 513} {
		s := sizes(1+i%7, []int{1, 127, 513}[i%3], centres, 0)
		s.PointRows, s.CentreRows = 3+i%2, 3+i%4
		problems = append(problems, newProblem(s, uniform, uniform))
	}
	gputest.Each(t, func(t *testing.T, dev *engine.Device) {
		for _, p := range problems {
			for _, method := range methods {
				p.checkSearch(t, dev, method)
			}
		}
	})
}

// From the middle of a sphere no box can be skipped, so these walks outlast old lavapipe's limit on loops.
func TestLongestSearches(t *testing.T) {
	middle := mixed(cube(1e-4, 0), uniform, 3)
	tree, exhaustive := newProblem(sizes(1, 24, 150_001, 0), middle, sphere), newProblem(sizes(1, 513, 32768, 0), middle, sphere)
	grid := newProblem(sizes(1, 4096, 4096, 0), middle, sphere)
	gputest.Each(t, func(t *testing.T, dev *engine.Device) {
		tree.checkSearch(t, dev, "")
		grid.checkSearch(t, dev, "")
		exhaustive.checkSearch(t, dev, interp.Exhaustive)
	})
}

func TestMethodsGiveTheSameBytes(t *testing.T) {
	p := newProblem(gridSizes, uniform, clustered)
	gputest.Each(t, func(t *testing.T, dev *engine.Device) {
		points, centres := p.coordinateTensors(t, dev)
		weightsBy := func(method interp.Method) []float32 {
			near := p.blankNeighbours(t, dev)
			gputest.Run(t, dev, func(r *engine.Recorder) { interp.Search(r, near, points, centres, interp.Options{Method: method}) })
			return gputest.Read(t, near.Weights)
		}
		want := weightsBy("")
		for _, method := range methods {
			if !slices.Equal(weightsBy(method), want) {
				t.Errorf("the weights of the method %q are not the default's", method)
			}
		}
	})
}

func TestEachRunSearchesAfresh(t *testing.T) {
	first, second := newProblem(sizes(2, 301, 777, 0), uniform, uniform), newProblem(sizes(2, 301, 777, 0), uniform, clustered)
	gputest.Each(t, func(t *testing.T, dev *engine.Device) {
		points, centres := first.coordinateTensors(t, dev)
		near := first.blankNeighbours(t, dev)
		program := gputest.Run(t, dev, func(r *engine.Recorder) { interp.Search(r, near, points, centres, interp.Options{Method: interp.Tree}) })
		gputest.Check(t, centres.Write(t.Context(), second.centres))
		gputest.Check(t, program.Run(t.Context()))
		if !slices.Equal(gputest.Read(t, near.Indices), second.indices) {
			t.Error("the indices are not those of the new centres")
		}
	})
}

// BenchmarkSearch shows what the shape of a cloud costs, with few centres and with many.
func BenchmarkSearch(b *testing.B) {
	const count = 1 << 16
	dev, err := engine.Open(engine.Options{Device: gputest.Drivers[0]})
	gputest.Check(b, err)
	defer dev.Close()
	for _, centreCount := range []int{2048, count} {
		for _, cloud := range hardClouds {
			b.Run(fmt.Sprintf("%d centres/%s", centreCount, cloud.name), func(b *testing.B) {
				p := &problem{Clouds: sizes(1, count, centreCount, 0)}
				p.points, p.centres = cloud.points.coordinates(1, 1, 3, count), cloud.centres.coordinates(2, 1, 3, centreCount)
				points, centres := p.coordinateTensors(b, dev)
				program := gputest.Run(b, dev, func(r *engine.Recorder) { interp.Search(r, interp.Neighbours{}, points, centres, interp.Options{}) })
				for b.Loop() {
					gputest.Check(b, program.Run(b.Context()))
				}
			})
		}
	}
}
