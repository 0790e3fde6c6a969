package tomo

import (
	"cmp"
	"slices"

	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/ops/internal/op"
)

// Method is a way to work out a backprojection. Both take the same geometry and options.
type Method string

// The methods.
const (
	// Direct adds every angle to every pixel. It is the default.
	Direct Method = "direct"
	// Fourier adds the rows' spectra on a grid and transforms that, in N² log N steps for a slice in place of N³.
	// It leaves out what linear interpolation makes above 7/8 of a cycle per bin, so it differs from Direct by
	// under 0.1% on a smooth object, and by more on noise. It needs scratch memory of several times a slice.
	Fourier Method = "fourier"
)

// BackprojectOptions are the options of [Backproject].
type BackprojectOptions struct {
	Method Method
	// Circle zeroes the pixels that are more than Bins/2 from the axis, which also saves their work.
	Circle bool
	// Radius, if not 0, is the circle's in place of Bins/2.
	Radius float64
	// AxisShift, if set, is one number that is added to the geometry's axis each time the program runs,
	// so that the axis can move without recording again. The axis keeps its pixel in the slice.
	// A shift that is not finite gives zeros.
	AxisShift *engine.Tensor[float32]
	// Add adds to dst, so that a scan can be given a run of angles at a time. It goes with the direct method.
	Add bool
}

func (o BackprojectOptions) radius(g Geometry) float64 { return cmp.Or(o.Radius, float64(g.Bins)/2) }

// anglesPerPass bounds the float32 sums, whose error grows with their length.
const anglesPerPass = 1024

// Backproject sums, for each pixel, the rows' values at the pixel's detector coordinate t. Values between bins
// are interpolated linearly, the last bin reaches to t = Bins, and an angle with t outside [0, Bins) adds nothing.
// The sum is not scaled: [Filter] does that.
//
// For a fan or cone [Beam], each value is scaled by the square of the pixel's magnification, as Feldkamp's method has it
// after [WeighBeam] and [Filter]. A row then fades to 0 over the bin beyond each end. A cone's rows are interpolated
// too, and the first and last repeat beyond the detector, which suits an object that is taller than it.
//
// rows is (angles, bins) and dst (height, width), or both have a leading dimension of slices. For a cone, rows is
// (rows, angles, bins) and dst (slices, height, width).
// A nil dst gives scratch. It returns dst.
func Backproject(r *engine.Recorder, dst, rows *engine.Tensor[float32], g Geometry, opts BackprojectOptions) *engine.Tensor[float32] {
	c := op.Begin(r, "tomo.Backproject")
	c.Fail(g.Check())
	leading, angles, bins := sinogramShape(c, "rows", rows)
	if angles != len(g.Angles) || bins != g.Bins {
		c.Failf("rows has %d angles and %d bins, but the geometry has %d and %d", angles, bins, len(g.Angles), g.Bins)
	}
	if shift := opts.AxisShift; shift != nil && c.Usable("AxisShift", shift) && shift.Len() != 1 {
		c.Failf("AxisShift has %d elements, want 1", shift.Len())
	}
	if opts.Method != "" && opts.Method != Direct && opts.Method != Fourier {
		c.Failf("method %q, want %s or %s", opts.Method, Direct, Fourier)
	}
	if !(opts.Radius >= 0 && opts.Radius <= maxAxis) {
		c.Failf("a radius of %v, want 0 to %d", opts.Radius, maxAxis)
	}
	switch {
	case opts.Method == Fourier && !g.Beam.IsParallel():
		c.Failf("the Fourier method is for parallel beams: use the direct method")
	case opts.Add && (opts.Method == Fourier || dst == nil):
		c.Failf("Add wants a dst to add to, and the direct method")
	case g.Beam.IsCone():
		c.Shape("rows", rows, g.Beam.Rows, angles, bins)
		leading = []int{g.Beam.sliceCount()}
	}
	height, width := g.SliceShape()
	dst = op.Output(c, "dst", dst, append(leading, height, width)...)
	c.Apart("dst", dst, rows, opts.AxisShift)
	if c.Failed() {
		return dst
	}

	stack, sinograms := dst.Reshape(-1, height, width), rows.Reshape(-1, angles, bins)
	if !g.Beam.IsParallel() {
		backprojectBeam(r, c, stack, sinograms, g, opts)
		return dst
	}
	b := newBackprojection(r, g, opts)
	if opts.Method == Fourier {
		sizes := newFourierSizes(g, opts)
		if need, most := sizes.leastBindingBytes(), r.Device().Info().Limits.BindingBytes; need > most {
			c.Failf("the Fourier method needs bindings of %d bytes for a %dx%d slice, at most %d on this device: use the direct method",
				need, height, width, most)
			return dst
		}
		newGridding(b, g, sizes).record(stack, sinograms)
		return dst
	}
	fitsWhole := floatBytes*max(height*width, angles*bins) <= r.Device().Info().Limits.BindingBytes
	for from, to := range r.Split(stack.Shape()[0], floatBytes*height*width, floatBytes*angles*bins) {
		if fitsWhole {
			b.whole(stack.Slice(from, to), sinograms.Slice(from, to))
		} else {
			b.inPieces(stack.Index(from), sinograms.Index(from))
		}
	}
	return dst
}

