package recon

import (
	"cmp"
	"context"
	"slices"

	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/internal/files/rowcache"
	"github.com/scoria/scoria/ops/tomo"
)

// A cone beam's slice sees a band of detector rows, which far from the source's level is hundreds high. So the chain is
// cut before its last stage:
//
//	scan → all other stages, by rows → ring of filtered rows → backprojection, by slices and runs of angles
//
// Each row that some slice sees is read and filtered once. The ring holds the band of one slab of slices, in memory or
// in a temporary file. The device holds that slab, and the band at a run of angles.

// A coneSlab is some consecutive slices, with the rows [top, end) that they see.
type coneSlab struct{ first, count, top, end int }

func (j *job) coneSlab(first, count int) coneSlab {
	g, opts := j.backprojection()
	g.Beam.FirstSlice, g.Beam.Slices = first, count
	top, end := g.RowsSeen(opts)
	return coneSlab{first, count, top, end}
}

// coneSlabs cuts some rising slices into slabs of at most so many.
func (j *job) coneSlabs(rising []int, most int) (slabs []coneSlab) {
	for _, run := range consecutive(rising) {
		for own := range slices.Chunk(run, most) {
			slabs = append(slabs, j.coneSlab(own[0], len(own)))
		}
	}
	return slabs
}

// within returns the geometry of the slab's slices, on a detector of just its rows.
func (s coneSlab) within(g tomo.Geometry) tomo.Geometry {
	g.Beam.Rows, g.Beam.CentreRow = s.end-s.top, g.Beam.CentreRow-float64(s.top)
	g.Beam.FirstSlice, g.Beam.Slices = s.first-s.top, s.count
	return g
}

// rowsOfSlabs lists, rising, the rows that any of them sees.
func rowsOfSlabs(slabs []coneSlab) (rows []int) {
	next := 0
	for _, s := range slabs {
		for next = max(next, s.top); next < s.end; next++ {
			rows = append(rows, next)
		}
	}
	return rows
}

// streamsCone reports whether the job's chain ends with filtered rows, for streamCone.
func (j *job) streamsCone() bool { return j.beam().IsCone() && j.sweptRow == nil }

// streamCone is stream for a cone beam.
func (j *job) streamCone(ctx context.Context, sink sampleSink, wanted []int) (Repairs, error) {
	stages := j.chain()
	plan, err := j.planCone(stages, wanted)
	if err != nil {
		return Repairs{}, err
	}
	run, err := j.openCone(plan, sink)
	if err != nil {
		return Repairs{}, err
	}
	defer run.close()

	take := func(sinograms []byte, _ int) error { return run.take(ctx, view[float32](sinograms)) }
	repairs, err := plan.byRows.streamStages(ctx, stages, take, run.rows)
	if err := cmp.Or(err, run.saving.wait()); err != nil {
		return Repairs{}, err
	}
	if bytes := run.ring.FileBytes(); bytes > 0 {
		j.note(RowsSpilled, values{"bytes": bytes, "folder": j.tempDir()},
			"%s of filtered rows did not fit in memory, and went through a temporary file in %s.", formatBytes(bytes), j.tempDir())
	}
	return repairs, nil
}

// A coneRun backprojects each slab as soon as its last row has been filtered.
type coneRun struct {
	job  *job
	plan conePlan
	sink sampleSink

	slabs []coneSlab // that are still to be made
	rows  []int      // that are still to come
	ring  *rowcache.Ring

	sums    *engine.Tensor[float32]
	samples *engine.Tensor[uint8] // nil if the run saves floats
	result  []byte
	saving  task
	// One run of angles is gathered and uploaded while the one before is added.
	gathered []float32
	bands    [2]*engine.Tensor[float32]
}

func (j *job) openCone(plan conePlan, sink sampleSink) (*coneRun, error) {
	g, _ := j.backprojection()
	c := &coneRun{
		job: j, plan: plan, sink: sink, slabs: plan.slabs, rows: rowsOfSlabs(plan.slabs),
		ring:     rowcache.NewRing(plan.bandRows, 4*len(g.Angles)*g.Bins, plan.spillTo),
		result:   view[byte](make([]uint32, (plan.slices*j.sliceBytes()+3)/4)),
		gathered: make([]float32, plan.bandRows*plan.angles*g.Bins),
	}
	var errs [4]error
	c.sums, errs[0] = engine.Alloc[float32](j.dev, plan.slices, g.Height, g.Width)
	c.bands[0], errs[1] = engine.Alloc[float32](j.dev, len(c.gathered))
	c.bands[1], errs[2] = engine.Alloc[float32](j.dev, len(c.gathered))
	if j.conversion != nil {
		c.samples, errs[3] = engine.Alloc[uint8](j.dev, plan.slices*j.sliceBytes())
	}
	if err := cmp.Or(errs[:]...); err != nil {
		c.close()
		return nil, err
	}
	return c, nil
}

