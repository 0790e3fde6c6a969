package points

import (
	"math"

	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/ops/internal/op"
	"github.com/scoria/scoria/ops/internal/sparse"
)

// Samples are some of each cloud's points.
type Samples[T Float] struct {
	Coords  *engine.Tensor[T]     // (B, 3, M)
	Indices *engine.Tensor[int32] // (B, M)
}

// FurthestPointSample picks so many points (M) that are spread over each cloud. coords is (B, 3, N). It returns dst,
// with scratch for a nil field. [GatherBackward] gives the gradient of the coordinates.
//
// The first is point 0. The next is always the point whose squared distance to the nearest one taken is largest, and
// ties go to the lowest index. So once every distinct position has been taken, as when M is above N, the rest are point
// 0. No other point with a NaN or infinite coordinate is ever taken. N may be 0 only if there is nothing to pick.
func FurthestPointSample[T Float](r *engine.Recorder, dst Samples[T], coords *engine.Tensor[T], samples int) Samples[T] {
	c := op.Begin(r, "points.FurthestPointSample")
	shape := c.Shape("coords", coords, op.Any, 3, op.Any)
	clouds, points := shape[0], shape[2]
	checkCount[T](r, c, "points", points)
	checkCount[T](r, c, "samples", samples)
	if points == 0 && clouds*samples > 0 {
		c.Failf("%d samples of a cloud of 0 points, want at least 1 point", samples)
	}
	dst.Coords = op.Output(c, "dst.Coords", dst.Coords, clouds, 3, samples)
	dst.Indices = op.Output(c, "dst.Indices", dst.Indices, clouds, samples)
	c.Apart("dst.Coords", dst.Coords, coords, dst.Indices)
	c.Apart("dst.Indices", dst.Indices, coords)
	if c.Failed() || dst.Indices.Len() == 0 {
		return dst
	}

	r.Zero(dst.Indices)
	s := newSampler[T](r, points, samples)
	for from, to := range r.Split(clouds, 4*s.memberWords(), 12*points, 4*samples) {
		s.record(dst.Indices.Slice(from, to), coords.Slice(from, to))
	}
	picks := sparse.Map[T]{Indices: dst.Indices.Reshape(clouds, samples, 1), TapsLast: true, Sources: points}
	picks.Gather(r, dst.Coords, coords)
	return dst
}

// sampler records the steps of sampling. Each depends on the one before, so a cloud has one group of threads.
type sampler[T Float] struct {
	r               *engine.Recorder
	info            engine.Info
	points, samples int
	endStep         int // the samples from here on are 0

	// These are for sample_tiles.glsl.
	shuffles                 bool
	threads, tiles, tileSize int
}

// tileBatch is BATCH in sample_tiles.glsl.
const tileBatch = 4

func newSampler[T Float](r *engine.Recorder, points, samples int) sampler[T] {
	info := r.Device().Info()
	s := sampler[T]{r: r, info: info, points: points, samples: samples, endStep: min(samples, points)}
	if !op.IsSoftware(r) {
		return s.withThreads(min(256, s.mostThreads()))
	}
	// Only on a software driver is a small group sure to be one full subgroup.
	if info.Kind == engine.CPU && info.Features.Has(engine.SubgroupBasic|engine.SubgroupShuffle) && !op.IsFloat64[T]() {
		const mostDispatches = 1 << 16
		subgroup := s.withThreads(info.SubgroupSize)
		subgroup.shuffles = true
		if s.endStep <= mostDispatches*subgroup.stepsWithinLoopLimit() {
			return subgroup
		}
	}
	// Barriers are dear, but more threads have shorter loops.
	return s.withThreads(min(max(op.CeilPowerOfTwo(points)>>13, 16), 128))
}

// withThreads cuts a cloud into tiles of about √N points, which balances the look at every tile against the
// measuring of a few.
func (s sampler[T]) withThreads(threads int) sampler[T] {
	batch := tileBatch * threads
	s.threads, s.tileSize = threads, batch*max(1, int(math.Sqrt(float64(s.points)))/batch)
	s.tiles = op.CeilDiv(s.points, s.tileSize)
	return s
}

