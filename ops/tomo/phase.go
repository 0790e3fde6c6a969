package tomo

import (
	"fmt"
	"math"

	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/ops/internal/op"
)

const (
	// maxPhaseBlur is far beyond the near field, in which the method holds.
	maxPhaseBlur = 1000
	// maxPhaseRows keeps a thread's two passes within old lavapipe's limit on loops.
	maxPhaseRows = 30000
)

// Paganin describes a scan with phase contrast from propagation, of an object that is made of one material.
type Paganin struct {
	// DeltaOverBeta is the ratio of the two parts of the material's refractive index, 1 - δ + iβ.
	DeltaOverBeta float64
	// Energy is in keV.
	Energy float64
	// Distance, from the object to the detector, and PixelSize are in metres.
	Distance, PixelSize float64
}

// blur is the distance in pixels over which the filter's weight falls by a factor of e.
func (p Paganin) blur() float64 {
	wavelength := 1.239842e-9 / p.Energy
	return math.Sqrt(math.Pi*wavelength*p.Distance*p.DeltaOverBeta) / (2 * math.Pi * p.PixelSize)
}

// Check returns the error that [RetrievePhase] would give for these values.
func (p Paganin) Check() error {
	for _, field := range []struct {
		format string
		value  float64
	}{{"a δ/β of %v", p.DeltaOverBeta}, {"an energy of %v keV", p.Energy}, {"a distance of %v m", p.Distance}, {"a pixel size of %v m", p.PixelSize}} {
		if !(field.value > 0) || math.IsInf(field.value, 0) {
			return fmt.Errorf(field.format+", want a finite number above 0", field.value)
		}
	}
	if blur := p.blur(); !(blur <= maxPhaseBlur) {
		return fmt.Errorf("a δ/β of %v at %v keV, %v m and pixels of %v m blurs over %.4g pixels, at most %d",
			p.DeltaOverBeta, p.Energy, p.Distance, p.PixelSize, blur, maxPhaseBlur)
	}
	return nil
}

// Reach returns how many pixels away the filter still matters. With so many rows more on each side, a slab's result
// is within 1e-4 of the whole detector's. It is 0 for values that fail Check.
func (p Paganin) Reach() int {
	if p.Check() != nil {
		return 0
	}
	// The least reach is for the ringing that any filter has when it is cut off at the pixels' frequency.
	return max(int(math.Ceil(11*p.blur())), 48)
}

// PhaseOptions are the options of [RetrievePhase].
type PhaseOptions struct {
	// Above and Below are how many of the first and last rows are there only for their neighbours' sake.
	Above, Below int
}

// RetrievePhase applies the filter of Paganin, Mayo, Gureyev, Miller and Wilkins (2002). It turns line integrals into
// transmissions, divides each projection's spectrum by 1 + π λ z (δ/β) (fx² + fy²), and takes -log again.
// Projections are padded by repeating their edges. A transmission below 1e-6 is taken as that.
//
// Rows are filtered by FFT, and columns by recursion, so the time does not grow with the filter's reach. That departs
// from the formula by up to 0.001 of the detail at the very highest vertical frequency, and ten times less elsewhere.
//
// sinograms is (rows, angles, bins) for up to 30,000 consecutive detector rows, or (angles, bins) for an object that is
// the same at every height. dst has that shape without the rows above and below. It may be sinograms itself if there
// are none. A nil dst gives scratch. It returns dst.
func RetrievePhase(r *engine.Recorder, dst, sinograms *engine.Tensor[float32], p Paganin, opts PhaseOptions) *engine.Tensor[float32] {
	c := op.Begin(r, "tomo.RetrievePhase")
	leading, angles, bins := sinogramShape(c, "sinograms", sinograms)
	if c.Fail(p.Check()); c.Failed() {
		return dst
	}
	f := phaseFilter{r: r, rows: sinograms.Len() / (angles * bins), angles: angles, bins: bins, width: smoothWidth(bins + 2*p.Reach())}
	f.from, f.to = opts.Above, f.rows-opts.Below
	if opts.Above < 0 || opts.Below < 0 || f.from > f.to || len(leading) == 0 && f.from == f.to {
		c.Failf("%d rows above and %d below, want from 0 to the %d that there are", opts.Above, opts.Below, f.rows)
	}
	limits := r.Device().Info().Limits
	if most := min(maxPhaseRows, limits.BindingBytes/(complexBytes*f.width)); f.rows > most {
		c.Failf("%d rows, at most %d of this width on this device", f.rows, most)
	}
	if c.Failed() {
		return dst
	}
	shape := sinograms.Shape()
	if len(leading) > 0 {
		shape[0] = f.to - f.from
	}
	if dst = op.Output(c, "dst", dst, shape...); dst != sinograms {
		c.Apart("dst", dst, sinograms)
	}
	if c.Failed() || f.from == f.to {
		return dst
	}

	// A batch stays in a processor's cache, or fills a GPU.
	batchBytes := min(64<<20, limits.BindingBytes)
	if r.Device().Info().Variant == engine.Software {
		batchBytes = min(8<<20, limits.BindingBytes)
	}
	f.taps = engine.Constant(r, phaseTaps(p.blur(), f.width))
	for from, to := range evenRanges(op.CeilDiv(angles, 2), max(batchBytes/(complexBytes*f.width*f.rows), 1)) {
		f.record(dst.Reshape(-1), sinograms.Reshape(-1), 2*from, min(2*to, angles))
	}
	return dst
}

