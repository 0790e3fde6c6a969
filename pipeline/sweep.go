package pipeline

import (
	"context"
	"errors"
	"fmt"

	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/internal/slab"
	"github.com/scoria/scoria/ops/tomo"
)

// Sweep reconstructs one detector row with each of several axes, to choose among by eye.
// sink is as for Stream, but gets indices into axes.
func (r *Recon) Sweep(ctx context.Context, sink Sink, row int, axes []float64) (Repairs, error) {
	if err := errors.Join(r.checkRows(row, row+1), r.checkSweep(axes), checkSink(sink)); err != nil {
		return Repairs{}, err
	}
	raw := make([]float32, r.slabRowLen())
	if err := newScanReader(r.scan, indexRange(0, r.scan.projections.count), []int{row}, 0).read(ctx, raw, 0); err != nil {
		return Repairs{}, err
	}
	onDevice, err := engine.Upload(ctx, r.dev, raw, 1, len(raw))
	if err != nil {
		return Repairs{}, err
	}
	defer onDevice.Close()
	var filtered *engine.Tensor[float32]
	var tally repairTally
	if err := r.runOnce(ctx, func(rec *engine.Recorder) { filtered = r.recordSinograms(rec, onDevice, &tally).Index(0) }); err != nil {
		return Repairs{}, err
	}

	runner := slab.NewRunner(r.dev, slab.Chain[float32, float32]{
		DstLen: r.info.Height * r.info.Width, SrcLen: 1,
		Record: func(rec *engine.Recorder, dst, shift *engine.Tensor[float32], _ int) {
			tomo.Backproject(rec, dst.Reshape(r.info.Height, r.info.Width), filtered, r.geometryAt(axes[0]),
				tomo.BackprojectOptions{Method: r.opts.Method, Circle: !r.opts.NoCircle, AxisShift: shift.Reshape(1, 1)})
		},
	}, 1)
	defer runner.Close()
	err = runner.Stream(ctx, slab.Sink[float32](sink), func(_ context.Context, shift []float32, i, _ int) error {
		shift[0] = float32(axes[i] - axes[0])
		return nil
	}, len(axes))
	if err != nil {
		return Repairs{}, err
	}
	return r.reportRepairs(&tally, 1), nil
}

func (r *Recon) checkSweep(axes []float64) error {
	for _, axis := range axes {
		if !(axis >= 0 && axis <= float64(r.scan.bins-1)) {
			return fmt.Errorf("the sweep reaches %g, want axes within the detector's columns, 0 to %d", axis, r.scan.bins-1)
		}
	}
	return nil
}
