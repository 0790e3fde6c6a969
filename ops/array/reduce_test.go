package array_test

import (
	"math"
	"slices"
	"testing"

	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/internal/reference"
	"github.com/scoria/scoria/internal/testkit/gputest"
	"github.com/scoria/scoria/ops/array"
)

var nan, inf, minusZero = float32(math.NaN()), float32(math.Inf(1)), float32(math.Copysign(0, -1))

// summarise returns the sum, the minimum, the maximum and the range.
func summarise(t *testing.T, dev *engine.Device, values []float32) []float32 {
	t.Helper()
	src, dst := gputest.Input(t, dev, values), gputest.Output[float32](t, dev, 5)
	gputest.Run(t, dev, func(r *engine.Recorder) {
		array.Sum(r, dst.Slice(0, 1), src)
		array.Min(r, dst.Slice(1, 2), src)
		array.Max(r, dst.Slice(2, 3), src)
		array.Range(r, dst.Slice(3, 5), src)
	})
	return gputest.Read(t, dst)
}

func checkSummary(t *testing.T, dev *engine.Device, values []float32) {
	t.Helper()
	got := summarise(t, dev, values)
	least, greatest := reference.Extremes(values, false)
	low, high := reference.Extremes(values, true)
	for i, want := range reference.Narrow([]float64{least, greatest, low, high}) {
		if math.Float32bits(got[1+i]) != math.Float32bits(want) {
			t.Errorf("%d values: extreme %d is %v, want %v", len(values), i, got[1+i], want)
		}
	}
	sum, want := float64(got[0]), reference.Sum(values)
	near := !math.IsInf(want, 0) && math.Abs(sum-want) <= 0x1p-23*math.Abs(want)
	if !near && sum != want && (!math.IsNaN(sum) || !math.IsNaN(want)) {
		t.Errorf("%d values: the sum is %v, want %v", len(values), sum, want)
	}
}

// cancelling returns numbers about 0, whose sum is far less than that of their sizes.
func cancelling(n int) []float32 {
	values := reference.Uniform(uint64(n), n)
	for i := range values {
		values[i] = 1000 * (values[i] - 0.5)
	}
	return values
}

func TestReductionsOfFloats(t *testing.T) {
	gputest.Each(t, func(t *testing.T, dev *engine.Device) {
		for _, n := range []int{0, 1, 129, 1041, 4096, 4097, 600_001} {
			checkSummary(t, dev, cancelling(n))
		}
		checkSummary(t, dev, slices.Repeat([]float32{0.1}, 50_000))
		for _, special := range [][]float32{{nan}, {-nan}, {inf}, {-inf}, {inf, -inf}, {0, minusZero}} {
			checkSummary(t, dev, special)
			checkSummary(t, dev, slices.Concat(cancelling(5000), special, cancelling(4000)))
		}
		checkSummary(t, dev, append(slices.Repeat([]float32{nan}, 9000), -3)) // whole tiles with no number
		if sum := summarise(t, dev, slices.Repeat([]float32{-3e38}, 5000))[0]; sum != -inf {
			t.Errorf("an overflow gives %v", sum)
		}
	})
}

// On current lavapipe these sizes reach the kernel with vector loads.
func TestReductionsOfLongArrays(t *testing.T) {
	gputest.EachDriver(t, engine.Options{Limits: engine.Limits{BindingBytes: 600_000}}, func(t *testing.T, dev *engine.Device) {
		const n = 1<<18 + 77
		for _, at := range []int{70_005, n - 1} { // in a whole tile, and after the last
			for _, special := range []float32{-7000, inf, nan} {
				values := cancelling(n)
				values[at] = special
				checkSummary(t, dev, values)
			}
		}
		checkIntegers[int32](t, dev, n, math.MinInt32, math.MaxInt32)
	})
}

func checkIntegers[T int32 | uint32](t *testing.T, dev *engine.Device, longest int, least, greatest T) {
	t.Helper()
	for _, n := range []int{0, 3, longest} {
		values, want := make([]T, n), []T{0, greatest, least}
		for i, word := range randomWords(n, math.MaxUint32) {
			values[i] = T(word)
			want = []T{want[0] + T(word), min(want[1], T(word)), max(want[2], T(word))}
		}
		src, dst := gputest.Input(t, dev, values), gputest.Output[T](t, dev, 3)
		gputest.Run(t, dev, func(r *engine.Recorder) {
			array.Sum(r, dst.Slice(0, 1), src)
			array.Min(r, dst.Slice(1, 2), src)
			array.Max(r, dst.Slice(2, 3), src)
		})
		wantElements(t, dst, want)
	}
}

