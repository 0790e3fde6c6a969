package tomo_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/internal/reference"
	"github.com/scoria/scoria/internal/testkit/gputest"
	"github.com/scoria/scoria/ops/tomo"
)

func TestMain(m *testing.M) { gputest.Main(m) }

// noise has no mean to hide errors behind, and the steepest slopes that interpolation can meet.
func noise(seed uint64, n int) []float32 {
	data := reference.Uniform(seed, n)
	for i := range data {
		data[i] -= 0.5
	}
	return data
}

// scanOf spells out a geometry's defaults for the reference.
func scanOf(g tomo.Geometry) reference.Scan {
	height, width := g.SliceShape()
	scan := reference.CentredScan(g.Bins, g.Angles, float64(g.Bins-1)/2, height, width)
	mean := 0.0
	for a := range scan.Axis {
		if len(g.Axis) > 0 {
			scan.Axis[a] = g.Axis[a%len(g.Axis)]
		}
		mean += scan.Axis[a] / float64(len(scan.Axis))
	}
	if g.Grid == tomo.Silx {
		scan.AxisX, scan.AxisY = mean, mean
	}
	return scan
}

func backproject(t *testing.T, dev *engine.Device, rows []float32, g tomo.Geometry, opts tomo.BackprojectOptions) []float32 {
	t.Helper()
	height, width := g.SliceShape()
	count := len(rows) / (len(g.Angles) * g.Bins)
	src, dst := gputest.Input(t, dev, rows, count, len(g.Angles), g.Bins), gputest.Output[float32](t, dev, count, height, width)
	gputest.Run(t, dev, func(r *engine.Recorder) { tomo.Backproject(r, dst, src, g, opts) })
	return gputest.Read(t, dst)
}

func wantSlices(t *testing.T, got, rows []float32, scan reference.Scan) {
	t.Helper()
	area := scan.Height * scan.Width
	for s := range len(got) / area {
		want, ties := scan.Backproject(reference.Widen(rows[s*len(scan.Angles)*scan.Bins:]))
		if e := reference.SliceError(got[s*area:][:area], want, ties); e > 1e-5 {
			t.Fatalf("slice %d of %d: relative error %.3g for %d bins, %d angles, axis %v and shape %dx%d",
				s, len(got)/area, e, scan.Bins, len(scan.Angles), scan.Axis[0], scan.Height, scan.Width)
		}
	}
}

func randomGeometry(random *rand.Rand) tomo.Geometry {
	g := tomo.Geometry{Bins: 1 + random.IntN(90), Height: random.IntN(70), Width: random.IntN(70)}
	g.Grid = []tomo.Grid{"", tomo.Centred, tomo.Silx}[random.IntN(3)]
	for range 1 + random.IntN(40) {
		// Diagonals need the widest windows.
		g.Angles = append(g.Angles, float64(random.IntN(32)-16)*math.Pi/4+float64(random.IntN(2))*random.NormFloat64())
	}
	for range []int{0, 1, len(g.Angles)}[random.IntN(3)] {
		g.Axis = append(g.Axis, (1.2*random.Float64()-0.1)*float64(g.Bins))
	}
	return g
}

func TestRandomGeometries(t *testing.T) {
	gputest.Each(t, func(t *testing.T, dev *engine.Device) {
		random := rand.New(rand.NewPCG(1, 2))
		for seed := range uint64(25) {
			g := randomGeometry(random)
			rows := noise(seed, (1+random.IntN(9))*len(g.Angles)*g.Bins)
			wantSlices(t, backproject(t, dev, rows, g, tomo.BackprojectOptions{}), rows, scanOf(g))
		}
	})
}

