package points_test

import (
	"math"
	"slices"
	"testing"

	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/internal/reference"
	"github.com/scoria/scoria/internal/testkit/gputest"
	"github.com/scoria/scoria/ops/internal/op"
	"github.com/scoria/scoria/ops/points"
)

// sizes serve every linear op, each of which reads those that concern it.
type sizes struct{ clouds, channels, points, centres, neighbours, resolution int }

func (s sizes) grid() []int { return []int{s.resolution, s.resolution, s.resolution} }

// step records one direction of an op.
type step[T points.Float] func(r *engine.Recorder, dst, src *engine.Tensor[T], opts points.Options)

// linearOp is an op on fixed indices or coordinates, with its reference.
type linearOp[T points.Float] struct {
	sizes
	name     string
	from, to []int // the dimensions after the channels
	taps     func(cloud int) reference.Taps
	place    func(t *testing.T, dev *engine.Device) (forward, backward step[T])
}

func gatherOp[T points.Float, I points.Integer](s sizes) linearOp[T] {
	indices := below[I](1, s.points, s.clouds*s.centres)
	return linearOp[T]{
		s, "Gather", []int{s.points}, []int{s.centres},
		func(cloud int) reference.Taps { return reference.PickTaps(partOf(indices, cloud, s.clouds)) },
		func(t *testing.T, dev *engine.Device) (_, _ step[T]) {
			where := gputest.Input(t, dev, indices, s.clouds, s.centres)
			return func(r *engine.Recorder, dst, src *engine.Tensor[T], _ points.Options) {
					points.Gather(r, dst, src, where)
				},
				func(r *engine.Recorder, dst, src *engine.Tensor[T], opts points.Options) {
					points.GatherBackward(r, dst, src, where, s.points, opts)
				}
		},
	}
}

// Half of the indices are 0, as after a ball query that finds little.
func groupingOp[T points.Float, I points.Integer](s sizes) linearOp[T] {
	indices := below[I](1, 2*s.points, s.clouds*s.centres*s.neighbours)
	for i := range indices {
		indices[i] = max(0, indices[i]-I(s.points))
	}
	return linearOp[T]{
		s, "Grouping", []int{s.points}, []int{s.centres, s.neighbours},
		func(cloud int) reference.Taps { return reference.PickTaps(partOf(indices, cloud, s.clouds)) },
		func(t *testing.T, dev *engine.Device) (_, _ step[T]) {
			where := gputest.Input(t, dev, indices, s.clouds, s.centres, s.neighbours)
			return func(r *engine.Recorder, dst, src *engine.Tensor[T], _ points.Options) {
					points.Grouping(r, dst, src, where)
				},
				func(r *engine.Recorder, dst, src *engine.Tensor[T], opts points.Options) {
					points.GroupingBackward(r, dst, src, where, s.points, opts)
				}
		},
	}
}

func threeOp[T points.Float, I points.Integer](s sizes) linearOp[T] {
	indices, weights := below[I](1, s.centres, s.clouds*s.points*3), signed[T](2, s.clouds*s.points*3)
	return linearOp[T]{
		s, "ThreeInterpolate", []int{s.centres}, []int{s.points},
		func(cloud int) reference.Taps {
			return reference.ThreeTaps(partOf(indices, cloud, s.clouds), partOf(weights, cloud, s.clouds))
		},
		func(t *testing.T, dev *engine.Device) (_, _ step[T]) {
			where, shares := gputest.Input(t, dev, indices, s.clouds, s.points, 3), gputest.Input(t, dev, weights, s.clouds, s.points, 3)
			return func(r *engine.Recorder, dst, src *engine.Tensor[T], _ points.Options) {
					points.ThreeInterpolate(r, dst, src, where, shares)
				}, func(r *engine.Recorder, dst, src *engine.Tensor[T], opts points.Options) {
					points.ThreeInterpolateBackward(r, dst, src, where, shares, s.centres, opts)
				}
		},
	}
}

func voxelizeOp[T points.Float, I points.Integer](s sizes) linearOp[T] {
	coords := below[I](1, s.resolution, s.clouds*3*s.points)
	return linearOp[T]{
		s, "AvgVoxelize", []int{s.points}, s.grid(),
		func(cloud int) reference.Taps {
			return reference.VoxelMeanTaps(partOf(coords, cloud, s.clouds), s.resolution)
		},
		func(t *testing.T, dev *engine.Device) (_, _ step[T]) {
			where := gputest.Input(t, dev, coords, s.clouds, 3, s.points)
			return func(r *engine.Recorder, dst, src *engine.Tensor[T], opts points.Options) {
					points.AvgVoxelize(r, dst, src, where, s.resolution, opts)
				}, func(r *engine.Recorder, dst, src *engine.Tensor[T], _ points.Options) {
					points.AvgVoxelizeBackward(r, dst, src, where)
				}
		},
	}
}

