package tomo_test

import (
	"cmp"
	"fmt"
	"math"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/internal/reference"
	"github.com/scoria/scoria/internal/testkit/gputest"
	"github.com/scoria/scoria/ops/tomo"
)

// A projection is a geometry with a number of slices, which a cone beam overrides.
type projection struct {
	name   string
	g      tomo.Geometry
	slices int
}

func (c projection) reference() reference.Projector {
	b := c.g.Beam
	p := reference.Projector{Scan: scanOf(c.g), SourceDistance: b.SourceDistance, Slices: c.slices, Rows: c.slices}
	if b.IsCone() {
		p.Cone, p.Slices, p.Rows = true, cmp.Or(b.Slices, b.Rows), b.Rows
		p.FirstZ, p.FirstV = float64(b.FirstSlice)-b.CentreRow, -b.CentreRow
	}
	return p
}

func (c projection) shapes() (volume, sinograms []int) {
	p := c.reference()
	return []int{p.Slices, p.Height, p.Width}, []int{p.Rows, len(p.Angles), p.Bins}
}

func elements(shape []int) int { return shape[0] * shape[1] * shape[2] }

// both returns the projections of a volume, and the adjoint of some sinograms.
func (c projection) both(t *testing.T, dev *engine.Device, volume, sinograms []float32) (forward, adjoint []float32) {
	t.Helper()
	volumeShape, sinogramsShape := c.shapes()
	x, y := gputest.Input(t, dev, volume, volumeShape...), gputest.Input(t, dev, sinograms, sinogramsShape...)
	ax, aty := gputest.Output[float32](t, dev, sinogramsShape...), gputest.Output[float32](t, dev, volumeShape...)
	gputest.Run(t, dev, func(r *engine.Recorder) {
		tomo.Project(r, ax, x, c.g)
		tomo.ProjectAdjoint(r, aty, y, c.g)
	})
	return gputest.Read(t, ax), gputest.Read(t, aty)
}

// awkwardAngles go round more than a turn, and include the axes and diagonals.
func awkwardAngles(n int) []float64 {
	angles := []float64{0, math.Pi / 4, math.Pi / 2, -math.Pi, 3 * math.Pi / 4}
	for len(angles) < n {
		angles = append(angles, 0.41*float64(len(angles))-3)
	}
	return angles[:n]
}

func projections() []projection {
	plain := tomo.Geometry{Bins: 29, Angles: awkwardAngles(19), Axis: []float64{12.7}, Height: 21, Width: 35}
	with := func(b tomo.Beam) tomo.Geometry {
		g := plain
		g.Beam = b
		return g
	}
	wobbling := tomo.Geometry{Bins: 17, Angles: awkwardAngles(3), Axis: []float64{7.5, 9, 8.2}, Height: 30, Grid: tomo.Silx}
	return []projection{
		{"parallel", plain, 1},
		{"parallel stack", plain, 11},
		{"many slices", wobbling, 37},
		{"one pixel", tomo.Geometry{Bins: 1, Angles: awkwardAngles(2)}, 2},
		{"axis off the detector", tomo.Geometry{Bins: 9, Angles: awkwardAngles(7), Axis: []float64{-3}}, 1},
		{"fan", with(tomo.FanBeam(70)), 1},
		{"fan stack", with(tomo.FanBeam(70)), 3},
		{"source at the corner", with(tomo.FanBeam(20.8)), 3},
		{"cone", with(tomo.ConeBeam(45, 7)), 0},
		{"deep cone", with(tomo.Beam{SourceDistance: 52, Rows: 19, CentreRow: 5.6, FirstSlice: -3, Slices: 21}), 0},
		{"shallow cone, magnified", with(tomo.Beam{SourceDistance: 41, Rows: 9, CentreRow: 3, FirstSlice: -1, Slices: 11}), 0},
		{"deep cone, magnified", with(tomo.ConeBeam(41, 27)), 0},
		{"deep cone from near", with(tomo.Beam{SourceDistance: 21, Rows: 16, CentreRow: 20, Slices: 17}), 0},
		{"cone off centre", with(tomo.Beam{SourceDistance: 23, Rows: 5, CentreRow: -2.3, FirstSlice: -2, Slices: 11}), 0},
	}
}

func TestProjectionsMatchFloat64(t *testing.T) {
	eachAndLowered(t, func(t *testing.T, dev *engine.Device) {
		for _, c := range projections() {
			volumeShape, sinogramsShape := c.shapes()
			x, y := noise(1, elements(volumeShape)), noise(2, elements(sinogramsShape))
			forward, adjoint := c.both(t, dev, x, y)
			wantNear(t, c.name+", forward", forward, c.reference().Project(reference.Widen(x)), 1e-5)
			wantNear(t, c.name+", adjoint", adjoint, c.reference().Adjoint(reference.Widen(y)), 1e-5)
		}
	})
}

