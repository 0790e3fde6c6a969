package sparse

import (
	"fmt"
	"math"

	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/ops/internal/op"
)

// Number is what [CheckRange] can read.
type Number interface {
	int32 | int64 | float32 | float64
}

// CheckRange makes a run fail if a value is NaN or outside [0, most]. The error starts with what, and gives the
// place and the value of the first.
func CheckRange[T Number](r *engine.Recorder, what string, values *engine.Tensor[T], most T) {
	if r.Err() != nil {
		return
	}
	shape, flat := values.Shape(), values.Reshape(-1)
	var zero T
	for from, to := range r.Split(flat.Len(), op.SizeOf[T]()) {
		params := struct {
			Count, Words     int
			Limit, OtherZero [2]uint32
		}{to - from, op.SizeOf[T]() / 4, wordsOf(most), wordsOf(-zero)}
		finding := engine.Scratch[uint32](r, 3)
		r.Zero(finding)
		r.Dispatch(op.Kernel("sparse/bounds_find", 0), engine.Grid{to - from}, params, flat.Slice(from, to), finding)
		r.Dispatch(op.Kernel("sparse/bounds_quote", 0), engine.Grid{1}, params, flat.Slice(from, to), finding)
		r.Check(finding, func(finding []uint32) error {
			if finding[0] == 0 {
				return nil
			}
			value := numberOf[T](uint64(finding[2])<<32 | uint64(finding[1]))
			return fmt.Errorf("%s%s is %v, want 0 to %v", what, placeOf(to-int(finding[0]), shape), value, most)
		})
	}
}

// wordsOf returns a number's bits, low word first.
func wordsOf[T Number](value T) [2]uint32 {
	var bits uint64
	switch value := any(value).(type) {
	case int32:
		bits = uint64(uint32(value))
	case int64:
		bits = uint64(value)
	case float32:
		bits = uint64(math.Float32bits(value))
	case float64:
		bits = math.Float64bits(value)
	}
	return [2]uint32{uint32(bits), uint32(bits >> 32)}
}

func numberOf[T Number](bits uint64) T {
	switch any(T(0)).(type) {
	case float32:
		return T(math.Float32frombits(uint32(bits)))
	case float64:
		return T(math.Float64frombits(bits))
	}
	return T(int64(bits))
}

// placeOf spells an element's place as in "[1, 0, 7]".
func placeOf(offset int, shape []int) string {
	place := ""
	for axis := len(shape) - 1; axis > 0; axis-- {
		place = fmt.Sprint(", ", offset%shape[axis], place)
		offset /= shape[axis]
	}
	return fmt.Sprint("[", offset, place, "]")
}

// Narrow returns integers as int32, which they must fit.
func Narrow[I int32 | int64](r *engine.Recorder, values *engine.Tensor[I]) *engine.Tensor[int32] {
	if narrow, ok := any(values).(*engine.Tensor[int32]); ok {
		return narrow
	}
	wide, narrow := values.Reshape(-1), engine.Scratch[int32](r, values.Len())
	for from, to := range r.Split(wide.Len(), 8, 4) {
		r.Dispatch(op.Kernel("sparse/narrow", 0), engine.Grid{to - from}, to-from, wide.Slice(from, to), narrow.Slice(from, to))
	}
	return narrow.Reshape(values.Shape()...)
}
