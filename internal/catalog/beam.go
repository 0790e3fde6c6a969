package catalog

import (
	"context"
	"fmt"
	"math"

	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/internal/reference"
	"github.com/scoria/scoria/ops/tomo"
)

type feldkampOptions struct {
	SourceDistance float64      `json:"source_distance"`
	Cone           bool         `json:"cone"`
	CentreRow      *float64     `json:"centre_row"`
	FirstSlice     int          `json:"first_slice"`
	Filter         tomo.Window  `json:"filter"`
	Padding        tomo.Padding `json:"padding"`
	Circle         bool         `json:"circle"`
}

// A coordinate in float32 is good to 10⁻⁷ of the detector's width, which noise turns into an error of that many bins.
const feldkampTolerance, wideFeldkampTolerance = 2e-5, 1e-4

func init() {
	register(Op{
		Name: "feldkamp", Public: true,
		Outputs: []Argument{{Name: "slices", Dimensions: "..., H, W"}},
		Inputs: []Argument{
			{Name: "sinograms", Dimensions: "..., A, N"},
			{Name: "angles", Dimensions: "A", Types: []Type{Float64}, Table: true},
			{Name: "axis", Dimensions: "1", Types: []Type{Float64}, Table: true, Optional: true},
		},
		Options: feldkampOptions{},
		record: func(r *recording) {
			opts := optionsOf[feldkampOptions](r.Call)
			g, err := feldkampGeometry(r.Call)
			if r.Fail(err); err != nil {
				return
			}
			rows := tomo.WeighBeam(r.Recorder, nil, r.float("sinograms"), g, tomo.BeamOptions{})
			backproject := tomo.BackprojectOptions{Circle: opts.Circle, Radius: float64(g.Bins) / 2}
			if r.Err() == nil && overlaps(g) {
				rows, g = tomo.WeighOverlap(r.Recorder, nil, rows, g, tomo.OverlapOptions{}), g.Widened()
			}
			tomo.Filter(r.Recorder, rows, rows, tomo.FilterOptions{Window: opts.Filter, Padding: opts.Padding})
			tomo.Backproject(r.Recorder, r.float("slices"), rows, g, backproject)
		},
		compare: compareFeldkamp,
		checks: []Check{
			checkOf("tomo fan beam", feldkampTolerance, func() []Call {
				return []Call{feldkampCall(3, 71, 53, 230, feldkampOptions{SourceDistance: 120})}
			}),
			checkOf("tomo cone beam", feldkampTolerance, func() []Call {
				return []Call{feldkampCall(13, 37, 53, 360, feldkampOptions{SourceDistance: 120, Cone: true, CentreRow: new(-4.3)})}
			}),
			checkOf("tomo wide fan beam", wideFeldkampTolerance, func() []Call {
				return []Call{feldkampCall(1, 7, 701, 360, feldkampOptions{SourceDistance: 1500})}
			}),
		},
		workloads: func(scale int) []Workload {
			// The source is level with the first slice, or so far from it that the rays slope by 12° to 14°.
			return []Workload{
				feldkampWorkload("cone-volume", 64*scale, 128, 512, feldkampOptions{Cone: true, CentreRow: new(0.0)}),
				extra(feldkampWorkload("cone-steep", 64*scale, 128, 512, feldkampOptions{Cone: true, CentreRow: new(-220.0)})),
				extra(feldkampWorkload("fan-volume", 16*scale, 512, 512, feldkampOptions{})),
				extra(feldkampWorkload("fan-slice", 1, 1024, 1024, feldkampOptions{})),
			}
		},
	})
}

func feldkampGeometry(c Call) (tomo.Geometry, error) {
	o := optionsOf[feldkampOptions](c)
	if o.SourceDistance == 0 {
		return tomo.Geometry{}, fmt.Errorf("source_distance is %v, want the voxels from the source to the axis", o.SourceDistance)
	}
	return projectionOptions{SourceDistance: o.SourceDistance, Cone: o.Cone, CentreRow: o.CentreRow, FirstSlice: o.FirstSlice}.geometry(c)
}

// overlaps reports whether a full turn's axis is on the detector, and well off its middle.
func overlaps(g tomo.Geometry) bool {
	if _, arc := g.Arc(); arc < 2*math.Pi || len(g.Axis) == 0 {
		return false
	}
	middle := float64(g.Bins-1) / 2
	offset := math.Abs(g.Axis[0] - middle)
	return offset > max(float64(g.Bins)/32, 1) && offset <= middle
}

// compareFeldkamp looks at a band of rows in up to 16 slices, lower in each.
func compareFeldkamp(c Call) float64 {
	const band = 8
	g, _ := feldkampGeometry(c) // the call has run
	scan := reference.BeamScan{
		Scan:           reference.CentredScan(g.Bins, g.Angles, g.Axis[0], g.Height, g.Width),
		SourceDistance: g.Beam.SourceDistance, Rows: g.Beam.Rows, CentreRow: g.Beam.CentreRow,
	}
	rows, count := scan.Filtered(c.floats("sinograms"), "ram-lak", false), c.Arrays["slices"].Shape[0]
	var got []float32
	var want []float64
	for s := 0; s < count; s += 1 + count/17 {
		top, part := (2*s+1)*(g.Height-band)/(2*count), scan
		part.Height, part.AxisY = band, scan.AxisY-float64(top)
		got = append(got, c.floats("slices")[(s*g.Height+top)*g.Width:][:band*g.Width]...)
		want = append(want, part.Backproject(rows, s)...)
	}
	return reference.RelativeL2(got, want)
}

// feldkampCall makes a slice for each of count rows, from angles in even steps over some degrees.
func feldkampCall(count, angles, bins int, degrees float64, opts feldkampOptions) Call {
	radians := make([]float64, angles)
	for i := range radians {
		radians[i] = float64(i) * degrees / float64(angles) * math.Pi / 180
	}
	return Call{"feldkamp", Arrays{
		"slices":    zeros[float32](count, bins, bins),
		"sinograms": uniform(1, count, angles, bins),
		"angles":    ArrayOf(radians, angles),
		"axis":      ArrayOf([]float64{0.49 * float64(bins)}, 1),
	}, opts}
}

// feldkampWorkload has the unit of fbpWorkload, and a fan of 28°.
func feldkampWorkload(name string, count, angles, side int, opts feldkampOptions) Workload {
	area, perUpdate := side*side, 4.0
	if opts.SourceDistance = 2 * float64(side); opts.Cone {
		perUpdate = 12 // a step down the detector, three interpolations and a sum
	}
	return Workload{
		Name: name, About: fmt.Sprintf("%d rows of %d angles and %d bins", count, angles, side),
		Amount: float64(count*area*angles) / 1e9, Unit: "GUPS",
		Bytes:      float64(4 * count * (area + angles*side)),
		Operations: float64(count*angles) * (fftOperations(2*side) + perUpdate*float64(area)),
		Tolerance:  wideFeldkampTolerance,
		Prepare: func(_ context.Context, dev *engine.Device) (Case, error) {
			return caseOf(dev, feldkampCall(count, angles, side, 360, opts))
		},
	}
}
