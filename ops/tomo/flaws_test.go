package tomo_test

import (
	"math"
	"slices"
	"testing"

	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/internal/reference"
	"github.com/scoria/scoria/internal/reference/phantom"
	"github.com/scoria/scoria/internal/testkit/gputest"
	"github.com/scoria/scoria/ops/tomo"
)

// eachAndLowered runs a test in every set-up, and again with tensors that are too large to bind.
func eachAndLowered(t *testing.T, test func(t *testing.T, dev *engine.Device)) {
	gputest.Each(t, test)
	lowered := engine.Options{}
	lowerBindings(&lowered)
	gputest.EachDriver(t, lowered, test)
}

func wantNear(t *testing.T, name string, got []float32, want []float64, tolerance float64) {
	t.Helper()
	if len(got) != len(want) {
		t.Fatalf("%s: %d values, want %d", name, len(got), len(want))
	}
	if e := reference.RelativeL2(got, want); !(e <= tolerance) {
		t.Errorf("%s: relative error %.3g", name, e)
	}
}

func TestMeanFields(t *testing.T) {
	const count, frames, bins, tolerance = 5, 19, 71, 2
	groups := [][]int{{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11}, {13, 14}, {15}, {18, 16, 17}}
	data := between(1, count*frames*bins, 1000, 1020)
	for at, value := range map[int]float32{
		3: 65535, 4*bins + 3: 0, 13*bins + 70: 9000, (frames+17)*bins + 9: float32(math.NaN()), len(data) - 1: 5000,
	} {
		data[at] = value
	}
	var want, wantPlain []float64
	wantOutliers := 0
	for row := range slices.Chunk(data, frames*bins) {
		for _, group := range groups {
			mean, outliers := reference.RobustMean(row, bins, group, tolerance)
			want, wantOutliers = append(want, mean...), wantOutliers+outliers
		}
	}
	if wantOutliers != 5 || slices.Max(want) > 1020 || slices.Min(want) < 1000 {
		t.Fatalf("the reference left out %d values, and has means from %v to %v", wantOutliers, slices.Min(want), slices.Max(want))
	}
	wantPlain, _ = reference.RobustMean(data[:12*bins], bins, groups[0], 1e9)
	eachAndLowered(t, func(t *testing.T, dev *engine.Device) {
		means, outliers := gputest.Output[float32](t, dev, count, len(groups), bins), gputest.Output[uint32](t, dev, 1)
		plain := gputest.Output[float32](t, dev, 1, bins)
		gputest.Run(t, dev, func(r *engine.Recorder) {
			stack := engine.Constant(r, data, count, frames, bins)
			tomo.MeanFields(r, means, stack, tomo.FieldOptions{Groups: groups, Tolerance: tolerance, Outliers: outliers})
			tomo.MeanFields(r, plain, stack.Index(0).Slice(0, 12), tomo.FieldOptions{Plain: true})
		})
		wantNear(t, "robust", gputest.Read(t, means), want, 1e-7)
		wantNear(t, "plain", gputest.Read(t, plain), wantPlain, 1e-7)
		if got := gputest.Read(t, outliers)[0]; int(got) != wantOutliers {
			t.Errorf("%d outliers, want %d", got, wantOutliers)
		}
	})
}

