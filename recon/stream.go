package recon

import (
	"context"
	"errors"
	"fmt"

	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/internal/slab"
)

// A Sink takes whole items of a stack, such as slices, from index first on. It must not keep src.
type Sink func(src []float32, first int) error

// Stream reconstructs the detector rows [first, end), reading, computing and calling sink at the same time.
// sink gets whole slices in order, with the detector row of the first, from a goroutine of its own.
// Its errors are returned as they are.
func (p *Plan) Stream(ctx context.Context, sink Sink, first, end int) (Repairs, error) {
	if err := errors.Join(p.job.checkRows(first, end), checkSink(sink)); err != nil {
		return Repairs{}, err
	}
	return p.job.stream(ctx, sink, indexRange(first, end))
}

func checkSink(sink Sink) error {
	if sink == nil {
		return errors.New("the sink is nil")
	}
	return nil
}

func (j *job) checkRows(first, end int) error {
	if first < 0 || first >= end || end > j.scan.rows {
		return fmt.Errorf("rows %d:%d, want at least one within the detector's 0:%d", first, end, j.scan.rows)
	}
	return nil
}

// stream gives sink the slices of some rising rows, with the detector row of the first in each slab.
func (j *job) stream(ctx context.Context, sink Sink, rows []int) (Repairs, error) {
	if len(rows) == 0 {
		return Repairs{}, nil
	}
	stages := j.chain()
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
		drain := func(slices []float32, first int) error { return sink(slices, run[first]) }
		if err := runner.Stream(ctx, drain, fill, len(run)); err != nil {
			return Repairs{}, err
		}
	}
	j.reportSpill(source.reader)
	return stages.finish(source.rowsCounted(len(rows))), nil
}

// slabChain takes a slab's input through the stages, to its slices.
func (j *job) slabChain(stages chain) slab.Chain[float32, uint32] {
	in, stages := j.inputOf(stages), stages.afterWindow()
	halo := stages.halo()
	return slab.Chain[float32, uint32]{
		DstLen:   j.info.Height * j.info.Width,
		SrcLen:   in.rowWords(),
		SrcExtra: in.words(2 * halo),
		Record: func(r *engine.Recorder, dst *engine.Tensor[float32], src *engine.Tensor[uint32], rows int) {
			stages.record(r, dst.Reshape(rows, j.info.Height, j.info.Width), in.onDevice(r, src, rows, halo))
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