// smoothWidth returns the least length from n on that is a power of two times 1, 3, 5 or 9.
func smoothWidth(n int) int {
	width := op.CeilPowerOfTwo(n)
	for _, odd := range []int{3, 5, 9} {
		width = min(width, odd*op.CeilPowerOfTwo(op.CeilDiv(n, odd)))
	}
	return width
}

// phaseFilter makes the rows [from, to) of projections, which it pads to a width.
type phaseFilter struct {
	r                  *engine.Recorder
	rows, angles, bins int
	from, to, width    int
	taps               *engine.Tensor[float32]
}

// record filters the projections [first, end). The filter is real, so two of them go through it as one complex one.
func (f phaseFilter) record(dst, src *engine.Tensor[float32], first, end int) {
	pairs := op.CeilDiv(end-first, 2)
	spectra, filtered := engine.Scratch[complex64](f.r, f.rows, pairs, f.width), engine.Scratch[complex64](f.r, f.to-f.from, pairs, f.width)
	f.eachBinding(src, first, end, func(rows *engine.Tensor[float32], grid engine.Grid, params phaseParams) {
		f.r.Dispatch(op.Kernel("tomo/phase_pack", 256), grid, params, spectra, rows)
	})
	transformLines(f.r, spectra, (*linePlan).Forward)

	params := struct {
		Width, Pairs, Rows, From, To int
		Rates                        [len(ringingPoles)]float32
	}{Width: f.width, Pairs: pairs, Rows: f.rows, From: f.from, To: f.to}
	for i, pole := range ringingPoles {
		params.Rates[i] = float32(1 - pole)
	}
	f.r.Dispatch(op.Kernel("tomo/phase_columns", 128*f.rows), engine.Grid{f.width, pairs}, params, filtered, spectra, f.taps)

	transformLines(f.r, filtered, (*linePlan).Inverse)
	f.eachBinding(dst, first, end, func(rows *engine.Tensor[float32], grid engine.Grid, params phaseParams) {
		f.r.Dispatch(op.Kernel("tomo/phase_unpack", 256), grid, params, rows, filtered)
	})
}

// phaseParams is the push-constant block of shaders/tomo/phase.glsl.
type phaseParams struct{ Bins, Angles, Width, FirstRow, RowStride, Lead int }

// eachBinding cuts the projections [first, end) of a flat stack into runs of rows that span at most one binding.
func (f phaseFilter) eachBinding(stack *engine.Tensor[float32], first, end int, use func(*engine.Tensor[float32], engine.Grid, phaseParams)) {
	const pointsPerGroup, threads = 512, 64
	limits := f.r.Device().Info().Limits
	stride, length, alignment := f.angles*f.bins, (end-first)*f.bins, max(limits.BindingAlignment/floatBytes, 1)
	most := 1 + max(limits.BindingBytes/floatBytes-alignment-length, 0)/stride
	for top, bottom := range evenRanges(stack.Len()/stride, most) {
		start := top*stride + first*f.bins
		lead := start % alignment
		use(stack.Slice(start-lead, start+(bottom-top-1)*stride+length),
			engine.Grid{threads * op.CeilDiv(f.width, pointsPerGroup), op.CeilDiv(end-first, 2), bottom - top},
			phaseParams{Bins: f.bins, Angles: end - first, Width: f.width, FirstRow: top, RowStride: stride, Lead: lead})
	}
}
