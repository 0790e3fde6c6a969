package tomo

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"

	"gonum.org/v1/gonum/dsp/fourier"
)

// Window softens the ramp filter's high frequencies, trading sharpness for less noise.
type Window string

// The windows, as silx defines them.
const (
	RamLak     Window = "ram-lak" //nolint:revive // Ramachandran and Lakshminarayanan, not memory // the plain ramp, and the default
	SheppLogan Window = "shepp-logan"
	Cosine     Window = "cosine"
	Hamming    Window = "hamming"
	Hann       Window = "hann"
	Tukey      Window = "tukey"
	Lanczos    Window = "lanczos"

	// NoFilter leaves rows as they are: no ramp and no scaling.
	NoFilter Window = "none"
)

// windows take the frequency f in cycles per bin, from 0 to 1/2, and u, which is 2f with silx's half-bin offset.
var windows = map[Window]func(f, u float64) float64{
	RamLak:     func(_, _ float64) float64 { return 1 },
	SheppLogan: func(f, _ float64) float64 { return sinc(f) },
	Cosine:     func(f, _ float64) float64 { return math.Cos(math.Pi * f) },
	Hamming:    func(f, _ float64) float64 { return 0.54 + 0.46*math.Cos(2*math.Pi*f) },
	Hann:       func(f, _ float64) float64 { return 0.5 + 0.5*math.Cos(2*math.Pi*f) },
	Tukey:      func(_, u float64) float64 { return 0.5 - 0.5*math.Cos(2*math.Pi*max(u, 0.5)) },
	Lanczos:    func(_, u float64) float64 { return sinc(u) },
}

func sinc(x float64) float64 { return math.Sin(math.Pi*x) / (math.Pi * x) }

// Response returns the ramp times a window, as a start for a [FilterOptions.Response] of your own.
//
// Rows are padded to length L, the least multiple of 4 that is at least 2*bins and has no prime factor above 7.
// The result has L/2+1 entries, and entry k is for k/L cycles per bin.
func Response(bins int, window Window) ([]float64, error) {
	response, err := windowedRamp(bins, window)
	if err != nil {
		return nil, fmt.Errorf("tomo.Response: %w", err)
	}
	return response, nil
}

func windowedRamp(bins int, window Window) ([]float64, error) {
	weight := windows[cmp.Or(window, RamLak)]
	if weight == nil {
		return nil, fmt.Errorf("window %q, want one of %v", window, slices.Sorted(maps.Keys(windows)))
	}
	if err := checkSinogram(1, bins); err != nil {
		return nil, err
	}
	// Sampling the ramp in space, not in frequency, keeps its small gain at zero, and so the slice's mean.
	length := paddedLength(bins)
	kernel := make([]float64, length/2+1)
	kernel[0] = 0.25
	for m := 1; m < len(kernel); m += 2 {
		kernel[m] = -1 / (math.Pi * math.Pi * float64(m) * float64(m))
	}
	response := fourier.NewDCT(len(kernel)).Transform(nil, kernel) // the DFT of its even extension
	for k := 1; k < len(response); k++ {
		response[k] *= weight(float64(k)/float64(length), min(1, float64(2*k+1)/float64(length-1)))
	}
	return response, nil
}

func paddedLength(bins int) int {
	for quarter := (bins + 1) / 2; ; quarter++ {
		rest := quarter
		for _, factor := range []int{2, 3, 5, 7} {
			for rest%factor == 0 {
				rest /= factor
			}
		}
		if rest == 1 {
			return 4 * quarter
		}
	}
}
