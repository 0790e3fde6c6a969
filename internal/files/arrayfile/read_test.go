package arrayfile

import (
	"bytes"
	"encoding/binary"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/scoria/scoria/internal/files/arrayfile/internal/storage"
)

// checkBoxes reads random boxes of an array whose elements count up in C order.
func checkBoxes[T uint16 | int32 | float32 | float64](t *testing.T, a *Array) {
	t.Helper()
	defer func(n int) { pieceLen = n }(pieceLen)
	random := rand.New(rand.NewPCG(1, 2))
	shape := a.Shape()
	for trial := range 40 {
		pieceLen = 1 << random.IntN(14)
		start, count := make([]int, len(shape)), slices.Clone(shape)
		for axis, size := range shape {
			if trial > 0 && random.IntN(3) > 0 {
				start[axis] = random.IntN(size)
				count[axis] = 1 + random.IntN(size-start[axis])
			}
		}
		got := make([]T, storage.Len(count))
		must(t, ReadBox(a, got, start, count))
		for i, v := range got {
			want, stride := 0, 1
			for axis, rest := len(shape)-1, i; axis >= 0; axis-- {
				want += (start[axis] + rest%count[axis]) * stride
				rest, stride = rest/count[axis], stride*shape[axis]
			}
			if v != T(want) {
				t.Fatalf("%v from %v of %v: element %d is %v, want %d", count, start, shape, i, v, want)
			}
		}
	}
}

func TestReadBox(t *testing.T) {
	for _, shape := range [][]int{{70}, {37, 41}, {5, 1, 33}, {3, 4, 5, 19}, {3, 3000}} {
		for _, fortran := range []bool{false, true} {
			data := ramp[int32](storage.Len(shape))
			if fortran {
				reversed, strides := slices.Clone(shape), storage.Strides(shape)
				slices.Reverse(reversed)
				slices.Reverse(strides)
				data = data[:0]
				for offset := range storage.Offsets(0, reversed, strides) {
					data = append(data, int32(offset))
				}
			}
			a := open(t, tempFile(t, npyFile(">i4", fortran, shape, encode(binary.BigEndian, data))))
			checkBoxes[int32](t, a)
			checkBoxes[float64](t, a)
			if raw, err := ReadRaw(a); err != nil || !bytes.Equal(raw, encode(binary.LittleEndian, ramp[int32](a.Len()))) {
				t.Errorf("ReadRaw of %v, Fortran %v: wrong bytes, %v", shape, fortran, err)
			}
		}
	}
}

func TestReadBoxRefusals(t *testing.T) {
	a := open(t, tempFile(t, npyFile("|u1", false, []int{2, 3}, make([]byte, 6))))
	dst := make([]float32, 3)
	wantError(t, ReadBox(a, dst, []int{2, 0}, []int{1, 3}), "not inside shape (2, 3)")
	wantError(t, ReadBox(a, dst, []int{math.MaxInt, 0}, []int{1, 3}), "not inside")
	wantError(t, ReadBox(a, dst, []int{0}, []int{3}), "not inside")
	wantError(t, ReadBox(a, dst, []int{0, 0}, []int{2, 3}), "has 6 elements, but the destination has 3")
	must(t, a.Close())
	wantError(t, ReadBox(a, dst, []int{0, 0}, []int{1, 3}), "closed")
}

func readAs[T Number](t *testing.T, descr string, fortran bool, values any, shape ...int) error {
	_, _, err := ReadFile[T](tempFile(t, npyFile(descr, fortran, shape, encode(binary.LittleEndian, values))))
	return err
}

func TestLossyConversionsFail(t *testing.T) {
	wantError(t, readAs[int32](t, "<f4", true, []float32{0, 1.5, 2, 3}, 2, 2), "int32 cannot hold the value 1.5 at index (1, 0)")
	wantError(t, readAs[int32](t, "<i8", false, []int64{1 << 31}, 1), "2147483648")
	wantError(t, readAs[uint32](t, "<i4", false, []int32{-1}, 1), "-1")
	wantError(t, readAs[int64](t, "<u8", false, []uint64{1 << 63}, 1), "9223372036854775808")
	wantError(t, readAs[int64](t, "<f8", false, []float64{1 << 63}, 1), "9.223372036854776e+18")
	wantError(t, readAs[uint8](t, "<f8", false, []float64{math.NaN()}, 1), "NaN")
	wantError(t, readAs[float32](t, "<f8", false, []float64{math.Inf(1), 1e300}, 2), "1e+300 at index (1,)")
	wantError(t, readAs[complex64](t, "<c16", false, []complex128{0, 1e300i}, 2), "at index (1,)")
	wantError(t, readAs[float64](t, "<c8", false, []complex64{1}, 1), "holds complex64")
	must(t, readAs[int64](t, "<f8", false, []float64{-1 << 63, 7}, 2))
}
