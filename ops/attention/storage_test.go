package attention_test

import (
	"fmt"
	"math"
	"testing"

	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/internal/testkit/gputest"
	"github.com/scoria/scoria/ops/attention"
)

func widenBFloat16(b attention.BFloat16) float32 { return math.Float32frombits(uint32(b) << 16) }

// widenFloat16 takes infinity for 65536, the next step after the largest number.
func widenFloat16(h attention.Float16) float32 {
	exponent, fraction := int(h>>10&31), float64(h&1023)
	if exponent > 0 {
		fraction += 1024
	}
	return float32(math.Ldexp(fraction, max(exponent, 1)-25) * float64(1-2*int(h>>15)))
}

// stored narrows value, and rounds it in place to match.
func stored[T any](value []float32, narrow func(float32) T, widen func(T) float32) []T {
	narrowed := make([]T, len(value))
	for i, x := range value {
		narrowed[i] = narrow(x)
		value[i] = widen(narrowed[i])
	}
	return narrowed
}

func TestSixteenBitValues(t *testing.T) {
	for _, channels := range []int{24, 37} {
		s := sizes{batch: 1, heads: 3, channels: channels, queries: 21, points: 3, maps: []int{5, 6, 3, 3}}
		half, brain := s.random(1), s.random(2)
		halves := stored(half.Value, attention.ToFloat16, widenFloat16)
		brains := stored(brain.Value, attention.ToBFloat16, widenBFloat16)
		t.Run(fmt.Sprint(channels), func(t *testing.T) {
			gputest.Each(t, func(t *testing.T, dev *engine.Device) {
				check(t, dev, half, halves)
				check(t, dev, brain, brains)
			})
		})
	}
}

// checkRounding tries every finite number, and both sides of the midpoint to the next.
func checkRounding[T ~uint16](t *testing.T, infinity T, narrow func(float32) T, widen func(T) float32) {
	for low := range infinity {
		step := widen(low|1) - widen(low&^1)
		middle := widen(low) + step/2
		for x, want := range map[float32]T{
			widen(low): low, middle: low + low&1,
			math.Nextafter32(middle, 0): low, math.Nextafter32(middle, math.MaxFloat32): low + 1,
		} {
			if narrow(x) != want || narrow(-x) != want|0x8000 {
				t.Fatalf("±%g gives %#x and %#x, want %#x with a sign", x, narrow(x), narrow(-x), want)
			}
		}
	}
	if got := narrow(float32(math.Inf(1))); got != infinity {
		t.Errorf("infinity gives %#x", got)
	}
	for _, bits := range []uint32{0x7f800001, 0x7fc00000, 0xffffffff} {
		if got := narrow(math.Float32frombits(bits)); got&0x7fff <= infinity {
			t.Errorf("the NaN %#x gives %#x", bits, got)
		}
	}
}

func TestToFloat16(t *testing.T) { checkRounding(t, 0x7c00, attention.ToFloat16, widenFloat16) }

func TestToBFloat16(t *testing.T) { checkRounding(t, 0x7f80, attention.ToBFloat16, widenBFloat16) }
