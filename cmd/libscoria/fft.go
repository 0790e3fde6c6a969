package main

// #include "entry.h"
import "C"

import (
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

// transforms is an fft.Plan of any pair of types.
type transforms struct {
	signal, spectrum side
	forward, inverse func(ctx context.Context, dst, src *catalog.Array) error
	free             func()
	bytes            int
	hasRun           map[bool]bool // by whether the direction is the inverse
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
	}, nil
}

// fftPlan borrows transforms from the device's idle plans, and returns them when it is closed.
type fftPlan struct {
	device           *device
	key              string
	signal, spectrum side

	mu         sync.Mutex
	transforms *transforms // nil once closed
}

func (*fftPlan) kind() string { return "scoria_fft" }

func (p *fftPlan) close() {
	p.mu.Lock()
	defer p.mu.Unlock()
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
		return &fftPlan{device: d, key: key, signal: t.signal, spectrum: t.spectrum, transforms: t}, nil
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

func (p *fftPlan) run(ctx context.Context, cSignal, cSpectrum *C.scoria_array, inverse bool) (err error) {
	var a arguments
	signal := a.shaped("the signal", cSignal, p.signal.element, p.signal.shape...)
	spectrum := a.shaped("the spectrum", cSpectrum, p.spectrum.element, p.spectrum.shape...)
	if a.err != nil {
		return a.err
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	t := p.transforms
	if t == nil {
		return fmt.Errorf("plan: %w", engine.ErrClosed)
	}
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
	return with(id, func(ctx context.Context, p *fftPlan) error { return p.run(ctx, signal, spectrum, false) })
}

//export goFFTInverse
func goFFTInverse(id C.scoria_fft, signal, spectrum *C.scoria_array) C.scoria_status {
	return with(id, func(ctx context.Context, p *fftPlan) error { return p.run(ctx, signal, spectrum, true) })
}
