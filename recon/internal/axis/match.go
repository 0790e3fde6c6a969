package axis

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/dsp/fourier"
	"gonum.org/v1/gonum/floats"
)

const (
	minBins = 16
	// clearMatch is a correlation at which more smoothing would only add bias.
	clearMatch = 0.95
	// Past any of these an estimate is in doubt.
	weakMatch, weakRival, weakError = 0.6, 0.9, 0.25
	// overlapPenalty keeps a mirror near one end, which compares few bins, from winning by chance.
	overlapPenalty = 0.25
	// agreement is how near, in bins, two estimates count as the same.
	agreement = 0.15
)

// Estimate is the outcome of a search.
type Estimate struct {
	// Axis is the detector coordinate, with bin centres at whole numbers, rounded to 0.01.
	Axis float64
	// Doubt says why the estimate is weak, or is empty.
	Doubt string
	// Curve is how well opposite projections match, up to 1, about each half bin from 0 on. It may be nil.
	Curve []float64
}

// Find estimates the axis from some heights of the detector. row returns the finite line integrals of one of
// Projections at one of them. With nothing to go on, the estimate is the detector's middle.
func (s *Search) Find(heights int, row func(height, projection int) []float64) Estimate {
	blind := Estimate{Axis: float64(s.bins-1) / 2}
	if s.blind() {
		blind.Doubt = fmt.Sprintf("the search needs %d bins, and angles that span nearly a half turn", minBins)
		return blind
	}
	rows := s.prepare(heights, row)
	best := s.bestFit(rows)
	if math.IsInf(best.standardError, 1) {
		blind.Doubt = "the projections show no features to match"
		return blind
	}
	estimate := Estimate{Axis: best.axis, Doubt: s.doubt(best), Curve: best.curve}
	switch {
	case s.fullTurn:
		estimate = s.findOffset(rows, estimate)
	case len(s.views) <= 2 && s.travel(s.seam) > fastSeam:
		// Where both agree, the plain fit stands: it assumes less of the object.
		if axis := s.crossSeam(rows, best.axis); math.Abs(axis-best.axis) > agreement {
			estimate.Axis = min(max(axis, 0), float64(s.bins-1))
		}
	}
	estimate.Axis = math.Round(estimate.Axis*100) / 100
	return estimate
}

// Match takes what Find does, and returns the correlation of opposite slopes about their best mirror, up to 1.
// Its smoothing depends only on the detector, so two ways to read one scan can be compared.
func (s *Search) Match(heights int, row func(height, projection int) []float64) float64 {
	if s.blind() {
		return 0
	}
	return s.fit(s.prepare(heights, row), max(1.5, float64(s.bins)/256)).match
}

func (s *Search) blind() bool { return s.bins < minBins || s.seam > math.Pi/4 }

// bestFit smooths as much as the noise calls for.
func (s *Search) bestFit(rows []map[int][]float64) fit {
	best := fit{standardError: math.Inf(1)}
	finest := max(1, float64(s.bins)/512, s.travel(s.seam)/2)
	for _, factor := range []float64{1, 2, 4, 8} {
		smoothing := min(factor*finest, max(1, float64(s.bins)/32))
		if f := s.fit(rows, smoothing); f.risk() < best.risk() {
			best = f
		}
		if best.match > clearMatch {
			break
		}
	}
	return best
}

func (s *Search) doubt(f fit) string {
	switch {
	case 1-f.unmirrored < (1-f.match)/2-0.001:
		return "projections that should be mirror images look alike instead, as in a full turn that was taken for a half"
	case f.match < weakMatch:
		return fmt.Sprintf("opposite projections match poorly, with a correlation of %.2f", f.match)
	case f.rival > weakRival:
		return "another position fits nearly as well"
	case f.standardError > weakError:
		return uncertain(f.standardError)
	case s.MissingWedge() > 0 && s.seam > math.Pi/15:
		return "no two projections are nearly opposite"
	}
	return ""
}

func uncertain(standardError float64) string {
	return fmt.Sprintf("noise leaves it uncertain by about %.1f bins", 2*standardError)
}

// prepare returns each height's rows by projection, rid of single outliers. Heights that are rougher than most,
// such as those outside the beam, are scaled down.
func (s *Search) prepare(heights int, row func(height, projection int) []float64) []map[int][]float64 {
	rows, roughness := make([]map[int][]float64, heights), make([]float64, heights)
	needed := s.Projections()
	for h := range rows {
		rows[h] = map[int][]float64{}
		for _, p := range needed {
			raw := row(h, p)
			for x := 1; x < s.bins-1; x++ {
				a, b, c := raw[x-1], raw[x], raw[x+1]
				roughness[h] += (a - 2*b + c) * (a - 2*b + c)
			}
			rows[h][p] = despeckle(raw)
		}
	}
	ranked := slices.DeleteFunc(slices.Sorted(slices.Values(roughness)), func(r float64) bool { return r == 0 })
	for h, rough := range roughness {
		if rough > 0 && rough > ranked[len(ranked)/2] {
			for _, values := range rows[h] {
				floats.Scale(math.Sqrt(ranked[len(ranked)/2]/rough), values)
			}
		}
	}
	return rows
}

