package recon

import (
	"context"
	"image"
	"slices"

	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/internal/files/preview"
)

// A rowWatch keeps one row's input as a run reads it, so that a preview need not decompress the scan again.
type rowWatch struct {
	row int
	raw []uint32 // with its halo
}

// keep reads the watched row if it is among a slab's own. It does nothing to a nil watch.
func (w *rowWatch) keep(ctx context.Context, from source, own []int) error {
	if w == nil || !slices.Contains(own, w.row) {
		return nil
	}
	in, reader, halo := from.in, from.reader, from.halo
	reader.advance(own, halo)
	reader.cache.Expect(reader.pending, reader.pending) // the slab asks for these rows again
	rows := slabRows([]int{w.row}, halo)
	w.raw = make([]uint32, in.words(len(rows)))
	return in.fill(ctx, reader, w.raw, rows)
}

// drawEvidence returns what helps to judge a run: the watched sinogram before and after its corrections,
// and the axis search's curve. Either may be missing.
func (j *job) drawEvidence(ctx context.Context) (panels []*image.Gray, err error) {
	if j.watch != nil && j.watch.raw != nil {
		if panels, err = j.drawSinograms(ctx); err != nil {
			return nil, err
		}
	}
	if j.axisCurve != nil {
		const leastWidth, height = 256, 128
		panels = append(panels, preview.Plot(j.axisCurve, 2*j.scan.binning().fromFile(j.info.Axis), max(j.scan.bins, leastWidth), height))
	}
	return panels, nil
}

func (j *job) drawSinograms(ctx context.Context) (panels []*image.Gray, err error) {
	uploaded, err := engine.Upload(ctx, j.dev, j.watch.raw)
	if err != nil {
		return nil, err
	}
	defer uploaded.Close()
	stages := j.chain()
	corrections := stages[:slices.IndexFunc(stages, func(s stage) bool { return s.name == "unit" })]
	var before, after *engine.Tensor[float32]
	err = j.runOnce(ctx, func(r *engine.Recorder) {
		s := j.input().onDevice(r, uploaded, 1, stages.halo())
		before = outlive(r, s.data.Index(s.margin))
		corrections.record(r, nil, s)
		after = outlive(r, s.data.Index(s.margin))
	})
	defer before.Close()
	defer after.Close()
	if err != nil {
		return nil, err
	}
	for _, sinogram := range []*engine.Tensor[float32]{before, after} {
		values, err := sinogram.Download(ctx)
		if err != nil {
			return nil, err
		}
		panel, err := preview.Render(preview.Plane{Data: values, Height: sinogram.Shape()[0], Width: sinogram.Shape()[1]})
		if err != nil {
			return nil, err
		}
		panels = append(panels, panel)
	}
	return panels, nil
}
