package fft_test

import (
	"fmt"
	"testing"

	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/internal/testkit/gputest"
	"github.com/scoria/scoria/ops/fft"
)

// BenchmarkFirstUse times a plan and its first transform, of few enough lines that planning is nearly all of it,
// on a device that has just been opened. With -benchtime 1x and an empty XDG_CACHE_HOME the caches are cold.
func BenchmarkFirstUse(b *testing.B) {
	for _, n := range []int{1024, 1000, 1021, 2048} {
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			data := make([]complex64, 8*n)
			for b.Loop() {
				b.StopTimer()
				dev, err := engine.Open(engine.Options{Device: gputest.Drivers[0]})
				gputest.Check(b, err)
				b.StartTimer()
				plan, err := fft.NewPlan[complex64, complex64](b.Context(), dev, []int{8, n}, fft.Options{Axes: []int{1}})
				gputest.Check(b, err)
				gputest.Check(b, plan.RunForward(b.Context(), data, data))
				b.StopTimer()
				dev.Close()
				b.StartTimer()
			}
		})
	}
}