func TestLostProjectionsArePatchedAndLeftOut(t *testing.T) {
	const angles, bins, skipped = 72, 61, 50
	beams := []func(angle int) float32{
		func(angle int) float32 { // the first, a run with a dim end, and one too long to stand in for
			if angle == 0 || angle == 20 || angle == 21 || angle >= 58 {
				return 0
			} else if angle == 22 {
				return 0.15
			}
			return 1
		},
		func(angle int) float32 { return float32(0.02 + math.Abs(float64(angle)-36)/36) }, // a plate that turns edge-on
		func(int) float32 { return 0 }, // outside the beam
	}
	darks, counts := between(1, len(beams)*bins, 90, 110), between(2, len(beams)*angles*bins, -5, 5)
	for i := range counts {
		counts[i] += darks[i/(angles*bins)*bins+i%bins] + 1000*beams[i/(angles*bins)](i/bins%angles)
	}
	var wantPatched, wantWeighed []float64
	wantFound := make([]uint32, 3)
	for s, wantLost := range []int{19, 1, 1} {
		sinogram := counts[s*angles*bins:][:angles*bins]
		lost := reference.LostRows(sinogram, darks[s*bins:][:bins])
		lost[skipped] = true
		wantPatched = append(wantPatched, reference.PatchRows(sinogram, lost)...)
		for angle, weight := range reference.LitWeights(lost) {
			for _, value := range sinogram[angle*bins:][:bins] {
				wantWeighed = append(wantWeighed, weight*float64(value))
			}
			if lost[angle] {
				wantFound[angle/32] |= 1 << (angle % 32)
				wantLost--
			}
		}
		if wantLost != 0 {
			t.Fatalf("sinogram %d: the reference lost %v", s, lost)
		}
	}
	eachAndLowered(t, func(t *testing.T, dev *engine.Device) {
		patched := gputest.Input(t, dev, counts, len(beams), angles, bins)
		weighed, found := gputest.Output[float32](t, dev, len(beams), angles, bins), gputest.Output[uint32](t, dev, 3)
		gputest.Run(t, dev, func(r *engine.Recorder) {
			lost := engine.Scratch[uint32](r, len(beams), angles)
			tomo.PatchLost(r, patched, patched, tomo.HalfTurn(angles), tomo.LostOptions{
				Darks: engine.Constant(r, darks, len(beams), bins), Skip: []int{skipped}, Lost: lost, Found: found,
			})
			tomo.WeighLit(r, weighed, patched, tomo.HalfTurn(angles), lost)
		})
		wantNear(t, "patched", gputest.Read(t, patched), wantPatched, 0)
		wantNear(t, "weighed", gputest.Read(t, weighed), wantWeighed, 1e-6)
		if got := gputest.Read(t, found); !slices.Equal(got, wantFound) {
			t.Errorf("found %x, want %x", got, wantFound)
		}
	})
}

func TestALostProjectionOfAFullTurnLeavesItsWeightToItsOpposite(t *testing.T) {
	dev := gputest.Open(t, engine.Options{})
	angles := []float64{0, math.Pi, 1.5 * math.Pi, 0.5 * math.Pi}
	dst := gputest.Output[float32](t, dev, 4, 1)
	gputest.Run(t, dev, func(r *engine.Recorder) {
		lost := engine.Scratch[uint32](r, 4)
		rows := engine.Constant(r, []float32{0, 1, float32(math.NaN()), 3}, 4, 1)
		patched := tomo.PatchLost(r, nil, rows, angles, tomo.LostOptions{Skip: []int{2}, SkipOnly: true, Lost: lost})
		tomo.WeighLit(r, dst, patched, angles, lost)
	})
	wantNear(t, "weighed", gputest.Read(t, dst), []float64{0, 1, 0, 6}, 1e-6)
}

// The widened rows are on both sides of the least width that lavapipe's lanes take, and two are left over for them.
func TestWeighOverlapWithAndWithoutLanes(t *testing.T) {
	const count, angles, bins = 2, 37, 151
	data := noise(1, count*angles*bins)
	eachAndLowered(t, func(t *testing.T, dev *engine.Device) {
		for _, axis := range []float64{0, 10.3, 22.5, 71, 75, 138.75, 150} {
			g := tomo.Geometry{Bins: bins, Angles: tomo.HalfTurn(angles), Axis: []float64{axis}}
			wide := gputest.Output[float32](t, dev, count, angles, g.Widened().Bins)
			gputest.Run(t, dev, func(r *engine.Recorder) {
				tomo.WeighOverlap(r, wide, engine.Constant(r, data, count, angles, bins), g, tomo.OverlapOptions{})
			})
			wantNear(t, "weighed", gputest.Read(t, wide), reference.Overlap(data, bins, axis), 1e-6)
		}
	})
}

