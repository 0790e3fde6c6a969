package tomo_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/internal/reference"
	"github.com/scoria/scoria/internal/reference/scansim"
	"github.com/scoria/scoria/internal/testkit/gputest"
	"github.com/scoria/scoria/ops/tomo"
)

func beamScanOf(g tomo.Geometry) reference.BeamScan {
	return reference.BeamScan{Scan: scanOf(g), SourceDistance: g.Beam.SourceDistance, Rows: g.Beam.Rows, CentreRow: g.Beam.CentreRow}
}

// backprojectBeam takes a geometry whose Slices is set, if it is a cone's.
func backprojectBeam(t *testing.T, dev *engine.Device, rows []float32, g tomo.Geometry, opts tomo.BackprojectOptions) []float32 {
	t.Helper()
	if !g.Beam.IsCone() {
		return backproject(t, dev, rows, g, opts)
	}
	height, width := g.SliceShape()
	src := gputest.Input(t, dev, rows, g.Beam.Rows, len(g.Angles), g.Bins)
	dst := gputest.Output[float32](t, dev, g.Beam.Slices, height, width)
	gputest.Run(t, dev, func(r *engine.Recorder) { tomo.Backproject(r, dst, src, g, opts) })
	return gputest.Read(t, dst)
}

// wantBeamSlices masks the reference beyond a radius.
func wantBeamSlices(t *testing.T, got, rows []float32, g tomo.Geometry, radius float64) {
	t.Helper()
	scan, wide := beamScanOf(g), reference.Widen(rows)
	var want []float64
	for s := range len(got) / (scan.Height * scan.Width) {
		for i, value := range scan.Backproject(wide, g.Beam.FirstSlice+s) {
			if math.Hypot(float64(i%scan.Width)-scan.AxisX, float64(i/scan.Width)-scan.AxisY) > radius {
				value = 0
			}
			want = append(want, value)
		}
	}
	if e := reference.RelativeL2(got, want); !(e <= 2e-5) {
		t.Errorf("relative error %.3g for %d bins, %d angles, shape %dx%d and %+v", e, g.Bins, len(g.Angles), scan.Height, scan.Width, g.Beam)
	}
}

func TestRandomBeams(t *testing.T) {
	gputest.Each(t, func(t *testing.T, dev *engine.Device) {
		random := rand.New(rand.NewPCG(3, 4))
		for seed := range uint64(12) {
			g, count := randomGeometry(random), []int{1, 7, 19}[random.IntN(3)]
			scan := scanOf(g)
			reach := math.Hypot(max(scan.AxisX, float64(scan.Width)-scan.AxisX), max(scan.AxisY, float64(scan.Height)-scan.AxisY))
			// 2.43 is the nearest source that the kernel with vector loads takes.
			g.Beam = tomo.FanBeam(1 + reach*[]float64{1.5, 2.43, 2.43, 9}[random.IntN(4)])
			if seed%3 != 0 {
				g.Beam.Slices, g.Beam.FirstSlice, count = count, random.IntN(20)-10, 1+random.IntN(30)
				g.Beam.Rows, g.Beam.CentreRow = count, (3*random.Float64()-1)*float64(count)
			}
			opts, radius := tomo.BackprojectOptions{Circle: seed%2 == 0, Radius: 0.6*reach + 0.123}, math.Inf(1)
			if opts.Circle {
				radius = opts.Radius
			}
			rows := noise(seed, count*len(g.Angles)*g.Bins)
			wantBeamSlices(t, backprojectBeam(t, dev, rows, g, opts), rows, g, radius)
		}
	})
}

// The kernels with vector loads are at their limits here, and just past them.
func TestTheWidestBeams(t *testing.T) {
	gputest.EachDriver(t, engine.Options{}, func(t *testing.T, dev *engine.Device) {
		for _, distance := range []float64{50.2, 48.7, 45} {
			for _, beam := range []tomo.Beam{{}, {Rows: 60, CentreRow: 1.5, FirstSlice: 20, Slices: 16}} {
				beam.SourceDistance = distance
				g := tomo.Geometry{Bins: 70, Angles: scansim.Degrees(0, 17, 21), Height: 41, Width: 43, Beam: beam}
				rows, opts := noise(1, max(beam.Rows, 2)*21*70), tomo.BackprojectOptions{Circle: true, Radius: 20.01}
				wantBeamSlices(t, backprojectBeam(t, dev, rows, g, opts), rows, g, opts.Radius)
			}
		}
	})
}

