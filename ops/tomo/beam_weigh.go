package tomo

import (
	"math"
	"slices"

	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/ops/internal/op"
)

// Arc returns the part of a turn that the angles cover, in radians: it starts at first and rises by width.
// Each end reaches half a usual step past its angle. The width is 2π unless a gap is over 2.5 usual steps.
// The geometry must pass [Geometry.Check].
func (g Geometry) Arc() (first, width float64) {
	const turn = 2 * math.Pi
	order, gaps := sortAround(g.Angles, turn)
	widest := slices.Index(gaps, slices.Max(gaps))
	first = g.Angles[order[(widest+1)%len(order)]]
	repeat := (turn - gaps[widest]) / float64(len(gaps)) / 16
	steps := slices.DeleteFunc(slices.Sorted(slices.Values(gaps))[:len(gaps)-1], func(gap float64) bool { return gap <= repeat })
	if len(steps) == 0 {
		return first, turn
	}
	step := steps[len(steps)/2]
	if gaps[widest] <= 2.5*step {
		return first - step/2, turn
	}
	return first - step/2, turn - gaps[widest] + step
}

// BeamOptions are the options of [WeighBeam].
type BeamOptions struct {
	// FullTurn takes the angles as a full turn whatever their gaps, as [WeighOverlap] needs.
	FullTurn bool
	// Lost, if set, marks the rows that are left out, as for [WeighLit].
	Lost *engine.Tensor[uint32]
	// RowNumbers, if set, has the detector's row for each sinogram of a cone beam. They may then be any of its rows.
	RowNumbers *engine.Tensor[float32]
}

// WeighBeam is the first step of Feldkamp, Davis and Kress's method (1984), for a fan or cone beam. [Filter] and
// [Backproject] are the others. It scales each ray by the cosine of its slant, and by its angle's share of the scan.
//
// A scan whose [Geometry.Arc] is less than a turn measures some lines twice, which then get Parker's weights (1982).
// Where those would rise over more than 45°, they stay at a half in between, which keeps noise down (Wesarg, Ebert and
// Bortfeld, 2002). Every line is measured once the arc is a half turn and the fan's whole angle.
//
// sinogram is (angles, bins) or (slices, angles, bins), and for a cone (rows, angles, bins). g has one axis.
// dst has the same shape, and may be sinogram itself. A nil dst gives scratch. It returns dst.
func WeighBeam(r *engine.Recorder, dst, sinogram *engine.Tensor[float32], g Geometry, opts BeamOptions) *engine.Tensor[float32] {
	c := op.Begin(r, "tomo.WeighBeam")
	c.Fail(g.Check())
	leading, bins := sinogramAt(c, "sinogram", sinogram, g.Angles)
	dst = sinogramOutput(c, dst, sinogram)
	count := append(leading, 1)[0]
	switch {
	case g.Beam.IsParallel():
		c.Failf("the beam is parallel, which takes WeighAngles")
	case bins != g.Bins:
		c.Failf("sinogram has %d bins, but the geometry has %d", bins, g.Bins)
	case len(g.Axis) > 1:
		c.Failf("%d axis positions, want one", len(g.Axis))
	case opts.RowNumbers != nil:
		c.Shape("RowNumbers", opts.RowNumbers, count)
	case g.Beam.IsCone() && count != g.Beam.Rows:
		c.Failf("sinogram has %d detector rows, but the beam has %d", count, g.Beam.Rows)
	}
	if c.Failed() {
		return dst
	}

	places, width := g.placesInArc(opts.FullTurn)
	asHalfTurn := make([]float64, len(places)) // which is what the other ops share out
	var ends []float32
	for i, place := range places {
		asHalfTurn[i] = place * math.Pi / width
		ends = append(ends, float32(place), float32(width-place))
	}
	if opts.Lost == nil {
		WeighAngles(r, dst, sinogram, asHalfTurn)
	} else {
		WeighLit(r, dst, sinogram, asHalfTurn, opts.Lost)
	}
	if c.Failed() || count == 0 {
		return dst
	}

	rowNumbers := opts.RowNumbers
	if rowNumbers == nil {
		rowNumbers = engine.Constant(r, countingUp(count))
	}
	params := beamWeighParams{Bins: bins, CentreRow: float32(g.Beam.CentreRow), Overscan: float32(width - math.Pi)}
	if g.Beam.IsCone() {
		params.RowTangent = float32(1 / g.Beam.SourceDistance)
	}
	const run = 16 // RUN of the shader
	kernel, fan := op.Kernel("tomo/beam_weigh", 32*run, width < 2*math.Pi), engine.Constant(r, g.fanTable())
	for p := range pieces(r, dst, 0) {
		params.Angles = p.angles
		r.Dispatch(kernel, engine.Grid{bins, op.CeilDiv(p.angles, run), p.slices}, params,
			p.of(dst), fan, engine.Constant(r, ends[2*p.firstAngle:][:2*p.angles]), rowNumbers.Slice(p.firstSlice, p.firstSlice+p.slices))
	}
	return dst
}

// beamWeighParams is the push-constant block of shaders/tomo/beam_weigh.comp.
type beamWeighParams struct {
	Bins, Angles                    int
	CentreRow, RowTangent, Overscan float32
}

// placesInArc returns how far each angle is from the start of the arc, and its width.
func (g Geometry) placesInArc(fullTurn bool) (places []float64, width float64) {
	const turn = 2 * math.Pi
	first, width := g.Arc()
	if fullTurn {
		width = turn
	}
	for _, angle := range g.Angles {
		places = append(places, angle-first-turn*math.Floor((angle-first)/turn))
	}
	return places, width
}

func (g Geometry) fanTable() (table []float32) {
	for bin := range g.Bins {
		tangent := (float64(bin) - g.axisAt(0)) / g.Beam.SourceDistance
		table = append(table, float32(tangent), float32(math.Atan(tangent)))
	}
	return table
}

func countingUp(n int) []float32 {
	numbers := make([]float32, n)
	for i := range numbers {
		numbers[i] = float32(i)
	}
	return numbers
}
