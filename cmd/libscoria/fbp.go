package main

// #include "entry.h"
import "C"

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"unsafe"

	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/internal/catalog"
	"github.com/scoria/scoria/ops/tomo"
	"github.com/scoria/scoria/pipeline"
)

// maxTable is the longest list of angles or filter values to read or make. Package tomo's limits are no higher.
const maxTable = 1 << 20

type fbpPlan struct {
	*pipeline.FBP
	device          *device
	geometry        tomo.Geometry
	opts            pipeline.FBPOptions
	sinogram, slice []int
}

func (*fbpPlan) kind() string { return "scoria_fbp" }

func (p *fbpPlan) close() {
	p.device.forget(p)
	p.Close()
}

// table copies a caller's numbers.
func (a *arguments) table(name string, first *C.double, count C.int64_t) []float64 {
	return slices.Clone(list(a, name, (*float64)(unsafe.Pointer(first)), count, maxTable))
}

//export goFBPCreate
func goFBPCreate(id C.scoria_device, dst *C.scoria_fbp, given *C.scoria_fbp_options) C.scoria_status {
	return create(dst, id, func(_ context.Context, d *device) (object, error) {
		options, err := readSized("options", given)
		if err != nil {
			return nil, err
		}
		if options.angle_count < 1 || options.angle_count > maxTable {
			return nil, fmt.Errorf("%d angles, want 1 to %d", options.angle_count, maxTable)
		}
		var a arguments
		g := tomo.Geometry{
			Bins: int(options.bins), Height: int(options.height), Width: int(options.width),
			Axis: a.table("axis", options.axis, options.axis_count), Grid: tomo.Grid(C.GoString(options.grid)),
		}
		if options.angles == nil {
			g.Angles = tomo.HalfTurn(int(options.angle_count))
		} else {
			g.Angles = a.table("angles", options.angles, options.angle_count)
		}
		opts := pipeline.FBPOptions{
			Method: tomo.Method(C.GoString(options.method)), Circle: options.circle != 0,
			Filter: tomo.FilterOptions{
				Window: tomo.Window(C.GoString(options.filter)), Padding: tomo.Padding(C.GoString(options.padding)),
				Response: a.table("response", options.response, options.response_count),
			},
		}
		if a.err != nil {
			return nil, a.err
		}
		height, width := g.SliceShape()
		p := &fbpPlan{device: d, geometry: g, opts: opts, sinogram: []int{len(g.Angles), g.Bins}, slice: []int{height, width}}
		p.FBP, err = pipeline.NewFBP(d.Device, g, opts)
		return p, err
	})
}

// fbpStep is the whole of a plan, or one of its halves.
type fbpStep struct {
	name   string
	item   []int // the shape of the result for one sinogram
	stream func(ctx context.Context, dst, src []float32) error
	record func(r *engine.Recorder, dst, src *engine.Tensor[float32])
}

func (p *fbpPlan) whole() fbpStep {
	return fbpStep{"run", p.slice, p.Run, func(r *engine.Recorder, dst, src *engine.Tensor[float32]) {
		p.Record(r, dst, src)
	}}
}

func (p *fbpPlan) firstHalf() fbpStep {
	return fbpStep{"filter", p.sinogram, p.Filter, func(r *engine.Recorder, dst, src *engine.Tensor[float32]) {
		tomo.Filter(r, dst, src, p.opts.Filter)
	}}
}

func (p *fbpPlan) secondHalf() fbpStep {
	return fbpStep{"backproject", p.slice, p.Backproject, func(r *engine.Recorder, dst, src *engine.Tensor[float32]) {
		tomo.Backproject(r, dst, src, p.geometry, tomo.BackprojectOptions{Method: p.opts.Method, Circle: p.opts.Circle})
	}}
}