// A detector that sees one side of the object gives the slice of one that sees both.
func TestHalfADetectorDoesForAFullTurn(t *testing.T) {
	const n, whole, bins, axis = 240, 81, 50, 40
	angles := slices.Concat(tomo.HalfTurn(n/2), tomo.HalfTurn(n/2))
	for i := range n / 2 {
		angles[i] += math.Pi
	}
	data := phantom.Head.Sinogram(angles, whole, axis)
	dev := gputest.Open(t, engine.Options{})
	for _, c := range []struct {
		first  int
		grid   tomo.Grid
		method tomo.Method
	}{{0, tomo.Centred, tomo.Direct}, {whole - bins, tomo.Centred, tomo.Fourier}, {whole - bins, tomo.Silx, tomo.Direct}} {
		var part []float32
		for row := range slices.Chunk(data, whole) {
			part = append(part, row[c.first:][:bins]...)
		}
		side := whole
		if c.grid == tomo.Silx { // which has the axis at the pixel of its column
			side = 2*(axis-c.first) + 1
		}
		got, want := gputest.Output[float32](t, dev, side, side), gputest.Output[float32](t, dev, side, side)
		gputest.Run(t, dev, func(r *engine.Recorder) {
			opts := tomo.BackprojectOptions{Method: c.method, Circle: true, Radius: 30}
			// The shift undoes the geometry's error, in the weights as in the rays.
			g := tomo.Geometry{Bins: bins, Angles: angles, Axis: []float64{float64(axis - c.first)}, Height: side, Width: side, Grid: c.grid}
			var shift *engine.Tensor[float32]
			if c.first == 0 {
				g.Axis[0], shift = g.Axis[0]+3, engine.Constant(r, []float32{-3})
			}
			rows := tomo.Filter(r, nil, engine.Constant(r, data, n, whole), tomo.FilterOptions{})
			tomo.Backproject(r, want, rows, tomo.Geometry{Bins: whole, Angles: angles, Height: side, Width: side}, opts)

			rows = tomo.WeighOverlap(r, nil, engine.Constant(r, part, n, bins), g, tomo.OverlapOptions{AxisShift: shift})
			opts.AxisShift = shift
			tomo.Backproject(r, got, tomo.Filter(r, rows, rows, tomo.FilterOptions{}), g.Widened(), opts)
		})
		var wanted []float64
		for _, value := range gputest.Read(t, want) {
			wanted = append(wanted, float64(value))
		}
		wantNear(t, string(c.grid)+" "+string(c.method), gputest.Read(t, got), wanted, 1e-3)
		if side == whole && (wanted[axis*whole+9] != 0 || wanted[axis*whole+11] == 0) {
			t.Errorf("%+v: the circle's radius is not 30", c)
		}
	}
}

func TestUpright(t *testing.T) {
	eachAndLowered(t, func(t *testing.T, dev *engine.Device) {
		for _, c := range []struct {
			tilt   tomo.Tilt
			angles int
		}{
			{tomo.Tilt{Degrees: 2.5, Axis: 60.3, Rows: 15, Bins: 131}, 35},
			{tomo.Tilt{Degrees: -20, Axis: 3, Rows: 40, Bins: 33}, 5},
			{tomo.Tilt{Degrees: 9, Axis: 3, Rows: 1, Bins: 7}, 2},
		} {
			tilt, area := c.tilt, c.angles*c.tilt.Bins
			data := noise(1, tilt.Rows*area)
			var want []float64
			for row := range tilt.Rows {
				want = append(want, reference.Upright(data, c.angles, tilt.Bins, row, tilt.Axis, tilt.Degrees)...)
			}
			// A slab of the last row has the detector's edge repeated in its halo.
			var slab, numbers []float32
			for row := tilt.Rows - 1 - tilt.Halo(); row < tilt.Rows+tilt.Halo(); row++ {
				slab = append(slab, data[min(max(row, 0), tilt.Rows-1)*area:][:area]...)
				numbers = append(numbers, float32(row))
			}
			all, last := gputest.Output[float32](t, dev, tilt.Rows, c.angles, tilt.Bins), gputest.Output[float32](t, dev, 1, c.angles, tilt.Bins)
			gputest.Run(t, dev, func(r *engine.Recorder) {
				tomo.Upright(r, all, engine.Constant(r, data, all.Shape()...), tilt, tomo.UprightOptions{})
				tomo.Upright(r, last, engine.Constant(r, slab, len(numbers), c.angles, tilt.Bins), tilt,
					tomo.UprightOptions{RowNumbers: engine.Constant(r, numbers), Margin: tilt.Halo()})
			})
			wantNear(t, "the stack", gputest.Read(t, all), want, 2e-6)
			wantNear(t, "a slab", gputest.Read(t, last), want[len(want)-area:], 2e-6)
		}
	})
}

