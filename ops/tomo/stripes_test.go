package tomo_test

import (
	"fmt"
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

// eachSinogram joins what a reference makes of each sinogram in a stack of two.
func eachSinogram(stack []float32, of func(sinogram []float32) []float64) (all []float64) {
	for sinogram := range slices.Chunk(stack, len(stack)/2) {
		all = append(all, of(sinogram)...)
	}
	return all
}

func removeRings(t *testing.T, dev *engine.Device, stack []float32, bins int, opts tomo.RingOptions) []float32 {
	t.Helper()
	shape := []int{2, len(stack) / 2 / bins, bins}
	dst := gputest.Output[float32](t, dev, shape...)
	gputest.Run(t, dev, func(r *engine.Recorder) { tomo.RemoveRings(r, dst, gputest.Input(t, dev, stack, shape...), opts) })
	return gputest.Read(t, dst)
}

func countFlaws(t *testing.T, dev *engine.Device, s *scansim.Scan, axis *float64) (flaws tomo.Flaws) {
	t.Helper()
	stack := gputest.Input(t, dev, s.Sinograms(), s.Rows, len(s.Angles), s.Bins)
	gputest.Run(t, dev, func(r *engine.Recorder) {
		tomo.CountFlaws(r, stack, tomo.FlawOptions{Axis: axis}, func(found tomo.Flaws) { flaws = found })
	}).Close()
	return flaws
}

// The lengths take each path: one level or three, a whole tile, and more tiles than a power of two.
func TestSortingLongColumns(t *testing.T) {
	const bins, window = 7, 5
	for _, angles := range []int{300, 4096, 9001} {
		data := noise(uint64(angles), 2*angles*bins)
		for i := 0; i < len(data); i += 3 {
			data[i] = float32(i%5 - 2) // ties keep the order of their angles
		}
		want := eachSinogram(data, func(s []float32) []float64 { return reference.RemoveRings(s, bins, window) })
		gputest.Each(t, func(t *testing.T, dev *engine.Device) {
			if e := reference.RelativeL2(removeRings(t, dev, data, bins, tomo.RingOptions{Window: window}), want); e != 0 {
				t.Errorf("%d angles: relative error %.3g", angles, e)
			}
		})
	}
}

func TestSortingASlabTakesFewDispatches(t *testing.T) {
	gputest.Each(t, func(t *testing.T, dev *engine.Device) {
		if dev.Info().Limits.GroupCount == gputest.Floor.GroupCount {
			return // where the engine splits every dispatch
		}
		program := gputest.Run(t, dev, func(r *engine.Recorder) {
			tomo.RemoveRings(r, nil, engine.Constant(r, noise(1, 4*300*30), 4, 300, 30), tomo.RingOptions{})
		})
		steps := gputest.Steps(t, program)
		dispatches := 0
		for _, step := range steps {
			dispatches += step.Count
		}
		if dispatches > 6 {
			t.Errorf("%d dispatches: %v", dispatches, steps)
		}
	})
}

// tubeScan has a thin tube around the axis, which is real.
func tubeScan(angles, bins int) *scansim.Scan {
	setup := scansim.Plain(1, angles, 2, bins)
	setup.Object.Tubes = []scansim.Tube{{Inner: 7.5, Outer: 9, Density: 0.04}}
	return setup.Scan()
}

func TestBadColumnsAreFilledAndNoOthers(t *testing.T) {
	const bins = 131
	wantBad := []int{0, 20, 21, 22, 40, 47, 80, 90, 91, 100, 101, 102, 103, 104, 105, 106, 107, 130}
	// The second scan is judged on runs of its angles.
	for _, angles := range []int{150, 1100} {
		s := tubeScan(angles, bins)
		s.Stick(0, 1, 0.5)
		s.Stick(20, 23, 0.6)
		s.Flicker(40, 41, 0.08)
		s.Respond(47, 48, func(signal float64) float64 { return signal * signal * signal / 2e8 })
		s.Stick(80, 81, 1)
		s.Flicker(90, 92, 0.5)
		s.Stick(100, 108, 0.2)
		s.Flicker(130, 131, 0.2)
		s.AddZingers(1e-4, 0.3, 1)
		data := s.Sinograms()
		want := eachSinogram(data, func(sinogram []float32) []float64 {
			filled, bad := reference.FillBadColumns(sinogram, bins)
			if !slices.Equal(bad, wantBad) {
				t.Errorf("%d angles: the reference finds the columns %v, want %v", angles, bad, wantBad)
			}
			return filled
		})
		gputest.Each(t, func(t *testing.T, dev *engine.Device) {
			got := removeRings(t, dev, data, bins, tomo.RingOptions{Method: tomo.BadColumns})
			if e := reference.RelativeL2(got, want); e > 1e-6 {
				t.Errorf("%d angles: relative error %.3g", angles, e)
			}
			for i := range got {
				if got[i] != data[i] && !slices.Contains(wantBad, i%bins) {
					t.Fatalf("%d angles: column %d changed", angles, i%bins)
				}
			}
		})
	}
}

func TestAllStripes(t *testing.T) {
	const angles, bins, window = 120, 301, 5
	clean := scansim.Plain(2, angles, 2, bins).Scan().Sinograms()
	s := scansim.Plain(2, angles, 2, bins).Scan()
	s.Stripe(70, 100, 0.85)
	for i := range 3 { // its edges are blurred
		s.Stripe(190+i, 240-i, 1.06)
	}
	s.Flicker(120, 121, 0.4)
	s.Stripe(150, 151, 0.98)
	data := s.Sinograms()
	want := eachSinogram(data, func(s []float32) []float64 { return reference.RemoveAllStripes(s, bins, window) })
	if before, after := reference.RelativeL2(data, clean), reference.RelativeL2(want, clean); after > before/8 {
		t.Errorf("the error falls from %.3g only to %.3g", before, after)
	}
	gputest.Each(t, func(t *testing.T, dev *engine.Device) {
		// Rounding may swap the ranks of two samples that are nearly equal.
		got := removeRings(t, dev, data, bins, tomo.RingOptions{Method: tomo.AllStripes, Window: window})
		if e := reference.RelativeL2(got, want); e > 1e-4 {
			t.Errorf("relative error %.3g", e)
		}
		found := countFlaws(t, dev, s, &s.Axis)
		if want := (tomo.Flaws{RowsSeen: 2 * (angles - 2), BadColumns: 2, LastBadColumn: 120, Stripes: 4, LastStripe: 214}); found != want {
			t.Errorf("found %+v, want %+v", found, want)
		}
	})
}

func TestAStripeThatIsMirroredInTheAxisIsReal(t *testing.T) {
	s := scansim.Plain(3, 60, 1, 200).Scan()
	s.Stripe(58, 70, 0.8)
	s.Stripe(127, 139, 0.8)
	dev := gputest.Open(t, engine.Options{})
	for axis, want := range map[*float64]int{nil: 2, &s.Axis: 0, new(110.0): 2} {
		if found := countFlaws(t, dev, s, axis); found.Stripes != want {
			t.Errorf("found %+v, want %d stripes", found, want)
		}
	}
}

func TestFlawsOfASinogramPastTheBindingLimit(t *testing.T) {
	const bins = 70
	s := tubeScan(401, bins)
	s.Flicker(12, 13, 0.5)
	striped := s.Sinograms()
	s.AddZingers(0.002, 0.3, 1)
	data := s.Sinograms()
	filled := eachSinogram(striped, func(sinogram []float32) []float64 {
		filled, _ := reference.FillBadColumns(sinogram, bins)
		return filled
	})
	cleaned := eachSinogram(data, func(sinogram []float32) []float64 {
		cleaned, _ := reference.RemoveZingers(sinogram, bins, 0.05)
		return cleaned
	})
	gputest.EachDriver(t, engine.Options{Limits: engine.Limits{BindingBytes: 48 << 10}}, func(t *testing.T, dev *engine.Device) {
		if e := reference.RelativeL2(removeRings(t, dev, striped, bins, tomo.RingOptions{Method: tomo.BadColumns}), filled); e > 1e-6 {
			t.Errorf("bad columns: relative error %.3g", e)
		}
		stack := gputest.Input(t, dev, data, 2, 401, bins)
		gputest.Run(t, dev, func(r *engine.Recorder) { tomo.RemoveZingers(r, stack, stack, tomo.ZingerOptions{}) })
		if e := reference.RelativeL2(gputest.Read(t, stack), cleaned); e > 1e-6 {
			t.Errorf("zingers: relative error %.3g", e)
		}
	})
}

// randomCleanScan has no flaw, but much that looks like one: tubes and wires on or near the axis, dense grains,
// an object wider than the detector, and anything from no noise to a few dozen photons.
func randomCleanScan(seed uint64) *scansim.Scan {
	random := rand.New(rand.NewPCG(seed, 3))
	between := func(low, high float64) float64 { return low * math.Pow(high/low, random.Float64()) }
	angles, bins := int(between(16, 400)), int(between(48, 300))
	setup := scansim.Plain(seed, angles, 2, bins)
	setup.Flats, setup.Darks = 0, 0
	setup.Object = scansim.Grains(seed, between(0.2, 0.6)*float64(bins), 2, random.IntN(25))
	setup.Angles = scansim.Degrees(0, 180*float64(1+random.IntN(2))/float64(angles), angles)
	setup.Axis, setup.Photons, setup.NoNoise = between(0.42, 0.58)*float64(bins), between(50, 1e6), seed%5 == 0
	dense := between(1, 3)
	for i := range setup.Object.Spheres {
		setup.Object.Spheres[i].Density *= dense
	}
	if random.IntN(2) == 0 {
		tube := scansim.Tube{Outer: between(1.5, 0.3*float64(bins)), X: float64(random.IntN(2)) * between(0.1, 3)}
		tube.Inner = max(tube.Outer-between(1, 10), 0)
		tube.Density = between(0.1, 1) / (2 * math.Sqrt(tube.Outer*tube.Outer-tube.Inner*tube.Inner))
		setup.Object.Tubes = append(setup.Object.Tubes, tube)
	}
	return setup.Scan()
}

func TestCleanScansHaveNoFlaws(t *testing.T) {
	dev := gputest.Open(t, engine.Options{})
	for seed := range uint64(200) {
		s := randomCleanScan(seed)
		if found := countFlaws(t, dev, s, &s.Axis); found.Zingers+found.BadColumns+found.Stripes > 0 {
			about := fmt.Sprintf("%d angles, %d bins, axis %.1f, %.0f photons", len(s.Angles), s.Bins, s.Axis, s.Photons)
			t.Errorf("seed %d (%s, radius %.1f, tubes %.2f): found %+v", seed, about, s.Object.Radius, s.Object.Tubes, found)
		}
	}
}

func TestStripeErrors(t *testing.T) {
	dev := gputest.Open(t, engine.Options{})
	sinogram := gputest.Output[float32](t, dev, 3, 8)
	for want, build := range map[string]func(*engine.Recorder){
		`"wavelet", want sort, columns or all`: func(r *engine.Recorder) { tomo.RemoveRings(r, nil, sinogram, tomo.RingOptions{Method: "wavelet"}) },
		"an axis of NaN":                       func(r *engine.Recorder) { tomo.RemoveRings(r, nil, sinogram, tomo.RingOptions{Axis: new(math.NaN())}) },
		"report is nil":                        func(r *engine.Recorder) { tomo.CountFlaws(r, sinogram, tomo.FlawOptions{}, nil) },
		"threshold of -1, want one above 0":    func(r *engine.Recorder) { tomo.RemoveZingers(r, nil, sinogram, tomo.ZingerOptions{Threshold: -1}) },
		"tensor is nil":                        func(r *engine.Recorder) { tomo.RemoveZingers(r, nil, nil, tomo.ZingerOptions{}) },
	} {
		gputest.WantRecordError(t, dev, build, want)
	}
}
