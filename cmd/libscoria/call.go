package main

// #include "entry.h"
import "C"

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"

	"github.com/scoria/scoria/internal/catalog"
)

// opCall is a call of an op in the catalog, as it is read from C.
type opCall struct {
	arguments
	catalog.Call
	op   catalog.Op
	uses []object // the buffers, and any plan, that its program cannot outlive
	key  []byte   // all that its program depends on, but for the options
}

func newCall(name string) *opCall {
	op, err := catalog.Find(name)
	return &opCall{arguments: arguments{err}, Call: catalog.Call{Op: name, Arrays: catalog.Arrays{}}, op: op}
}

// newPlanCall is a call of one of a plan's steps.
func newPlanCall(plan object, step catalog.Op, dst, src *C.scoria_tensor) *opCall {
	c := &opCall{Call: catalog.Call{Op: step.Name, Arrays: catalog.Arrays{}}, op: step}
	c.uses, c.key = []object{plan}, fmt.Appendf(nil, "%p ", plan)
	c.addSized(step.Inputs[0].Name, src)
	c.addSized(step.Outputs[0].Name, dst)
	return c
}

// hostTensor describes an array as a tensor. nil stays nil.
func hostTensor(a *C.scoria_array) *C.scoria_tensor {
	if a == nil {
		return nil
	}
	return &C.scoria_tensor{
		size: C.sizeof_scoria_tensor, _type: C.int64_t(a._type), rank: C.int64_t(a.rank), shape: a.shape, data: a.data,
	}
}

// addSized is add for a tensor that may be NULL, or of another version's size.
func (c *opCall) addSized(name string, given *C.scoria_tensor) {
	if given == nil {
		c.fail(isNull(name))
	}
	tensor, err := readSized(name, given)
	c.fail(err)
	c.add(name, cmp.Or(tensor, new(C.scoria_tensor)))
}

// onHost reports whether no tensor is in a buffer.
func (c *opCall) onHost() bool {
	for _, array := range c.Arrays {
		if array.Device != nil {
			return false
		}
	}
	return true
}

// add reads one of the call's tensors.
func (c *opCall) add(name string, given *C.scoria_tensor) {
	argument, err := c.op.Argument(name)
	c.fail(err)
	if c.Arrays[name] != nil {
		c.fail(fmt.Errorf("%s is given twice", name))
	}
	array, size := c.layout(name, catalog.Type(given._type), given.shape, given.rank, argument.AllowedTypes())
	switch {
	case c.err != nil:
	case given.buffer != 0 && given.data != nil:
		c.fail(fmt.Errorf("%s has both data and a buffer, want one of them", name))
	case given.buffer != 0:
		c.fail(c.bind(name, array, given, size))
	case given.offset != 0:
		c.fail(fmt.Errorf("%s has an offset of %d, but no buffer", name, given.offset))
	default:
		array.Data = c.memory(name, given.data, size, array.Type.Alignment())
	}
	c.Arrays[name] = array
	c.key = fmt.Append(c.key, name, int64(array.Type), array.Shape, uint64(given.buffer), int64(given.offset), " ")
	if argument.Table {
		c.key = append(c.key, array.Data...)
	}
}

// bind places an array in the caller's buffer.
func (c *opCall) bind(name string, array *catalog.Array, given *C.scoria_tensor, size int) error {
	if alignment := array.Type.Alignment(); int(given.offset)%alignment != 0 {
		return fmt.Errorf("%s is at offset %d, want a multiple of %d", name, given.offset, alignment)
	}
	e, err := lookUp(given.buffer)
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	b, err := as[*buffer](e)
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	array.Device, err = b.part(int(given.offset), size)
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	c.uses = append(c.uses, b)
	return nil
}

// keptProgram is a recorded call, for later ones with the same key.
type keptProgram struct {
	*catalog.Program
	uses  []object
	bytes int
}

func (p *keptProgram) Bytes() int { return p.bytes }

