package pipeline

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/internal/slab"
	"github.com/scoria/scoria/ops/tomo"
)

// FBPOptions are the options of [NewFBP].
type FBPOptions struct {
	Filter tomo.FilterOptions
	// Method is how the filtered rows are backprojected. Empty means [tomo.Direct].
	Method tomo.Method
	// Circle zeroes the pixels that are more than half the detector's width from the axis.
	Circle bool
	// SlabSlices is how many slices are on the device at a time. Zero fits them in about 256 MiB.
	// The result does not depend on it.
	SlabSlices int
}

// FBP reconstructs slices from sinograms of one geometry by filtered backprojection.
//
// Its methods take any number of sinograms, each (angles, bins), one after the other, and give as many slices,
// each (height, width). A NaN in a sinogram spreads over its slice. An FBP is safe for concurrent use.
type FBP struct {
	geometry                   tomo.Geometry
	opts                       FBPOptions
	chain, filter, backproject *slab.Runner[float32, float32]
}

// NewFBP checks a geometry and options, and keeps a copy. Device memory is taken on first use.
func NewFBP(dev *engine.Device, g tomo.Geometry, opts FBPOptions) (*FBP, error) {
	if err := g.Check(); err != nil {
		return nil, named("NewFBP", err)
	}
	if !g.Beam.IsParallel() {
		return nil, named("NewFBP", errors.New("the beam is not parallel: use package recon, or tomo.WeighBeam before the same ops"))
	}
	if opts.SlabSlices < 0 {
		return nil, named("NewFBP", fmt.Errorf("a slab of %d slices, want at least 0", opts.SlabSlices))
	}
	g.Angles, g.Axis, opts.Filter.Response = slices.Clone(g.Angles), slices.Clone(g.Axis), slices.Clone(opts.Filter.Response)
	f := &FBP{geometry: g, opts: opts}

	// An empty stack meets every check of the ops.
	_, err := dev.Measure(func(r *engine.Recorder) {
		f.Record(r, nil, engine.Placeholder[float32](r, 0, len(g.Angles), g.Bins))
	})
	if err != nil {
		return nil, named("NewFBP", err)
	}

	height, width := g.SliceShape()
	sinogram, slice := [2]int{len(g.Angles), g.Bins}, [2]int{height, width}
	// Refused here, before the caller has allocated one.
	need, most := 4*max(len(g.Angles)*g.Bins, height*width), dev.Info().Limits.TensorBytes
	if need > most {
		return nil, named("NewFBP", fmt.Errorf("%w: a sinogram or slice takes %d MiB, at most %d MiB in one tensor on this device",
			engine.ErrOutOfMemory, (need-1)>>20+1, most>>20))
	}
	f.chain = f.newRunner(dev, slice, sinogram, func(r *engine.Recorder, dst, src *engine.Tensor[float32]) {
		f.recordBackproject(r, dst, tomo.Filter(r, src, src, opts.Filter))
	})
	f.filter = f.newRunner(dev, sinogram, sinogram, func(r *engine.Recorder, dst, src *engine.Tensor[float32]) {
		tomo.Filter(r, dst, src, opts.Filter)
	})
	f.backproject = f.newRunner(dev, slice, sinogram, func(r *engine.Recorder, dst, src *engine.Tensor[float32]) {
		f.recordBackproject(r, dst, src)
	})
	return f, nil
}

// newRunner gives record stacks of images that have the two shapes.
func (f *FBP) newRunner(dev *engine.Device, dstShape, srcShape [2]int,
	record func(r *engine.Recorder, dst, src *engine.Tensor[float32]),
) *slab.Runner[float32, float32] {
	chain := slab.Chain[float32, float32]{
		DstLen:     dstShape[0] * dstShape[1],
		SrcLen:     srcShape[0] * srcShape[1],
		SourceInGo: true, // a Source is not told to forget dst, and a large one is imported with no copy
		Record: func(r *engine.Recorder, dst, src *engine.Tensor[float32], items int) {
			record(r, dst.Reshape(items, dstShape[0], dstShape[1]), src.Reshape(items, srcShape[0], srcShape[1]))
		},
	}
	return slab.NewRunner(dev, chain, cmp.Or(f.opts.SlabSlices, chain.DefaultItems(dev)))
}

// Run filters and backprojects, in one submission for each slab.
func (f *FBP) Run(ctx context.Context, dst, sinograms []float32) error {
	return named("FBP.Run", f.chain.Run(ctx, dst, sinograms))
}

// Stream is Run for a stack of count sinograms that need not fit in memory. It calls source and sink slab by
// slab in order, on two goroutines, while the device works. Their errors are returned as they are.
func (f *FBP) Stream(ctx context.Context, sink Sink, source Source, count int) error {
	if sink == nil || source == nil {
		return named("FBP.Stream", errors.New("the source or the sink is nil"))
	}
	if count < 0 {
		return named("FBP.Stream", fmt.Errorf("%d slices, want at least 0", count))
	}
	fill := func(_ context.Context, dst []float32, first, _ int) error { return source(dst, first) }
	return f.chain.Stream(ctx, slab.Sink[float32](sink), fill, count)
}

// Filter does the first half of Run. dst has the length of sinograms, and may be the same slice.
func (f *FBP) Filter(ctx context.Context, dst, sinograms []float32) error {
	return named("FBP.Filter", f.filter.Run(ctx, dst, sinograms))
}

// Backproject does the second half of Run.
func (f *FBP) Backproject(ctx context.Context, dst, rows []float32) error {
	return named("FBP.Backproject", f.backproject.Run(ctx, dst, rows))
}

// Record adds the chain to a program of the caller's, on device tensors: sinograms is (angles, bins) or
// (slices, angles, bins), and is left as it is. A nil dst gives scratch. It returns dst.
func (f *FBP) Record(r *engine.Recorder, dst, sinograms *engine.Tensor[float32]) *engine.Tensor[float32] {
	return f.recordBackproject(r, dst, tomo.Filter(r, nil, sinograms, f.opts.Filter))
}

func (f *FBP) recordBackproject(r *engine.Recorder, dst, rows *engine.Tensor[float32]) *engine.Tensor[float32] {
	return tomo.Backproject(r, dst, rows, f.geometry, tomo.BackprojectOptions{Method: f.opts.Method, Circle: f.opts.Circle})
}

// Close frees the device memory. It does nothing to a nil or closed FBP.
func (f *FBP) Close() {
	if f != nil {
		f.chain.Close()
		f.filter.Close()
		f.backproject.Close()
	}
}
