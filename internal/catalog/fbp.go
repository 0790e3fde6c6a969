package catalog

import (
	"context"
	"fmt"
	"slices"

	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/internal/reference"
	"github.com/scoria/scoria/ops/tomo"
	"github.com/scoria/scoria/pipeline"
)

type filterOptions struct {
	Filter  tomo.Window  `json:"filter"`
	Padding tomo.Padding `json:"padding"`
}

type backprojectOptions struct {
	Grid   tomo.Grid   `json:"grid"`
	Method tomo.Method `json:"method"`
	Circle bool        `json:"circle"`
}

func init() {
	rows := Argument{Name: "rows", Dimensions: "..., A, N"}
	sinograms := Argument{Name: "sinograms", Dimensions: "..., A, N"}
	table := func(name, length string, optional bool) Argument {
		return Argument{Name: name, Dimensions: length, Types: []Type{Float64}, Table: true, Optional: optional}
	}
	register(Op{
		Name: "fbp_filter", Public: true,
		Outputs: []Argument{rows},
		Inputs:  []Argument{sinograms, table("response", "L/2 + 1", true)},
		Options: filterOptions{},
		record: func(r *recording) {
			opts := optionsOf[filterOptions](r.Call)
			tomo.Filter(r.Recorder, r.float("rows"), r.float("sinograms"), tomo.FilterOptions{
				Window: opts.Filter, Padding: opts.Padding, Response: Elements[float64](r.Arrays["response"]),
			})
		},
		compare: func(c Call) float64 {
			opts, bins := optionsOf[filterOptions](c), c.Arrays["rows"].fromEnd(1)
			want := reference.RampFilter(c.floats("sinograms"), bins, string(opts.Filter), opts.Padding == tomo.EdgePadding)
			return reference.RelativeL2(c.floats("rows"), want)
		},
		checks: []Check{checkOf("tomo filter", 1e-5, func() []Call {
			arrays := Arrays{"rows": zeros[float32](37, 203), "sinograms": uniform(1, 37, 203)}
			return []Call{{"fbp_filter", arrays, filterOptions{tomo.Hann, tomo.EdgePadding}}}
		})},
	}, Op{
		Name: "fbp_backproject", Public: true,
		Outputs: []Argument{{Name: "slices", Dimensions: "..., H, W"}},
		Inputs:  []Argument{rows, table("angles", "A", false), table("axis", "1 or A", true)},
		Options: backprojectOptions{},
		record: func(r *recording) {
			opts := optionsOf[backprojectOptions](r.Call)
			tomo.Backproject(r.Recorder, r.float("slices"), r.float("rows"), geometryOf(r.Call),
				tomo.BackprojectOptions{Method: opts.Method, Circle: opts.Circle})
		},
		compare: compareBackprojection,
		checks: []Check{
			backprojectCheck("tomo backproject", 5, tomo.Direct),
			backprojectCheck("tomo fourier", 1, tomo.Fourier),
		},
		workloads: func(scale int) []Workload {
			return []Workload{
				fbpWorkload("fbp-slice", 1, 1024, tomo.Direct),
				fbpWorkload("fbp-volume", 16*scale, 512, tomo.Direct),
				extra(fbpWorkload("fbp-large", 2*scale, 2048, tomo.Direct)),
				extra(fbpWorkload("fbp-large-fourier", 2*scale, 2048, tomo.Fourier)),
				extra(fbpWorkload("fbp-slice-fourier", 1, 1024, tomo.Fourier)),
				extra(fbpWorkload("fbp-volume-fourier", 16*scale, 512, tomo.Fourier)),
				extra(fbpWorkload("fbp-stack-fourier", 8*scale, 1024, tomo.Fourier)),
			}
		},
	})
}

