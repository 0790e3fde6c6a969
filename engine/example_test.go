package engine_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"

	"github.com/scoria/scoria/engine"
)

// Record a chain of two kernels once, and run it on changing data.
func Example() {
	ctx := context.Background()
	dev, err := engine.Open(engine.Options{})
	if err != nil {
		log.Fatal(err)
	}
	defer dev.Close()

	code, _ := os.ReadFile("testdata/scale.spv") // dst[i] = gain * src[i]
	scale := engine.Kernel{Name: "scale", SPIRV: code}
	type params struct {
		Count int
		Gain  float32
	}
	src, _ := engine.Alloc[float32](dev, 3)
	dst, _ := engine.Alloc[float32](dev, 3)
	program, err := dev.Record(func(r *engine.Recorder) { // anything that went wrong above fails here too
		doubled := engine.Scratch[float32](r, 3)
		r.Dispatch(scale, engine.Grid{3}, params{3, 2}, doubled, src)
		r.Dispatch(scale, engine.Grid{3}, params{3, 5}, dst, doubled)
	})
	if err != nil {
		log.Fatal(err)
	}
	for _, data := range [][]float32{{1, 2, 3}, {-1, 0, 1}} {
		if err := errors.Join(src.Write(ctx, data), program.Run(ctx), dst.Read(ctx, data)); err != nil {
			log.Fatal(err)
		}
		fmt.Println(data)
	}
	// Output:
	// [10 20 30]
	// [-10 0 10]
}

func ExampleDevices() {
	devices, err := engine.Devices()
	if err != nil {
		log.Fatal(err)
	}
	dev, err := engine.Open(engine.Options{Device: devices[0].UUID.String()})
	if err != nil {
		log.Fatal(err)
	}
	defer dev.Close()
	fmt.Println(dev.Info().Index, dev.Info().Limits.BindingBytes >= 128<<20)
	// Output: 0 true
}

func ExampleTensor_Slice() {
	ctx := context.Background()
	dev, err := engine.Open(engine.Options{})
	if err != nil {
		log.Fatal(err)
	}
	defer dev.Close()
	table, _ := engine.Upload(ctx, dev, []int32{1, 2, 3, 4, 5, 6}, 3, 2)
	fmt.Println(table.Slice(1, 3).Download(ctx))
	fmt.Println(table.Slice(1, 4).Err())
	// Output:
	// [3 4 5 6] <nil>
	// view [1:4] is outside shape [3 2]
}

// Start a job under a profile, and wait for it later.
func ExampleWithProfile() {
	dev, err := engine.Open(engine.Options{})
	if err != nil {
		log.Fatal(err)
	}
	defer dev.Close()
	program, _ := dev.Record(func(r *engine.Recorder) { r.Zero(engine.Scratch[float32](r, 1<<20)) })

	var profile engine.Profile
	ctx := engine.WithProfile(context.Background(), &profile)
	job, err := program.Start(ctx)
	if err == nil {
		err = job.Wait(ctx)
	}
	if err != nil {
		log.Fatal(err)
	}
	for _, step := range profile.Steps() {
		fmt.Println(step.Name, step.Count, step.Time > 0)
	}
	// Output: zero 1 true
}

// Fill and drain memory that the device copies by itself.
func ExampleAllocMapped() {
	ctx := context.Background()
	dev, err := engine.Open(engine.Options{})
	if err != nil {
		log.Fatal(err)
	}
	defer dev.Close()
	frame, free, err := engine.AllocMapped[uint16](dev, 4)
	if err != nil {
		log.Fatal(err)
	}
	defer free()

	copy(frame, []uint16{10, 20}) // as a camera or a file would
	tensor, err := engine.Upload(ctx, dev, frame[:2])
	if err == nil {
		err = tensor.Read(ctx, frame[2:])
	}
	fmt.Println(frame, err)
	// Output: [10 20 10 20] <nil>
}

// Find what a program would take before allocating anything.
func ExampleDevice_Measure() {
	dev, err := engine.Open(engine.Options{})
	if err != nil {
		log.Fatal(err)
	}
	defer dev.Close()
	footprint, err := dev.Measure(func(r *engine.Recorder) {
		r.Copy(engine.Scratch[float32](r, 1024), engine.Placeholder[float32](r, 1024))
	})
	fmt.Println(footprint.Bytes(), err)
	// Output: 4096 <nil>
}

// Change a push constant between runs, with no new recording.
func ExampleParam() {
	ctx := context.Background()
	dev, err := engine.Open(engine.Options{})
	if err != nil {
		log.Fatal(err)
	}
	defer dev.Close()

	code, _ := os.ReadFile("testdata/scale.spv") // dst[i] = gain * src[i], for i < count
	var gain engine.Param[float32]
	dst, _ := engine.Alloc[float32](dev, 3)
	program, err := dev.Record(func(r *engine.Recorder) {
		r.Dispatch(engine.Kernel{SPIRV: code}, engine.Grid{3}, []any{3, &gain}, dst, engine.Constant(r, []float32{1, 2, 3}))
	})
	if err != nil {
		log.Fatal(err)
	}
	for _, value := range []float32{10, -1} {
		gain.Set(value)
		if err := program.Run(ctx); err != nil {
			log.Fatal(err)
		}
		fmt.Println(dst.Download(ctx))
	}
	// Output:
	// [10 20 30] <nil>
	// [-1 -2 -3] <nil>
}

// Stretch an image of two texels to four, by sampling it.
func ExampleAllocImage() {
	ctx := context.Background()
	dev, err := engine.Open(engine.Options{})
	if err != nil {
		log.Fatal(err)
	}
	defer dev.Close()

	code, _ := os.ReadFile("testdata/paint.spv") // stores the samples of one image to another, shifted and scaled
	small, _ := engine.AllocImage(dev, engine.R32Float, 1, 2)
	large, _ := engine.AllocImage(dev, engine.R32Float, 1, 4)
	texels, _ := engine.Alloc[float32](dev, 1, 4)
	program, err := dev.Record(func(r *engine.Recorder) {
		r.CopyToImage(small, engine.Constant(r, []float32{3, 7}, 1, 2))
		r.Dispatch(engine.Kernel{SPIRV: code}, large.Grid(), [2]float32{0, 1}, large, small.Sampled(engine.Nearest, engine.ClampEdge))
		r.CopyFromImage(texels, large)
	})
	if err == nil {
		err = program.Run(ctx)
	}
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(texels.Download(ctx))
	// Output: [3 3 7 7] <nil>
}

// Let a tensor say how many threads to run, up to a bound.
func ExampleRecorder_DispatchIndirect() {
	ctx := context.Background()
	dev, err := engine.Open(engine.Options{})
	if err != nil {
		log.Fatal(err)
	}
	defer dev.Close()

	code, _ := os.ReadFile("testdata/visit.spv") // each thread adds 1 to its own word
	count, _ := engine.Upload(ctx, dev, []uint32{4})
	visits, _ := engine.Alloc[uint32](dev, 6)
	program, err := dev.Record(func(r *engine.Recorder) {
		r.DispatchIndirect(engine.Kernel{SPIRV: code}, count, engine.Grid{6}, [3]int{6, 1, 1}, visits)
	})
	if err == nil {
		err = program.Run(ctx)
	}
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(visits.Download(ctx))
	// Output: [1 1 1 1 0 0] <nil>
}