// despeckle takes the median of each bin and its neighbours.
func despeckle(raw []float64) []float64 {
	clean := slices.Clone(raw)
	for x := 1; x < len(raw)-1; x++ {
		a, b, c := raw[x-1], raw[x], raw[x+1]
		clean[x] = max(min(a, b), min(max(a, b), c))
	}
	return clean
}

// profile estimates one height's row in a direction.
func (s *Search) profile(height map[int][]float64, direction, smoothing float64) []float64 {
	profile := make([]float64, s.bins)
	projections, weights := s.blend(direction, smoothing)
	for k, p := range projections {
		floats.AddScaled(profile, weights[k], height[p])
	}
	return profile
}

// fit is the best mirror at one smoothing.
type fit struct {
	axis, standardError float64
	match               float64   // the correlation of opposite slopes, at most 1
	rival               float64   // the next best peak, as a share of this one
	unmirrored          float64   // their correlation as they are
	curve               []float64 // as in Estimate
}

// risk ranks fits. A poor match is likely to be the wrong peak, however sharp.
func (f fit) risk() float64 { return f.standardError / max(f.match*f.match*f.match, 1e-9) }

func (s *Search) fit(rows []map[int][]float64, smoothing float64) fit {
	kernel := slopeKernel(smoothing)
	n := s.bins - len(kernel) + 1 // the slopes that are clear of both ends
	fft := fourier.NewFFT(powerOfTwo(2 * n))
	spectrum, energy, alike := make([]complex128, fft.Len()/2+1), make([]float64, n), 0.0
	for _, view := range s.views {
		for _, height := range rows {
			var slopes [2][]float64
			for side := range slopes {
				profile := s.profile(height, view+float64(side)*math.Pi, smoothing)
				floats.AddConst(-profile[0], profile) // so that a level row has slopes of exactly 0
				slopes[side] = make([]float64, fft.Len())
				for x := range n {
					slope := floats.Dot(kernel, profile[x:][:len(kernel)])
					slopes[side][x], energy[x] = slope, energy[x]+slope*slope
				}
			}
			alike += floats.Dot(slopes[0], slopes[1])
			opposite := fft.Coefficients(nil, slopes[1])
			for k, c := range fft.Coefficients(nil, slopes[0]) {
				spectrum[k] -= c * opposite[k] // a mirror turns slopes over
			}
		}
	}
	// Entry m of the convolution pairs slope x with slope m - x: a mirror at m/2.
	products := fft.Sequence(nil, spectrum)[:2*n-1]
	floats.Scale(2/float64(fft.Len()), products)
	f := bestMirror(products, energy)
	f.axis += float64(len(kernel) / 2)
	ends := make([]float64, len(kernel)-1)
	f.curve = slices.Concat(ends, f.curve, ends)
	f.unmirrored = 2 * alike / floats.Sum(energy)
	f.standardError /= math.Sqrt(float64(len(rows)*len(s.views)) / (2 * smoothing))
	return f
}

// slopeKernel is the derivative of a Gaussian.
func slopeKernel(sigma float64) []float64 {
	reach := int(math.Ceil(3 * sigma))
	kernel := make([]float64, 2*reach+1)
	for i := range kernel {
		x := float64(i-reach) / sigma
		kernel[i] = x * math.Exp(-x*x/2)
	}
	return kernel
}

// bestMirror takes twice the summed products for each mirror, and both sides' summed squares for each bin.
// Its standard error is for one pair of rows with independent bins, and infinite if there is no peak.
func bestMirror(products, energy []float64) fit {
	n := len(energy)
	before := append([]float64{0}, floats.CumSum(make([]float64, n), energy)...)
	overlap := func(m int) (from, to int) { return max(m-n+1, 0), min(m+1, n) }
	score := func(m int, penalty float64) float64 {
		from, to := overlap(m)
		return products[m] / (before[to] - before[from] + penalty*before[n])
	}
	peak, top, second := -1, 0.0, 0.0
	for m := max(n/16, 1); m < len(products)-max(n/16, 1); m++ {
		here := score(m, overlapPenalty)
		if here > score(m-1, overlapPenalty) && here >= score(m+1, overlapPenalty) {
			if second = max(second, min(top, here)); here > top {
				peak, top = m, here
			}
		}
	}
	if peak < 0 {
		return fit{standardError: math.Inf(1)}
	}
	const none = 1e-9
	left, middle, right := score(peak-1, none), score(peak, none), score(peak+1, none)
	curvature := max(2*middle-left-right, none)
	shift := max(-2, min(2, (right-left)/(2*curvature)))
	match := min(1, middle+curvature*shift*shift/2)
	from, to := overlap(peak)
	curve := make([]float64, len(products))
	for m := range curve {
		curve[m] = (1 + overlapPenalty) * score(m, overlapPenalty)
	}
	return fit{
		axis: (float64(peak) + shift) / 2, match: match, rival: second / top, curve: curve,
		standardError: math.Sqrt(2*(1-match+none)/curvature/float64(to-from)) / 2,
	}
}
