package fft_test

import (
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/internal/testkit/gputest"
	"github.com/scoria/scoria/ops/fft"
)

// openNoting opens a device, with a function that returns the radices of each kernel compiled since its last call.
func openNoting(t *testing.T, opts engine.Options) (dev *engine.Device, compiled func() []string) {
	var mu sync.Mutex
	var noted []string
	opts.Compiled = func(k engine.CompiledKernel) {
		mu.Lock()
		defer mu.Unlock()
		_, radices, _ := strings.Cut(k.Name, " ")
		noted = append(noted, radices)
	}
	return gputest.Open(t, opts), func() (since []string) {
		since, noted = noted, nil
		slices.Sort(since)
		return since
	}
}

// A software driver lacks the 48 KiB in which a GPU takes 8,192 points, the filter for 4,096 bins or a column
// of 2,048 in one pass. These are the same layouts at half the size, in half the memory. SwiftShader would take
// many minutes to compile them.
func TestLargestBlocksAtHalfSize(t *testing.T) {
	dev, compiled := openNoting(t, engine.Options{Variant: engine.Hardware, Limits: engine.Limits{SharedBytes: 24 << 10}})
	wantOnePass := func(what string) {
		if kernels := compiled(); len(kernels) != 1 {
			t.Errorf("%s took the kernels %v, want one", what, kernels)
		}
	}
	check[complex64, complex64](t, dev, along(1, 3, 4096))
	wantOnePass("4,096 points")
	checkFilter(t, dev, true, fft.FilterOptions{Length: 4096, EdgePadding: true}, 3, 2048)
	wantOnePass("the filter for 2,048 bins")
	check[complex64, complex64](t, dev, along(0, 1024, 7))
	wantOnePass("columns of 1,024")
}

// 8,192 points take four stages, and the filter eight, which at half the size needs a smaller radix.
func TestTunedRadix(t *testing.T) {
	tuning := &engine.Tuning{FFTRadix: 8}
	dev, compiled := openNoting(t, engine.Options{
		Variant: engine.Hardware, Tuning: tuning, Limits: engine.Limits{SharedBytes: 12 << 10},
	})
	checkFilter(t, dev, true, fft.FilterOptions{Length: 2048}, 3, 1024)
	if got := compiled(); !slices.Equal(got, []string{"[8 8 8 4]"}) {
		t.Errorf("the hardware family took the kernels %v", got)
	}
	dev, compiled = openNoting(t, engine.Options{Variant: engine.Software, Tuning: tuning})
	check[complex64, complex64](t, dev, whole(8*8*13))
	if got := slices.Compact(compiled()); !slices.Equal(got, []string{"[13]", "[8]"}) {
		t.Errorf("the software family took the kernels %v", got)
	}
}

func TestRader(t *testing.T) {
	// 1,020 has a factor of 17. With radix 8, 336 takes five passes, so some only hand point 0 on.
	check[complex64, complex64](t, gputest.Open(t, engine.Options{}), along(1, 11, 1021))
	dev := gputest.Open(t, engine.Options{Variant: engine.Software, Tuning: &engine.Tuning{FFTRadix: 8}})
	check[complex64, complex64](t, dev, along(1, 3, 337), along(1, 2, 37, 9))
	check[float32, complex64](t, dev, along(1, 3, 37))

	// In 1 KiB, Bluestein's convolution takes more passes than Rader's one for 181 and three for 337.
	dev = gputest.Open(t, engine.Options{Variant: engine.Hardware, Limits: engine.Limits{SharedBytes: 1 << 10}})
	check[complex64, complex64](t, dev, along(1, 3, 181), along(1, 3, 337))
	check[float32, complex64](t, dev, along(0, 19, 5))
}
