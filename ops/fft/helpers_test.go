package fft_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/scoria/scoria/internal/gputest"
)

func TestMain(m *testing.M) { gputest.Main(m) }

func noise(count int) []float32 {
	random := rand.New(rand.NewPCG(uint64(count), 1))
	data := make([]float32, count)
	for i := range data {
		data[i] = float32(random.NormFloat64())
	}
	return data
}

func relativeError(got []float32, want []float64) float64 {
	var wrong, size float64
	for i, w := range want {
		wrong, size = wrong+(float64(got[i])-w)*(float64(got[i])-w), size+w*w
	}
	return math.Sqrt(wrong / size)
}
