package tomo_test

import (
	"context"
	"fmt"
	"log"
	"math"
	"testing"

	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/internal/reference"
	"github.com/scoria/scoria/internal/testkit/gputest"
	"github.com/scoria/scoria/ops/tomo"
)

func checkQuantise[T uint8 | uint16](t *testing.T, dev *engine.Device, n int) {
	t.Helper()
	const low, high = -0.5, 0.75
	values := append(reference.Uniform(3, n), float32(math.NaN()), float32(math.Inf(1)), float32(math.Inf(-1)))
	src, dst, clipped := gputest.Input(t, dev, values), gputest.Output[T](t, dev, len(values)), gputest.Output[uint32](t, dev, 1)
	gputest.Run(t, dev, func(r *engine.Recorder) {
		tomo.Quantise(r, dst, src, tomo.QuantiseOptions{Low: low, High: high, Clipped: clipped})
	})
	top, beyond := float64(^T(0)), uint32(0)
	for i, got := range gputest.Read(t, dst) {
		want := (float64(values[i]) - low) / (high - low) * top
		if !(want >= -0.5 && want < top+0.5) {
			beyond++
		}
		if math.IsNaN(want) {
			want = 0
		}
		if want = min(max(want, 0), top); math.Abs(float64(got)-want) > 0.5+top*3e-7 {
			t.Fatalf("%v is %T %v, want %v", values[i], got, got, want)
		}
	}
	if got := gputest.Read(t, clipped)[0]; got != beyond {
		t.Errorf("%d values are clipped, want %d", got, beyond)
	}
}

func TestBinScaleAndQuantise(t *testing.T) {
	gputest.EachWith(t, func(o *engine.Options) { o.Limits.BindingBytes = 8192 }, func(t *testing.T, dev *engine.Device) {
		for _, n := range []int{0, 2, 4500} {
			checkQuantise[uint8](t, dev, n)
			checkQuantise[uint16](t, dev, n)
		}

		const rows, angles, bins, first, binned = 7, 3, 301, 5, 97
		values := reference.Uniform(4, rows*angles*bins)
		src, dst := gputest.Input(t, dev, values, rows, angles, bins), gputest.Output[float32](t, dev, rows/2, angles, binned)
		gputest.Run(t, dev, func(r *engine.Recorder) {
			tomo.Scale(r, dst, tomo.Bin(r, dst, src, tomo.Binning{Rows: 2, Columns: 3, First: first, End: 298}), 6)
		})
		for i, got := range gputest.Read(t, dst) {
			row, angle, bin, want := i/binned/angles, i/binned%angles, i%binned, 0.0
			for k := range 6 {
				want += float64(values[((2*row+k/3)*angles+angle)*bins+first+3*bin+k%3])
			}
			if math.Abs(float64(got)-want) > 3e-6 {
				t.Fatalf("row %d, angle %d, bin %d is %v, want %v", row, angle, bin, got, want)
			}
		}
		gputest.WantRecordError(t, dev, func(r *engine.Recorder) { tomo.Bin(r, nil, src, tomo.Binning{End: 302}) }, "0:301")
		gputest.WantRecordError(t, dev, func(r *engine.Recorder) { tomo.Quantise[uint8](r, nil, src, tomo.QuantiseOptions{}) }, "0:0")
	})
}

func ExampleQuantise() {
	ctx := context.Background()
	dev, err := engine.Open(engine.Options{})
	if err != nil {
		log.Fatal(err)
	}
	defer dev.Close()

	values, _ := engine.Upload(ctx, dev, []float32{0, 2, 4, 6, 90, 110}, 1, 1, 6)
	bytes, _ := engine.Alloc[uint8](dev, 1, 1, 3)
	program, err := dev.Record(func(r *engine.Recorder) {
		pairs := tomo.Bin(r, nil, values, tomo.Binning{Columns: 2})
		tomo.Quantise(r, bytes, tomo.Scale(r, pairs, pairs, 10), tomo.QuantiseOptions{High: 255})
	})
	if err == nil {
		err = program.Run(ctx)
	}
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(bytes.Download(ctx))
	// Output: [10 50 255] <nil>
}
