package tomo

import (
	"iter"
	"math"

	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/ops/internal/op"
)

// A projector applies the matrix of shaders/tomo/project.glsl, or its transpose, to a batch of slices.
//
// It keeps the slices last: a volume is (height, width, depth), and its rays are (angles, bins, depth). Every slice of
// a parallel or fan beam has the same matrix, so one entry serves a whole vector of them. A cone's rays that lie above
// each other cross the same columns of voxels, so they read neighbouring floats at every angle.
type projector struct {
	g                     Geometry
	info                  engine.Info
	volumeDepth, rayDepth int
	lanes                 bool      // whether the kernels of project_lanes.glsl are used
	radius                float64   // beyond which the adjoint gives zeros
	views                 []float32 // (angles, floatsPerView)
}

const (
	floatsPerView = 4
	// mostBatchSlices fill a GPU's cache line with each pixel.
	mostBatchSlices = 32
	// termsPerPass bounds the float32 sums, whose error grows with their length.
	termsPerPass = 2048
	// mostLoops is within the iterations that old lavapipe gives a thread.
	mostLoops = 60_000
)

// newProjector chooses the batch for a stack of so many slices. A cone beam has its own number.
func newProjector(info engine.Info, g Geometry, count int) projector {
	p := projector{g: g, info: info, radius: g.reach() + 1}
	for i, angle := range g.Angles {
		sin, cos := math.Sincos(angle)
		p.views = append(p.views, float32(cos), float32(sin), float32(g.axisAt(i)), 0)
	}
	height, width := g.SliceShape()
	// Larger batches gain nothing once one fills a binding, and would take more memory.
	fitting := info.Limits.BindingBytes / (floatBytes * max(height*width, len(g.Angles)*g.Bins))
	switch {
	case g.Beam.IsCone():
		p.volumeDepth, p.rayDepth = g.Beam.sliceCount(), g.Beam.Rows
		return p
	case count == 1:
		p.volumeDepth = 1
	case op.HasVectorAccess(info):
		p.volumeDepth, p.lanes = op.Lanes, true
	default:
		batches := op.CeilDiv(count, min(max(fitting/4*4, 4), mostBatchSlices))
		p.volumeDepth = 4 * op.CeilDiv(count, 4*batches)
	}
	p.rayDepth = p.volumeDepth
	return p
}

func (p projector) volumeShape() []int {
	height, width := p.g.SliceShape()
	return []int{height, width, p.volumeDepth}
}

func (p projector) rayShape() []int { return []int{len(p.g.Angles), p.g.Bins, p.rayDepth} }

// vector is how many slices a thread of the plain kernels takes.
func (p projector) vector() int {
	if p.g.Beam.IsCone() || p.volumeDepth == 1 {
		return 1
	}
	return 4
}

// projectParams is the push-constant block of shaders/tomo/project.glsl.
type projectParams struct {
	Size                  [2]int
	AxisPixel             [2]float32
	Top, Bins, Angles     int
	VolumeDepth, RayDepth int
	First, End            int
	Accumulate            bool
	Spread, Radius        float32
	FirstZ, FirstV        float32
}

// A matrixBlock is a band of the volume and a run of the angles, which each fit a binding.
type matrixBlock struct {
	projectParams
	firstAngle          int
	volume, rays, views *engine.Tensor[float32]
}

func (p projector) blocks(r *engine.Recorder, volume, rays *engine.Tensor[float32]) (blocks []matrixBlock) {
	g, beam := p.g, p.g.Beam
	height, width := g.SliceShape()
	axisX, axisY := g.axisPixel()
	params := projectParams{
		AxisPixel: [2]float32{float32(axisX), float32(axisY)}, Bins: g.Bins, Radius: float32(p.radius),
		VolumeDepth: p.volumeDepth / p.vector(), RayDepth: p.rayDepth / p.vector(),
		FirstZ: float32(float64(beam.FirstSlice) - beam.CentreRow), FirstV: float32(-beam.CentreRow),
	}
	if !beam.IsParallel() {
		params.Spread = float32(1 / beam.SourceDistance)
	}
	views := engine.Constant(r, p.views, len(g.Angles), floatsPerView)
	for top, bottom := range r.Split(height, floatBytes*width*p.volumeDepth) {
		for from, to := range r.Split(len(g.Angles), floatBytes*g.Bins*p.rayDepth, floatBytes*floatsPerView) {
			params.Size, params.Top, params.Angles = [2]int{width, bottom - top}, top, to-from
			blocks = append(blocks, matrixBlock{params, from, volume.Slice(top, bottom), rays.Slice(from, to), views.Slice(from, to)})
		}
	}
	return blocks
}

