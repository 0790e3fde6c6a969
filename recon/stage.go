package recon

import (
	"context"
	"maps"

	"github.com/scoria/scoria/engine"
)

// stages is a reconstruction, in order. The survey, the record, the check on resuming, the halo, the memory plan
// and the profile all derive from this list, so a new correction is a file with its stage and a line here.
var stages = []func(*job) stage{
	// On counts, as (rows, projections, bins):
	flipStage,
	binStage,
	fieldStage,
	lostStage,
	monitorStage,
	correctStage,
	// On line integrals of that shape:
	zingerStage,
	inspectStage,
	columnStage,
	phaseStage,
	ringStage,
	tiltStage,
	beamStage,
	unitStage,
	weightStage,
	overlapStage,
	filterStage,
	backprojectStage,
	// On slices, as (rows, height, width).
}

// A stage is one step of a reconstruction. Stages are made afresh for the survey and for each run, so they see
// what the survey found and can keep a run's counts in their closures. Every field but the name may be left out.
type stage struct {
	// name is the section of its steps in an engine.Profile.
	name string
	// parameters go into the output's record, and must match for a folder to be continued. A stage that is off
	// should give none, so that folders from before it existed still match.
	parameters values
	// since is the first format version that has this stage. An older folder is finished without it.
	since int
	// halo is how many rows the stage needs on each side of those that it makes.
	halo int
	// followsAxis makes a sweep run this stage, and all after it, again for each axis.
	followsAxis bool

	// survey settles, before any run, what has to be the same in every slab and shard. It writes that to the job.
	survey func(ctx context.Context, s *sample) error
	// record adds the stage's steps. It changes s.data in place or sets it to another tensor, which may lack
	// the halo's rows. If it has them, they are dropped unread.
	record func(r *engine.Recorder, s *deviceSlab)
	// onProjections takes the place of record in a stage whose halo may be too wide for a slab. It gets a few
	// projections, in all the rows that a window holds, and leaves out those above and below. One stage may have it.
	onProjections func(r *engine.Recorder, dst, src *engine.Tensor[float32], above, below int)
	// finish reports on a run that succeeded.
	finish func(o *outcome)
}

// deviceSlab is some detector rows on their way through the stages. Each tensor's first dimension is those rows.
// Where there is a halo they are consecutive, and the detector's first and last rows repeat beyond its edges.
type deviceSlab struct {
	data *engine.Tensor[float32]
	// darks is (rows, bins) and flats (rows, groups, bins). Each is nil if the scan has none.
	// Before fieldStage both are (rows, frames, bins).
	darks, flats *engine.Tensor[float32]
	// lost is (rows, projections), or nil. Its bits are the marks of tomo.PatchLost.
	lost *engine.Tensor[float32]
	// rowNumbers is (rows). It counts on beyond the detector's edges.
	rowNumbers *engine.Tensor[float32]
	// margin is how many rows at each end are there only for the halos of this stage and later ones.
	margin int

	// dst is nil, except that the last stage may put its result there to save a copy.
	dst *engine.Tensor[float32]
	// axisShift is nil, except in a sweep. It is then one number, to be added to the job's axis.
	axisShift *engine.Tensor[float32]
}

// outcome is what a run tells its caller.
type outcome struct {
	rows    int
	repairs Repairs
}

// A chain is the stages of one run.
type chain []stage

func (j *job) chain() (c chain) {
	for _, makeStage := range j.stages {
		if s := makeStage(j); s.since <= j.formatVersion {
			c = append(c, s)
		}
	}
	if j.iterates() {
		return j.forSolver(c)
	}
	return c
}

// halo adds up, since each stage has to make the rows that the next one needs.
func (c chain) halo() (rows int) {
	for _, s := range c {
		rows += s.halo
	}
	return rows
}

func (c chain) parameters() values {
	all := values{}
	for _, s := range c {
		maps.Copy(all, s.parameters)
	}
	return all
}

// record adds the steps of every stage. The result is left in s.data, and in dst unless that is nil.
func (c chain) record(r *engine.Recorder, dst *engine.Tensor[float32], s *deviceSlab) {
	rows := s.data.Shape()[0] - 2*s.margin
	for i, stage := range c {
		if i == len(c)-1 {
			s.dst = dst
		}
		if stage.record != nil {
			r.Section(stage.name, func() { stage.record(r, s) })
		}
		if r.Err() != nil {
			return
		}
		s.margin -= stage.halo
		s.keepMiddle(rows + 2*s.margin)
	}
	if dst != nil && s.data != dst {
		r.Copy(dst, s.data)
	}
}

// tensors lists those that have a part for each row.
func (s *deviceSlab) tensors() []**engine.Tensor[float32] {
	return []**engine.Tensor[float32]{&s.data, &s.darks, &s.flats, &s.lost, &s.rowNumbers}
}

func (s *deviceSlab) keepMiddle(rows int) {
	for _, t := range s.tensors() {
		if *t == nil {
			continue
		}
		if spare := ((*t).Shape()[0] - rows) / 2; spare != 0 {
			*t = (*t).Slice(spare, spare+rows)
		}
	}
}

func (c chain) finish(rows int) Repairs {
	o := outcome{rows: rows}
	for _, s := range c {
		if s.finish != nil {
			s.finish(&o)
		}
	}
	return o.repairs
}