func geometryOf(c Call) tomo.Geometry {
	return tomo.Geometry{
		Bins:   c.Arrays["rows"].fromEnd(1),
		Angles: Elements[float64](c.Arrays["angles"]),
		Axis:   Elements[float64](c.Arrays["axis"]),
		Height: c.Arrays["slices"].fromEnd(2),
		Width:  c.Arrays["slices"].fromEnd(1),
		Grid:   optionsOf[backprojectOptions](c).Grid,
	}
}

func compareBackprojection(c Call) (worst float64) {
	g, rows := geometryOf(c), reference.Widen(c.floats("rows"))
	scan := reference.CentredScan(g.Bins, g.Angles, g.Axis[0], g.Height, g.Width)
	for slice := range slices.Chunk(c.floats("slices"), g.Height*g.Width) {
		count := len(g.Angles) * g.Bins
		worst = max(worst, sliceError(slice, rows[:count], scan, optionsOf[backprojectOptions](c).Method))
		rows = rows[count:]
	}
	return worst
}

func sliceError(got []float32, rows []float64, scan reference.Scan, method tomo.Method) float64 {
	if method == tomo.Fourier {
		return reference.RelativeL2(got, scan.BackprojectBandLimited(rows))
	}
	want, ties := scan.Backproject(rows)
	return reference.SliceError(got, want, ties)
}

func backprojectTolerance(method tomo.Method) float64 {
	if method == tomo.Fourier {
		return 3e-3
	}
	return 1e-5
}

func backprojectCheck(name string, count int, method tomo.Method) Check {
	return checkOf(name, backprojectTolerance(method), func() []Call {
		const angles, bins = 141, 83
		return []Call{{"fbp_backproject", Arrays{
			"slices": zeros[float32](count, 70, 91),
			"rows":   uniform(1, count, angles, bins),
			"angles": ArrayOf(tomo.HalfTurn(angles), angles),
			"axis":   ArrayOf([]float64{39.3}, 1),
		}, backprojectOptions{Method: method}}}
	})
}

// fbpWorkload streams sinograms of side angles and side bins through both ops. Its unit is 10⁹ updates of a pixel by
// an angle each second, which for the Fourier method is the rate that the direct one would need to keep up.
func fbpWorkload(name string, count, side int, method tomo.Method) Workload {
	area := side * side
	filtering := float64(side) * fftOperations(2*side) // a real transform each way costs one complex one
	summing := 4 * float64(area*side)                  // a step along the detector, an interpolation and a sum
	if method == tomo.Fourier {
		summing = fftOperations(area) / 2 // one real transform of the slice
	}
	return Workload{
		Name: name, About: fmt.Sprintf("%d sinograms of %d angles and %[2]d bins", count, side),
		Amount: float64(count*area*side) / 1e9, Unit: "GUPS",
		Bytes: float64(8 * count * area), Operations: float64(count) * (filtering + summing),
		Tolerance: backprojectTolerance(method),
		Prepare: func(_ context.Context, dev *engine.Device) (Case, error) {
			angles := tomo.HalfTurn(side)
			fbp, err := pipeline.NewFBP(dev, tomo.Geometry{Bins: side, Angles: angles}, pipeline.FBPOptions{Method: method})
			sinograms, volume := reference.Uniform(1, count*area), make([]float32, count*area)
			return Case{
				Run: func(ctx context.Context) error { return fbp.Run(ctx, volume, sinograms) },
				RelativeError: func() (worst float64) {
					const band = 4 // rows of up to 16 slices, lower in each
					for s := 0; s < count; s += 1 + count/17 {
						top := (2*s + 1) * (side - band) / (2 * count)
						scan := reference.CentredScan(side, angles, float64(side-1)/2, side, side)
						scan.Height, scan.AxisY = band, scan.AxisY-float64(top)
						rows := reference.RampFilter(sinograms[s*area:][:area], side, "ram-lak", false)
						worst = max(worst, sliceError(volume[s*area+top*side:][:band*side], rows, scan, method))
					}
					return worst
				},
			}, err
		},
	}
}