// The data has no mean and the coordinates are large, so that any difference in how the two round one would show.
func TestProjectAdjointIsExact(t *testing.T) {
	gputest.Each(t, func(t *testing.T, dev *engine.Device) {
		g := tomo.Geometry{Bins: 2101, Angles: awkwardAngles(9), Axis: []float64{1040.3}, Height: 5, Width: 2300}
		fan, cone, steep := g, g, tomo.Geometry{Bins: 19, Angles: g.Angles}
		fan.Beam, cone.Beam = tomo.FanBeam(3900), tomo.ConeBeam(3900, 2)
		steep.Beam = tomo.Beam{SourceDistance: 3900, Rows: 17, CentreRow: -1100.3}
		for _, c := range []projection{{"parallel", g, 1}, {"stack", g, 2}, {"fan", fan, 2}, {"cone", cone, 0}, {"steep", steep, 0}} {
			volumeShape, sinogramsShape := c.shapes()
			x, y := noise(3, elements(volumeShape)), noise(4, elements(sinogramsShape))
			forward, adjoint := c.both(t, dev, x, y)
			ax := reference.Widen(forward)
			left, right := floats.Dot(ax, reference.Widen(y)), floats.Dot(reference.Widen(x), reference.Widen(adjoint))
			typical := floats.Norm(ax, 2) * floats.Norm(reference.Widen(y), 2) / math.Sqrt(float64(len(y)))
			if off := math.Abs(left-right) / typical; !(off <= 1e-5) {
				t.Errorf("%s: ⟨Ax, y⟩ = %v and ⟨x, Aᵀy⟩ = %v, which differ by %.2g", c.name, left, right, off)
			}
		}
	})
}

// A Gaussian's line integrals are known exactly, which ties the projector to the geometry that Beam documents.
func TestProjectGivesLineIntegrals(t *testing.T) {
	const side, rows, distance, sigma = 40, 34, 60.0, 2.5
	centre := [3]float64{7, -5, 3.5} // x, y and z
	dev := anyDevice(t)
	g := tomo.Geometry{Bins: 48, Angles: awkwardAngles(12), Axis: []float64{22.4}, Height: side, Width: side}
	g.Beam = tomo.ConeBeam(distance, rows)

	var volume []float32
	for i := range rows * side * side {
		at := []float64{float64(i%side) - 19.5, float64(i/side%side) - 19.5, float64(i/side/side) - g.Beam.CentreRow}
		volume = append(volume, float32(math.Exp(-math.Pow(floats.Distance(at, centre[:], 2)/sigma, 2)/2)))
	}
	var want []float64
	for i := range rows * len(g.Angles) * g.Bins {
		sin, cos := math.Sincos(g.Angles[i/g.Bins%len(g.Angles)])
		// Both are from the source, along t, s and z.
		blob := []float64{centre[0]*cos - centre[1]*sin, distance + centre[0]*sin + centre[1]*cos, centre[2]}
		ray := []float64{float64(i%g.Bins) - g.Axis[0], distance, float64(i/g.Bins/len(g.Angles)) - g.Beam.CentreRow}
		miss := floats.Dot(blob, blob) - math.Pow(floats.Dot(blob, ray), 2)/floats.Dot(ray, ray)
		want = append(want, sigma*math.Sqrt(2*math.Pi)*math.Exp(-miss/(2*sigma*sigma)))
	}
	got, _ := projection{g: g}.both(t, dev, volume, make([]float32, len(want)))
	wantNear(t, "projections", got, want, 0.025)
}

func TestProjectRefusesBadArguments(t *testing.T) {
	dev := anyDevice(t)
	plain := tomo.Geometry{Bins: 8, Angles: tomo.HalfTurn(8)}
	cone, inside := plain, plain
	cone.Beam, inside.Beam = tomo.ConeBeam(30, 3), tomo.FanBeam(4)
	for _, c := range []struct {
		g     tomo.Geometry
		shape []int
		want  string
	}{
		{plain, []int{8, 9}, "want [8 8]"},
		{plain, []int{2, 2, 8, 8}, "want [2 8 8]"},
		{cone, []int{8, 8}, "want [3 8 8]"},
		{inside, []int{8, 8}, "the source is inside the volume"},
		{tomo.Geometry{Bins: 8}, []int{8, 8}, "0 angles"},
	} {
		t.Run(fmt.Sprint(c.shape), func(t *testing.T) {
			src := gputest.Output[float32](t, dev, c.shape...)
			gputest.WantRecordError(t, dev, func(r *engine.Recorder) { tomo.Project(r, nil, src, c.g) }, "tomo.Project", c.want)
			gputest.WantRecordError(t, dev, func(r *engine.Recorder) { tomo.ProjectAdjoint(r, nil, src, c.g) }, c.want)
		})
	}
	both := gputest.Output[float32](t, dev, 8, 8)
	gputest.WantRecordError(t, dev, func(r *engine.Recorder) { tomo.Project(r, both, both, plain) }, "overlaps")
	gputest.WantRecordError(t, dev, func(r *engine.Recorder) { tomo.Project(r, nil, nil, plain) }, "nil")
}
