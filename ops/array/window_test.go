package array_test

import (
	"context"
	"fmt"
	"log"
	"math"
	"testing"

	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/internal/reference"
	"github.com/scoria/scoria/internal/testkit/gputest"
	"github.com/scoria/scoria/ops/array"
)

func TestWindow(t *testing.T) {
	values := append(reference.Uniform(1, 5000), float32(math.NaN()), float32(math.Inf(1)), float32(math.Inf(-1)))
	gputest.EachWith(t, func(o *engine.Options) { o.Limits.BindingBytes = 8192 }, func(t *testing.T, dev *engine.Device) {
		src := gputest.Input(t, dev, values)
		grey, texels := gputest.Output[uint8](t, dev, len(values)), gputest.Output[uint32](t, dev, len(values))
		gputest.Run(t, dev, func(r *engine.Recorder) {
			array.Window(r, grey, src, 0.25, 0.75)
			array.Window(r, texels, src, 0.25, 0.75)
		})
		rgba := gputest.Read(t, texels)
		for i, level := range gputest.Read(t, grey) {
			want := 255 * min(max(2*float64(values[i])-0.5, 0), 1)
			if math.IsNaN(want) {
				want = 0
			}
			if math.Abs(float64(level)-want) > 0.501 || rgba[i] != 0xff000000|0x010101*uint32(level) {
				t.Fatalf("%v gives %d and %#x, want %.2f", values[i], level, rgba[i], want)
			}
		}
		gputest.WantRecordError(t, dev, func(r *engine.Recorder) { array.Window(r, grey, src, 1, 1) }, "from 1 to 1")
	})
}

func ExampleWindow() {
	dev, err := engine.Open(engine.Options{})
	if err != nil {
		log.Fatal(err)
	}
	defer dev.Close()
	grey, _ := engine.Alloc[uint8](dev, 4)
	program, err := dev.Record(func(r *engine.Recorder) {
		array.Window(r, grey, engine.Constant(r, []float32{-1, 0, 2, 11}), 0, 10)
	})
	if err == nil {
		err = program.Run(context.Background())
	}
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(grey.Download(context.Background()))
	// Output: [0 0 51 255] <nil>
}