func TestReductionsOfIntegers(t *testing.T) {
	gputest.Each(t, func(t *testing.T, dev *engine.Device) {
		checkIntegers[int32](t, dev, 9001, math.MinInt32, math.MaxInt32)
		checkIntegers[uint32](t, dev, 9001, 0, math.MaxUint32)
	})
}

func checkHistogram(t *testing.T, dev *engine.Device, values []float32, bins int, low, high float32) {
	t.Helper()
	src, dst := gputest.Input(t, dev, values), gputest.Output[uint32](t, dev, bins)
	program := gputest.Run(t, dev, func(r *engine.Recorder) {
		array.Histogram(r, dst, src, array.Bins{Count: bins, Low: low, High: high})
	})
	gputest.Check(t, program.Run(t.Context())) // which must start from zero again
	wantElements(t, dst, reference.Histogram(values, bins, float64(low), float64(high)))
}

// integers returns some from -20 to 1003, many of which lie on edges.
func integers(n int) []float32 {
	values := make([]float32, n)
	for i, word := range randomWords(n, 1023) {
		values[i] = float32(word) - 20
	}
	return values
}

func TestHistogram(t *testing.T) {
	values := append(integers(70_001), nan, inf, -inf, minusZero)
	gputest.Each(t, func(t *testing.T, dev *engine.Device) {
		for _, bins := range []int{1, 49, 980, 4096, 9800} {
			checkHistogram(t, dev, values, bins, 0, 980)
		}
		checkHistogram(t, dev, nil, 7, 0, 1)
		checkHistogram(t, dev, []float32{-3e38, -1e38, 1e38, 2e38, 3e38}, 4, -3e38, 3e38)
		checkHistogram(t, dev, []float32{0, 1e-30, 2.5e-30, 1, 3e38}, 4, 0, 3e-30)
	})
}

func TestHistogramWithARangeFromTheDevice(t *testing.T) {
	gputest.Each(t, func(t *testing.T, dev *engine.Device) {
		src, dst := gputest.Output[float32](t, dev, 2, 3), gputest.Output[uint32](t, dev, 3)
		program := gputest.Run(t, dev, func(r *engine.Recorder) {
			array.Histogram(r, dst, src, array.Bins{Count: 3, Range: array.Range(r, nil, src)})
		})
		wantElements(t, dst, []uint32{0, 0, 0}) // all NaN
		for values, want := range map[[6]float32][]uint32{
			{-3, inf, -1, 0, 3, 2}: {1, 2, 2},
			{5, 5, 5, nan, 5, 5}:   {5, 0, 0},
		} {
			gputest.Check(t, src.Write(t.Context(), values[:]))
			gputest.Check(t, program.Run(t.Context()))
			wantElements(t, dst, want)
		}
	})
}

func TestReductionsPastOneBinding(t *testing.T) {
	gputest.EachWith(t, func(o *engine.Options) { o.Limits.BindingBytes = 20_000 }, func(t *testing.T, dev *engine.Device) {
		checkSummary(t, dev, cancelling(23_456))
		checkHistogram(t, dev, integers(23_456), 49, 0, 980)
	})
}