// backprojectParams is the push-constant block of shaders/tomo/backproject.glsl.
type backprojectParams struct {
	FirstSlice             int
	Size, Corner           [2]int
	CircleCentre           [2]float32
	CircleRadius           float32
	Bins, Angles           int
	FirstAngle, AngleCount int
	Accumulate             bool
	PartnerOfFirst         int
	Flips                  [2]int
}

type backprojection struct {
	r      *engine.Recorder
	rays   *engine.Tensor[float32] // (angles, floatsPerRay)
	params backprojectParams       // for a whole slice
	mirror mirror
}

func newBackprojection(r *engine.Recorder, g Geometry, opts BackprojectOptions) backprojection {
	height, width := g.SliceShape()
	x, y := g.referencePixel()
	axisX, axisY := g.axisPixel()
	b := backprojection{r, engine.Constant(r, g.rays(), len(g.Angles), floatsPerRay), backprojectParams{
		Size: [2]int{width, height}, Corner: [2]int{-x, -y}, Bins: g.Bins, Angles: len(g.Angles),
		CircleCentre: [2]float32{float32(axisX), float32(axisY)}, CircleRadius: 1e9, Accumulate: opts.Add,
	}, mirror{}}
	if usesLanes(r.Device().Info()) {
		b.mirror = g.findMirror()
	}
	if opts.Circle {
		b.params.CircleRadius = float32(opts.radius(g))
	}
	b.rays = shiftRays(r, b.rays, opts.AxisShift)
	return b
}

// shiftRays returns rays whose axis is moved by shift, unless that is nil.
func shiftRays(r *engine.Recorder, rays, shift *engine.Tensor[float32]) *engine.Tensor[float32] {
	if shift == nil {
		return rays
	}
	shifted := engine.Scratch[float32](r, rays.Shape()...)
	for from, to := range r.Split(rays.Len()/floatsPerRay, floatBytes*floatsPerRay) {
		r.Dispatch(op.Kernel("tomo/shift_rays", 0), engine.Grid{to - from}, to-from, shifted.Slice(from, to), rays.Slice(from, to), shift)
	}
	return shifted
}

// whole records slices that fit their bindings.
func (b backprojection) whole(dst, rows *engine.Tensor[float32]) {
	p, m, count := b.params, b.mirror, dst.Shape()[0]
	b.passes(dst, rows, b.rays, p, count, m.first, m.end, m)
	p.Accumulate = p.Accumulate || m.end > 0
	b.passes(dst, rows, b.rays, p, count, 0, m.first, mirror{})
	b.passes(dst, rows, b.rays, p, count, m.end, p.Angles, mirror{})
}