// Many coordinates are clamped to the grid's faces, as PVCNN's are.
func devoxelizeOp[T points.Float](s sizes) linearOp[T] {
	coords := signed[T](1, s.clouds*3*s.points)
	for i, x := range coords {
		coords[i] = min(max(0.5+0.6*x, 0), 1) * T(s.resolution-1)
	}
	return linearOp[T]{
		s, "TrilinearDevoxelize", s.grid(), []int{s.points},
		func(cloud int) reference.Taps {
			return reference.TrilinearTaps(partOf(coords, cloud, s.clouds), s.resolution)
		},
		func(t *testing.T, dev *engine.Device) (_, _ step[T]) {
			where := gputest.Input(t, dev, coords, s.clouds, 3, s.points)
			return func(r *engine.Recorder, dst, src *engine.Tensor[T], _ points.Options) {
					points.TrilinearDevoxelize(r, dst, src, where)
				}, func(r *engine.Recorder, dst, src *engine.Tensor[T], opts points.Options) {
					points.TrilinearDevoxelizeBackward(r, dst, src, where, s.resolution, opts)
				}
		},
	}
}

func linearOps[T points.Float, I points.Integer](s sizes) []linearOp[T] {
	return []linearOp[T]{gatherOp[T, I](s), groupingOp[T, I](s), threeOp[T, I](s), voxelizeOp[T, I](s), devoxelizeOp[T](s)}
}

func product(shape []int) int {
	count := 1
	for _, n := range shape {
		count *= n
	}
	return count
}

// inputs returns the features and the output's gradient.
func (o linearOp[T]) inputs() (features, gradOutput []T) {
	return signed[T](3, o.clouds*o.channels*product(o.from)), signed[T](4, o.clouds*o.channels*product(o.to))
}

// run returns the output and the features' gradient.
func (o linearOp[T]) run(t *testing.T, dev *engine.Device, opts points.Options) (output, gradient []T, _ *engine.Program) {
	t.Helper()
	rows := []int{o.clouds, o.channels}
	from, to := slices.Concat(rows, o.from), slices.Concat(rows, o.to)
	features, gradOutput := o.inputs()
	src, gradSrc := gputest.Input(t, dev, features, from...), gputest.Input(t, dev, gradOutput, to...)
	dst, gradDst := gputest.Output[T](t, dev, to...), gputest.Output[T](t, dev, from...)
	forward, backward := o.place(t, dev)
	program := gputest.Run(t, dev, func(r *engine.Recorder) {
		forward(r, dst, src, opts)
		backward(r, gradDst, gradSrc, opts)
	})
	return gputest.Read(t, dst), gputest.Read(t, gradDst), program
}

func (o linearOp[T]) check(t *testing.T, dev *engine.Device, opts points.Options, tolerance float64) {
	t.Helper()
	features, gradOutput := o.inputs()
	var wantOutput, wantGradient []float64
	for cloud := range o.clouds {
		taps, rows := o.taps(cloud), o.clouds*o.channels
		adjoint := taps.Adjoint()
		for row := cloud * o.channels; row < (cloud+1)*o.channels; row++ {
			wantOutput = append(wantOutput, reference.Apply(taps, partOf(features, row, rows), product(o.to))...)
			wantGradient = append(wantGradient, reference.Apply(adjoint, partOf(gradOutput, row, rows), product(o.from))...)
		}
	}
	output, gradient, _ := o.run(t, dev, opts)
	forward, backward := reference.RelativeL2(output, wantOutput), reference.RelativeL2(gradient, wantGradient)
	if forward > tolerance || backward > tolerance {
		t.Errorf("%s in %T, %+v, %+v: the output is off by %g and the gradient by %g", o.name, T(0), o.sizes, opts, forward, backward)
	}
}

var bothOrders = []points.Options{{}, {Reproducible: true}}

// Every number of channels compiles other kernels, so these tests keep to 2 and 18.
func TestLinearOps(t *testing.T) {
	awkward, even := sizes{3, 2, 131, 37, 9, 6}, sizes{2, 18, 260, 64, 18, 4}
	gputest.Each(t, func(t *testing.T, dev *engine.Device) {
		for _, o := range linearOps[float32, int64](awkward) {
			for _, opts := range bothOrders {
				o.check(t, dev, opts, 1e-6)
			}
		}
		for _, o := range linearOps[float32, int32](even) {
			o.check(t, dev, points.Options{}, 1e-6)
		}
		for _, o := range linearOps[float64, int32](awkward) {
			if hasFloat64(dev) {
				o.check(t, dev, points.Options{}, 1e-14)
			}
		}
	})
}

func TestSmallestAndEmptySizes(t *testing.T) {
	dev := lavapipe(t, engine.Options{})
	for _, s := range []sizes{{1, 2, 1, 1, 1, 1}, {0, 2, 5, 4, 3, 2}, {2, 0, 5, 4, 3, 2}, {2, 2, 0, 0, 3, 2}} {
		for _, o := range linearOps[float32, int64](s) {
			o.check(t, dev, points.Options{}, 1e-6)
		}
	}
	gatherOp[float32, int32](sizes{2, 2, 5, 0, 3, 2}).check(t, dev, points.Options{}, 0)
	groupingOp[float32, int32](sizes{2, 2, 5, 4, 0, 2}).check(t, dev, points.Options{}, 0)
	threeOp[float32, int32](sizes{2, 2, 0, 4, 0, 2}).check(t, dev, points.Options{}, 0)
	balls[float32]("no", uniform, uniform, 2, 0, 5, 1, 3)(t, dev)
	balls[float32]("uniform", uniform, uniform, 2, 5, 0, 1, 3)(t, dev)
	balls[float32]("uniform", uniform, uniform, 2, 5, 4, 1, 0)(t, dev)
	sampling[float32]("no", uniform, 2, 0, 0)(t, dev)
	sampling[float32]("uniform", uniform, 0, 5, 2)(t, dev)
	threeNearest[float32]("no", uniform, 2, 0, 0, 0)(t, dev)
}

