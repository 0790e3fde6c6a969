package catalog

import (
	"fmt"
	"math"

	"github.com/scoria/scoria/internal/reference"
	"github.com/scoria/scoria/ops/tomo"
)

// projectionOptions are what a geometry has besides its arrays' shapes and its tables.
type projectionOptions struct {
	SourceDistance float64   `json:"source_distance"`
	Cone           bool      `json:"cone"`
	CentreRow      *float64  `json:"centre_row"`
	FirstSlice     int       `json:"first_slice"`
	Grid           tomo.Grid `json:"grid"`
}

var (
	slicesArgument    = Argument{Name: "slices", Dimensions: "..., H, W"}
	sinogramsArgument = Argument{Name: "sinograms", Dimensions: "..., A, N"}
	anglesArgument    = Argument{Name: "angles", Dimensions: "A", Types: []Type{Float64}, Table: true}
	axisArgument      = Argument{Name: "axis", Dimensions: "1 or A", Types: []Type{Float64}, Table: true, Optional: true}
)

func init() {
	register(Op{
		Name: "project", Public: true,
		Outputs: []Argument{sinogramsArgument},
		Inputs:  []Argument{slicesArgument, anglesArgument, axisArgument},
		Options: projectionOptions{},
		record: func(r *recording) {
			g, err := optionsOf[projectionOptions](r.Call).geometry(r.Call)
			r.Fail(err)
			tomo.Project(r.Recorder, r.float("sinograms"), r.float("slices"), g)
		},
		compare: func(c Call) float64 {
			want := optionsOf[projectionOptions](c).reference(c).Project(reference.Widen(c.floats("slices")))
			return reference.RelativeL2(c.floats("sinograms"), want)
		},
		checks: []Check{checkOf("tomo project", 1e-5, func() []Call { return projectionCalls("project", "sinograms") })},
	}, Op{
		Name: "project_adjoint", Public: true,
		Outputs: []Argument{slicesArgument},
		Inputs:  []Argument{sinogramsArgument, anglesArgument, axisArgument},
		Options: projectionOptions{},
		record: func(r *recording) {
			g, err := optionsOf[projectionOptions](r.Call).geometry(r.Call)
			r.Fail(err)
			tomo.ProjectAdjoint(r.Recorder, r.float("slices"), r.float("sinograms"), g)
		},
		compare: func(c Call) float64 {
			want := optionsOf[projectionOptions](c).reference(c).Adjoint(reference.Widen(c.floats("sinograms")))
			return reference.RelativeL2(c.floats("slices"), want)
		},
		checks: []Check{checkOf("tomo project adjoint", 1e-5, func() []Call { return projectionCalls("project_adjoint", "slices") })},
	})
}

// geometry is that of a call with slices, sinograms, angles and perhaps an axis.
func (o projectionOptions) geometry(c Call) (tomo.Geometry, error) {
	slices, sinograms := c.Arrays["slices"], c.Arrays["sinograms"]
	g := tomo.Geometry{
		Bins: sinograms.fromEnd(1), Angles: Elements[float64](c.Arrays["angles"]), Axis: Elements[float64](c.Arrays["axis"]),
		Height: slices.fromEnd(2), Width: slices.fromEnd(1), Grid: o.Grid, Beam: tomo.FanBeam(o.SourceDistance),
	}
	switch {
	case !o.Cone && (o.CentreRow != nil || o.FirstSlice != 0):
		return g, fmt.Errorf("centre_row and first_slice go with cone, which is %v", o.Cone)
	case !o.Cone:
		return g, nil
	case len(sinograms.Shape) != 3 || len(slices.Shape) != 3 || sinograms.Shape[0] == 0 || slices.Shape[0] == 0:
		return g, fmt.Errorf("sinograms has shape %v and slices %v, want [rows, A, N] and [slices, H, W] for a cone, and neither empty",
			sinograms.Shape, slices.Shape)
	}
	g.Beam = tomo.ConeBeam(o.SourceDistance, sinograms.Shape[0])
	g.Beam.FirstSlice, g.Beam.Slices = o.FirstSlice, slices.Shape[0]
	if o.CentreRow != nil {
		g.Beam.CentreRow = *o.CentreRow
	}
	return g, nil
}

// reference is the matrix of a call that has run, on stacks and with one axis.
func (o projectionOptions) reference(c Call) reference.Projector {
	g, _ := o.geometry(c)
	return reference.Projector{
		Scan: reference.CentredScan(g.Bins, g.Angles, g.Axis[0], g.Height, g.Width), SourceDistance: o.SourceDistance,
		Slices: c.Arrays["slices"].Shape[0], Rows: c.Arrays["sinograms"].Shape[0],
		Cone: o.Cone, FirstZ: float64(o.FirstSlice) - g.Beam.CentreRow, FirstV: -g.Beam.CentreRow,
	}
}

// smallProjection has random arrays of count slices and rows, but for one output.
func smallProjection(count int, output string) Arrays {
	const angles = 19
	radians := make([]float64, angles)
	for i := range radians {
		radians[i] = 2 * math.Pi * float64(i) / angles
	}
	arrays := Arrays{
		"slices": uniform(1, count, 26, 35), "sinograms": uniform(2, count, angles, 37),
		"angles": ArrayOf(radians, angles), "axis": ArrayOf([]float64{17.3}, 1),
	}
	arrays[output] = zeros[float32](arrays[output].Shape...)
	return arrays
}

// projectionCalls reach each kernel: for one slice, for a stack, and for a cone.
func projectionCalls(op, output string) []Call {
	return []Call{
		{op, smallProjection(1, output), projectionOptions{}},
		{op, smallProjection(1, output), projectionOptions{SourceDistance: 90}},
		{op, smallProjection(5, output), projectionOptions{}},
		{op, smallProjection(5, output), projectionOptions{SourceDistance: 90}},
		{op, smallProjection(17, output), projectionOptions{SourceDistance: 90, Cone: true, CentreRow: new(1.4)}},
	}
}