// inPieces records one slice that is too large to bind, in bands of rows and runs of angles.
func (b backprojection) inPieces(dst, rows *engine.Tensor[float32]) {
	width, height := b.params.Size[0], b.params.Size[1]
	for top, bottom := range b.r.Split(height, floatBytes*width) {
		for from, to := range b.r.Split(b.params.Angles, floatBytes*b.params.Bins) {
			p := b.params
			p.Size[1], p.Angles, p.Accumulate = bottom-top, to-from, p.Accumulate || from > 0
			p.Corner[1] += top
			p.CircleCentre[1] -= float32(top)
			b.passes(dst.Slice(top, bottom), rows.Slice(from, to), b.rays.Slice(from, to), p, 1, 0, p.Angles, mirror{})
		}
	}
}

// passes records the angles [first, end) of count slices.
func (b backprojection) passes(dst, rows, rays *engine.Tensor[float32], p backprojectParams, count, first, end int, m mirror) {
	info := b.r.Device().Info()
	step := max(1, min(anglesPerPass, info.Limits.BindingBytes/(floatBytes*floatsPerRay)))
	sides := 1 + m.flips[0] + m.flips[1]
	width, height := op.CeilDiv(p.Size[0], 1+m.flips[0]), op.CeilDiv(p.Size[1], 1+m.flips[1])
	for p.FirstAngle = first; p.FirstAngle < end; p.FirstAngle += step {
		p.AngleCount, p.Flips, p.PartnerOfFirst = min(step, end-p.FirstAngle), m.flips, first+end-1-2*p.FirstAngle
		for p.FirstSlice = 0; p.FirstSlice < count; {
			k := chooseKernel(info, count-p.FirstSlice, sides)
			stacks := (count - p.FirstSlice) / k.depth
			work := updateWork * p.AngleCount * sides * k.depth * k.tile * k.tile / (k.group[0] * k.group[1])
			b.r.Dispatch(op.Kernel(k.name, work, k.constants...),
				engine.Grid{op.CeilDiv(width, k.tile) * k.group[0], op.CeilDiv(height, k.tile) * k.group[1], stacks}, p,
				dst, rows, rays.Slice(p.FirstAngle, p.FirstAngle+p.AngleCount))
			p.FirstSlice += stacks * k.depth
		}
		p.Accumulate = true
	}
}

// updateWork is the operations that one pixel takes for one angle.
const updateWork = 8

// tileKernel is a backprojection shader, whose group makes a square tile in depth slices.
type tileKernel struct {
	name        string
	constants   []any
	group       [2]int
	tile, depth int
}

// usesLanes is true only on a software driver, since only there is a small group sure to be one full subgroup.
func usesLanes(info engine.Info) bool {
	return info.Variant == engine.Software && info.Kind == engine.CPU &&
		info.Features.Has(engine.SubgroupBasic|engine.SubgroupShuffle) && slices.Contains([]int{4, 8, 16}, info.SubgroupSize)
}

func chooseKernel(info engine.Info, slicesLeft, sides int) tileKernel {
	if lanes := info.SubgroupSize; usesLanes(info) {
		return tileKernel{"tomo/backproject_lanes", []any{lanes, sides}, [2]int{lanes, 1}, 2 * lanes, 1}
	}
	groupHeight := 16
	if info.Limits.GroupInvocations < 256 {
		groupHeight = 8
	}
	tile := cmp.Or(info.Tuning.BackprojectionTile, 32)
	if tile == 64 && (groupHeight < 16 || info.Limits.SharedBytes < 32<<10) {
		tile = 32
	}
	k := tileKernel{"tomo/backproject_shared1", []any{groupHeight, tile}, [2]int{16, groupHeight}, tile, 1}
	if slicesLeft >= 4 {
		k.name, k.depth = "tomo/backproject_shared4", 4
	}
	return k
}
