package recon

import (
	"context"
	"errors"

	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/internal/slab"
)

// A Sink takes whole items of a stack, such as slices, from index first on. It must not keep src.
type Sink func(src []float32, first int) error

// Stream reconstructs the detector rows [first, end), reading, computing and calling sink at the same time.
// sink gets whole slices in order, with the detector row of the first, from a goroutine of its own.
// Its errors are returned as they are. With [Options.Bin], there is a slice for each block that meets those rows.
func (p *Plan) Stream(ctx context.Context, sink Sink, first, end int) (Repairs, error) {
	first, end, err := p.job.rowsOf(first, end)
	if err := errors.Join(err, checkSink(sink)); err != nil {
		return Repairs{}, err
	}
	lines := p.job.scan.binning().Rows
	drain := func(slices []byte, row int) error { return sink(view[float32](slices), row*lines) }
	return p.job.stream(ctx, drain, indexRange(first, end))
}

// A sampleSink is a Sink for the bytes of a run's samples.
type sampleSink = slab.Sink[uint8]

func checkSink(sink Sink) error {
	if sink == nil {
		return errors.New("the sink is nil")
	}
	return nil
}

// stream gives sink the slices of some rising rows, with the detector row of the first in each slab.
func (j *job) stream(ctx context.Context, sink sampleSink, rows []int) (Repairs, error) {
	if len(rows) == 0 {
		return Repairs{}, nil
	}
	if j.iterates() {
		return j.solve(ctx, sink, rows)
	}
	if j.streamsCone() {
		return j.streamCone(ctx, sink, rows)
	}
	return j.streamStages(ctx, j.chain(), sink, rows)
}

// forSinograms returns a copy of the job that can stream stages which leave sinograms of so many bins, in place of
// slices. The stages must be made from the job itself.
func (j *job) forSinograms(bins int) *job {
	byRows := *j
	byRows.info.Height, byRows.info.Width, byRows.conversion = len(j.opts.Angles), bins, nil
	return &byRows
}

// streamStages gives sink what some stages make of each of at least one rising row.
func (j *job) streamStages(ctx context.Context, stages chain, sink sampleSink, rows []int) (Repairs, error) {
	runs := [][]int{rows}
	if stages.halo() > 0 { // a slab cannot then span a gap
		runs = consecutive(rows)
	}
	var lengths []int
	for _, run := range runs {
		lengths = append(lengths, len(run))
	}
	memory, err := j.planMemory(stages, lengths)
	if err != nil {
		return Repairs{}, err
	}
	source, err := j.openSource(stages, rows, memory.slabRows, j.info.MemoryBytes-memory.slabBytes())
	if err != nil {
		return Repairs{}, err
	}
	defer source.close()

	runner := slab.NewRunner(j.dev, j.slabChain(stages), memory.slabRows)
	defer runner.Close()
	for _, run := range runs {
		fill := func(ctx context.Context, dst []uint32, first, count int) error {
			own := run[first : first+count]
			if err := j.watch.keep(ctx, source, own); err != nil {
				return err
			}
			return source.fill(ctx, dst, own)
		}
		drain := func(slices []byte, first int) error { return sink(slices, run[first]) }
		if err := runner.Stream(ctx, drain, fill, len(run)); err != nil {
			return Repairs{}, err
		}
	}
	j.reportSpill(source.reader)
	return stages.finish(source.rowsCounted(len(rows))), nil
}

// slabChain takes a slab's input through the stages, to its slices.
func (j *job) slabChain(stages chain) slab.Chain[uint8, uint32] {
	in, stages := j.inputOf(stages), stages.afterWindow()
	halo := stages.halo()
	return slab.Chain[uint8, uint32]{
		DstLen:   j.sliceBytes(),
		SrcLen:   in.rowWords(),
		SrcExtra: in.words(2 * halo),
		Record: func(r *engine.Recorder, dst *engine.Tensor[uint8], src *engine.Tensor[uint32], rows int) {
			j.recordSlices(r, dst, stages, in.onDevice(r, src, rows, halo), rows)
		},
	}
}

func (j *job) runOnce(ctx context.Context, build func(*engine.Recorder)) error {
	program, err := j.dev.Record(build)
	if err != nil {
		return err
	}
	defer program.Close()
	return program.Run(ctx)
}
