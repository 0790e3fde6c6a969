// Package reference computes every op in plain float64, straight from its definition.
//
// It is what tests, self-checks and benchmarks compare with. It shares no code with the ops,
// and no op falls back on it.
package reference

import (
	"math"
	"math/rand/v2"
)

// RelativeL2 returns |got - want| / |want|. It is infinite if the lengths differ or either holds a NaN,
// so that a test of the form "error > tolerance" fails then too.
func RelativeL2[G, W float32 | float64](got []G, want []W) float64 {
	if len(got) != len(want) {
		return math.Inf(1)
	}
	var difference, size float64
	for i, w := range want {
		d := float64(got[i]) - float64(w)
		difference, size = difference+d*d, size+float64(w)*float64(w)
	}
	switch {
	case difference == 0:
		return 0
	case math.IsNaN(difference / size):
		return math.Inf(1)
	}
	return math.Sqrt(difference / size)
}

// Uniform returns n numbers in [0, 1) that depend only on the seed.
func Uniform(seed uint64, n int) []float32 {
	random := rand.New(rand.NewPCG(seed, 0))
	data := make([]float32, n)
	for i := range data {
		data[i] = random.Float32()
	}
	return data
}

// Widen converts to float64.
func Widen(data []float32) []float64 {
	wide := make([]float64, len(data))
	for i, value := range data {
		wide[i] = float64(value)
	}
	return wide
}

// Narrow rounds to float32.
func Narrow(data []float64) []float32 {
	narrow := make([]float32, len(data))
	for i, value := range data {
		narrow[i] = float32(value)
	}
	return narrow
}
