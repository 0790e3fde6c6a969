package catalog

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/scoria/scoria/internal/reference"
	"github.com/scoria/scoria/ops/array"
	"github.com/scoria/scoria/ops/tomo"
)

// These ops are steps of other ops and of a reconstruction. They are here for their checks.
func init() {
	const keyBits, beam = 15, 2
	register(step("transpose", Op{
		record: func(r *recording) { array.Transpose(r.Recorder, r.float("dst"), r.float("src")) },
		compare: func(c Call) float64 {
			shape := c.Arrays["src"].Shape
			return shareUnequal(c.floats("dst"), reference.SwapLastAxes(c.floats("src"), shape[0], shape[1]))
		},
		checks: []Check{checkOf("array transpose", 0, func() []Call {
			return stepCall("transpose", zeros[float32](131, 75), uniform(1, 75, 131))
		})},
	}), step("argsort", Op{
		record: func(r *recording) {
			keys, order := tensor[uint32](r, "src"), tensor[uint32](r, "dst")
			array.Sort(r.Recorder, nil, order, keys, nil, array.SortOptions{KeyBits: keyBits})
		},
		compare: compareArgsort,
		// Every pass of a sort rests on a scan.
		checks: []Check{checkOf("array scan and sort", 0, func() []Call {
			keys, random := make([]uint32, 100_003), rand.New(rand.NewPCG(1, 0))
			for i := range keys {
				keys[i] = random.Uint32N(1 << keyBits)
			}
			return stepCall("argsort", zeros[uint32](len(keys)), ArrayOf(keys, len(keys)))
		})},
	}, Uint32), step("correct", Op{
		record: func(r *recording) {
			tomo.Correct(r.Recorder, r.float("dst"), r.float("src"), tomo.CorrectOptions{OpenBeam: beam})
		},
		compare: func(c Call) float64 {
			dark := make([]float32, c.Arrays["src"].fromEnd(1))
			want, _ := reference.LineIntegrals(c.floats("src"), dark, func(_, _ int) float64 { return beam })
			return reference.RelativeL2(c.floats("dst"), want)
		},
		checks: []Check{checkOf("tomo correct", 1e-5, func() []Call {
			counts := reference.Uniform(1, 37*203)
			counts[5], counts[300] = 0, float32(math.NaN())
			return stepCall("correct", zeros[float32](37, 203), ArrayOf(counts, 37, 203))
		})},
	}), step("divide_by_monitor", Op{
		record: func(r *recording) {
			src := r.float("src")
			tomo.DivideByMonitor(r.Recorder, r.float("dst"), src, nil, fallingBeam(src.Shape()[0]))
		},
		compare: func(c Call) float64 {
			shape, want := c.Arrays["src"].Shape, []float64(nil)
			monitor := fallingBeam(shape[0])
			for i, count := range c.floats("src") {
				want = append(want, float64(count)/monitor[i/shape[1]])
			}
			return reference.RelativeL2(c.floats("dst"), want)
		},
		checks: []Check{checkOf("tomo monitor", 1e-6, func() []Call {
			return stepCall("divide_by_monitor", zeros[float32](37, 203), uniform(1, 37, 203))
		})},
	}))
}

func fallingBeam(frames int) (monitor []float64) {
	for frame := range frames {
		monitor = append(monitor, math.Exp(-float64(frame)/float64(frames)))
	}
	return monitor
}

// step completes the entry of an op from src to dst.
func step(name string, op Op, types ...Type) Op {
	op.Name = name
	op.Outputs = []Argument{{Name: "dst", Dimensions: "...", Types: types}}
	op.Inputs = []Argument{{Name: "src", Dimensions: "...", Types: types}}
	return op
}

func stepCall(op string, dst, src *Array) []Call {
	return []Call{{Op: op, Arrays: Arrays{"dst": dst, "src": src}}}
}

func compareArgsort(c Call) float64 {
	keys := Elements[uint32](c.Arrays["src"])
	want := make([]uint32, len(keys))
	for i := range want {
		want[i] = uint32(i)
	}
	slices.SortStableFunc(want, func(a, b uint32) int { return cmp.Compare(keys[a], keys[b]) })
	return shareUnequal(Elements[uint32](c.Arrays["dst"]), want)
}
