package points_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/internal/reference"
	"github.com/scoria/scoria/internal/testkit/gputest"
	"github.com/scoria/scoria/ops/points"
)

// check runs a case whose reference has been worked out once for all devices.
type check func(t *testing.T, dev *engine.Device) *engine.Program

func checkAll(t *testing.T, single, double []check) {
	gputest.Each(t, func(t *testing.T, dev *engine.Device) {
		for _, c := range single {
			c(t, dev)
		}
		for _, c := range double {
			if hasFloat64(dev) {
				c(t, dev)
			}
		}
	})
}

func sampling[T points.Float](name string, s spread, clouds, n, m int) check {
	coords := draw[T](s, 1, clouds, n)
	var want []int32
	for cloud := range clouds {
		want = append(want, reference.FurthestPoints(partOf(coords, cloud, clouds), m)...)
	}
	return func(t *testing.T, dev *engine.Device) *engine.Program {
		t.Helper()
		src := gputest.Input(t, dev, coords, clouds, 3, n)
		dst := points.Samples[T]{Coords: gputest.Output[T](t, dev, clouds, 3, m), Indices: gputest.Output[int32](t, dev, clouds, m)}
		program := gputest.Run(t, dev, func(r *engine.Recorder) { points.FurthestPointSample(r, dst, src, m) })
		wantIndices(t, fmt.Sprintf("%d of %d %s points in %T", m, n, name, T(0)), gputest.Read(t, dst.Indices), want)
		for i, got := range gputest.Read(t, dst.Coords) {
			if x := coords[i/m*n+int(want[i/m/3*m+i%m])]; math.Float64bits(float64(got)) != math.Float64bits(float64(x)) {
				t.Fatalf("%s: coordinate %d is %v, want %v", name, i, got, x)
			}
		}
		return program
	}
}

// The smaller size fits a group's registers on every device, and the larger on none.
func TestFurthestPointSample(t *testing.T) {
	var single, double []check
	for _, n := range []int{101, 8209} {
		single = append(single,
			sampling[float32]("uniform", uniform, 3, n, 43),
			sampling[float32]("tied", lattice, 1, n, 260), // more than it has positions
			sampling[float32]("spoilt", spoilt, 1, n, 103),
			sampling[float32]("overflowing", spread(uniform).moved(1e20, 0), 1, n, 29),
			sampling[float32]("equal", onePlace, 1, n, 3))
		double = append(double,
			sampling[float64]("far", spread(spoilt).moved(1, 1e9), 2, n, 43),
			sampling[float64]("nearly tied", func(random *rand.Rand, i int) [3]float64 {
				p := lattice(random, i)
				p[0] += 1e-12 * random.Float64()
				return p
			}, 1, n, 43))
	}
	checkAll(t, append(single, sampling[float32]("single", uniform, 2, 1, 4), sampling[float32]("uniform", uniform, 2, 101, 1)), double)
}

func TestSamplingGoesOnInLaterSubmissions(t *testing.T) {
	c := sampling[float32]("uniform", uniform, 2, 2101, 31)
	for _, variant := range []engine.Variant{engine.Software, engine.Hardware} {
		dev := lavapipe(t, engine.Options{Variant: variant, Limits: engine.Limits{SubmissionWork: 1 << 22}})
		if program := c(t, dev); program.Submissions() < 4 {
			t.Errorf("%v: %d submissions", variant, program.Submissions())
		}
	}
}

