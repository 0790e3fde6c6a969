package fft_test

import (
	"math"
	"math/cmplx"
	"math/rand/v2"
	"testing"

	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/internal/testkit/gputest"
)

// checkSomeBins compares a sample of a long forward transform with the sums that define it. gonum would take
// time in the square of a prime length.
func checkSomeBins[C bin](t *testing.T, dev *engine.Device, n, bins int) {
	t.Helper()
	signal, spectrum := noise[C](n), make([]C, n)
	plan := newPlan[C, C](t, dev, whole(n))
	defer plan.Close()
	gputest.Check(t, plan.RunForward(t.Context(), spectrum, signal))

	random := rand.New(rand.NewPCG(uint64(n), 2))
	got, want := make([]C, bins), make([]complex128, bins)
	for i := range got {
		k := random.IntN(n)
		root := func(j int) complex128 { return cmplx.Rect(1, -2*math.Pi*float64(j*k%n)/float64(n)) }
		var near [1024]complex128
		for j := range near {
			near[j] = root(j)
		}
		for start := 0; start < n; start += len(near) {
			var sum complex128
			for j, x := range signal[start:min(start+len(near), n)] {
				sum += complex128(x) * near[j]
			}
			want[i] += sum * root(start)
		}
		got[i] = spectrum[k]
	}
	expect(t, whole(n), false, got, want)
}

func TestLargePrime(t *testing.T) {
	inEachVariant(t, engine.Limits{}, func(t *testing.T, dev *engine.Device) { checkSomeBins[complex64](t, dev, 131071, 200) })
}

// These fill a binding of lavapipe's, and with -sweep go past it.
func TestLongestLines(t *testing.T) {
	dev := gputest.Open(t, engine.Options{})
	checkSomeBins[complex64](t, dev, 1<<24, 16)
	if *sweepTo > 0 {
		checkSomeBins[complex64](t, dev, 1<<24-3, 16)
		checkSomeBins[complex128](t, dev, 1<<24, 16)
	}
}

func TestPastTheBindingLimit(t *testing.T) {
	inEachVariant(t, engine.Limits{BindingBytes: 4 << 10, BindingAlignment: 256}, func(t *testing.T, dev *engine.Device) {
		problems := []problem{
			along(1, 700, 5),     // a batch
			along(1, 2, 5, 701),  // strips of columns
			along(1, 2, 5, 1500), // whose rows are past the limit too
		}
		check[complex64, complex64](t, dev, problems...)
		check[float32, complex64](t, dev, problems...)
	})
	// A line past the limit needs room for a table of roots.
	inEachVariant(t, engine.Limits{BindingBytes: 34 << 10}, func(t *testing.T, dev *engine.Device) {
		check[complex64, complex64](t, dev, along(1, 2, 3*17*67, 2))
		check[float32, complex64](t, dev, whole(9*9*9*9), along(0, 2*17*101, 2))
	})
}
