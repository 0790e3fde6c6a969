package tomo_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/internal/reference"
	"github.com/scoria/scoria/internal/testkit/gputest"
	"github.com/scoria/scoria/ops/internal/op"
	"github.com/scoria/scoria/ops/tomo"
)

var fourier = tomo.BackprojectOptions{Method: tomo.Fourier}

// griddingError bounds the method's own error on white noise: the bump's wrap-around of 0.07% along each axis,
// and the tails of the cut-off, which the series repeats and the reference truncates.
const griddingError = 3e-3

func wantBandLimited(t *testing.T, got, rows []float32, scan reference.Scan) {
	t.Helper()
	area := scan.Height * scan.Width
	for s := range len(got) / area {
		want := scan.BackprojectBandLimited(reference.Widen(rows[s*len(scan.Angles)*scan.Bins:]))
		if e := reference.RelativeL2(got[s*area:][:area], want); e > griddingError {
			t.Fatalf("slice %d: relative error %.3g for %d bins, %d angles and shape %dx%d", s, e, scan.Bins, len(scan.Angles), scan.Height, scan.Width)
		}
	}
}

func TestFourierOnRandomGeometries(t *testing.T) {
	gputest.Each(t, func(t *testing.T, dev *engine.Device) {
		random := rand.New(rand.NewPCG(1, 2))
		for seed := range uint64(6) {
			g := randomGeometry(random)
			rows := noise(seed, int(1+seed%3)*len(g.Angles)*g.Bins)
			wantBandLimited(t, backproject(t, dev, rows, g, fourier), rows, scanOf(g))
		}
	})
}

func TestFourierInPieces(t *testing.T) {
	gputest.EachWith(t, func(o *engine.Options) { o.Limits.BindingBytes = 20_000 }, func(t *testing.T, dev *engine.Device) {
		g := tomo.Geometry{Bins: 75, Angles: tomo.HalfTurn(50), Axis: []float64{35}}
		rows := noise(1, 2*50*75)
		wantBandLimited(t, backproject(t, dev, rows, g, fourier), rows, scanOf(g))
	})
}

// Current lavapipe spreads terms where a GPU gathers them, and has its own kernels for sides that are multiples of 16.
func TestFourierIsTheSameInBothFamilies(t *testing.T) {
	cases := map[string]struct {
		tomo.Geometry
		slices, bindingBytes int
	}{
		"crowded":           {tomo.Geometry{Bins: 128, Angles: tomo.HalfTurn(601), Axis: []float64{60.3}}, 5, 0},
		"bands and fans":    {tomo.Geometry{Bins: 70, Angles: tomo.HalfTurn(90), Height: 48, Width: 80}, 3, 60_000},
		"strips":            {tomo.Geometry{Bins: 200, Angles: tomo.HalfTurn(9), Height: 160, Width: 400}, 1, 200_000},
		"a band with none":  {tomo.Geometry{Bins: 64, Angles: []float64{math.Pi / 2}}, 2, 60_000},
		"many small slices": {tomo.Geometry{Bins: 16, Angles: tomo.HalfTurn(7)}, 11, 0},
	}
	for name, c := range cases {
		rows := noise(1, c.slices*len(c.Angles)*c.Bins)
		opts := tomo.BackprojectOptions{Method: tomo.Fourier, Circle: c.slices%2 == 1}
		software := gputest.Open(t, engine.Options{Variant: engine.Software, Limits: engine.Limits{BindingBytes: c.bindingBytes}})
		hardware := gputest.Open(t, engine.Options{Variant: engine.Hardware})
		got, want := backproject(t, software, rows, c.Geometry, opts), backproject(t, hardware, rows, c.Geometry, opts)
		if e := reference.RelativeL2(got, want); !(e < 5e-5) {
			t.Errorf("%s: the families differ by %.3g", name, e)
		}
	}
}

func TestFourierTakesItsKernelsForLanesWhereItCan(t *testing.T) {
	dev := gputest.Open(t, engine.Options{Variant: engine.Software})
	g := tomo.Geometry{Bins: 64, Angles: tomo.HalfTurn(8)}
	program := gputest.Run(t, dev, func(r *engine.Recorder) {
		tomo.Backproject(r, nil, engine.Constant(r, noise(1, 8*64), 8, 64), g, fourier)
	})
	steps := gputest.Steps(t, program)
	for _, step := range []string{"window", "spread", "pair", "finish"} {
		ran := slices.ContainsFunc(steps, func(s engine.StepTime) bool { return s.Name == "tomo/fourier_"+step+"_lanes" })
		if want := op.HasVectorAccess(dev.Info()); ran != want {
			t.Errorf("%s by lanes: %v, want %v", step, ran, want)
		}
	}
}

