package fft

import (
	"fmt"
	"reflect"
	"slices"

	"github.com/scoria/scoria/engine"
)

func isComplexPlan[S, C any]() bool { return reflect.TypeFor[S]() == reflect.TypeFor[C]() }

func checkTypes[S, C any](info engine.Info) (isReal, isDouble bool, err error) {
	signal, spectrum := reflect.TypeFor[S](), reflect.TypeFor[C]()
	want := reflect.TypeFor[complex64]()
	if isDouble = signal.Kind() == reflect.Float64 || signal.Kind() == reflect.Complex128; isDouble {
		want = reflect.TypeFor[complex128]()
	}
	if spectrum != want {
		err = fmt.Errorf("a %v spectrum for a %v signal, want %v", spectrum, signal, want)
	} else if isDouble && !info.Features.Has(engine.Float64) {
		err = fmt.Errorf("%v is %w: %s has no float64, so use float32 or complex64", signal, engine.ErrUnsupported, info.Name)
	}
	return signal != spectrum, isDouble, err
}

// checkAxes returns the axes to transform, counted from the start.
func checkAxes(shape, given []int) (axes []int, err error) {
	rank := len(shape)
	if rank == 0 || slices.Min(shape) < 0 {
		return nil, fmt.Errorf("shape %v, want at least one dimension and no negative one", shape)
	}
	if len(given) == 0 {
		for axis := range rank {
			given = append(given[:axis:axis], axis)
		}
	}
	for _, named := range given {
		if named < -rank || named >= rank {
			return nil, fmt.Errorf("axis %d is outside shape %v, want %d to %d", named, shape, -rank, rank-1)
		}
		axis := (named + rank) % rank
		if slices.Contains(axes, axis) {
			return nil, fmt.Errorf("axes %v name axis %d twice, want each at most once", given, axis)
		}
		if shape[axis] < 1 || shape[axis] > maxLength {
			return nil, fmt.Errorf("axis %d has length %d, want 1 to %d", axis, shape[axis], maxLength)
		}
		axes = append(axes, axis)
	}
	return axes, nil
}

// checkSize refuses a spectrum, which is never smaller than its signal, that the device could not hold.
func checkSize[C any](info engine.Info, spectrum []int) error {
	bytes := float64(reflect.TypeFor[C]().Size())
	for _, n := range spectrum {
		bytes *= float64(max(n, 1))
	}
	if bytes > float64(info.Limits.TensorBytes) {
		return fmt.Errorf("a spectrum of shape %v takes %.0f bytes, at most %d in one tensor", spectrum, bytes, info.Limits.TensorBytes)
	}
	return nil
}

// sameView reports whether two tensors of one length and element type start at the same place.
func sameView[T engine.Element](a, b engine.AnyTensor) bool {
	return a.Len() > 0 && engine.Overlap(engine.Reinterpret[T](a).Index(0), engine.Reinterpret[T](b).Index(0))
}