func TestEdgesOfTheGeometry(t *testing.T) {
	for name, g := range map[string]tomo.Geometry{
		"axis 0 is a position":          {Bins: 21, Angles: tomo.HalfTurn(9), Axis: []float64{0}},
		"more angles than one pass":     {Bins: 19, Angles: tomo.HalfTurn(2*1024 + 131)},
		"the widest detector":           {Bins: 65536, Angles: []float64{0.3, 2}, Axis: []float64{61234.567}, Height: 9, Width: 40},
		"a wide slice keeps its digits": {Bins: 8192, Angles: []float64{0.01, 0.7, 3}, Height: 3, Width: 8191},
		"an axis far off the detector":  {Bins: 8, Angles: tomo.HalfTurn(5), Axis: []float64{-1e5}},
		"angles after many whole turns": {Bins: 33, Angles: []float64{1e6, -12345.678}},
	} {
		t.Run(name, func(t *testing.T) {
			rows := noise(1, len(g.Angles)*g.Bins)
			gputest.Each(t, func(t *testing.T, dev *engine.Device) {
				wantSlices(t, backproject(t, dev, rows, g, tomo.BackprojectOptions{}), rows, scanOf(g))
			})
		})
	}
}

func TestAnglesThatMirrorEachOther(t *testing.T) {
	steps := func(from, step float64, n int) (radians []float64) {
		for i := range n {
			radians = append(radians, (from+step*float64(i))*math.Pi/180)
		}
		return radians
	}
	gputest.EachDriver(t, engine.Options{}, func(t *testing.T, dev *engine.Device) {
		for _, g := range []tomo.Geometry{
			{Angles: tomo.HalfTurn(1100), Height: 3, Width: 35}, {Angles: steps(0, 9, 21), Width: 32},
			{Angles: steps(180, -10, 18)}, {Angles: steps(10, 10, 18), Width: 1},
			{Angles: steps(-90, 9, 21), Height: 49}, {Angles: steps(0, 15, 24), Height: 34},
			{Angles: steps(0, 9, 20), Grid: tomo.Silx, Height: 43}, // the axis is at the middle of neither side
			{Angles: steps(1e-3, 9, 21)},                           // nearly paired
		} {
			g.Bins, g.Axis = 40, []float64{18.3}
			rows := noise(1, 2*len(g.Angles)*g.Bins)
			wantSlices(t, backproject(t, dev, rows, g, tomo.BackprojectOptions{}), rows, scanOf(g))
		}
	})
}

func TestTheDetectorHoldsItsStartButNotItsEnd(t *testing.T) {
	gputest.Each(t, func(t *testing.T, dev *engine.Device) {
		for axis, want := range map[float64][]float32{2: {0, 1, 2, 4, 8, 0, 0}, 2.5: {0, 1.5, 3, 6, 8, 0, 0}} {
			g := tomo.Geometry{Bins: 4, Angles: []float64{0}, Axis: []float64{axis}, Height: 1, Width: 7}
			got := backproject(t, dev, []float32{1, 2, 4, 8}, g, tomo.BackprojectOptions{})
			if reference.RelativeL2(got, want) > 1e-6 {
				t.Errorf("axis %v: got %v, want %v", axis, got, want)
			}
		}
	})
}

func TestCircleZeroesOnlyTheOutside(t *testing.T) {
	g := tomo.Geometry{Bins: 60, Angles: tomo.HalfTurn(7), Axis: []float64{27.25}, Height: 130, Width: 71, Grid: tomo.Silx}
	rows := noise(1, 5*7*60)
	gputest.Each(t, func(t *testing.T, dev *engine.Device) {
		want := backproject(t, dev, rows, g, tomo.BackprojectOptions{})
		for i := range want {
			if math.Hypot(float64(i%71)-27.25, float64(i/71%130)-27.25) > 30 {
				want[i] = 0
			}
		}
		if !slices.Equal(backproject(t, dev, rows, g, tomo.BackprojectOptions{Circle: true}), want) {
			t.Error("the masked slices differ")
		}
	})
}

func TestPastALoweredBindingLimit(t *testing.T) {
	gputest.EachWith(t, func(o *engine.Options) { o.Limits.BindingBytes = 20_000 }, func(t *testing.T, dev *engine.Device) {
		for count, g := range map[int]tomo.Geometry{
			13: {Bins: 29, Angles: tomo.HalfTurn(31)},                       // five slices in a binding
			2:  {Bins: 75, Angles: tomo.HalfTurn(150), Axis: []float64{35}}, // neither sinogram nor slice fits
			1:  {Bins: 3, Angles: tomo.HalfTurn(1500)},                      // the rays do not fit
		} {
			rows := noise(1, count*len(g.Angles)*g.Bins)
			wantSlices(t, backproject(t, dev, rows, g, tomo.BackprojectOptions{}), rows, scanOf(g))
		}
	})
}

