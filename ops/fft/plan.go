package fft

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"sync/atomic"

	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/ops/internal/op"
)

// maxLength keeps every index of a padded line, and of its floats, within 32 bits.
const maxLength = 1 << 27

// Norm says how transforms are scaled, with N the product of the lengths of the transformed axes.
type Norm string

// The norms. The zero value is Rescale.
const (
	Rescale Norm = "rescale" // the inverse divides by N, which is NumPy's default
	Ortho   Norm = "ortho"   // both directions divide by √N
	None    Norm = "none"    // neither is scaled, so a round trip multiplies by N
)

// Options say what a plan transforms. The zero value is all axes, with [Rescale].
type Options struct {
	// Axes lists the axes to transform, and the others are a batch. Negative ones count from the end, and an
	// empty list means all. A real signal's spectrum is halved along the last one listed.
	Axes []int
	Norm Norm
}

// Plan transforms signals of one shape, with elements of type S, to spectra with elements of type C and back.
// The pairs of types are
//
//	complex64, complex64    float32, complex64
//	complex128, complex128  float64, complex128
//
// Along the halved axis, the spectrum of a real signal of length n has only the frequencies 0 to n/2.
//
// A Plan is safe for concurrent use. It belongs to no tensor and remembers no result.
type Plan[S float32 | float64 | complex64 | complex128, C complex64 | complex128] struct {
	dev      *engine.Device
	signal   []int
	spectrum []int
	steps    transformer
	closed   atomic.Bool

	forwardScale, inverseScale float64

	host hostState[S, C]
}

// NewPlan returns a plan for signals of a shape. A transformed axis may have any length from 1 to 2^27.
// For float64 and complex128 on a device without [engine.Float64], the error is [engine.ErrUnsupported].
func NewPlan[S float32 | float64 | complex64 | complex128, C complex64 | complex128](
	ctx context.Context, dev *engine.Device, shape []int, opts Options,
) (*Plan[S, C], error) {
	p := &Plan[S, C]{dev: dev, signal: slices.Clone(shape), spectrum: slices.Clone(shape)}
	if err := p.prepare(ctx, opts); err != nil {
		return nil, fmt.Errorf("fft.NewPlan: %w", err)
	}
	return p, nil
}

func (p *Plan[S, C]) prepare(ctx context.Context, opts Options) error {
	if p.dev == nil {
		return errors.New("the device is nil")
	}
	isReal, isDouble, err := checkTypes[S, C](p.dev.Info())
	if err != nil {
		return err
	}
	axes, err := checkAxes(p.signal, opts.Axes)
	if err != nil {
		return err
	}
	points := 1.0
	for _, axis := range axes {
		points *= float64(p.signal[axis])
	}
	switch opts.Norm {
	case "", Rescale:
		p.forwardScale, p.inverseScale = 1, 1/points
	case Ortho:
		p.forwardScale, p.inverseScale = 1/math.Sqrt(points), 1/math.Sqrt(points)
	case None:
		p.forwardScale, p.inverseScale = 1, 1
	default:
		return fmt.Errorf("norm %q, want %s, %s or %s", opts.Norm, Rescale, Ortho, None)
	}
	if halved := axes[len(axes)-1]; isReal {
		p.spectrum[halved] = halfSpectrum.points(p.signal[halved])
	}
	if err := checkSize[C](p.dev.Info(), p.spectrum); err != nil {
		return err
	}
	if isDouble {
		p.steps, err = newTransform[float64](ctx, p.dev, p.signal, p.spectrum, axes, isReal)
	} else {
		p.steps, err = newTransform[float32](ctx, p.dev, p.signal, p.spectrum, axes, isReal)
	}
	return err
}

// SpectrumShape returns the shape of the spectra: the signals', but for a halved axis.
func (p *Plan[S, C]) SpectrumShape() []int { return slices.Clone(p.spectrum) }

// Forward records the transform of src, X[k] = Σ x[j] exp(-2πi jk/n) along each axis, and returns dst.
//
// A nil dst gives scratch. dst may be src if that is complex, and otherwise src is left as it was.
func (p *Plan[S, C]) Forward(r *engine.Recorder, dst *engine.Tensor[C], src *engine.Tensor[S]) *engine.Tensor[C] {
	call := op.Begin(r, "fft.Forward")
	call.Shape("src", src, p.signal...)
	dst = op.Output(call, "dst", dst, p.spectrum...)
	if p.ready(r, call, dst, src) {
		p.steps.forward(r, dst, src, p.forwardScale)
	}
	return dst
}

// Inverse records the inverse transform of src, and returns dst. The rules for dst are those of [Plan.Forward].
//
// As in NumPy, what a real signal's spectrum cannot have is ignored, such as an imaginary part at frequency 0.
func (p *Plan[S, C]) Inverse(r *engine.Recorder, dst *engine.Tensor[S], src *engine.Tensor[C]) *engine.Tensor[S] {
	call := op.Begin(r, "fft.Inverse")
	call.Shape("src", src, p.spectrum...)
	dst = op.Output(call, "dst", dst, p.signal...)
	if p.ready(r, call, dst, src) {
		p.steps.inverse(r, dst, src, p.inverseScale)
	}
	return dst
}

// ready makes the checks that both directions share, and reports whether there is anything to record.
func (p *Plan[S, C]) ready(r *engine.Recorder, call op.Call, dst, src engine.AnyTensor) bool {
	if p.closed.Load() {
		call.Failf("plan: %w", engine.ErrClosed)
	}
	if r.Device() != p.dev {
		call.Failf("the plan is for another device")
	}
	if call.Failed() {
		return false
	}
	if !isComplexPlan[S, C]() || !sameView[C](dst, src) {
		call.Apart("dst", dst, src)
	}
	return !call.Failed() && src.Len() > 0
}

// Close frees the plan's memory. Close the programs that it was recorded in first, since they may use its tables.
// It does nothing to a nil or closed plan.
func (p *Plan[S, C]) Close() {
	if p != nil && !p.closed.Swap(true) {
		p.host.close()
		p.steps.close()
	}
}
