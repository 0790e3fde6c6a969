package array_test

import (
	"context"
	"fmt"
	"log"

	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/ops/array"
)

// show records a program around a new tensor, runs it, and prints the tensor.
func show[T engine.Element](shape []int, build func(r *engine.Recorder, dst *engine.Tensor[T])) {
	check := func(err error) {
		if err != nil {
			log.Panic(err)
		}
	}
	dev, err := engine.Open(engine.Options{})
	check(err)
	defer dev.Close()
	dst, err := engine.Alloc[T](dev, shape...)
	check(err)
	program, err := dev.Record(func(r *engine.Recorder) { build(r, dst) })
	check(err)
	check(program.Run(context.Background()))
	data, err := dst.Download(context.Background())
	check(err)
	fmt.Println(data)
}

func ExampleFill() {
	show([]int{5}, func(r *engine.Recorder, dst *engine.Tensor[int8]) {
		array.Fill(r, dst.Slice(1, 4), -1)
	})
	// Output: [0 -1 -1 -1 0]
}

func ExampleTranspose() {
	show([]int{3, 2}, func(r *engine.Recorder, dst *engine.Tensor[float32]) {
		array.Transpose(r, dst, engine.Constant(r, []float32{1, 2, 3, 4, 5, 6}, 2, 3))
	})
	// Output: [1 4 2 5 3 6]
}

// Lengths become offsets, which end with the total.
func ExampleScan() {
	show([]int{5}, func(r *engine.Recorder, offsets *engine.Tensor[int32]) {
		array.Scan(r, offsets, engine.Constant(r, []int32{2, 0, 3, 1}))
	})
	// Output: [0 2 2 5 6]
}

func ExamplePartition() {
	show([]int{5}, func(r *engine.Recorder, dst *engine.Tensor[uint32]) {
		src, flags := engine.Constant(r, []uint32{10, 11, 12, 13, 14}), engine.Constant(r, []uint32{0, 1, 0, 0, 1})
		array.Partition(r, dst, nil, src, flags, array.PartitionOptions{})
	})
	// Output: [11 14 10 12 13]
}

// With no values, Sort gives the place that each key came from.
func ExampleSort() {
	show([]int{2, 5}, func(r *engine.Recorder, dst *engine.Tensor[uint32]) {
		keys := engine.Constant(r, []uint32{7, 2, 7, 0, 2})
		array.Sort(r, dst.Index(0), dst.Index(1), keys, nil, array.SortOptions{KeyBits: 3})
	})
	// Output: [0 2 2 7 7 3 1 4 0 2]
}

// The window leaves out the brightest fifth, so one hot pixel does not turn the rest black.
func ExampleWindowBy() {
	dev, err := engine.Open(engine.Options{})
	if err != nil {
		log.Fatal(err)
	}
	defer dev.Close()
	grey, _ := engine.Alloc[uint8](dev, 6)
	program, err := dev.Record(func(r *engine.Recorder) {
		image := engine.Constant(r, []float32{0, 1, 2, 3, 4, 100})
		bins := array.Bins{Count: 4096, Range: array.Range(r, nil, image)}
		window := array.Quantiles(r, nil, array.Histogram(r, nil, image, bins), bins, 0, 0.8)
		array.WindowBy(r, grey, image, window)
	})
	if err == nil {
		err = program.Run(context.Background())
	}
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(grey.Download(context.Background()))
	// Output: [0 64 128 191 255 255] <nil>
}

func ExampleSum() {
	dev, err := engine.Open(engine.Options{})
	if err != nil {
		log.Fatal(err)
	}
	defer dev.Close()
	results, _ := engine.Alloc[float32](dev, 3, 1)
	program, err := dev.Record(func(r *engine.Recorder) {
		values := engine.Constant(r, []float32{1e9, 1, -1e9, 2})
		array.Sum(r, results.Index(0), values)
		array.Min(r, results.Index(1), values)
		array.Max(r, results.Index(2), values)
	})
	if err == nil {
		err = program.Run(context.Background())
	}
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(results.Download(context.Background()))
	// Output: [3 -1e+09 1e+09] <nil>
}