func TestAStackPast128MiB(t *testing.T) {
	dev := gputest.Open(t, engine.Options{Limits: engine.Limits{BindingBytes: 128 << 20}})
	g := tomo.Geometry{Bins: 1000, Angles: []float64{0.4}}
	rows := noise(1, 35*1000)
	got := backproject(t, dev, rows, g, tomo.BackprojectOptions{})
	wantSlices(t, got[31*1000*1000:], rows[31*1000:], scanOf(g))
}

func TestAxisShiftIsReadOnEachRun(t *testing.T) {
	g := tomo.Geometry{Bins: 50, Angles: tomo.HalfTurn(20), Axis: []float64{22.5}}
	rows := noise(1, 20*50)
	gputest.Each(t, func(t *testing.T, dev *engine.Device) {
		shift, dst := gputest.Input(t, dev, []float32{0}), gputest.Output[float32](t, dev, 50, 50)
		program := gputest.Run(t, dev, func(r *engine.Recorder) {
			tomo.Backproject(r, dst, engine.Constant(r, rows, 20, 50), g, tomo.BackprojectOptions{AxisShift: shift})
		})
		for by, axis := range map[float32]float64{3.25: 25.75, -0.625: 21.875, float32(math.NaN()): 1e5, -3e38: 1e5} {
			gputest.Check(t, shift.Write(t.Context(), []float32{by}))
			gputest.Check(t, program.Run(t.Context()))
			wantSlices(t, gputest.Read(t, dst), rows, reference.CentredScan(50, g.Angles, axis, 50, 50))
		}
	})
}

func TestBackprojectErrors(t *testing.T) {
	dev := gputest.Open(t, engine.Options{})
	rows, square := gputest.Output[float32](t, dev, 3, 8), gputest.Output[float32](t, dev, 8, 8)
	angles := tomo.HalfTurn(3)
	refuse := func(dst, rows *engine.Tensor[float32], g tomo.Geometry, parts ...string) {
		t.Helper()
		gputest.WantRecordError(t, dev, func(r *engine.Recorder) { tomo.Backproject(r, dst, rows, g, tomo.BackprojectOptions{}) },
			append(parts, "tomo.Backproject")...)
	}
	good := tomo.Geometry{Bins: 8, Angles: angles}
	refuse(nil, nil, good, "rows", "nil")
	refuse(nil, rows.Reshape(-1), good, "[24]", "(angles, bins)")
	refuse(rows, rows, good, "dst has shape [3 8], want [8 8]")
	refuse(square, square.Slice(0, 3), good, "overlaps")
	refuse(nil, rows, tomo.Geometry{Bins: 8, Angles: tomo.HalfTurn(4)}, "3 angles", "has 4")
	refuse(nil, rows, tomo.Geometry{Bins: 8}, "0 angles")
	refuse(nil, rows, tomo.Geometry{Bins: 70000, Angles: angles}, "70000 bins", "65536")
	refuse(nil, rows, tomo.Geometry{Bins: 8, Angles: angles, Height: -1}, "-1x8")
	refuse(nil, rows, tomo.Geometry{Bins: 8, Angles: angles, Grid: "polar"}, "polar", "centred")
	refuse(nil, rows, tomo.Geometry{Bins: 8, Angles: angles, Axis: []float64{1, 2}}, "2 axis positions", "3 angles")
	refuse(nil, rows, tomo.Geometry{Bins: 8, Angles: angles, Axis: []float64{math.NaN()}}, "axis position NaN")
	refuse(nil, rows, tomo.Geometry{Bins: 8, Angles: []float64{0, math.Inf(1), 1}}, "angle 1 is +Inf")
	gputest.WantRecordError(t, dev, func(r *engine.Recorder) {
		tomo.Backproject(r, nil, rows, good, tomo.BackprojectOptions{AxisShift: square})
	}, "64 elements, want 1")
}
