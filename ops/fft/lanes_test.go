package fft_test

import (
	"testing"

	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/internal/testkit/gputest"
	"github.com/scoria/scoria/ops/fft"
)

// These sizes reach each way in which lanes32.comp loads and stores. Only current lavapipe runs that kernel.
func TestRunsOfLanes(t *testing.T) {
	dev := gputest.Open(t, engine.Options{Variant: engine.Software})
	// Whole runs; runs of 10 and 9, whose last subgroups overlap; odd strides; a ragged convolution.
	check[complex64, complex64](t, dev, along(1, 3, 64), along(1, 3, 90), along(1, 2, 81), along(1, 3, 47))
	// Across the axis: in place in one pass, ragged, in strips, and as a convolution.
	check[complex64, complex64](t, dev, along(0, 8, 16), along(1, 2, 64, 11), along(0, 64, 4101), along(0, 47, 10))
	// Pairs of rows, with a last one alone: whole stores, and cropped ones.
	checkFilter(t, dev, true, fft.FilterOptions{Length: 64, EdgePadding: true}, 3, 32)
	checkFilter(t, dev, false, fft.FilterOptions{Length: 90, EdgePadding: true}, 2, 3, 43)
}