func balls[T points.Float](name string, around, s spread, clouds, n, m int, radius float64, u int) check {
	centres, coords := draw[T](around, 2, clouds, m), draw[T](s, 1, clouds, n)
	var want []int32
	for ball := range clouds * m {
		want = append(want, reference.InBall(partOf(centres, ball/m, clouds), ball%m, partOf(coords, ball/m, clouds), T(radius), u)...)
	}
	return func(t *testing.T, dev *engine.Device) *engine.Program {
		t.Helper()
		middles, src := gputest.Input(t, dev, centres, clouds, 3, m), gputest.Input(t, dev, coords, clouds, 3, n)
		dst := gputest.Output[int32](t, dev, clouds, m, u)
		program := gputest.Run(t, dev, func(r *engine.Recorder) { points.BallQuery(r, dst, middles, src, radius, u) })
		wantIndices(t, fmt.Sprintf("%d %s points in %T within %g", n, name, T(0), radius), gputest.Read(t, dst), want)
		return program
	}
}

// The smaller size is scanned, and the larger has a grid.
func TestBallQuery(t *testing.T) {
	var single, double []check
	for _, n := range []int{301, 2101} {
		alike := func(name string, s spread, radius float64, u int) {
			single = append(single, balls[float32](name, s, s, 2, n, 131, radius, u))
		}
		for _, radius := range []float64{0, 1e-30, 0.03, 0.125, 0.4, 1e30, math.Inf(1)} {
			alike("spoilt", spoilt, radius, 13)
		}
		alike("uniform", uniform, 0.3, n+1)
		alike("tied", lattice, 0.25, 70) // many lie on the sphere itself
		alike("repeated", lattice, 1e-12, 5)
		alike("signed", spread(uniform).moved(1, -0.5), 0.1, 32)
		alike("far", spread(uniform).moved(1, 3e5), 0.1, 32)
		alike("very far", spread(lattice).moved(8, 1<<21), 0.1, 32)
		alike("huge", spread(uniform).moved(1e19, 0), 1e18, 32)
		far := spread(spoilt).moved(1, 1e9)
		double = append(double,
			balls[float64]("far", far, far, 2, n, 131, 0.1, 13),
			balls[float64]("signed", spread(uniform).moved(1, -0.5), spread(uniform).moved(1, -0.5), 1, n, 131, 0.1, 13),
			balls[float64]("tied", lattice, lattice, 1, n, 131, 0.25, 70),
			balls[float64]("spoilt", spoilt, spoilt, 1, n, 131, math.Inf(1), 5))
	}
	checkAll(t, single, double)
}

// The clump is in the next cell, outside the ball, and has more points than old lavapipe would loop over.
func TestBallBesideAClump(t *testing.T) {
	clump := func(_ *rand.Rand, i int) [3]float64 {
		if i%20_000 == 19_999 || i == 70_000 {
			return [3]float64{0.45, 0.5, 0.5}
		}
		return [3]float64{0.59, 0.59, 0.5}
	}
	checkAll(t, []check{balls[float32]("clumped", onePlace, clump, 1, 70_001, 3, 0.1, 5)}, nil)
}

// From this size on, threads take the balls in an order of their own.
func TestBallsOfSeveralLargerClouds(t *testing.T) {
	dev := lavapipe(t, engine.Options{})
	balls[float32]("spoilt", spoilt, uniform, 2, 1<<16, 67, 0.05, 9)(t, dev)
	balls[float64]("spoilt", spoilt, uniform, 2, 1<<16, 67, 0.05, 9)(t, dev)
}

func threeNearest[T points.Float](name string, s spread, clouds, n, m int, tolerance float64) check {
	target, source := reference.SwapLastAxes(draw[T](s, 1, clouds, n), 3, n), draw[T](s, 2, clouds, m)
	var indices []int32
	var squares []float64
	for i := range clouds * n {
		closest, squared := reference.ThreeClosest([3]T(target[3*i:]), partOf(source, i/n, clouds))
		indices, squares = append(indices, closest[:]...), append(squares, squared[:]...)
	}
	return func(t *testing.T, dev *engine.Device) *engine.Program {
		t.Helper()
		targets, sources := gputest.Input(t, dev, target, clouds, n, 3), gputest.Input(t, dev, reference.SwapLastAxes(source, 3, m), clouds, m, 3)
		dst := points.Nearest[T]{Distances: gputest.Output[T](t, dev, clouds, n, 3), Indices: gputest.Output[int32](t, dev, clouds, n, 3)}
		program := gputest.Run(t, dev, func(r *engine.Recorder) { points.ThreeNN(r, dst, targets, sources) })
		wantIndices(t, name, gputest.Read(t, dst.Indices), indices)
		for i, got := range gputest.Read(t, dst.Distances) {
			want := math.Sqrt(squares[i])
			if float64(got) != want && !(math.Abs(float64(got)/want-1) <= tolerance) {
				t.Fatalf("%s: distance %d is %v, want %v", name, i, got, want)
			}
		}
		return program
	}
}

