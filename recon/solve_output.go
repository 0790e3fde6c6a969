package recon

import (
	"context"

	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/internal/slab"
	"github.com/scoria/scoria/ops/tomo"
)

// solverOutput cuts solved slices to the job's shape and circle, and gives a sink their samples.
type solverOutput struct {
	job     *job
	g       tomo.Geometry // of the solved slices
	sink    sampleSink
	slice   []float32
	samples []byte
	convert *slab.Runner[uint8, float32] // nil for floats
}

func (j *job) newSolverOutput(sink sampleSink) *solverOutput {
	o := &solverOutput{job: j, sink: sink, slice: make([]float32, j.info.Height*j.info.Width)}
	o.g, _ = j.solverProblem()
	o.samples = view[byte](o.slice)
	if j.conversion != nil {
		o.samples = view[byte](make([]uint32, len(o.slice)))[:j.sliceBytes()]
		o.convert = slab.NewRunner(j.dev, slab.Chain[uint8, float32]{
			DstLen: j.sliceBytes(), SrcLen: len(o.slice),
			Record: func(r *engine.Recorder, dst *engine.Tensor[uint8], src *engine.Tensor[float32], _ int) {
				j.convert(r, dst, src)
			},
		}, 1)
	}
	return o
}

func (o *solverOutput) close() {
	if o.convert != nil {
		o.convert.Close()
	}
}

// put takes the slices of some rows from their places in a volume. Nil places are its slices in order.
func (o *solverOutput) put(ctx context.Context, volume []float32, rows, places []int) error {
	if places == nil {
		places = indexRange(0, len(rows))
	}
	for i, row := range rows {
		o.cut(volume[places[i]*o.g.Height*o.g.Width:])
		if o.convert != nil {
			if err := o.convert.Run(ctx, o.samples, o.slice); err != nil {
				return err
			}
		}
		if err := o.sink(o.samples, row); err != nil {
			return err
		}
	}
	return nil
}

func (o *solverOutput) cut(solved []float32) {
	height, width := o.job.info.Height, o.job.info.Width
	top, left := (o.g.Height-height)/2, (o.g.Width-width)/2
	axisX, axisY := float64(width-1)/2, float64(height-1)/2
	if o.g.Grid == tomo.Silx {
		axisX, axisY = o.g.Axis[0], o.g.Axis[0]
	}
	_, radius := o.job.filteredGeometry()
	for y, line := range enumerate(o.slice, width) {
		copy(line, solved[(top+y)*o.g.Width+left:])
		for x := range line {
			if dx, dy := float64(x)-axisX, float64(y)-axisY; !o.job.opts.NoCircle && dx*dx+dy*dy > radius*radius {
				line[x] = 0
			}
		}
	}
}
