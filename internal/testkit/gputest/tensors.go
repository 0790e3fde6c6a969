package gputest

import (
	"bytes"
	"context"
	"strings"
	"testing"
	"unsafe"

	"github.com/scoria/scoria/engine"
)

// guardBytes keeps the tensor between the guards aligned, so that it is bound where it lies.
const guardBytes = 256

// Output returns a tensor of all-ones bytes (NaN, or -1) between two guards of the same.
// When the test ends, the guards are checked and the tensor is closed.
func Output[T engine.Element](t testing.TB, dev *engine.Device, shape ...int) *engine.Tensor[T] {
	t.Helper()
	size := int(unsafe.Sizeof(*new(T)))
	for _, n := range shape {
		size *= n
	}
	ones := bytes.Repeat([]byte{0xff}, size+2*guardBytes)
	whole, err := engine.Upload(t.Context(), dev, ones)
	Check(t, err)
	t.Cleanup(func() {
		defer whole.Close()
		for _, start := range []int{0, guardBytes + size} {
			guard, err := whole.Slice(start, start+guardBytes).Download(context.Background())
			if err != nil || !bytes.Equal(guard, ones[:guardBytes]) {
				t.Errorf("the guard at byte %d of a tensor of shape %v is %x (%v)", start-guardBytes, shape, guard, err)
			}
		}
	})
	return engine.Reinterpret[T](whole.Slice(guardBytes, guardBytes+size)).Reshape(shape...)
}

// Input is an Output that holds data, so a read past either end meets NaN. With no shape it has one dimension.
func Input[T engine.Element](t testing.TB, dev *engine.Device, data []T, shape ...int) *engine.Tensor[T] {
	t.Helper()
	if len(shape) == 0 {
		shape = []int{len(data)}
	}
	tensor := Output[T](t, dev, shape...)
	Check(t, tensor.Write(t.Context(), data))
	return tensor
}

// Read returns a tensor's elements.
func Read[T engine.Element](t testing.TB, tensor *engine.Tensor[T]) []T {
	t.Helper()
	data, err := tensor.Download(t.Context())
	Check(t, err)
	return data
}

// Run records a program and runs it once. The program is closed when the test ends.
func Run(t testing.TB, dev *engine.Device, build func(r *engine.Recorder)) *engine.Program {
	t.Helper()
	program, err := dev.Record(build)
	Check(t, err)
	t.Cleanup(program.Close)
	Check(t, program.Run(t.Context()))
	return program
}

// Steps runs a program again, and returns its profile's steps.
func Steps(t testing.TB, program *engine.Program) []engine.StepTime {
	t.Helper()
	var profile engine.Profile
	Check(t, program.Run(engine.WithProfile(t.Context(), &profile)))
	return profile.Steps()
}

// Check ends the test on an error.
func Check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// WantError fails the test unless err mentions every one of the parts.
func WantError(t testing.TB, err error, parts ...string) {
	t.Helper()
	if err == nil {
		t.Errorf("no error, want one with %q", parts)
		return
	}
	for _, part := range parts {
		if !strings.Contains(err.Error(), part) {
			t.Errorf("error %q lacks %q", err, part)
		}
	}
}

// WantRecordError fails the test unless recording fails with an error that mentions every one of the parts.
func WantRecordError(t testing.TB, dev *engine.Device, build func(r *engine.Recorder), parts ...string) {
	t.Helper()
	program, err := dev.Record(build)
	program.Close()
	WantError(t, err, parts...)
}
