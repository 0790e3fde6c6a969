package fft

import (
	"context"
	"math/cmplx"

	"github.com/scoria/scoria/engine"
)

// Bluestein's method turns a DFT of any length into a convolution of a smooth one. With c[j] = exp(-πi j²/length),
//
//	X[k] = c[k] Σ (x[j] c[j]) conj(c[k-j]).

// chirpLength picks the convolution's length: the one that moves the fewest points through memory. It has few
// to choose from, so that many lengths share their kernels.
func chirpLength(info engine.Info, length, pointBytes int) (best int) {
	var least int
	for _, n := range []int{4, 5, 6} {
		for n < 2*length-1 {
			n *= 2
		}
		if cost := n * (2*len(schedule(info, n, 1, pointBytes)) - 1); best == 0 || cost < least {
			best, least = n, cost
		}
	}
	return best
}

func chirpAt(j, length int) complex128 { return unitRoot(j*j%(2*length), 2*length) }

// chirpTable returns points 0 to n/2 of the DFT of conj(c), which is even, over n; and after them c itself.
func chirpTable[F float](length, n int) []F {
	wrapped := make([]complex128, n)
	for j := range length {
		wrapped[j] = cmplx.Conj(chirpAt(j, length))
		wrapped[(n-j)%n] = wrapped[j]
	}
	table := meanSpectrum[F](wrapped)[:2*(n/2+1)]
	for j := range length {
		table = appendComplex(table, chirpAt(j, length))
	}
	return table
}

// newLongChirpTable makes the same table with the device's own FFT.
func newLongChirpTable[F float](ctx context.Context, dev *engine.Device, length, n int) (table *engine.Tensor[F], err error) {
	if table, err = engine.Alloc[F](dev, 2*(n/2+1+length)); err != nil {
		return nil, err
	}
	if err := fillChirpTable(ctx, dev, table, length, n); err != nil {
		table.Close()
		return nil, err
	}
	return table, nil
}

func fillChirpTable[F float](ctx context.Context, dev *engine.Device, table *engine.Tensor[F], length, n int) error {
	wrapped, err := engine.Alloc[F](dev, 2*n)
	if err != nil {
		return err
	}
	defer wrapped.Close()

	values := make([]F, 0, 2*length)
	for j := range length {
		values = appendComplex(values, chirpAt(j, length))
	}
	spectrumFloats := 2 * (n/2 + 1)
	if err := table.Slice(spectrumFloats, table.Len()).Write(ctx, values); err != nil {
		return err
	}
	// The filter is conj(c[|j|]), with the negative j wrapped round to the end.
	for j := range length {
		values[2*j+1] *= -1
	}
	if err := wrapped.Slice(0, 2*length).Write(ctx, values); err != nil {
		return err
	}
	for j := range length / 2 {
		a, b := (*[2]F)(values[2*j:]), (*[2]F)(values[2*(length-1-j):])
		*a, *b = *b, *a
	}
	if err := wrapped.Slice(2*(n-length+1), 2*n).Write(ctx, values[:2*(length-1)]); err != nil {
		return err
	}

	program, err := dev.Record(func(r *engine.Recorder) {
		line := operand[F]{data: wrapped}
		newAxis[F](dev.Info(), 1, n, 1).record(r, line, line, direction{scale: 1 / float64(n)})
		r.Copy(table.Slice(0, spectrumFloats), wrapped.Slice(0, spectrumFloats))
	})
	if err != nil {
		return err
	}
	defer program.Close()
	return program.Run(ctx)
}
