package points

import (
	"math"
	"math/bits"

	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/ops/array"
	"github.com/scoria/scoria/ops/internal/op"
)

// BallQuery lists for each centre the first so many points (U), in order of index, whose squared distance is below
// radius². The remaining slots repeat the first of them, or are 0 if there is none. The radius is rounded to T
// before it is squared, and may be infinite.
//
// centres is (B, 3, M), points is (B, 3, N) and dst is (B, M, U). It returns dst.
//
// A centre measures only the points within about two radii along each axis, and stops at its last hit.
func BallQuery[T Float](r *engine.Recorder, dst *engine.Tensor[int32], centres, points *engine.Tensor[T], radius float64, neighbours int) *engine.Tensor[int32] {
	c := op.Begin(r, "points.BallQuery")
	shape := c.Shape("centres", centres, op.Any, 3, op.Any)
	clouds := shape[0]
	q := ballQuery[T]{r: r, radius: T(radius), centres: shape[2], slots: neighbours}
	q.points = c.Shape("points", points, clouds, 3, op.Any)[2]
	checkCount[T](r, c, "centres", q.centres)
	checkCount[T](r, c, "points", q.points)
	checkCount[T](r, c, "neighbours of a centre", neighbours)
	if math.IsNaN(radius) || radius < 0 {
		c.Failf("a radius of %v, want 0 or more", radius)
	}
	dst = op.Output(c, "dst", dst, clouds, q.centres, neighbours)
	c.Apart("dst", dst, centres, points)
	switch {
	case c.Failed() || dst.Len() == 0:
	case q.points == 0:
		r.Zero(dst)
	default:
		q.record(dst.Reshape(-1, neighbours), centres, points)
	}
	return dst
}

// progressWords is what ball_merge.glsl keeps for each ball.
const progressWords = 1 + 27 + 1

// mostScanned is the largest cloud in which measuring the points in order beats building a grid. That was measured on
// lavapipe, and is an estimate for a GPU, which pays more for the grid's dispatches.
func mostScanned(r *engine.Recorder) int {
	if op.IsSoftware(r) {
		return 512
	}
	return 2048
}

type ballQuery[T Float] struct {
	r                      *engine.Recorder
	radius                 T
	centres, points, slots int
}

func (q ballQuery[T]) record(dst *engine.Tensor[int32], centres, points *engine.Tensor[T]) {
	r, grid := q.r, q.grid()
	var chains *engine.Tensor[uint32]
	for p := range partsOf(r, centres.Shape()[0], q.centres, max(4*grid.chainWords(), 3*op.SizeOf[T]()*q.centres), 4*max(q.slots, progressWords)) {
		var counts *engine.Tensor[uint32]
		if q.points <= mostScanned(r) {
			counts = q.scan(p, rowsOf(p, dst), cloudsOf(p, centres), cloudsOf(p, points))
		} else {
			if p.firstItem == 0 {
				chains = grid.chain(r, cloudsOf(p, points))
			}
			counts = q.merge(p, grid, rowsOf(p, dst), cloudsOf(p, centres), chains)
		}
		balls := p.clouds * p.items
		r.Dispatch(op.Kernel("points/ball_fill", 0), engine.Grid{balls * q.slots}, struct{ Balls, Slots int }{balls, q.slots},
			counts, rowsOf(p, dst))
	}
}

// scan returns the count of each ball's hits.
func (q ballQuery[T]) scan(p part, dst *engine.Tensor[int32], centres, points *engine.Tensor[T]) *engine.Tensor[uint32] {
	const pairWork = 12
	counts := engine.Scratch[uint32](q.r, p.clouds*p.items)
	params := struct {
		Points                             int
		SquaredRadius                      T
		Centres, FirstCentre, Balls, Slots int
	}{q.points, q.radius * q.radius, q.centres, p.firstItem, p.items, q.slots}
	q.r.Dispatch(op.NaNKernel(op.NameFor[T]("points/ball_scan"), work[T](q.r, pairWork*q.points)),
		engine.Grid{p.items, p.clouds}, params, centres, points, counts, dst)
	return counts
}

