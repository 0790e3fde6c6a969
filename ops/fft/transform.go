package fft

import (
	"context"
	"slices"

	"github.com/scoria/scoria/engine"
)

// transformer is a transform of either precision.
type transformer interface {
	forward(r *engine.Recorder, dst, src engine.AnyTensor, scale float64)
	inverse(r *engine.Recorder, dst, src engine.AnyTensor, scale float64)
	close()
}

// transform takes its axes one after another. The forward direction starts with axes[0], which is the halved one
// if the signal is real, and the inverse ends with it.
type transform[F float] struct {
	axes                     []axis[F]
	signalForm, spectrumForm form // as axes[0] sees them
	tables                   map[tableKey]*engine.Tensor[F]
}

// tableKey is what axes have in common if they share a table.
type tableKey struct{ length, n int }

func newTransform[F float](
	ctx context.Context, dev *engine.Device, signal, spectrum, axes []int, isReal bool,
) (*transform[F], error) {
	t := &transform[F]{tables: map[tableKey]*engine.Tensor[F]{}}
	if isReal {
		t.signalForm, t.spectrumForm = realForm, halfSpectrum
	}
	for _, index := range slices.Backward(axes) {
		length := signal[index]
		if length == 1 && len(t.axes) > 0 || product(signal) == 0 {
			continue
		}
		a := newAxis[F](dev.Info(), product(spectrum[:index]), length, product(spectrum[index+1:]))
		key := tableKey{length, a.n}
		if a.convolution != noConvolution && t.tables[key] == nil {
			table, err := a.newTable(ctx, dev)
			if err != nil {
				t.close()
				return nil, err
			}
			t.tables[key] = table
		}
		a.table = t.tables[key]
		t.axes = append(t.axes, a)
	}
	return t, nil
}

func (a axis[F]) newTable(ctx context.Context, dev *engine.Device) (*engine.Tensor[F], error) {
	switch {
	case a.convolution == byRader:
		return newRaderTable[F](ctx, dev, a.length)
	case a.n <= hostPoints:
		return engine.Upload(ctx, dev, chirpTable[F](a.length, a.n))
	}
	return newLongChirpTable[F](ctx, dev, a.length, a.n)
}

func (t *transform[F]) close() {
	for _, table := range t.tables {
		table.Close()
	}
}

// direction is which way an axis is transformed, and what its result is multiplied by.
type direction struct {
	inverse bool
	scale   float64
}

var plainForward = direction{scale: 1}

func flat[F float](t engine.AnyTensor, f form) operand[F] {
	return operand[F]{data: engine.Reinterpret[F](t), form: f}
}

func complexScratch[F float](r *engine.Recorder, points int) operand[F] {
	return operand[F]{data: engine.Scratch[F](r, 2*points)}
}

func (t *transform[F]) forward(r *engine.Recorder, dst, src engine.AnyTensor, scale float64) {
	t.axes[0].record(r, flat[F](dst, t.spectrumForm), flat[F](src, t.signalForm), direction{scale: scale})
	for _, a := range t.axes[1:] {
		a.record(r, flat[F](dst, complexForm), flat[F](dst, complexForm), plainForward)
	}
}

func (t *transform[F]) inverse(r *engine.Recorder, dst, src engine.AnyTensor, scale float64) {
	// Scaling first keeps the later axes' sums from overflowing.
	way, work := direction{inverse: true, scale: scale}, dst
	if t.signalForm == realForm && len(t.axes) > 1 {
		work = engine.Scratch[F](r, 2*src.Len())
	}
	for _, a := range slices.Backward(t.axes[1:]) {
		a.record(r, flat[F](work, complexForm), flat[F](src, complexForm), way)
		src, way.scale = work, 1
	}
	t.axes[0].record(r, flat[F](dst, t.signalForm), flat[F](src, t.spectrumForm), way)
}