// Seven slices are spread as four and three on current lavapipe, and the low limit makes several fans and bands.
func TestAFourierStackHasTheBitsOfItsSlices(t *testing.T) {
	const count, angles, bins = 7, 50, 75
	g := tomo.Geometry{Bins: bins, Angles: tomo.HalfTurn(angles), Axis: []float64{35}}
	rows := noise(1, count*angles*bins)
	for _, limit := range []int{0, 70_000} {
		dev := gputest.Open(t, engine.Options{Limits: engine.Limits{BindingBytes: limit}})
		stack := backproject(t, dev, rows, g, fourier)
		wantBandLimited(t, stack[:bins*bins], rows, scanOf(g))
		for s := range count {
			alone := backproject(t, dev, rows[s*angles*bins:][:angles*bins], g, fourier)
			if !slices.Equal(stack[s*bins*bins:][:bins*bins], alone) {
				t.Errorf("with a limit of %d, slice %d differs in a stack", limit, s)
			}
		}
	}
}

func TestFourierWithMoreAnglesThanALoopMayRun(t *testing.T) {
	g := tomo.Geometry{Bins: 9, Angles: tomo.HalfTurn(70001), Height: 4, Width: 5}
	rows := noise(1, 70001*9)
	want := scanOf(g).BackprojectBandLimited(reference.Widen(rows))
	for _, variant := range []engine.Variant{engine.Software, engine.Hardware} {
		got := backproject(t, gputest.Open(t, engine.Options{Variant: variant}), rows, g, fourier)
		if e := reference.RelativeL2(got, want); e > griddingError {
			t.Errorf("%s: relative error %.3g", variant, e)
		}
	}
}

// blobSinogram projects Gaussians at (x, y, sigma), in half widths of the detector.
func blobSinogram(g tomo.Geometry, blobs ...[3]float64) (sinogram []float32) {
	half := float64(g.Bins) / 2
	for _, angle := range g.Angles {
		for bin := range g.Bins {
			sum := 0.0
			for _, b := range blobs {
				away := ((float64(bin)-g.Axis[0])/half - b[0]*math.Cos(angle) + b[1]*math.Sin(angle)) / b[2]
				sum += math.Sqrt(2*math.Pi) * b[2] * half * math.Exp(-away*away/2)
			}
			sinogram = append(sinogram, float32(sum))
		}
	}
	return sinogram
}

// The widths lie on either side of a power of two, and the object reaches the rim, where a wrap would show.
func TestFourierAgreesWithDirectOnAFullFieldObject(t *testing.T) {
	gputest.EachDriver(t, engine.Options{}, func(t *testing.T, dev *engine.Device) {
		for bins, window := range map[int]tomo.Window{256: tomo.RamLak, 258: tomo.Hann} {
			g := tomo.Geometry{Bins: bins, Angles: tomo.HalfTurn(200), Axis: []float64{float64(bins)/2 - 1.3}}
			sinogram := blobSinogram(g, [3]float64{0, 0, 0.3}, [3]float64{0.88, 0, 0.025}, [3]float64{-0.3, 0.8, 0.03})
			var results [2][]float32
			for i, method := range []tomo.Method{tomo.Direct, tomo.Fourier} {
				dst := gputest.Output[float32](t, dev, bins, bins)
				gputest.Run(t, dev, func(r *engine.Recorder) {
					rows := tomo.Filter(r, nil, engine.Constant(r, sinogram, 200, bins), tomo.FilterOptions{Window: window})
					tomo.Backproject(r, dst, rows, g, tomo.BackprojectOptions{Method: method, Circle: true})
				})
				results[i] = gputest.Read(t, dst)
			}
			near := func(a, b float32) bool { return math.Abs(float64(a-b)) < 0.01 }
			e := reference.RelativeL2(results[1], results[0])
			if t.Logf("%d bins: %.2g", bins, e); e > 1e-3 || !slices.EqualFunc(results[1], results[0], near) {
				t.Errorf("%d bins: the methods differ by %.3g, or somewhere by 1%% of the peak", bins, e)
			}
		}
	})
}

func TestFourierFollowsTheAxisShift(t *testing.T) {
	g := tomo.Geometry{Bins: 50, Angles: tomo.HalfTurn(20), Axis: []float64{22.5}}
	rows := noise(1, 20*50)
	gputest.EachDriver(t, engine.Options{}, func(t *testing.T, dev *engine.Device) {
		for by, axis := range map[float32]float64{13.25: 35.75, -0.625: 21.875, float32(math.NaN()): 1e5} {
			opts := tomo.BackprojectOptions{Method: tomo.Fourier, AxisShift: gputest.Input(t, dev, []float32{by})}
			wantBandLimited(t, backproject(t, dev, rows, g, opts), rows, reference.CentredScan(50, g.Angles, axis, 50, 50))
		}
	})
}

func TestMethodErrors(t *testing.T) {
	dev := gputest.Open(t, engine.Options{Limits: engine.Limits{BindingBytes: 20_000}})
	rows := gputest.Output[float32](t, dev, 1, 4000)
	refuse := func(method tomo.Method, parts ...string) {
		gputest.WantRecordError(t, dev, func(r *engine.Recorder) {
			tomo.Backproject(r, nil, rows, tomo.Geometry{Bins: 4000, Angles: []float64{0}}, tomo.BackprojectOptions{Method: method})
		}, parts...)
	}
	refuse("gridrec", "gridrec", "direct or fourier")
	refuse(tomo.Fourier, "4000x4000", "at most 20000", "direct")
}