// merge returns a tensor that starts with the count of each ball's hits.
func (q ballQuery[T]) merge(p part, grid cellGrid[T], dst *engine.Tensor[int32], centres *engine.Tensor[T], chains *engine.Tensor[uint32]) *engine.Tensor[uint32] {
	// No submission can be cut within a thread, and old lavapipe allows one 65,535 iterations.
	const stepLimit = 1 << 15
	balls := p.clouds * p.items
	progress := engine.Scratch[uint32](q.r, progressWords, balls)
	// Once the chains outgrow the caches, it pays to have balls that follow each other read the same ones.
	const leastOrdered, ballsInTile = 1 << 16, 16
	isOrdered := q.points >= leastOrdered && p.items == q.centres
	if isOrdered {
		q.r.Copy(progress.Index(progressWords-1), sortByCell(q.r, centres, op.CeilDiv(q.centres, ballsInTile)))
	}
	params := struct {
		Grid                                                    cellGrid[T]
		SquaredRadius                                           T
		Centres, FirstCentre, Balls, AllBalls, Slots, StepLimit int
		IsOrdered, Resumes                                      bool
	}{grid, q.radius * q.radius, q.centres, p.firstItem, p.items, balls, q.slots, stepLimit, isOrdered, false}
	// No search meets a point twice. Nearly all end in the first dispatch, and cost the others one load.
	for steps := 0; steps < q.points; steps += stepLimit {
		params.Resumes = steps > 0
		kernel := op.NaNKernel(op.NameFor[T]("points/ball_merge"), q.mergeWork(min(stepLimit, q.points-steps), balls, params.Resumes))
		q.r.Dispatch(kernel, engine.Grid{p.items, p.clouds}, params, centres, chains, progress, dst)
	}
	return progress
}

// mergeWork returns a thread's work in a dispatch of at most so many steps. A usual search takes under eight steps for
// each slot, but one beside a dense clump meets all its points. The budget allows for that as far as it can without
// making the number of submissions grow as points × centres.
func (q ballQuery[T]) mergeWork(steps, balls int, resumes bool) int {
	const stepWork, usualSteps, spareSubmissions = 80, 8, 64
	perStep := stepWork + work[T](q.r, 8)
	affordable := spareSubmissions * (q.r.Device().Info().Limits.SubmissionWork / perStep) / balls
	allowed := steps * min(affordable, q.points) / q.points
	if !resumes {
		allowed = max(allowed, min(usualSteps*q.slots, steps))
	}
	return perStep * allowed
}

// cellGrid is the push constants of cells.glsl.
type cellGrid[T Float] struct {
	Points, Buckets, Side int
	PerUnit               T
}

func (q ballQuery[T]) grid() cellGrid[T] {
	// Squares below the least reach may be flushed to 0, and those above the most are infinite. The margin covers the
	// rounding of a distance.
	least, most, sideBits := 0x1p-62, 0x1p65, 6
	if op.IsFloat64[T]() {
		least, most, sideBits = 0x1p-510, 0x1p513, 0
	}
	fraction, exponent := math.Frexp(min(max(float64(q.radius), least), most) * (1 + 0x1p-20))
	return cellGrid[T]{
		Points: q.points, Buckets: 2 * op.CeilPowerOfTwo(q.points),
		Side: int(math.Ceil(math.Ldexp(fraction, sideBits))), PerUnit: T(math.Ldexp(1, sideBits-exponent)),
	}
}

// chainWords is what a cloud takes in chains.glsl.
func (g cellGrid[T]) chainWords() int { return g.Buckets + (3*op.SizeOf[T]()/4+1)*g.Points }

// chain links the points of each bucket. The sort is stable, so they stay in order of index.
func (g cellGrid[T]) chain(r *engine.Recorder, points *engine.Tensor[T]) *engine.Tensor[uint32] {
	clouds := points.Shape()[0]
	eachPoint := engine.Grid{g.Points, clouds}
	keys := engine.Scratch[uint32](r, clouds*g.Points)
	r.Dispatch(op.NaNKernel(op.NameFor[T]("points/ball_keys"), 0), eachPoint, g, points, keys)
	keys, order := array.Sort(r, nil, nil, keys, nil, array.SortOptions{KeyBits: bits.Len(uint(clouds*g.Buckets - 1))})
	chains := engine.Scratch[uint32](r, clouds, g.chainWords())
	r.Zero(chains)
	r.Dispatch(op.Kernel("points/ball_chains", 0, op.SizeOf[T]()/4), eachPoint,
		struct{ Points, Buckets int }{g.Points, g.Buckets}, points, keys, order, chains)
	return chains
}