// The first sizes are cut by cloud, the second by channel, and the third by point.
func TestLinearOpsPastTheBindingLimit(t *testing.T) {
	for _, variant := range []engine.Variant{engine.Software, engine.Hardware} {
		dev := lavapipe(t, engine.Options{Variant: variant, Limits: engine.Limits{BindingBytes: 16 << 10}})
		for _, s := range []sizes{{23, 2, 131, 37, 9, 6}, {2, 18, 200, 67, 5, 7}, {2, 2, 509, 501, 9, 12}} {
			for _, o := range linearOps[float32, int64](s) {
				for _, opts := range bothOrders {
					o.check(t, dev, opts, 1e-6)
				}
			}
		}
	}
}

// Only current lavapipe has these kernels. The sizes leave part tiles and part runs, and are enough to be read ahead.
func TestLanesKernels(t *testing.T) {
	dev := lavapipe(t, engine.Options{Variant: engine.Software})
	s := sizes{2, 18, 2052, 132, 5, 13}
	oneSum := sizes{clouds: 1, channels: 18, points: 2052, resolution: 1}
	for _, o := range append(linearOps[float32, int32](s), voxelizeOp[float32, int32](oneSum)) {
		o.check(t, dev, points.Options{}, 1e-6)
		_, _, program := o.run(t, dev, points.Options{})
		want := op.HasVectorAccess(dev.Info())
		if runs(t, program, "gather_lanes") != want || runs(t, program, "run_sums_lanes") != want {
			t.Errorf("%s: want the kernels for lanes: %v", o.name, want)
		}
	}
}

// One sum has more terms than old lavapipe would loop over.
func TestAllPointsInOneVoxel(t *testing.T) {
	o := voxelizeOp[float32, int32](sizes{clouds: 1, channels: 2, points: 70_001, resolution: 1})
	gputest.Each(t, func(t *testing.T, dev *engine.Device) { o.check(t, dev, points.Options{Reproducible: true}, 1e-5) })
}

func TestTheMeanOfManyEqualPointsDoesNotDrift(t *testing.T) {
	const n = 100_000
	dev := lavapipe(t, engine.Options{Variant: engine.Hardware})
	ones, voxels := gputest.Input(t, dev, slices.Repeat([]float32{1}, 2*n), 1, 2, n), gputest.Input(t, dev, make([]int32, 3*n), 1, 3, n)
	mean := gputest.Output[float32](t, dev, 1, 2, 1, 1, 1)
	gputest.Run(t, dev, func(r *engine.Recorder) { points.AvgVoxelize(r, mean, ones, voxels, 1, points.Options{}) })
	if got := gputest.Read(t, mean); reference.RelativeL2(got, []float64{1, 1}) > 1e-5 {
		t.Errorf("the means are %v", got)
	}
}

func TestReproducibleSumsAreTheSameOnEveryDevice(t *testing.T) {
	s := sizes{3, 2, 131, 37, 9, 6}
	for _, o := range linearOps[float32, int32](s) {
		var first []float32
		gputest.Each(t, func(t *testing.T, dev *engine.Device) {
			output, sums, program := o.run(t, dev, points.Options{Reproducible: true})
			if o.name == "AvgVoxelize" {
				sums = output
			}
			if first == nil {
				first = sums
			}
			if !slices.Equal(sums, first) || runs(t, program, "sparse/scatter") {
				t.Errorf("%s differs from its first run, or adds atomically", o.name)
			}
		})
	}
}

func TestFeaturesThatAreNotFiniteStayWhereTheyAre(t *testing.T) {
	nan := float32(math.NaN())
	grid := slices.Repeat([]float32{nan}, 2*27)
	grid[13], grid[14], grid[27+13], grid[27+14] = 2, 4, -2, -4
	gputest.Each(t, func(t *testing.T, dev *engine.Device) {
		features, coords := gputest.Input(t, dev, grid, 1, 2, 3, 3, 3), gputest.Input(t, dev, []float32{1, 1, 1, 1, 1, 1.25}, 1, 3, 2)
		dst := gputest.Output[float32](t, dev, 1, 2, 2)
		gputest.Run(t, dev, func(r *engine.Recorder) { points.TrilinearDevoxelize(r, dst, features, coords) })
		if got := gputest.Read(t, dst); !slices.Equal(got, []float32{2, 2.5, -2, -2.5}) {
			t.Errorf("beside NaN, the points get %v", got)
		}
	})
}
