package fft

import (
	"context"
	"math/big"

	"github.com/scoria/scoria/engine"
)

// Rader's method turns a DFT of a prime length p into a circular convolution of length p-1, which is under half of
// Bluestein's. The powers of a generator g list every index but 0, and with w = exp(-2πi/p),
//
//	X[0] = x[0] + Σ x[g^m],  X[g^-q] = x[0] + Σ x[g^m] w^(g^(m-q)).

// suitsRader reports whether a length is a prime whose convolution has butterflies, and a table that the host makes.
func suitsRader(length int) bool {
	rest := length - 1
	for _, p := range primeRadices {
		for rest%p == 0 {
			rest /= p
		}
	}
	return rest == 1 && length-1 <= hostPoints && big.NewInt(int64(length)).ProbablyPrime(0) // exact below 2^64
}

// raderOrder returns the powers 0 to p-2 of the least generator modulo a prime.
func raderOrder(p int) (order []uint32) {
	for g := 2; len(order) < p-1; g++ {
		order = append(order[:0], 1)
		for power := g; power != 1; power = power * g % p {
			order = append(order, uint32(power))
		}
	}
	return order
}

// newRaderTable returns the DFT of w^(g^-m) over its length, and after it the powers of g as 32-bit words.
func newRaderTable[F float](ctx context.Context, dev *engine.Device, p int) (*engine.Tensor[F], error) {
	n, order := p-1, raderOrder(p)
	filter := make([]complex128, n)
	for m := range filter {
		filter[m] = unitRoot(int(order[(n-m)%n]), p)
	}
	orderFloats := 4 * n / floatBytes[F]() // whole, since n is even
	table, err := engine.Upload(ctx, dev, append(meanSpectrum[F](filter), make([]F, orderFloats)...))
	if err != nil {
		return nil, err
	}
	if err := engine.Reinterpret[uint32](table.Slice(2*n, table.Len())).Write(ctx, order); err != nil {
		table.Close()
		return nil, err
	}
	return table, nil
}
