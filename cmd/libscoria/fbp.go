package main

// #include "entry.h"
import "C"

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"unsafe"

	"github.com/scoria/scoria/internal/catalog"
	"github.com/scoria/scoria/ops/tomo"
	"github.com/scoria/scoria/pipeline"
)

// maxTable is the longest list of angles or filter values to read or make. Package tomo's limits are no higher.
const maxTable = 1 << 20

type fbpPlan struct {
	*pipeline.FBP
	device          *device
	sinogram, slice []int
}

func (*fbpPlan) kind() string { return "scoria_fbp" }

func (p *fbpPlan) close() { p.Close() }

func (a *arguments) table(name string, first *C.double, count C.int64_t) []float64 {
	return list(a, name, (*float64)(unsafe.Pointer(first)), count, maxTable)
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
		p := &fbpPlan{device: d, sinogram: []int{len(g.Angles), g.Bins}, slice: []int{height, width}}
		p.FBP, err = pipeline.NewFBP(d.Device, g, opts)
		return p, err
	})
}

// stacks reads a stack of sinograms, and a result whose items have a given shape.
func (p *fbpPlan) stacks(cDst, cSrc *C.scoria_array, itemShape []int) (dst, src *catalog.Array, err error) {
	var a arguments
	src = a.array("the sinogram", cSrc, catalog.Float32)
	leading := max(len(src.Shape)-2, 0)
	if !slices.Equal(src.Shape[leading:], p.sinogram) {
		a.fail(fmt.Errorf("the sinogram has shape %v, want %v or a stack of those", src.Shape, p.sinogram))
	}
	dst = a.shaped("the output", cDst, catalog.Float32, slices.Concat(src.Shape[:leading], itemShape)...)
	return dst, src, a.err
}

// reconstruct runs a method that makes slices. It writes one slab before it reads the next.
func (p *fbpPlan) reconstruct(ctx context.Context, method func(context.Context, []float32, []float32) error,
	cSlices, cSinograms *C.scoria_array,
) error {
	dst, src, err := p.stacks(cSlices, cSinograms, p.slice)
	if err != nil {
		return err
	}
	if overlap(dst, src) {
		return errors.New("the output overlaps the sinogram")
	}
	return p.device.makingRoom(func() error { return method(ctx, catalog.Elements[float32](dst), catalog.Elements[float32](src)) })
}

//export goFBPRun
func goFBPRun(id C.scoria_fbp, dst, src *C.scoria_array) C.scoria_status {
	return with(id, func(ctx context.Context, p *fbpPlan) error { return p.reconstruct(ctx, p.Run, dst, src) })
}

//export goFBPBackproject
func goFBPBackproject(id C.scoria_fbp, dst, src *C.scoria_array) C.scoria_status {
	return with(id, func(ctx context.Context, p *fbpPlan) error { return p.reconstruct(ctx, p.Backproject, dst, src) })
}

//export goFBPFilter
func goFBPFilter(id C.scoria_fbp, cRows, cSinograms *C.scoria_array) C.scoria_status {
	return with(id, func(ctx context.Context, p *fbpPlan) error {
		dst, src, err := p.stacks(cRows, cSinograms, p.sinogram)
		if err != nil {
			return err
		}
		filter := func() error { return p.Filter(ctx, catalog.Elements[float32](dst), catalog.Elements[float32](src)) }
		switch {
		case address(dst) == address(src):
			return filter() // a second try would filter the first slabs twice
		case overlap(dst, src):
			return errors.New("the output overlaps the sinogram, and is not the same array")
		}
		return p.device.makingRoom(filter)
	})
}
