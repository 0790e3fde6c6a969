package main

// #include "entry.h"
import "C"

import (
	"cmp"
	"context"
	"fmt"
	"sync"

	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/internal/catalog"
	"github.com/scoria/scoria/ops/fft"
)

// side is the type and shape of a plan's signals or spectra.
type side struct {
	element catalog.Type
	shape   []int
}

func (s side) argument(name string) catalog.Argument {
	return catalog.Argument{Name: name, Dimensions: "...", Types: []catalog.Type{s.element}}
}

// transforms is an fft.Plan of any pair of types.
type transforms struct {
	signal, spectrum             side
	forward, inverse             func(ctx context.Context, dst, src *catalog.Array) error // through the plan's own tensors
	recordForward, recordInverse func(r *engine.Recorder, dst, src *engine.Tensor[byte])
	free                         func()
	bytes                        int
	hasRun                       map[bool]bool // by whether the direction is the inverse
}

func (t *transforms) Bytes() int { return t.bytes }
func (t *transforms) Close()     { t.free() }

func newTransforms(ctx context.Context, dev *engine.Device, signal side, opts fft.Options) (*transforms, error) {
	switch signal.element {
	case catalog.Float32:
		return newTransformsOf[float32, complex64](ctx, dev, signal, catalog.Complex64, opts)
	case catalog.Complex64:
		return newTransformsOf[complex64, complex64](ctx, dev, signal, catalog.Complex64, opts)
	case catalog.Float64:
		return newTransformsOf[float64, complex128](ctx, dev, signal, catalog.Complex128, opts)
	case catalog.Complex128:
		return newTransformsOf[complex128, complex128](ctx, dev, signal, catalog.Complex128, opts)
	}
	return nil, failf(C.SCORIA_ERROR_TYPE, "a signal of type %v, want float32, float64, complex64 or complex128", signal.element)
}

func newTransformsOf[Signal float32 | float64 | complex64 | complex128, Spectrum complex64 | complex128](
	ctx context.Context, dev *engine.Device, signal side, spectrum catalog.Type, opts fft.Options,
) (*transforms, error) {
	plan, err := fft.NewPlan[Signal, Spectrum](ctx, dev, signal.shape, opts)
	if err != nil {
		return nil, err
	}
	return &transforms{
		signal: signal, spectrum: side{spectrum, plan.SpectrumShape()}, free: plan.Close, hasRun: map[bool]bool{},
		forward: func(ctx context.Context, dst, src *catalog.Array) error {
			return plan.RunForward(ctx, catalog.Elements[Spectrum](dst), catalog.Elements[Signal](src))
		},
		inverse: func(ctx context.Context, dst, src *catalog.Array) error {
			return plan.RunInverse(ctx, catalog.Elements[Signal](dst), catalog.Elements[Spectrum](src))
		},
		recordForward: func(r *engine.Recorder, dst, src *engine.Tensor[byte]) {
			plan.Forward(r, viewAs[Spectrum](dst, plan.SpectrumShape()), viewAs[Signal](src, signal.shape))
		},
		recordInverse: func(r *engine.Recorder, dst, src *engine.Tensor[byte]) {
			plan.Inverse(r, viewAs[Signal](dst, signal.shape), viewAs[Spectrum](src, plan.SpectrumShape()))
		},
	}, nil
}

// fftPlan borrows transforms from the device's idle plans, and returns them when it is closed.
type fftPlan struct {
	device           *device
	key              string
	axes             int // how many are transformed
	signal, spectrum side

	mu         sync.Mutex
	transforms *transforms // nil once closed
}

func (*fftPlan) kind() string { return "scoria_fft" }

func (p *fftPlan) close() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.device.forget(p)
	p.device.idle.Put(p.key, p.transforms)
	p.transforms = nil
}