func TestBeamsPastABinding(t *testing.T) {
	cone := tomo.Beam{SourceDistance: 200, Rows: 9, CentreRow: 3.4, FirstSlice: -30, Slices: 71}
	gputest.EachWith(t, func(o *engine.Options) { o.Limits.BindingBytes = 40 << 10 }, func(t *testing.T, dev *engine.Device) {
		for _, g := range []tomo.Geometry{
			{Bins: 21, Angles: tomo.HalfTurn(133), Height: 19, Width: 13, Beam: cone},
			{Bins: 90, Angles: tomo.HalfTurn(121), Height: 107, Width: 101, Beam: tomo.FanBeam(200)},
		} {
			rows := noise(1, max(g.Beam.Rows, 1)*len(g.Angles)*g.Bins)
			wantBeamSlices(t, backprojectBeam(t, dev, rows, g, tomo.BackprojectOptions{}), rows, g, math.Inf(1))
		}
	})
}

// Slabs and shards rely on this.
func TestAConeInPartsGivesTheSameBits(t *testing.T) {
	const angles, bins, area = 29, 33, 33 * 33
	g := tomo.Geometry{Bins: bins, Angles: scansim.Degrees(5, 12, angles)}
	g.Beam = tomo.Beam{SourceDistance: 70, Rows: 40, CentreRow: 7.25, Slices: 32}
	rows, opts := noise(1, 40*angles*bins), tomo.BackprojectOptions{Circle: true}
	gputest.Each(t, func(t *testing.T, dev *engine.Device) {
		whole, part := backprojectBeam(t, dev, rows, g, opts), g
		part.Beam.FirstSlice, part.Beam.Slices = 26, 5
		top, end := part.RowsSeen(opts)
		if top != 22 || end != 39 { // 7.25 + 18.75 * 70/86.5, and 7.25 + 22.75 * 70/53.5 = 37.02
			t.Fatalf("the slices see rows %d:%d, want 22:39", top, end)
		}
		part.Beam.Rows, part.Beam.CentreRow, part.Beam.FirstSlice = end-top, 7.25-float64(top), 26-top
		dst := gputest.Output[float32](t, dev, 5, bins, bins)
		gputest.Run(t, dev, func(r *engine.Recorder) {
			for _, run := range [][2]int{{0, 11}, {11, angles}} {
				var band []float32
				for row := top; row < end; row++ {
					band = append(band, rows[(row*angles+run[0])*bins:(row*angles+run[1])*bins]...)
				}
				part.Angles = g.Angles[run[0]:run[1]]
				src := gputest.Input(t, dev, band, end-top, len(part.Angles), bins)
				tomo.Backproject(r, dst, src, part, tomo.BackprojectOptions{Circle: true, Add: run[0] > 0})
			}
		})
		if got := gputest.Read(t, dst); !slices.Equal(got, whole[26*area:31*area]) {
			t.Errorf("the part differs from the whole by %.3g", reference.RelativeL2(got, whole[26*area:31*area]))
		}
	})
}

func TestAddAndAxisShift(t *testing.T) {
	gputest.Each(t, func(t *testing.T, dev *engine.Device) {
		for _, beam := range []tomo.Beam{{}, tomo.FanBeam(80)} {
			g := tomo.Geometry{Bins: 30, Angles: tomo.HalfTurn(20), Axis: []float64{14.37}, Beam: beam}
			rows, earlier := noise(1, 7*20*30), noise(2, 7*30*30)
			want := backproject(t, dev, rows, g, tomo.BackprojectOptions{})
			for i := range want {
				want[i] += earlier[i]
			}
			g.Axis = []float64{12.12}
			src, dst := gputest.Input(t, dev, rows, 7, 20, 30), gputest.Input(t, dev, earlier, 7, 30, 30)
			opts := tomo.BackprojectOptions{Add: true, AxisShift: gputest.Input(t, dev, []float32{2.25})}
			gputest.Run(t, dev, func(r *engine.Recorder) { tomo.Backproject(r, dst, src, g, opts) })
			if e := reference.RelativeL2(gputest.Read(t, dst), want); !(e <= 1e-5) {
				t.Errorf("%+v: relative error %.3g", beam, e)
			}
		}
	})
}