func TestThreeNN(t *testing.T) {
	checkAll(t, []check{
		threeNearest[float32]("spoilt", spoilt, 2, 101, 77, 1e-6),
		threeNearest[float32]("tied", lattice, 1, 101, 300, 1e-6),
		threeNearest[float32]("two sources", uniform, 2, 5, 2, 1e-6),
	}, []check{
		threeNearest[float64]("far", spread(spoilt).moved(1, 1e9), 2, 101, 77, 1e-14),
		threeNearest[float64]("tied", lattice, 1, 101, 300, 1e-14),
	})

	dev := lavapipe(t, engine.Options{Variant: engine.Software})
	for method, c := range map[string]check{
		"grid_search": threeNearest[float32]("grid", spoilt, 1, 4099, 259, 1e-6),
		"tree_search": threeNearest[float32]("tree", spoilt, 1, 9, 32769, 1e-6),
	} {
		if !runs(t, c(t, dev), method) {
			t.Errorf("%s did not run", method)
		}
	}
}

func TestSearchesPastTheBindingLimit(t *testing.T) {
	dev := lavapipe(t, engine.Options{Limits: engine.Limits{BindingBytes: 128 << 10}})
	for _, c := range []check{
		sampling[float32]("uniform", uniform, 7, 2101, 9),
		balls[float32]("uniform", uniform, uniform, 5, 2101, 67, 0.1, 13),
		balls[float32]("uniform", uniform, uniform, 2, 2101, 1301, 0.1, 31), // a cloud's balls do not fit
		balls[float32]("uniform", uniform, uniform, 2, 301, 1301, 0.2, 31),
		threeNearest[float32]("uniform", uniform, 7, 2101, 9, 1e-6),
	} {
		c(t, dev)
	}
}

// A weak GPU's budget cuts the work, and the results stay exact.
func TestAMillionPoints(t *testing.T) {
	const n = 1_000_003
	dev := lavapipe(t, engine.Options{Limits: engine.Limits{SubmissionWork: 1 << 31}})
	if program := sampling[float32]("uniform", uniform, 1, n, 24)(t, dev); program.Submissions() < 2 {
		t.Errorf("sampling is %d submission", program.Submissions())
	}
	balls[float32]("uniform", uniform, uniform, 1, n, 17, 0.02, 32)(t, dev)
}

// Measuring every pair would take 2^36 steps, and outlast the test.
func TestBallQueryOfAWholeLargeCloud(t *testing.T) {
	const n, u = 1 << 18, 2
	coords := draw[float32](uniform, 1, 1, n)
	dev := lavapipe(t, engine.Options{})
	src, dst := gputest.Input(t, dev, coords, 1, 3, n), gputest.Output[int32](t, dev, 1, n, u)
	gputest.Run(t, dev, func(r *engine.Recorder) { points.BallQuery(r, dst, src, src, 0.005, u) })
	got := gputest.Read(t, dst)
	for ball := 0; ball < n; ball += n / 31 {
		if want := reference.InBall(coords, ball, coords, 0.005, u); !slices.Equal(got[ball*u:][:u], want) {
			t.Errorf("ball %d has %v, want %v", ball, got[ball*u:][:u], want)
		}
	}
}