// run streams host arrays through the device, and records a program for any others.
func (p *fbpPlan) run(ctx context.Context, step fbpStep, cDst, cSrc *C.scoria_tensor) error {
	output := catalog.Argument{Name: "the output", Dimensions: "..."}
	input := catalog.Argument{Name: "the sinogram", Dimensions: "..."}
	record := func(r *engine.Recorder, dst, src *engine.Tensor[byte]) { p.recordSlabs(r, step, dst, src) }
	c := newPlanCall(p, catalog.Unary(step.name, output, input, record), cDst, cSrc)
	dst, src := c.Arrays[output.Name], c.Arrays[input.Name]
	leading := max(len(src.Shape)-2, 0)
	if !slices.Equal(src.Shape[leading:], p.sinogram) {
		c.fail(fmt.Errorf("the sinogram has shape %v, want %v or a stack of those", src.Shape, p.sinogram))
	}
	c.checkShape(output.Name, dst, slices.Concat(src.Shape[:leading], step.item))
	if c.err != nil {
		return c.err
	}
	inPlace := step.name == "filter" && address(dst) == address(src) && cDst.offset == cSrc.offset
	if !inPlace && (overlap(dst, src) || engine.Overlap(dst.Device, src.Device)) {
		return errors.New("the output overlaps the sinogram, and is not the same array in the filter")
	}
	if !c.onHost() {
		return c.run(ctx, p.device)
	}
	stream := func() error { return step.stream(ctx, catalog.Elements[float32](dst), catalog.Elements[float32](src)) }
	if inPlace {
		return stream() // a second try would filter the first slabs twice
	}
	return p.device.makingRoom(stream)
}

// recordSlabs takes a stack a slab at a time, so that the scratch does not grow with it.
func (p *fbpPlan) recordSlabs(r *engine.Recorder, step fbpStep, dstBytes, srcBytes *engine.Tensor[byte]) {
	const slabFloats, multiple = 16 << 20, 4 // kernels take four slices at a time
	count := srcBytes.Len() / (4 * p.sinogram[0] * p.sinogram[1])
	dst := viewAs[float32](dstBytes, append([]int{count}, step.item...))
	src := viewAs[float32](srcBytes, append([]int{count}, p.sinogram...))
	slab := multiple * max(1, slabFloats/multiple/(p.sinogram[0]*p.sinogram[1]))
	for first := 0; first < count; first += slab {
		end := min(first+slab, count)
		step.record(r, dst.Slice(first, end), src.Slice(first, end))
	}
}

//export goFBPRun
func goFBPRun(id C.scoria_fbp, dst, src *C.scoria_array) C.scoria_status {
	return goFBPRunTensors(id, hostTensor(dst), hostTensor(src))
}

//export goFBPFilter
func goFBPFilter(id C.scoria_fbp, dst, src *C.scoria_array) C.scoria_status {
	return goFBPFilterTensors(id, hostTensor(dst), hostTensor(src))
}

//export goFBPBackproject
func goFBPBackproject(id C.scoria_fbp, dst, src *C.scoria_array) C.scoria_status {
	return goFBPBackprojectTensors(id, hostTensor(dst), hostTensor(src))
}

//export goFBPRunTensors
func goFBPRunTensors(id C.scoria_fbp, dst, src *C.scoria_tensor) C.scoria_status {
	return with(id, func(ctx context.Context, p *fbpPlan) error { return p.run(ctx, p.whole(), dst, src) })
}

//export goFBPFilterTensors
func goFBPFilterTensors(id C.scoria_fbp, dst, src *C.scoria_tensor) C.scoria_status {
	return with(id, func(ctx context.Context, p *fbpPlan) error { return p.run(ctx, p.firstHalf(), dst, src) })
}

//export goFBPBackprojectTensors
func goFBPBackprojectTensors(id C.scoria_fbp, dst, src *C.scoria_tensor) C.scoria_status {
	return with(id, func(ctx context.Context, p *fbpPlan) error { return p.run(ctx, p.secondHalf(), dst, src) })
}
