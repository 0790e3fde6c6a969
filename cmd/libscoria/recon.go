package main

// #include "entry.h"
import "C"

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"runtime/debug"
	"slices"

	"github.com/scoria/scoria/cmd/internal/reconjob"
	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/internal/catalog"
	"github.com/scoria/scoria/ops/tomo"
	"github.com/scoria/scoria/recon"
)

// reconRun is a job that runs by itself, and posts what it has or needs to the caller.
type reconRun struct {
	*mailbox
	ctx    context.Context
	cancel context.CancelFunc
}

func (*reconRun) kind() string { return "scoria_recon" }

func (r *reconRun) close() {
	r.cancel()
	r.mailbox.close()
}

//export goReconStart
func goReconStart(id C.scoria_device, dst *C.scoria_recon, given *C.scoria_recon_options) C.scoria_status {
	return create(dst, id, func(ctx context.Context, d *device) (object, error) {
		options, err := readSized("options", given)
		if err != nil {
			return nil, err
		}
		r := &reconRun{mailbox: newMailbox()}
		job, err := r.newJob(d, options)
		if err != nil {
			return nil, err
		}
		d.idle.Clear() // the job plans with all of the device's memory
		r.ctx, r.cancel = context.WithCancel(ctx)
		go func() { r.finish(r.run(job)) }()
		return r, nil
	})
}

// run returns the last message.
func (r *reconRun) run(job reconjob.Job) (done letter, err error) {
	defer debug.FreeOSMemory() // the process may not be Go's, and may never make garbage again
	defer recoverInto(&err)
	result, err := job.Run(r.ctx)
	if err != nil {
		return done, fmt.Errorf("%w%s", err, reconjob.MendOf(err))
	}
	summary, err := json.Marshal(result.Summary)
	return letter{message: C.scoria_recon_message{kind: C.SCORIA_RECON_DONE}, text: string(summary)}, err
}

func (r *reconRun) newJob(d *device, options *C.scoria_recon_options) (job reconjob.Job, err error) {
	var a arguments
	job = reconjob.Job{
		Scan: C.GoString(options.scan), Output: C.GoString(options.output),
		AngleValues: a.table("angles", options.angles, options.angle_count),
		Device:      func() (*engine.Device, error) { return d.Device, nil },
		OnEvent:     r.postEvent,
		OnSlices:    func(done, total int) { r.postProgress(done, total, "slices") },
		OnIteration: func(p tomo.SolverProgress) {
			const whole = 1000
			r.postProgress(int(whole*p.Done), whole, fmt.Sprintf("iteration %d of %d, residual %.3g", p.Iteration, p.Iterations, p.Residual))
		},
	}
	var flags []string
	for _, flag := range list(&a, "flags", options.flags, options.flag_count, maxListLength) {
		flags = append(flags, C.GoString(flag))
	}
	for i, array := range readList(&a, "arrays", options.arrays, options.array_count) {
		a.fail(r.addArray(&job.Arrays, i, array))
	}
	if a.err != nil {
		return job, a.err
	}
	if job.Scan == "" && job.Arrays.Projections == nil {
		return job, errors.New("no scan is given, want a path or an array")
	}
	job.Flags, err = reconjob.Parse(flags)
	if job.Output == "" {
		job.Sink = r.sinkOf(job.Dtype)
	}
	return job, err
}

// addArray makes the job read one of the caller's arrays by posting a message.
func (r *reconRun) addArray(arrays *recon.ScanArrays, index int, given *C.scoria_recon_array) error {
	name, element := C.GoString(given.name), catalog.Type(given._type)
	place := map[string]**recon.Array{
		"scan": &arrays.Projections, "flats": &arrays.Flats, "flats_after": &arrays.FlatsAfter, "darks": &arrays.Darks,
	}[name]
	if place == nil || *place != nil {
		return fmt.Errorf("an array is named %q, want scan, flats, flats_after or darks, each at most once", name)
	}
	var a arguments
	shape := a.ints("the shape of "+name, given.shape, given.rank)
	*place = &recon.Array{Shape: shape, Type: element.String(), File: C.GoString(given.file)}
	if given.chunk != nil {
		(*place).Chunk = a.ints("the chunk of "+name, given.chunk, given.rank)
	}
	(*place).Read = func(dst []byte, start, count []int) error {
		message := boxMessage(C.SCORIA_RECON_READ, element, shape, start, count)
		message.array = C.int64_t(index)
		return r.post(r.ctx, letter{message: message, data: dst})
	}
	return a.err
}

func (r *reconRun) sinkOf(typeName string) func(samples []byte, first int, shape []int) error {
	element := map[string]catalog.Type{"float32": catalog.Float32, "uint16": catalog.Uint16, "uint8": catalog.Uint8}[typeName]
	return func(samples []byte, first int, shape []int) error {
		start, count := make([]int, len(shape)), slices.Clone(shape)
		firstAxisBytes := element.Alignment() // of a real type, that is its size
		for _, size := range shape[1:] {
			firstAxisBytes *= size
		}
		start[0], count[0] = first, len(samples)/firstAxisBytes
		return r.post(r.ctx, letter{message: boxMessage(C.SCORIA_RECON_SLICES, element, shape, start, count), data: samples})
	}
}

func boxMessage(kind C.int64_t, element catalog.Type, shape, start, count []int) C.scoria_recon_message {
	m := C.scoria_recon_message{kind: kind, _type: C.int64_t(element), rank: C.int64_t(len(shape))}
	for axis := range shape {
		m.shape[axis], m.start[axis], m.count[axis] = C.int64_t(shape[axis]), C.int64_t(start[axis]), C.int64_t(count[axis])
	}
	return m
}

// A post fails only once the job is cancelled, which the job notices by itself.
func (r *reconRun) postProgress(done, total int, text string) {
	message := C.scoria_recon_message{kind: C.SCORIA_RECON_PROGRESS, done: C.int64_t(done), total: C.int64_t(total)}
	_ = r.post(r.ctx, letter{message: message, text: text})
}

func (r *reconRun) postEvent(event recon.Event) {
	values := map[string]json.RawMessage{}
	for name, value := range event.Values {
		values[name], _ = json.Marshal(value) // JSON has no NaN, which becomes null
	}
	text, _ := json.Marshal(map[string]any{ // all is JSON by now
		"kind": event.Kind, "warning": event.Level >= slog.LevelWarn, "values": values,
		"message": event.Message,
	})
	_ = r.post(r.ctx, letter{message: C.scoria_recon_message{kind: C.SCORIA_RECON_EVENT}, text: string(text)})
}

//export goReconNext
func goReconNext(id C.scoria_recon, dst *C.scoria_recon_message) C.scoria_status {
	return with(id, func(_ context.Context, r *reconRun) error {
		if err := writeSized("message", dst, C.scoria_recon_message{}); err != nil {
			return err
		}
		message, err := r.next()
		if err != nil {
			return err
		}
		return writeSized("message", dst, message)
	})
}