func TestWeighBeam(t *testing.T) {
	const rows, angles, bins = 5, 47, 70
	src := noise(1, rows*angles*bins)
	gputest.EachWith(t, func(o *engine.Options) { o.Limits.BindingBytes = 8 << 10 }, func(t *testing.T, dev *engine.Device) {
		for _, arc := range []float64{360, 300, 230, 190, 120} {
			g := tomo.Geometry{Bins: bins, Angles: scansim.Degrees(-400, arc/angles, angles), Axis: []float64{31.7}, Beam: tomo.FanBeam(80)}
			if arc != 230 {
				g.Beam.Rows, g.Beam.CentreRow = rows, -20.5
			}
			in, dst := gputest.Input(t, dev, src, rows, angles, bins), gputest.Output[float32](t, dev, rows, angles, bins)
			gputest.Run(t, dev, func(r *engine.Recorder) { tomo.WeighBeam(r, dst, in, g, tomo.BeamOptions{}) })
			if e := reference.RelativeL2(gputest.Read(t, dst), beamScanOf(g).Weigh(src)); !(e <= 1e-5) {
				t.Errorf("an arc of %v°: relative error %.3g", arc, e)
			}
		}
	})
}

func TestArc(t *testing.T) {
	for name, c := range map[string]struct {
		angles       []float64
		first, width float64
	}{
		"a full turn":           {scansim.Degrees(0, 10, 36), math.NaN(), 360},
		"a repeated end":        {scansim.Degrees(0, 10, 37), math.NaN(), 360},
		"one angle missing":     {scansim.Degrees(0, 10, 35), math.NaN(), 360},
		"a short scan across 0": {scansim.Degrees(-100, 10, 21), -105, 210},
		"falling angles":        {scansim.Degrees(100, -10, 21), -105, 210},
		"each angle twice":      {slices.Repeat(scansim.Degrees(0, 10, 21), 2), -5, 210},
		"one angle":             {[]float64{1}, math.NaN(), 360},
	} {
		first, width := tomo.Geometry{Angles: c.angles}.Arc()
		if math.Abs(math.Remainder(first*180/math.Pi-c.first, 360)) > 1e-9 || math.Abs(width*180/math.Pi-c.width) > 1e-9 {
			t.Errorf("%s: %v° from %v°, want %v° from %v°", name, width*180/math.Pi, first*180/math.Pi, c.width, c.first)
		}
	}
}

func TestBeamOpsRefuse(t *testing.T) {
	dev := gputest.Open(t, engine.Options{})
	cone, parallel := tomo.Geometry{Bins: 8, Angles: tomo.HalfTurn(4), Beam: tomo.ConeBeam(50, 3)}, tomo.Geometry{Bins: 8, Angles: tomo.HalfTurn(4)}
	rows := func(r *engine.Recorder, n int) *engine.Tensor[float32] { return engine.Scratch[float32](r, n, 4, 8) }
	for want, build := range map[string]func(r *engine.Recorder){
		"for parallel beams": func(r *engine.Recorder) {
			tomo.Backproject(r, nil, rows(r, 3), cone, tomo.BackprojectOptions{Method: tomo.Fourier})
		},
		"want [3 4 8]": func(r *engine.Recorder) { tomo.Backproject(r, nil, rows(r, 2), cone, tomo.BackprojectOptions{}) },
		"a dst to add to": func(r *engine.Recorder) {
			tomo.Backproject(r, nil, rows(r, 3), cone, tomo.BackprojectOptions{Add: true})
		},
		"2 detector rows":   func(r *engine.Recorder) { tomo.WeighBeam(r, nil, rows(r, 2), cone, tomo.BeamOptions{}) },
		"beam is parallel":  func(r *engine.Recorder) { tomo.WeighBeam(r, nil, rows(r, 2), parallel, tomo.BeamOptions{}) },
		"the tensor is nil": func(r *engine.Recorder) { tomo.WeighBeam(r, nil, nil, cone, tomo.BeamOptions{}) },
	} {
		gputest.WantRecordError(t, dev, build, want)
	}
}
