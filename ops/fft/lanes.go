package fft

import (
	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/ops/internal/op"
)

// laneSubgroups returns how many subgroups a pass takes with shaders/fft/lanes32.comp, or 0 if that cannot do it.
func (c chain[F]) laneSubgroups(info engine.Info, p pass, params passParams[F]) int {
	plainEnd := func(f form) bool { return f == complexForm || f == rowPairs }
	if floatBytes[F]() != 4 || !op.HasVectorAccess(info) || p.symmetry != noSymmetry || !plainEnd(p.source) || !plainEnd(p.sink) {
		return 0
	}
	run := c.inner // as in takePlace
	if c.inner == 1 && (p.opens || p.turns) {
		run = params.LineColumns
	} else if c.inner == 1 {
		run = p.done
	}
	// A lone pass may work in place, where no column can be done twice.
	lone := p.opens && p.closes
	if run < op.Lanes || c.inner == 1 && c.length < op.Lanes || lone && run%op.Lanes != 0 {
		return 0
	}
	return params.Columns / run * op.CeilDiv(run, op.Lanes)
}

func (c chain[F]) laneKernel(p pass, params passParams[F]) engine.Kernel {
	p.columns, p.staggered = op.Lanes, false
	k := c.specialize("fft/lanes32", p)
	k.Constants = append(k.Constants, c.inner > 1, c.storesWhole(p, params))
	return k
}

// storesWhole is WHOLE_STORES of lane_access.glsl.
func (c chain[F]) storesWhole(p pass, params passParams[F]) bool {
	cropped := p.closes && c.convolution != noConvolution && c.convolution != byRader
	if cropped && (2*c.length != c.n || p.points()%2 != 0) {
		return false
	}
	perStore := 4 / p.sink.floats()
	stride := c.inner
	if c.inner == 1 && (p.opens || p.turns) {
		stride = p.points()
	} else if c.inner == 1 {
		stride = p.done
	}
	if c.inner > 1 && params.DstPitch%perStore != 0 {
		return false
	}
	return stride%perStore == 0 && params.DstOffset%perStore == 0 && params.DstPoints*params.DstPitch%perStore == 0
}
