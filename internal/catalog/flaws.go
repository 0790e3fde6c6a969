package catalog

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/internal/reference"
	"github.com/scoria/scoria/ops/tomo"
)

// A mend is an op that corrects one flaw of a scan, in a stack of (rows, frames, bins).
type mend struct {
	op, workload string
	tolerance    float64
	frames       int     // of the workload
	perSample    float64 // operations
	// arrays makes the op's destination and source.
	arrays func(rows, frames, bins int) (dst, src *Array)
	record func(r *engine.Recorder, dst, src *engine.Tensor[float32])
	// want returns one row of the destination.
	want func(src []float32, frames, bins, row int) []float64
}

// The axis of these mends is 40.3 bins from the detector's first, and leans by tiltDegrees.
const offsetAxis, tiltDegrees = 40.3, 0.2

func init() {
	for _, m := range []mend{fieldsMend, lostMend, overlapMend, uprightMend} {
		register(m.entry())
	}
}

var fieldsMend = mend{
	op: "mean_fields", workload: "scan-flats", tolerance: 1e-6, frames: 40, perSample: 3,
	arrays: func(rows, frames, bins int) (dst, src *Array) {
		src = uniform(1, rows, frames, bins)
		flats := Elements[float32](src)
		for i := 0; i < len(flats); i += 1009 {
			flats[i] = 100
		}
		return zeros[float32](rows, 1, bins), src
	},
	record: func(r *engine.Recorder, dst, src *engine.Tensor[float32]) {
		tomo.MeanFields(r, dst, src, tomo.FieldOptions{})
	},
	want: func(src []float32, frames, bins, row int) []float64 {
		members := make([]int, frames)
		for i := range members {
			members[i] = row*frames + i
		}
		mean, _ := reference.RobustMean(src, bins, members, 0)
		return mean
	},
}

var lostMend = mend{
	op: "leave_out_lost", workload: "scan-lost", tolerance: 1e-5, frames: 1800, perSample: 1,
	arrays: func(rows, frames, bins int) (dst, src *Array) {
		src = uniform(1, rows, frames, bins)
		counts := Elements[float32](src)
		for i := range counts {
			if i/bins%frames%50 > 1 { // the rest had no beam
				counts[i] += 1000
			}
		}
		return zeros[float32](rows, frames, bins), src
	},
	record: func(r *engine.Recorder, dst, src *engine.Tensor[float32]) {
		angles, lost := tomo.HalfTurn(src.Shape()[1]), engine.Scratch[uint32](r, src.Shape()[:2]...)
		tomo.PatchLost(r, dst, src, angles, tomo.LostOptions{Lost: lost})
		tomo.WeighLit(r, dst, dst, angles, lost)
	},
	want: func(src []float32, frames, bins, row int) []float64 {
		sinogram := src[row*frames*bins:][:frames*bins]
		weights, weighed := reference.LitWeights(reference.LostRows(sinogram, make([]float32, bins))), reference.Widen(sinogram)
		for i := range weighed {
			weighed[i] *= weights[i/bins]
		}
		return weighed
	},
}

func offsetGeometry(frames, bins int) tomo.Geometry {
	return tomo.Geometry{Bins: bins, Angles: tomo.HalfTurn(frames), Axis: []float64{offsetAxis}}
}

var overlapMend = mend{
	op: "weigh_overlap", workload: "scan-overlap", tolerance: 1e-6, frames: 1800, perSample: 1,
	arrays: func(rows, frames, bins int) (dst, src *Array) {
		return zeros[float32](rows, frames, offsetGeometry(frames, bins).Widened().Bins), uniform(1, rows, frames, bins)
	},
	record: func(r *engine.Recorder, dst, src *engine.Tensor[float32]) {
		tomo.WeighOverlap(r, dst, src, offsetGeometry(src.Shape()[1], src.Shape()[2]), tomo.OverlapOptions{})
	},
	want: func(src []float32, frames, bins, row int) []float64 {
		return reference.Overlap(src[row*frames*bins:][:frames*bins], bins, offsetAxis)
	},
}

var uprightMend = mend{
	op: "upright", workload: "scan-tilt", tolerance: 1e-5, frames: 1800, perSample: 6,
	arrays: func(rows, frames, bins int) (dst, src *Array) {
		return zeros[float32](rows, frames, bins), uniform(1, rows, frames, bins)
	},
	record: func(r *engine.Recorder, dst, src *engine.Tensor[float32]) {
		rows, bins := src.Shape()[0], src.Shape()[2]
		tilt := tomo.Tilt{Degrees: tiltDegrees, Axis: float64(bins) / 2, Rows: rows, Bins: bins}
		tomo.Upright(r, dst, src, tilt, tomo.UprightOptions{})
	},
	want: func(src []float32, frames, bins, row int) []float64 {
		return reference.Upright(src, frames, bins, row, float64(bins)/2, tiltDegrees)
	},
}

func (m mend) entry() Op {
	return step(m.op, Op{
		record: func(r *recording) { m.record(r.Recorder, r.float("dst"), r.float("src")) },
		compare: func(c Call) (worst float64) {
			shape := c.Arrays["src"].Shape
			got := slices.Collect(slices.Chunk(c.floats("dst"), len(c.floats("dst"))/shape[0]))
			for _, row := range []int{0, shape[0] / 2} {
				worst = math.Max(worst, reference.RelativeL2(got[row], m.want(c.floats("src"), shape[1], shape[2], row)))
			}
			return worst
		},
		checks: []Check{checkOf("tomo "+m.op, m.tolerance, func() []Call { return m.call(3, 73, 203) })},
		workloads: func(scale int) []Workload {
			const bins = 2048
			rows := 8 * scale
			samples := float64(rows * m.frames * bins)
			return []Workload{{
				Name: m.workload, About: fmt.Sprintf("%d rows of %d frames and %d bins", rows, m.frames, bins), Extra: true,
				Amount: samples / 1e9, Unit: "Gsamples/s", Bytes: 4 * samples, Operations: m.perSample * samples,
				Tolerance: m.tolerance,
				Prepare: func(_ context.Context, dev *engine.Device) (Case, error) {
					return caseOf(dev, m.call(rows, m.frames, bins)...)
				},
			}}
		},
	})
}

func (m mend) call(rows, frames, bins int) []Call {
	dst, src := m.arrays(rows, frames, bins)
	return stepCall(m.op, dst, src)
}