func TestFlawErrors(t *testing.T) {
	dev := gputest.Open(t, engine.Options{})
	stack, angles := gputest.Output[float32](t, dev, 2, 3, 8), tomo.HalfTurn(3)
	tilt := tomo.Tilt{Rows: 2, Bins: 8}
	for want, record := range map[string]func(r *engine.Recorder){
		"MeanFields: frames: the tensor is nil": func(r *engine.Recorder) { tomo.MeanFields(r, nil, nil, tomo.FieldOptions{}) },
		"frame 3, want 0 to 2":                  func(r *engine.Recorder) { tomo.MeanFields(r, nil, stack, tomo.FieldOptions{Groups: [][]int{{3}}}) },
		"group 0 has 0 frames":                  func(r *engine.Recorder) { tomo.MeanFields(r, nil, stack, tomo.FieldOptions{Groups: [][]int{{}}}) },
		"tolerance of -1":                       func(r *engine.Recorder) { tomo.MeanFields(r, nil, stack, tomo.FieldOptions{Tolerance: -1}) },
		"PatchLost: counts: the tensor is nil":  func(r *engine.Recorder) { tomo.PatchLost(r, nil, nil, angles, tomo.LostOptions{}) },
		"3 rows, but there are 0 angles":        func(r *engine.Recorder) { tomo.PatchLost(r, nil, stack, nil, tomo.LostOptions{}) },
		"projection 3 is to be skipped":         func(r *engine.Recorder) { tomo.PatchLost(r, nil, stack, angles, tomo.LostOptions{Skip: []int{3}}) },
		"WeighLit: lost: the tensor is nil":     func(r *engine.Recorder) { tomo.WeighLit(r, nil, stack, angles, nil) },
		"from 8 on, want one from 0 to 7": func(r *engine.Recorder) {
			tomo.WeighOverlap(r, nil, stack, tomo.Geometry{Bins: 8, Angles: angles, Axis: []float64{8}}, tomo.OverlapOptions{})
		},
		"Upright: src: the tensor is nil": func(r *engine.Recorder) { tomo.Upright(r, nil, nil, tilt, tomo.UprightOptions{}) },
		"overlaps":                        func(r *engine.Recorder) { tomo.Upright(r, stack, stack, tilt, tomo.UprightOptions{}) },
		"margin of 2 rows, want 0 to 1":   func(r *engine.Recorder) { tomo.Upright(r, nil, stack, tilt, tomo.UprightOptions{Margin: 2}) },
		"RowNumbers must say": func(r *engine.Recorder) {
			tomo.Upright(r, nil, stack, tomo.Tilt{Rows: 9, Bins: 8}, tomo.UprightOptions{})
		},
		"tilt of 21°, want -20 to 20": func(r *engine.Recorder) {
			tomo.Upright(r, nil, stack, tomo.Tilt{Degrees: 21, Rows: 2, Bins: 8}, tomo.UprightOptions{})
		},
		"radius of -1": func(r *engine.Recorder) {
			tomo.Backproject(r, nil, stack, tomo.Geometry{Bins: 8, Angles: angles}, tomo.BackprojectOptions{Radius: -1})
		},
	} {
		gputest.WantRecordError(t, dev, record, want)
	}
}