func TestQuantiles(t *testing.T) {
	gputest.Each(t, func(t *testing.T, dev *engine.Device) {
		bins, dst := array.Bins{Count: 5, Low: 10, High: 20}, gputest.Output[float32](t, dev, 5)
		counts := gputest.Input(t, dev, []uint32{0, 4, 0, 12, 0})
		program := gputest.Run(t, dev, func(r *engine.Recorder) { array.Quantiles(r, dst, counts, bins, 0, 0.125, 0.25, 0.625, 1) })
		if got, want := gputest.Read(t, dst), []float64{12, 13, 14, 17, 18}; reference.RelativeL2(got, want) > 1e-6 {
			t.Errorf("got %v, want %v", got, want)
		}
		gputest.Check(t, counts.Write(t.Context(), make([]uint32, 5)))
		gputest.Check(t, program.Run(t.Context()))
		if got := gputest.Read(t, dst); !math.IsNaN(float64(got[0])) || !math.IsNaN(float64(got[4])) {
			t.Errorf("an empty histogram gives %v", got)
		}

		values, fractions := cancelling(20_000), []float32{0, 0.01, 0.5, 0.99, 1}
		gputest.Run(t, dev, func(r *engine.Recorder) {
			src := engine.Constant(r, values)
			bins := array.Bins{Count: 2000, Range: array.Range(r, nil, src)}
			array.Quantiles(r, dst, array.Histogram(r, nil, src, bins), bins, fractions...)
		})
		for i, got := range gputest.Read(t, dst) {
			if want := reference.Quantile(values, float64(fractions[i])); !(math.Abs(float64(got)-want) <= 0.5) {
				t.Errorf("quantile %v is %v, want %v to a bin's width", fractions[i], got, want)
			}
		}
	})
}

func TestWindowBy(t *testing.T) {
	gputest.Each(t, func(t *testing.T, dev *engine.Device) {
		src := gputest.Input(t, dev, []float32{-inf, -1, 0, 2, 10, 2.4e38, nan})
		grey, texels := gputest.Output[uint8](t, dev, 7), gputest.Output[uint32](t, dev, 7)
		var window engine.Param[[2]float32]
		program := gputest.Run(t, dev, func(r *engine.Recorder) {
			array.WindowBy(r, grey, src, engine.Varying[float32](r, &window))
			array.WindowBy(r, texels, src, engine.Varying[float32](r, &window))
		})
		for bounds, want := range map[[2]float32][]uint8{
			{0, 10}:       {0, 0, 0, 51, 255, 255, 0},
			{10, 0}:       {255, 255, 255, 204, 0, 0, 0},
			{-2e38, 3e38}: {0, 102, 102, 102, 102, 224, 0},
			{2, 2}:        make([]uint8, 7),
			{inf, -inf}:   make([]uint8, 7),
			{nan, nan}:    make([]uint8, 7),
		} {
			window.Set(bounds)
			gputest.Check(t, program.Run(t.Context()))
			wantElements(t, grey, want)
			if texel := gputest.Read(t, texels)[3]; texel != 0xff000000|0x010101*uint32(want[3]) {
				t.Errorf("window %v: texel %#x", bounds, texel)
			}
		}
	})
}

func TestReductionsRefuseBadArguments(t *testing.T) {
	dev := gputest.Open(t, engine.Options{})
	src, counts := gputest.Output[float32](t, dev, 4), gputest.Output[uint32](t, dev, 4)
	histogram := func(bins array.Bins) func(*engine.Recorder) {
		return func(r *engine.Recorder) { array.Histogram(r, nil, src, bins) }
	}
	for want, build := range map[string]func(*engine.Recorder){
		"array.Sum: src: the tensor is nil":       func(r *engine.Recorder) { array.Sum[float32](r, nil, nil) },
		"array.Histogram: src: the tensor is nil": func(r *engine.Recorder) { array.Histogram(r, nil, nil, array.Bins{}) },
		"array.Max: dst overlaps":                 func(r *engine.Recorder) { array.Max(r, src.Slice(0, 1), src) },
		"dst has shape [4], want [2]":             func(r *engine.Recorder) { array.Range(r, src, src) },
		"bounds has shape [4], want [2]":          func(r *engine.Recorder) { array.WindowBy[uint8](r, nil, src, src) },
		"the fraction 99":                         func(r *engine.Recorder) { array.Quantiles(r, nil, counts, array.Bins{Count: 4, High: 1}, 99) },
		"counts has shape [4], want [5]":          func(r *engine.Recorder) { array.Quantiles(r, nil, counts, array.Bins{Count: 5, High: 1}) },
		"-1 bins, want 1 to 1048576":              histogram(array.Bins{Count: -1, High: 1}),
		"from 0 to 0":                             histogram(array.Bins{Count: 4}),
		"from 0 to +Inf":                          histogram(array.Bins{Count: 4, High: inf}),
		"give only one":                           histogram(array.Bins{Count: 4, High: 1, Range: src.Slice(0, 2)}),
		"Range has shape [4]":                     histogram(array.Bins{Count: 4, Range: src}),
	} {
		gputest.WantRecordError(t, dev, build, want)
	}
}
