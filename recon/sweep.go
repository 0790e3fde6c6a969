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
	row, _, err := p.job.rowsOf(row, row+1)
	if err := errors.Join(err, p.job.checkSweep(axes), checkSink(sink)); err != nil {
		return Repairs{}, err
	}
	drain := func(slices []byte, first int) error { return sink(view[float32](slices), first) }
	return p.job.sweep(ctx, drain, row, axes)
}

func (j *job) checkSweep(axes []float64) error {
	if j.iterates() && len(axes) > 0 {
		return errors.New("a sweep is by filtered backprojection: choose the axis without the solver, and then give it")
	}
	b := j.scan.binning()
	for _, axis := range axes {
		if !(axis >= float64(b.First) && axis <= float64(b.End-1)) {
			return fmt.Errorf("the sweep reaches %g, want axes within the detector's columns, %d to %d", axis, b.First, b.End-1)
		}
	}
	return nil
}

// sweep runs the stages that do not follow the axis once, and the rest for each axis.
func (j *job) sweep(ctx context.Context, sink sampleSink, row int, axes []float64) (Repairs, error) {
	j = new(*j)
	j.sweptRow = &row
	stages := j.chainAtFirst(axes)
	if j.beam().IsCone() { // the row's whole band is on the device at once
		if _, err := j.planMemory(stages, []int{1}); err != nil {
			return Repairs{}, fmt.Errorf("a sweep takes least at the row that is level with the source: %w", err)
		}
	}
	split := slices.IndexFunc(stages, func(s stage) bool { return s.followsAxis })
	once := stages[:split]

	source, err := j.openSource(stages, []int{row}, 1, j.info.MemoryBytes/2)
	if err != nil {
		return Repairs{}, err
	}
	defer source.close()
	shared, err := j.runOnRow(ctx, once.afterWindow(), source, row)
	if err != nil {
		return Repairs{}, err
	}
	defer shared.close()

	together := len(axes)
	if j.overlaps || j.spreads() { // the rows' width, the circle or the weights depend on the axis
		together = 1
	}
	for first := 0; first < len(axes); first += together {
		some := axes[first : first+together]
		numbered := func(slice []byte, i int) error { return sink(slice, first+i) }
		if err := j.runShifted(ctx, numbered, j.chainAtFirst(some)[split:], shared, some); err != nil {
			return Repairs{}, err
		}
	}
	return stages.finish(source.rowsCounted(1)), nil
}

// chainAtFirst returns the stages for the first of some axes.
func (j *job) chainAtFirst(axes []float64) chain {
	moved := *j
	if len(axes) > 0 {
		moved.info.Axis = axes[0]
	}
	return moved.chain()
}

// runShifted makes one program of some stages, which takes each axis as a shift from the first.
func (j *job) runShifted(ctx context.Context, sink sampleSink, each chain, shared *deviceSlab, axes []float64) error {
	runner := slab.NewRunner(j.dev, slab.Chain[uint8, float32]{
		DstLen: j.sliceBytes(),
		SrcLen: 1,
		Record: func(r *engine.Recorder, dst *engine.Tensor[uint8], shift *engine.Tensor[float32], _ int) {
			s := *shared
			s.data, s.axisShift = engine.Scratch[float32](r, shared.data.Shape()...), shift
			r.Copy(s.data, shared.data) // stages may work in place
			j.recordSlices(r, dst, each, &s, 1)
		},
	}, 1)
	defer runner.Close()
	fill := func(_ context.Context, shift []float32, index, _ int) error {
		shift[0] = float32(j.uprightColumn(axes[index]) - j.uprightColumn(axes[0]))
		return nil
	}
	return runner.Stream(ctx, sink, fill, len(axes))
}

// runOnRow runs some stages on one row with its halo. The caller must close the slab that they leave.
func (j *job) runOnRow(ctx context.Context, stages chain, source source, row int) (*deviceSlab, error) {
	in, halo := source.in, source.halo
	raw := make([]uint32, in.words(1+2*halo))
	if err := source.fill(ctx, raw, []int{row}); err != nil {
		return nil, err
	}
	uploaded, err := engine.Upload(ctx, j.dev, raw)
	if err != nil {
		return nil, err
	}
	defer uploaded.Close()

	kept := new(deviceSlab)
	err = j.runOnce(ctx, func(r *engine.Recorder) {
		s := in.onDevice(r, uploaded, 1, halo)
		stages.record(r, nil, s)
		kept.margin = s.margin
		for i, t := range s.tensors() {
			*kept.tensors()[i] = outlive(r, *t)
		}
	})
	if err != nil {
		kept.close()
		return nil, err
	}
	return kept, nil
}

// outlive copies a program's tensor, unless it is nil, to one that the caller must close.
func outlive(r *engine.Recorder, t *engine.Tensor[float32]) *engine.Tensor[float32] {
	if t == nil || r.Err() != nil {
		return nil
	}
	kept, err := engine.Alloc[float32](r.Device(), t.Shape()...)
	if err != nil {
		r.Fail(err)
		return nil
	}
	r.Copy(kept, t)
	return kept
}

func (s *deviceSlab) close() {
	for _, t := range s.tensors() {
		(*t).Close()
	}
}
