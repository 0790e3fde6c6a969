package array_test

import (
	"fmt"
	"math"
	"testing"

	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/internal/reference"
	"github.com/scoria/scoria/internal/testkit/gputest"
	"github.com/scoria/scoria/ops/array"
)

func BenchmarkOps(b *testing.B) {
	const side, n = 2048, 2048 * 2048
	dev, err := engine.Open(engine.Options{Device: gputest.Drivers[0], NoCache: true})
	gputest.Check(b, err)
	defer dev.Close()
	src, err := engine.Upload(b.Context(), dev, randomWords(n, math.MaxUint32))
	gputest.Check(b, err)
	run := func(name string, build func(r *engine.Recorder)) {
		b.Run(name, func(b *testing.B) {
			program := gputest.Run(b, dev, build)
			var profile engine.Profile
			for b.Loop() {
				gputest.Check(b, program.Run(engine.WithProfile(b.Context(), &profile)))
			}
			for _, step := range profile.Steps() {
				b.ReportMetric(step.Time.Seconds()*1e3/float64(b.N), step.Name+"-ms")
			}
		})
	}
	run("fill", func(r *engine.Recorder) { array.Fill(r, engine.Scratch[uint32](r, n), 1) })
	run("transpose", func(r *engine.Recorder) { array.Transpose(r, nil, src.Reshape(side, side)) })
	run("scan", func(r *engine.Recorder) { array.Scan(r, nil, src) })
	run("partition", func(r *engine.Recorder) { array.Partition(r, nil, nil, src, src, array.PartitionOptions{}) })
	floats, err := engine.Upload(b.Context(), dev, reference.Uniform(1, n))
	gputest.Check(b, err)
	run("sum", func(r *engine.Recorder) { array.Sum(r, nil, floats) })
	run("range", func(r *engine.Recorder) { array.Range(r, nil, floats) })
	run("histogram", func(r *engine.Recorder) { array.Histogram(r, nil, floats, array.Bins{Count: 256, High: 1}) })
	for _, keyBits := range []int{8, 10, 16, 20, 32} {
		run(fmt.Sprint("sort-", keyBits), func(r *engine.Recorder) {
			array.Sort(r, nil, nil, src, src, array.SortOptions{KeyBits: keyBits})
		})
	}
}
