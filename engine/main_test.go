package engine_test

import (
	"errors"
	"os"
	"slices"
	"testing"

	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/internal/testkit/gputest"
)

func TestMain(m *testing.M) { gputest.Main(m) }

func kernel(name string, constants ...any) engine.Kernel {
	code, err := os.ReadFile("testdata/" + name + ".spv")
	if err != nil {
		panic(err)
	}
	return engine.Kernel{Name: name, SPIRV: code, Constants: constants}
}

var scaleKernel = kernel("scale", 64)

type scaleParams struct {
	Count int
	Gain  float32
}

func scale(r *engine.Recorder, dst, src *engine.Tensor[float32], gain float32) {
	r.Dispatch(scaleKernel, engine.Grid{src.Len()}, scaleParams{src.Len(), gain}, dst, src)
}

// ramp returns gain, 2*gain, 3*gain and so on.
func ramp(n int, gain float32) []float32 {
	data := make([]float32, n)
	for i := range data {
		data[i] = gain * float32(i+1)
	}
	return data
}

func wantContents[T engine.Element](t *testing.T, tensor *engine.Tensor[T], want []T) {
	t.Helper()
	got := gputest.Read(t, tensor)
	if len(got) != len(want) {
		t.Fatalf("%d elements, want %d", len(got), len(want))
	}
	if !slices.Equal(got, want) {
		for i := range got {
			if got[i] != want[i] {
				t.Fatalf("element %d is %v, want %v", i, got[i], want[i])
			}
		}
	}
}

func wantIs(t *testing.T, err, target error, parts ...string) {
	t.Helper()
	if !errors.Is(err, target) {
		t.Fatalf("got %v, want %v", err, target)
	}
	gputest.WantError(t, err, parts...)
}

func alloc[T engine.Element](t *testing.T, dev *engine.Device, shape ...int) *engine.Tensor[T] {
	t.Helper()
	tensor, err := engine.Alloc[T](dev, shape...)
	gputest.Check(t, err)
	t.Cleanup(tensor.Close)
	return tensor
}

func record(t *testing.T, dev *engine.Device, build func(r *engine.Recorder)) *engine.Program {
	t.Helper()
	program, err := dev.Record(build)
	gputest.Check(t, err)
	t.Cleanup(program.Close)
	return program
}

// mappedAndStaged runs a test on each driver with both ways of reaching memory.
func mappedAndStaged(t *testing.T, opts engine.Options, test func(t *testing.T, dev *engine.Device)) {
	t.Run("mapped", func(t *testing.T) { gputest.EachDriver(t, opts, test) })
	opts.ForceStaging = true
	t.Run("staged", func(t *testing.T) { gputest.EachDriver(t, opts, test) })
}
