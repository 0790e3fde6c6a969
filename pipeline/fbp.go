package pipeline

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/scoria/scoria/engine"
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
	chain, filter, backproject *slabRunner
}

// NewFBP checks a geometry and options, and keeps a copy. Device memory is taken on first use.
func NewFBP(dev *engine.Device, g tomo.Geometry, opts FBPOptions) (*FBP, error) {
	if err := g.Check(); err != nil {
		return nil, named("NewFBP", err)
	}
	if opts.SlabSlices < 0 {
		return nil, named("NewFBP", fmt.Errorf("a slab of %d slices, want at least 0", opts.SlabSlices))
	}
	g.Angles, g.Axis, opts.Filter.Response = slices.Clone(g.Angles), slices.Clone(g.Axis), slices.Clone(opts.Filter.Response)
	f := &FBP{geometry: g, opts: opts}

	// An empty stack meets every check of the ops, and compiles nothing.
	trial, err := dev.Record(func(r *engine.Recorder) { f.Record(r, nil, engine.Scratch[float32](r, 0, len(g.Angles), g.Bins)) })
	if err != nil {
		return nil, named("NewFBP", err)
	}
	trial.Close()

	height, width := g.SliceShape()
	if err := checkItemsFit(dev, len(g.Angles)*g.Bins, height*width); err != nil {
		return nil, named("NewFBP", err)
	}
	sinogram, slice := []int{len(g.Angles), g.Bins}, []int{height, width}
	f.chain = newSlabRunner(dev, slice, sinogram, opts.SlabSlices, func(r *engine.Recorder, dst, src *engine.Tensor[float32]) {
		f.recordBackproject(r, dst, tomo.Filter(r, src, src, opts.Filter))
	})
	f.filter = newSlabRunner(dev, sinogram, sinogram, opts.SlabSlices, func(r *engine.Recorder, dst, src *engine.Tensor[float32]) {
		tomo.Filter(r, dst, src, opts.Filter)
	})
	f.backproject = newSlabRunner(dev, slice, sinogram, opts.SlabSlices, func(r *engine.Recorder, dst, src *engine.Tensor[float32]) {
		f.recordBackproject(r, dst, src)
	})
	return f, nil
}

// Run filters and backprojects, in one submission for each slab.
func (f *FBP) Run(ctx context.Context, dst, sinograms []float32) error {
	return named("FBP.Run", f.chain.run(ctx, dst, sinograms))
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
	return f.chain.stream(ctx, sink, func(_ context.Context, dst []float32, first int) error { return source(dst, first) }, count)
}

// Filter does the first half of Run. dst has the length of sinograms, and may be the same slice.
func (f *FBP) Filter(ctx context.Context, dst, sinograms []float32) error {
	return named("FBP.Filter", f.filter.run(ctx, dst, sinograms))
}

// Backproject does the second half of Run.
func (f *FBP) Backproject(ctx context.Context, dst, rows []float32) error {
	return named("FBP.Backproject", f.backproject.run(ctx, dst, rows))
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
		f.chain.close()
		f.filter.close()
		f.backproject.close()
	}
}
