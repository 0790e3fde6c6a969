package recon

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/internal/slab"
)

// Sweep reconstructs one detector row with each of several axes, to choose among by eye.
// sink is as for Stream, but gets indices into axes.
func (p *Plan) Sweep(ctx context.Context, sink Sink, row int, axes []float64) (Repairs, error) {
	if err := errors.Join(p.job.checkRows(row, row+1), p.job.checkSweep(axes), checkSink(sink)); err != nil {
		return Repairs{}, err
	}
	return p.job.sweep(ctx, sink, row, axes)
}

func (j *job) checkSweep(axes []float64) error {
	for _, axis := range axes {
		if !(axis >= 0 && axis <= float64(j.scan.bins-1)) {
			return fmt.Errorf("the sweep reaches %g, want axes within the detector's columns, 0 to %d", axis, j.scan.bins-1)
		}
	}
	return nil
}

// sweep runs the stages that do not follow the axis once. The rest are one program, which takes each axis as
// a shift from the first.
func (j *job) sweep(ctx context.Context, sink Sink, row int, axes []float64) (Repairs, error) {
	atFirstAxis := *j
	if len(axes) > 0 {
		atFirstAxis.info.Axis = axes[0]
	}
	stages := atFirstAxis.chain()
	split := slices.IndexFunc(stages, func(s stage) bool { return s.followsAxis })
	once, each := stages[:split], stages[split:]

	raw := make([]float32, (1+2*stages.halo())*j.layout().rowLen())
	if err := j.newHaloReader([]int{row}, stages.halo(), 0).fill(ctx, raw, []int{row}); err != nil {
		return Repairs{}, err
	}
	input, err := engine.Upload(ctx, j.dev, raw)
	if err != nil {
		return Repairs{}, err
	}
	defer input.Close()
	shared, err := j.runAndKeep(ctx, once, *j.layout().onDevice(input, stages.halo()))
	if err != nil {
		return Repairs{}, err
	}
	defer shared.data.Close()

	runner := slab.NewRunner(j.dev, slab.Chain[float32, float32]{
		DstLen: j.info.Height * j.info.Width,
		SrcLen: 1,
		Record: func(r *engine.Recorder, dst, shift *engine.Tensor[float32], _ int) {
			s := shared
			s.data, s.axisShift = engine.Scratch[float32](r, shared.data.Shape()...), shift
			r.Copy(s.data, shared.data) // stages may work in place
			each.record(r, dst.Reshape(1, j.info.Height, j.info.Width), &s)
		},
	}, 1)
	defer runner.Close()
	fill := func(_ context.Context, shift []float32, index, _ int) error {
		shift[0] = float32(j.uprightColumn(axes[index]) - j.uprightColumn(axes[0]))
		return nil
	}
	if err := runner.Stream(ctx, slab.Sink[float32](sink), fill, len(axes)); err != nil {
		return Repairs{}, err
	}
	return stages.finish(1), nil
}

// runAndKeep runs some stages on a slab, and returns it with its data in a tensor that the caller must close.
func (j *job) runAndKeep(ctx context.Context, stages chain, s deviceSlab) (deviceSlab, error) {
	trial := s // which tells the result's shape
	if _, err := j.dev.Measure(func(r *engine.Recorder) { stages.record(r, nil, &trial) }); err != nil {
		return s, err
	}
	result, err := engine.Alloc[float32](j.dev, trial.data.Shape()...)
	if err != nil {
		return s, err
	}
	if err := j.runOnce(ctx, func(r *engine.Recorder) { stages.record(r, result, &s) }); err != nil {
		result.Close()
		return s, err
	}
	s.data, s.dst = result, nil
	return s, nil
}