// stepsWithinLoopLimit allows for an old lavapipe, which ends a thread's loops after 65,535 iterations in all.
func (s sampler[T]) stepsWithinLoopLimit() int {
	if !s.info.Outdated {
		return s.endStep
	}
	// A loop's exit counts as an iteration.
	iterations := s.tiles*(s.tileSize/(tileBatch*s.threads)+3) + 2*op.CeilDiv(s.tiles, s.threads) + 8
	return 60_000 / iterations
}

func (s sampler[T]) mostThreads() int {
	return min(s.info.Limits.GroupInvocations, s.info.Limits.GroupSize[0])
}

// memberWords is what a cloud takes in the members of tiles.glsl.
func (s sampler[T]) memberWords() int { return (op.SizeOf[T]() + 1) * s.tiles * s.tileSize }

func (s sampler[T]) record(dst *engine.Tensor[int32], coords *engine.Tensor[T]) {
	// A thread of sample_whole.glsl keeps 64 words of points in registers.
	perThread, threads := 64/op.SizeOf[T](), min(512, s.mostThreads())
	if op.IsSoftware(s.r) {
		threads = 16
	}
	switch {
	case s.endStep < 2:
	case s.points <= perThread*threads && s.endStep <= s.stepsPerDispatch():
		s.measureAll(dst, coords, min(threads, max(64, op.CeilPowerOfTwo(s.points)/4)))
	default:
		s.measureTiles(dst, coords)
	}
}

// stepWork is the most that a step of one cloud can take, which is to measure every point and vote for every tile.
func (s sampler[T]) stepWork() int {
	const pointWork, voteWork = 16, 64
	return work[T](s.r, pointWork*s.points) + voteWork*s.threads*(s.tiles+2)
}

// leastClouds is how many groups a GPU runs side by side. Fewer take no less time, so they count as that many.
const leastClouds = 16

// threadWork is [engine.Kernel.Work] for so many steps.
func (s sampler[T]) threadWork(steps, clouds, threads int) int {
	return steps * s.stepWork() / threads * max(clouds, leastClouds) / clouds
}

// stepsPerDispatch keeps a dispatch within a submission, even if no tile can be skipped. With very many samples it
// allows more, since all but the first few skip most tiles.
func (s sampler[T]) stepsPerDispatch() int {
	const mostDispatches = 1 << 12
	steps := max(s.info.Limits.SubmissionWork/leastClouds/s.stepWork(), op.CeilDiv(s.endStep, mostDispatches))
	return max(1, min(steps, s.stepsWithinLoopLimit()))
}

func (s sampler[T]) measureAll(dst *engine.Tensor[int32], coords *engine.Tensor[T], threads int) {
	clouds, perThread := dst.Shape()[0], op.CeilPowerOfTwo(op.CeilDiv(s.points, threads))
	kernel := op.NaNKernel(op.NameFor[T]("points/sample_whole"), s.threadWork(s.endStep, clouds, threads), threads, perThread)
	s.r.Dispatch(kernel, engine.Grid{threads, clouds}, struct{ Points, Samples, EndStep int }{s.points, s.samples, s.endStep}, coords, dst)
}

func (s sampler[T]) measureTiles(dst *engine.Tensor[int32], coords *engine.Tensor[T]) {
	r, clouds := s.r, dst.Shape()[0]
	type tiling struct{ Points, Tiles, TileSize int }
	layout := tiling{s.points, s.tiles, s.tileSize}
	members := engine.Scratch[uint32](r, clouds, s.memberWords())
	tiles := engine.Scratch[uint32](r, clouds, 7*op.SizeOf[T]()/4+1, s.tiles)
	r.Dispatch(op.NaNKernel(op.NameFor[T]("points/sample_arrange"), work[T](r, 32*s.tileSize)), engine.Grid{s.tiles, clouds},
		layout, coords, members, tiles, sortByCell(r, coords, s.tiles))

	name := op.NameFor[T]("points/sample_tiles")
	if s.shuffles {
		name = "points/sample_tiles_shuffle"
	}
	steps := s.stepsPerDispatch()
	for first := 1; first < s.endStep && r.Err() == nil; first += steps {
		end := min(first+steps, s.endStep)
		params := struct {
			Layout                      tiling
			Samples, FirstStep, EndStep int
		}{layout, s.samples, first, end}
		r.Dispatch(op.NaNKernel(name, s.threadWork(end-first, clouds, s.threads), s.threads), engine.Grid{s.threads, clouds},
			params, coords, members, tiles, dst)
	}
}