//export goFFTCreate
func goFFTCreate(id C.scoria_device, dst *C.scoria_fft, given *C.scoria_fft_options) C.scoria_status {
	return create(dst, id, func(ctx context.Context, d *device) (object, error) {
		options, err := readSized("options", given)
		if err != nil {
			return nil, err
		}
		var a arguments
		signal := side{catalog.Type(options._type), a.ints("shape", options.shape, options.rank)}
		opts := fft.Options{Axes: a.ints("axes", options.axes, options.axis_count), Norm: fft.Norm(C.GoString(options.norm))}
		if a.err != nil {
			return nil, a.err
		}
		key := fmt.Sprint("fft", signal, opts)
		t, _ := d.idle.Take(key).(*transforms)
		if t == nil {
			plan := func() (err error) {
				t, err = newTransforms(ctx, d.Device, signal, opts)
				return err
			}
			tables := d.growth(func() { err = d.makingRoom(plan) })
			if err != nil {
				return nil, err
			}
			t.bytes = max(tables, 0)
		}
		axes := cmp.Or(len(opts.Axes), len(signal.shape))
		return &fftPlan{device: d, key: key, axes: axes, signal: t.signal, spectrum: t.spectrum, transforms: t}, nil
	})
}

//export goFFTSpectrumShape
func goFFTSpectrumShape(id C.scoria_fft, dst *C.int64_t, rank C.int64_t) C.scoria_status {
	return with(id, func(_ context.Context, p *fftPlan) error {
		if int(rank) != len(p.spectrum.shape) {
			return fmt.Errorf("rank %d, want the plan's, %d", rank, len(p.spectrum.shape))
		}
		var a arguments
		shape := list(&a, "shape", dst, rank, maxRank)
		for i := range shape {
			shape[i] = C.int64_t(p.spectrum.shape[i])
		}
		return a.err
	})
}

func (p *fftPlan) run(ctx context.Context, dst, src *C.scoria_tensor, inverse bool) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	t := p.transforms
	if t == nil {
		return fmt.Errorf("plan: %w", engine.ErrClosed)
	}
	signal, spectrum := p.signal.argument("the signal"), p.spectrum.argument("the spectrum")
	step := catalog.Unary("forward", spectrum, signal, t.recordForward)
	if inverse {
		step = catalog.Unary("inverse", signal, spectrum, t.recordInverse)
	}
	c := newPlanCall(p, step, dst, src)
	c.checkShape(signal.Name, c.Arrays[signal.Name], p.signal.shape)
	c.checkShape(spectrum.Name, c.Arrays[spectrum.Name], p.spectrum.shape)
	// Several axes take so many steps that recording them anew costs more than the copies do.
	if c.err == nil && c.onHost() && (p.axes > 1 || c.borrowable(p.device) == nil) {
		return p.roundTrip(ctx, c.Arrays[signal.Name], c.Arrays[spectrum.Name], inverse)
	}
	return c.run(ctx, p.device)
}

// roundTrip copies through tensors that both directions share, and that stay with the idle transforms.
func (p *fftPlan) roundTrip(ctx context.Context, signal, spectrum *catalog.Array, inverse bool) (err error) {
	t := p.transforms
	transform, dst, src := t.forward, spectrum, signal
	if inverse {
		transform, dst, src = t.inverse, signal, spectrum
	}
	run := func() { err = p.device.makingRoom(func() error { return transform(ctx, dst, src) }) }
	if t.hasRun[inverse] {
		run()
		return err
	}
	// A plan allocates in its first run in each direction.
	t.bytes = max(t.bytes+max(p.device.growth(run), 0), len(spectrum.Data))
	t.hasRun[inverse] = err == nil
	return err
}

//export goFFTForward
func goFFTForward(id C.scoria_fft, spectrum, signal *C.scoria_array) C.scoria_status {
	return goFFTForwardTensors(id, hostTensor(spectrum), hostTensor(signal))
}

//export goFFTInverse
func goFFTInverse(id C.scoria_fft, signal, spectrum *C.scoria_array) C.scoria_status {
	return goFFTInverseTensors(id, hostTensor(signal), hostTensor(spectrum))
}

//export goFFTForwardTensors
func goFFTForwardTensors(id C.scoria_fft, spectrum, signal *C.scoria_tensor) C.scoria_status {
	return with(id, func(ctx context.Context, p *fftPlan) error { return p.run(ctx, spectrum, signal, false) })
}

//export goFFTInverseTensors
func goFFTInverseTensors(id C.scoria_fft, signal, spectrum *C.scoria_tensor) C.scoria_status {
	return with(id, func(ctx context.Context, p *fftPlan) error { return p.run(ctx, signal, spectrum, true) })
}
