package catalog

import (
	"math"

	"github.com/scoria/scoria/internal/reference"
	"github.com/scoria/scoria/ops/array"
)

// The reductions of ops/array are here for their checks.
func init() {
	const count, bins, greatest = 300_007, 250, 1000
	register(step("sum", Op{
		record: func(r *recording) { array.Sum(r.Recorder, r.float("dst"), r.float("src")) },
		compare: func(c Call) float64 {
			return reference.RelativeL2(c.floats("dst"), []float64{reference.Sum(c.floats("src"))})
		},
		// The terms cancel, so a compiler that drops the compensation fails this.
		checks: []Check{checkOf("array sum", 2e-7, func() []Call {
			terms := reference.Uniform(1, count)
			for i := range terms {
				terms[i] = greatest * (terms[i] + float32(1-2*(2*i/count)) - 0.5)
			}
			return stepCall("sum", zeros[float32](1), ArrayOf(terms, count))
		})},
	}), step("extremes", Op{
		record: func(r *recording) {
			dst, src := r.float("dst"), r.float("src")
			array.Min(r.Recorder, dst.Slice(0, 1), src)
			array.Max(r.Recorder, dst.Slice(1, 2), src)
			array.Range(r.Recorder, dst.Slice(2, 4), src)
		},
		compare: func(c Call) float64 {
			least, most := reference.Extremes(c.floats("src"), false)
			low, high := reference.Extremes(c.floats("src"), true)
			return shareUnequal(reference.Widen(c.floats("dst")), []float64{least, most, low, high})
		},
		checks: []Check{checkOf("array minimum and maximum", 0, func() []Call {
			return stepCall("extremes", zeros[float32](4), flawedIntegers(count, greatest))
		})},
	}), Op{
		Name:    "histogram",
		Outputs: []Argument{{Name: "dst", Dimensions: "N", Types: []Type{Uint32}}},
		Inputs:  []Argument{{Name: "src", Dimensions: "..."}},
		record: func(r *recording) {
			dst, src := tensor[uint32](r, "dst"), r.float("src")
			array.Histogram(r.Recorder, dst, src, array.Bins{Count: dst.Len(), Range: array.Range(r.Recorder, nil, src)})
		},
		compare: func(c Call) float64 {
			got := Elements[uint32](c.Arrays["dst"])
			low, high := reference.Extremes(c.floats("src"), true)
			return shareUnequal(got, reference.Histogram(c.floats("src"), len(got), low, high))
		},
		checks: []Check{checkOf("array histogram", 0, func() []Call {
			return stepCall("histogram", zeros[uint32](bins), flawedIntegers(count, greatest))
		})},
	})
}

// flawedIntegers returns floats with whole values from 1 to greatest, among which are a NaN and an infinity.
func flawedIntegers(count int, greatest float64) *Array {
	values := reference.Uniform(1, count)
	for i, value := range values {
		values[i] = float32(1 + math.Floor(greatest*float64(value)))
	}
	values[5], values[count/2] = float32(math.NaN()), float32(math.Inf(1))
	return ArrayOf(values, count)
}
