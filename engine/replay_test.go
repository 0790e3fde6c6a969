package engine_test

import (
	"context"
	"fmt"
	"testing"

	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/internal/testkit/gputest"
)

// BenchmarkReplay sets the cost of running a small chain beside that of an empty submission,
// which it should at most double.
func BenchmarkReplay(b *testing.B) {
	dev, err := engine.Open(engine.Options{Device: gputest.Drivers[0]})
	gputest.Check(b, err)
	b.Cleanup(dev.Close)
	data, err := engine.Alloc[float32](dev, 64)
	gputest.Check(b, err)
	measure := func(name string, run func()) {
		b.Run(name, func(b *testing.B) {
			run()
			for b.Loop() {
				run()
			}
		})
	}
	measure("empty submission", dev.EmptySubmitter(b))
	for _, steps := range []int{0, 1, 3} {
		program, err := dev.Record(func(r *engine.Recorder) {
			for range steps {
				scale(r, data, data, 1)
			}
		})
		gputest.Check(b, err)
		measure(fmt.Sprint(steps, " steps, the driver alone"), program.Submitter())
		measure(fmt.Sprint(steps, " steps"), func() { gputest.Check(b, program.Run(context.Background())) })
		measure(fmt.Sprint(steps, " steps, cancellable"), func() { gputest.Check(b, program.Run(b.Context())) })
	}
}
