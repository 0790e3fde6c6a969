package tomo_test

import (
	"context"
	"fmt"
	"log"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/internal/testkit/gputest"
	"github.com/scoria/scoria/ops/tomo"
)

func checkSinograms[T int8 | uint8 | int16 | uint16 | float32](t *testing.T, dev *engine.Device, pixel func(bits uint32) T) {
	t.Helper()
	random := rand.New(rand.NewPCG(7, 8))
	// Past the first two, a binding holds some sinograms, a part of one, and a part of a frame.
	for _, shape := range [][3]int{{1, 1, 1}, {5, 3, 131}, {7, 9, 67}, {41, 2, 65}, {2, 70, 121}} {
		angles, rows, bins := shape[0], shape[1], shape[2]
		frames := make([]T, angles*rows*bins)
		for i := range frames {
			frames[i] = pixel(random.Uint32())
		}
		src, dst := gputest.Input(t, dev, frames, angles, rows, bins), gputest.Output[float32](t, dev, rows, angles, bins)
		gputest.Run(t, dev, func(r *engine.Recorder) { tomo.Sinograms(r, dst, src) })
		for i, got := range gputest.Read(t, dst) {
			row, angle, bin := i/bins/angles, i/bins%angles, i%bins
			if want := frames[(angle*rows+row)*bins+bin]; math.Float32bits(got) != math.Float32bits(float32(want)) {
				t.Fatalf("%T %v: row %d, angle %d, bin %d is %v, want %v", want, shape, row, angle, bin, got, want)
			}
		}
	}
}

func TestSinograms(t *testing.T) {
	gputest.EachWith(t, func(o *engine.Options) { o.Limits.BindingBytes = 8192 }, func(t *testing.T, dev *engine.Device) {
		checkSinograms(t, dev, func(bits uint32) int8 { return int8(bits) })
		checkSinograms(t, dev, func(bits uint32) uint8 { return uint8(bits) })
		checkSinograms(t, dev, func(bits uint32) int16 { return int16(bits) })
		checkSinograms(t, dev, func(bits uint32) uint16 { return uint16(bits) })
		checkSinograms(t, dev, math.Float32frombits)
		gputest.WantRecordError(t, dev, func(r *engine.Recorder) {
			tomo.Sinograms(r, engine.Scratch[float32](r, 2, 3, 4), engine.Scratch[uint16](r, 2, 3, 4))
		}, "want [3 2 4]")
	})
}

func ExampleSinograms() {
	ctx := context.Background()
	dev, err := engine.Open(engine.Options{})
	if err != nil {
		log.Fatal(err)
	}
	defer dev.Close()

	frames, _ := engine.Upload(ctx, dev, []uint16{
		1, 2, 3, 4, // the two rows of the first frame
		5, 6, 7, 65535,
	}, 2, 2, 2)
	sinograms, _ := engine.Alloc[float32](dev, 2, 2, 2)
	program, err := dev.Record(func(r *engine.Recorder) { tomo.Sinograms(r, sinograms, frames) })
	if err == nil {
		err = program.Run(ctx)
	}
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(sinograms.Download(ctx))
	// Output: [1 2 5 6 3 4 7 65535] <nil>
}