func (c *opCall) record(ctx context.Context, d *device) (p *keptProgram, err error) {
	p = &keptProgram{uses: c.uses}
	withScratch := d.growth(func() { p.Program, err = c.op.Record(ctx, d.Device, c.Call) })
	for _, array := range c.Arrays {
		p.bytes += len(array.Data)
	}
	p.bytes = max(p.bytes, withScratch)
	return p, err
}

func (c *opCall) run(ctx context.Context, d *device) error {
	if c.err != nil {
		return c.err
	}
	if arrays := c.borrowable(d); arrays != nil {
		return c.runBorrowing(ctx, d, arrays)
	}
	options, err := json.Marshal(c.Options) // by value, even those behind a pointer
	if err != nil {
		return err
	}
	key := fmt.Sprintf("%s %s %s", c.Op, options, c.key)
	p, _ := d.idle.Take(key).(*keptProgram)
	if p == nil {
		err := d.makingRoom(func() (err error) {
			p, err = c.record(ctx, d)
			return err
		})
		if err != nil {
			return err
		}
	}
	defer d.idle.Put(key, p)
	return p.Run(ctx, c.Call)
}

//export goCall
func goCall(id C.scoria_device, op *C.char, tensors *C.scoria_tensor, count C.int64_t, options *C.char,
	watcher C.scoria_watcher, user C.uintptr_t,
) C.scoria_status {
	return with(id, func(ctx context.Context, d *device) (err error) {
		ctx, cancel := watched(ctx, watcher, user)
		defer cancel()
		c := newCall(C.GoString(op))
		for _, given := range readList(&c.arguments, "tensors", tensors, count) {
			c.add(C.GoString(given.name), given)
		}
		c.Options, err = c.op.ParseOptions(C.GoString(options))
		c.fail(err)
		return c.run(ctx, d)
	})
}

// callWith is scoria_call for the functions that name their op. arrays are all its outputs and inputs, in the
// catalog's order, with nil for those left out.
func callWith[T any](id C.scoria_device, op string, given *T, translate func(*T) any, arrays ...*C.scoria_array,
) C.scoria_status {
	return with(id, func(ctx context.Context, d *device) error {
		options, err := readSized("options", given)
		if err != nil {
			return err
		}
		c := newCall(op)
		c.Options = translate(options)
		for i, a := range arrays {
			if a != nil {
				c.add(c.op.Arguments()[i].Name, hostTensor(a))
			}
		}
		return c.run(ctx, d)
	})
}

func interpolateOptions(o *C.scoria_interpolate_options) any {
	return catalog.InterpolateOptions{Reproducible: o.reproducible != 0, ChannelsLast: o.channels_last != 0}
}

func attendOptions(o *C.scoria_attend_options) any {
	return catalog.AttendOptions{Reproducible: o.reproducible != 0}
}

//export goInterpolate
func goInterpolate(id C.scoria_device, output, indices, weights, points, centres, features *C.scoria_array,
	options *C.scoria_interpolate_options,
) C.scoria_status {
	return callWith(id, "interpolate", options, interpolateOptions, output, indices, weights, points, centres, features)
}

//export goInterpolateBackward
func goInterpolateBackward(id C.scoria_device, gradFeatures, gradOutput, indices, weights *C.scoria_array,
	options *C.scoria_interpolate_options,
) C.scoria_status {
	return callWith(id, "interpolate_backward", options, interpolateOptions, gradFeatures, gradOutput, indices, weights)
}

//export goAttend
func goAttend(id C.scoria_device, output, value, shapes, starts, locations, weights *C.scoria_array,
	options *C.scoria_attend_options,
) C.scoria_status {
	return callWith(id, "attend", options, attendOptions, output, value, shapes, starts, locations, weights)
}

//export goAttendBackward
func goAttendBackward(id C.scoria_device, gradValue, gradLocations, gradWeights *C.scoria_array,
	gradOutput, value, shapes, starts, locations, weights *C.scoria_array, options *C.scoria_attend_options,
) C.scoria_status {
	return callWith(id, "attend_backward", options, attendOptions,
		gradValue, gradLocations, gradWeights, gradOutput, value, shapes, starts, locations, weights)
}