// steps is the most that a ray takes through the block.
func (b matrixBlock) steps() int { return max(b.Size[0], b.Size[1]) }

// passes gives the parameters for each run of up to step terms, out of count.
func (b matrixBlock) passes(count, step int) iter.Seq[projectParams] {
	return func(yield func(projectParams) bool) {
		for p := b.projectParams; p.First < count; p.First, p.Accumulate = p.End, true {
			if p.End = min(p.First+step, count); !yield(p) {
				return
			}
		}
	}
}

// entryWork is the operations that a thread spends on an entry of the matrix. A software driver's loads count as
// much as they cost there, so that its submissions stay short enough to interrupt.
func (p projector) entryWork() int {
	floats := p.vector()
	if p.g.Beam.IsCone() {
		floats = 4 // for its heights too
	}
	switch {
	case op.HasVectorAccess(p.info):
		return 200 * floats
	case p.info.Kind == engine.CPU:
		return 1000 * floats
	}
	return 16 + 8*floats
}

// forward sets rays to the line integrals through volume.
func (p projector) forward(r *engine.Recorder, rays, volume *engine.Tensor[float32]) {
	for _, block := range p.blocks(r, volume, rays) {
		block.Accumulate = block.Top > 0
		// Unrolled kernels take every ray through every step, which does not pay in a band that most of them miss.
		switch filled := block.steps()*block.Bins <= 3*block.Size[0]*block.Size[1]; {
		case filled && p.lanes:
			p.forwardInLanes(r, block)
		case filled && p.coneFitsLanes():
			p.forwardConeInLanes(r, block)
		default:
			p.forwardPlainly(r, block)
		}
	}
}

// adjoint sets volume to the transpose of forward, applied to rays.
func (p projector) adjoint(r *engine.Recorder, volume, rays *engine.Tensor[float32]) {
	record := p.adjointPlainly
	switch {
	case p.lanes && p.widestShadow() <= mostLaneTaps:
		record = p.adjointInLanes
	case p.coneFitsLanes() && p.shadowFitsWindow():
		record = p.adjointConeInLanes
	}
	for _, block := range p.blocks(r, volume, rays) {
		block.Accumulate = block.firstAngle > 0
		record(r, block)
	}
}

func (p projector) diverges() bool { return !p.g.Beam.IsParallel() }

func (p projector) forwardPlainly(r *engine.Recorder, b matrixBlock) {
	cone, group := p.g.Beam.IsCone(), [3]int{32, 1, 4}
	if p.info.Variant == engine.Hardware && !cone {
		group = [3]int{8, 4, 4}
	}
	work := 2 * min(b.steps(), termsPerPass) * p.entryWork() / group[1]
	k := op.Kernel("tomo/project_rays4", work, p.diverges(), group[0], group[1], group[2])
	if p.vector() == 1 {
		k = op.Kernel("tomo/project_rays1", work, p.diverges(), group[0], group[1], group[2], cone)
	}
	for params := range b.passes(b.steps(), termsPerPass) {
		r.Dispatch(k, engine.Grid{b.Bins * b.RayDepth, group[1], b.Angles}, params, b.rays, b.volume, b.views)
	}
}

func (p projector) adjointPlainly(r *engine.Recorder, b matrixBlock) {
	cone, taps := p.g.Beam.IsCone(), p.widestShadow()
	loops := min(taps, b.Bins) + 3
	if cone {
		loops *= min(taps, p.rayDepth) + 3
	}
	step := min(max(mostLoops/loops, 1), termsPerPass/2)
	work := min(taps, 4) * min(step, b.Angles) * p.entryWork()
	k := op.Kernel("tomo/project_pixels4", work, p.diverges())
	if p.vector() == 1 {
		k = op.Kernel("tomo/project_pixels1", work, p.diverges(), cone)
	}
	for params := range b.passes(b.Angles, step) {
		r.Dispatch(k, engine.Grid{b.Size[0] * b.VolumeDepth, b.Size[1]}, params, b.volume, b.rays, b.views)
	}
}

// reach is the furthest that a pixel of the adjoint is from the axis.
func (p projector) reach() float64 { return min(p.radius, p.g.reach()) }

// widestShadow bounds the bins, or rows, whose rays have a share of one voxel. See shadowOf in project.glsl.
func (p projector) widestShadow() int {
	if !p.diverges() {
		return 2
	}
	distance, reach := p.g.Beam.SourceDistance, p.reach()
	cosine := math.Sqrt(1 - reach*reach/(distance*distance)) // of the most oblique ray
	return int(min(math.Ceil(2/cosine*distance/max(distance-reach-1, 0)), maxBins))
}
