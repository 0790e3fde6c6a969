package fft

import (
	"fmt"

	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/ops/internal/op"
)

// pointWork is the operations that one stage spends on one point, memory included.
const pointWork = 64

func (c chain[F]) kernel(info engine.Info, p pass) engine.Kernel {
	return c.specialize(passModule[F](info, p.steps()), p)
}

// steps counts a pass's stages, on both sides of a turn.
func (p pass) steps() int {
	if p.turns {
		return 2 * len(p.radices)
	}
	return len(p.radices)
}

// specialize sets the constants of pass.glsl. A constant that makes no difference to a pass is left at zero, so that more
// passes share a kernel.
func (c chain[F]) specialize(module string, p pass) engine.Kernel {
	radices := 0
	for stage, radix := range p.radices {
		radices |= radix << (8 * stage)
	}
	convolution := c.convolution
	if !p.opens && !p.turns && !p.closes && convolution != byRader {
		convolution = noConvolution
	}
	var (
		cooperative = p.threads > 1
		loadAlong   = cooperative && c.inner == 1 && p.points() == c.n
		storeAlong  = cooperative && c.inner == 1 && (p.opens || p.turns)
		splitRoots  = c.n > fineRoots && (cooperative || !p.opens)
		closes      = p.closes && (convolution != noConvolution || p.symmetry != noSymmetry)
		halfEmpty   = convolution != noConvolution && (p.opens || p.closes) && 2*c.length <= c.n
	)
	k := op.Kernel(module, pointWork*p.steps()*p.registers(),
		p.threads*p.columns, p.threads, p.columns, p.registers(), p.points(), len(p.radices), radices,
		p.pitch, p.skew, loadAlong, storeAlong, splitRoots, int(p.source), int(p.sink), int(convolution),
		p.opens, p.turns, closes, halfEmpty, c.edgePadding && p.opens, p.staggered, int(p.symmetry), p.planes)
	k.Name = fmt.Sprint(k.Name, " ", p.radices)
	return k
}

// passModule names the smallest module that has room for so many steps.
func passModule[F float](info engine.Info, steps int) string {
	switch room := floorPowerOfTwo(2*steps - 1); {
	case floatBytes[F]() == 8:
		return "fft/pass64"
	case info.Variant == engine.Software && info.Features.Has(engine.Int64):
		return fmt.Sprintf("fft/packed32x%d", room)
	default:
		return fmt.Sprintf("fft/pass32x%d", room)
	}
}
