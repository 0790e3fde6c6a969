package fft_test

import (
	"flag"
	"math/big"
	"testing"

	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/internal/testkit/gputest"
)

var sweepTo = flag.Int("sweep", 0, "check every length up to this, complex and real, in both variants")

// TestEveryLength takes every length to 256 through the software variant of each driver, where lengths share
// their kernels. The hardware variant compiles one for each length, and a real transform more, so those take
// a sample unless -sweep is set. Rader's method has kernels of its own, so the drivers share out the primes.
func TestEveryLength(t *testing.T) {
	last, full := 256, *sweepTo > 0
	if full {
		last = *sweepTo
	}
	for d, driver := range gputest.Drivers {
		for _, variant := range []engine.Variant{engine.Software, engine.Hardware} {
			t.Run(driver+"/"+string(variant), func(t *testing.T) {
				dev := gputest.Open(t, engine.Options{Device: driver, Variant: variant})
				for n := 1; n <= last; n++ {
					theOtherDrivers := n > 16 && big.NewInt(int64(n)).ProbablyPrime(0) && n/2%len(gputest.Drivers) != d
					if full || variant == engine.Software && !theOtherDrivers || n%39 == 13*d {
						t.Run("", func(t *testing.T) { check[complex64, complex64](t, dev, along(1, 2, n)) })
					}
					if full || n%101 == 22+d {
						t.Run("", func(t *testing.T) { check[float32, complex64](t, dev, along(1, 2, n)) })
					}
				}
			})
		}
	}
}
