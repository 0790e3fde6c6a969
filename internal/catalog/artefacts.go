package catalog

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/internal/reference"
	"github.com/scoria/scoria/internal/reference/phantom"
	"github.com/scoria/scoria/ops/tomo"
)

// The workloads' slab, which tools/peers/corrections.py has too.
const slabRows, slabAngles, slabBins = 4, 1500, 2048

// The corrections of rings, zingers and phase contrast.
func init() {
	const window, threshold = 21, 0.05
	rings := func(method tomo.RingMethod) func(*recording) {
		return func(r *recording) {
			tomo.RemoveRings(r.Recorder, r.float("dst"), r.float("src"), tomo.RingOptions{Method: method, Window: window})
		}
	}
	registerCorrection("rings-sort", 1e-7, rings(tomo.SortColumns), func(sinogram []float32, bins int) []float64 {
		return reference.RemoveRings(sinogram, bins, window)
	})
	registerCorrection("rings-columns", 1e-6, rings(tomo.BadColumns), func(sinogram []float32, bins int) []float64 {
		filled, _ := reference.FillBadColumns(sinogram, bins)
		return filled
	})
	// Rounding may swap the ranks of two samples that are nearly equal.
	registerCorrection("rings-all", 1e-4, rings(tomo.AllStripes), func(sinogram []float32, bins int) []float64 {
		return reference.RemoveAllStripes(sinogram, bins, window)
	})
	registerCorrection("zingers", 1e-6, func(r *recording) {
		tomo.RemoveZingers(r.Recorder, r.float("dst"), r.float("src"), tomo.ZingerOptions{Threshold: threshold})
	}, func(sinogram []float32, bins int) []float64 {
		cleaned, _ := reference.RemoveZingers(sinogram, bins, threshold)
		return cleaned
	})

	const paganinTolerance = 2e-5
	// It blurs over 15 pixels.
	material := tomo.Paganin{DeltaOverBeta: 500, Energy: 25, Distance: 0.05, PixelSize: 0.65e-6}
	register(step("paganin", Op{
		record: func(r *recording) {
			tomo.RetrievePhase(r.Recorder, r.float("dst"), r.float("src"), material, tomo.PhaseOptions{})
		},
		compare: func(c Call) float64 {
			angles, bins := c.Arrays["src"].fromEnd(2), c.Arrays["src"].fromEnd(1)
			lastProjection := func(name string) (lines []float32) {
				for sinogram := range slices.Chunk(c.floats(name), angles*bins) {
					lines = append(lines, sinogram[(angles-1)*bins:]...)
				}
				return lines
			}
			p := material
			want := reference.RetrievePhase(lastProjection("src"), 1, bins, p.Reach(), p.DeltaOverBeta, p.Energy, p.Distance, p.PixelSize)
			return reference.RelativeL2(lastProjection("dst"), want)
		},
		checks: []Check{checkOf("tomo paganin", paganinTolerance, func() []Call {
			return stepCall("paganin", zeros[float32](37, 6, 203), uniform(1, 37, 6, 203))
		})},
		workloads: func(scale int) []Workload {
			shape, perSample := []int{512, 12 * scale, slabBins}, fftOperations(slabBins)/slabBins
			return []Workload{correctionWorkload("paganin", paganinTolerance, shape, perSample, func() *Array {
				return uniform(1, shape...)
			})}
		},
	}))
}

// registerCorrection adds an op that takes each sinogram by itself.
func registerCorrection(name string, tolerance float64, record func(*recording), exact func(sinogram []float32, bins int) []float64) {
	register(step(name, Op{
		record: record,
		compare: func(c Call) float64 {
			src := c.Arrays["src"]
			last := product(src.Shape) - src.fromEnd(2)*src.fromEnd(1)
			return reference.RelativeL2(c.floats("dst")[last:], exact(c.floats("src")[last:], src.fromEnd(1)))
		},
		checks: []Check{checkOf("tomo "+name, tolerance, func() []Call {
			return stepCall(name, zeros[float32](2, 137, 203), flawedSinograms(2, 137, 203))
		})},
		workloads: func(scale int) []Workload {
			shape := []int{slabRows * scale, slabAngles, slabBins}
			return []Workload{correctionWorkload(name, tolerance, shape, 1, func() *Array {
				return flawedSinograms(shape[0], slabAngles, slabBins)
			})}
		},
	}))
}

// flawedSinograms repeats one that has every sort of stripe, and zingers in one sample of a thousand.
func flawedSinograms(count, angles, bins int) *Array {
	sinogram := phantom.Disc(0.83).Sinogram(tomo.HalfTurn(angles), bins, float64(bins-1)/2)
	random := rand.New(rand.NewPCG(1, 0))
	for i, chord := range sinogram {
		depth := float64(chord)/float64(bins) + 0.008*random.NormFloat64()
		switch bin := i % bins; {
		case random.IntN(1000) == 0:
			depth -= 0.8
		case bin == bins/4:
			depth = 0.7
		case bin == bins/3 || bin == bins/3+1:
			depth += 0.6 * (random.Float64() - 0.5)
		case bin >= bins/2+10 && bin < bins/2+40:
			depth += 0.2
		}
		sinogram[i] = float32(depth)
	}
	return ArrayOf(slices.Repeat(sinogram, count), count, angles, bins)
}

func correctionWorkload(name string, tolerance float64, shape []int, perSample float64, input func() *Array) Workload {
	samples := float64(product(shape))
	return Workload{
		Name: name, About: fmt.Sprintf("%d rows of %d projections and %d bins", shape[0], shape[1], shape[2]), Extra: true,
		Amount: samples / 1e6, Unit: "Msamples/s", Bytes: 8 * samples, Operations: perSample * samples,
		Tolerance: tolerance,
		Prepare: func(_ context.Context, dev *engine.Device) (Case, error) {
			return caseOf(dev, stepCall(name, zeros[float32](shape...), input())...)
		},
	}
}