func (c *coneRun) close() {
	_ = c.saving.wait() // a run that gets here with the sink at work has failed already
	c.ring.Close()
	c.sums.Close()
	c.samples.Close()
	c.bands[0].Close()
	c.bands[1].Close()
}

// take is given the next filtered rows.
func (c *coneRun) take(ctx context.Context, sinograms []float32) error {
	for sinogram := range slices.Chunk(view[byte](sinograms), c.ring.RowBytes()) {
		row := c.rows[0]
		c.rows = c.rows[1:]
		if err := c.ring.Put(row, sinogram); err != nil {
			return err
		}
		for ; len(c.slabs) > 0 && c.slabs[0].end <= row+1; c.slabs = c.slabs[1:] {
			if err := c.backproject(ctx, c.slabs[0]); err != nil {
				return err
			}
			if err := c.save(ctx, c.slabs[0]); err != nil {
				return err
			}
		}
	}
	return nil
}

func (c *coneRun) backproject(ctx context.Context, s coneSlab) error {
	g, _ := c.job.backprojection()
	var adding task
	for turn, first := 0, 0; first < len(g.Angles); turn, first = 1-turn, first+c.plan.angles {
		count := min(c.plan.angles, len(g.Angles)-first)
		band := c.bands[turn].Slice(0, (s.end-s.top)*count*g.Bins).Reshape(s.end-s.top, count, g.Bins)
		err := c.upload(ctx, band, s.top, first)
		if err := cmp.Or(adding.wait(), err); err != nil {
			return err
		}
		adding.start(func() error {
			return c.job.runOnce(ctx, func(r *engine.Recorder) { c.job.addAngles(r, c.sums.Slice(0, s.count), band, s, first) })
		})
	}
	return adding.wait()
}

// upload fills a band from the ring, from a row and an angle on.
func (c *coneRun) upload(ctx context.Context, band *engine.Tensor[float32], top, firstAngle int) error {
	shape, gathered := band.Shape(), c.gathered[:band.Len()]
	if err := c.ring.Gather(view[byte](gathered), top, shape[0], 4*firstAngle*shape[2]); err != nil {
		return err
	}
	return band.Write(ctx, gathered)
}

// addAngles records the backprojection of a slab's band at a run of angles. The first run starts the sums.
func (j *job) addAngles(r *engine.Recorder, sums, band *engine.Tensor[float32], s coneSlab, firstAngle int) {
	g, opts := j.backprojection()
	g.Angles, opts.Add = g.Angles[firstAngle:][:band.Shape()[1]], firstAngle > 0
	r.Section("backproject", func() { tomo.Backproject(r, sums, band, s.within(g), opts) })
}

// save hands a slab to the sink, which works while the next is made.
func (c *coneRun) save(ctx context.Context, s coneSlab) error {
	sums, result := c.sums.Slice(0, s.count), c.result[:s.count*c.job.sliceBytes()]
	samples := engine.Reinterpret[uint8](sums)
	var converted error
	if c.samples != nil {
		samples = c.samples.Slice(0, len(result))
		converted = c.job.runOnce(ctx, func(r *engine.Recorder) { c.job.convert(r, samples, sums) })
	}
	if err := cmp.Or(converted, c.saving.wait()); err != nil {
		return err
	}
	if err := samples.Read(ctx, result); err != nil {
		return err
	}
	c.saving.start(func() error { return c.sink(result, s.first) })
	return nil
}

// A task is at most one function that runs beside its owner.
type task struct{ done chan error }

func (t *task) start(work func() error) {
	done := make(chan error, 1)
	t.done = done
	go func() { done <- work() }()
}

// wait returns the function's error, or nil if none is running.
func (t *task) wait() error {
	done := t.done
	if done == nil {
		return nil
	}
	t.done = nil
	return <-done
}
