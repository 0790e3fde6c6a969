package array_test

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/internal/testkit/gputest"
	"github.com/scoria/scoria/ops/array"
)

func TestMain(m *testing.M) { gputest.Main(m) }

func randomWords(n int, mask uint32) []uint32 {
	rng := rand.New(rand.NewPCG(uint64(n), uint64(mask)))
	words := make([]uint32, n)
	for i := range words {
		words[i] = rng.Uint32() & mask
	}
	return words
}

func places(n int) []uint32 {
	words := make([]uint32, n)
	for i := range words {
		words[i] = uint32(i)
	}
	return words
}

func wantElements[T engine.Element](t *testing.T, tensor *engine.Tensor[T], want []T) {
	t.Helper()
	got := gputest.Read(t, tensor)
	if len(got) != len(want) {
		t.Fatalf("%d elements, want %d", len(got), len(want))
	}
	for i := range want {
		if got[i] != want[i] {
			t.Fatalf("shape %v: element %d is %v, want %v", tensor.Shape(), i, got[i], want[i])
		}
	}
}

// checkFill fills all but the ends of a tensor, so that the view starts and stops inside a word.
func checkFill[T engine.Element](t *testing.T, dev *engine.Device, n int, border, value T) {
	t.Helper()
	whole := gputest.Output[T](t, dev, n+2)
	gputest.Run(t, dev, func(r *engine.Recorder) {
		array.Fill(r, array.Fill(r, whole, border).Slice(1, n+1), value)
	})
	wantElements(t, whole, slices.Concat([]T{border}, slices.Repeat([]T{value}, n), []T{border}))
}

func TestFill(t *testing.T) {
	gputest.Each(t, func(t *testing.T, dev *engine.Device) {
		for _, n := range []int{0, 1, 1029} {
			checkFill(t, dev, n, false, true)
			checkFill[int8](t, dev, n, -3, 0)
			checkFill[uint16](t, dev, n, 0x1234, 0xabcd)
			checkFill[float32](t, dev, n, 1.5, -7)
			checkFill[int64](t, dev, n, 1<<40, -5)
			checkFill(t, dev, n, 1+2i, math.Pi-math.E*1i)
		}
		zero := gputest.Output[float32](t, dev)
		gputest.Run(t, dev, func(r *engine.Recorder) { array.Fill(r, zero, float32(math.Copysign(0, -1))) })
		wantElements(t, engine.Reinterpret[uint32](zero), []uint32{1 << 31})
	})
}

func checkTranspose(t *testing.T, dev *engine.Device, batch, rows, columns int) {
	t.Helper()
	data := randomWords(batch*rows*columns, math.MaxUint32)
	src, dst := gputest.Input(t, dev, data, batch, rows, columns), gputest.Output[uint32](t, dev, batch, columns, rows)
	gputest.Run(t, dev, func(r *engine.Recorder) { array.Transpose(r, dst, src) })
	want := make([]uint32, len(data))
	for i, word := range data {
		matrix, row, column := i/columns/rows, i/columns%rows, i%columns
		want[(matrix*columns+column)*rows+row] = word
	}
	wantElements(t, dst, want)
}

func TestTranspose(t *testing.T) {
	gputest.Each(t, func(t *testing.T, dev *engine.Device) {
		for _, s := range [][3]int{{0, 3, 4}, {2, 0, 4}, {2, 1, 9}, {5, 3, 301}, {2, 301, 3}, {4, 33, 65}, {1, 200, 131}} {
			checkTranspose(t, dev, s[0], s[1], s[2])
		}
	})
}

func checkScan(t *testing.T, dev *engine.Device, n int) {
	t.Helper()
	data := randomWords(n, math.MaxUint32)
	want := make([]uint32, n+1)
	for i, word := range data {
		want[i+1] = want[i] + word
	}
	src, short, long := gputest.Input(t, dev, data), gputest.Output[uint32](t, dev, n), gputest.Output[uint32](t, dev, n+1)
	inPlace := gputest.Input(t, dev, append(data, 99))
	gputest.Run(t, dev, func(r *engine.Recorder) {
		array.Scan(r, short, src)
		r.Copy(long, array.Scan(r, nil, src))
		array.Scan(r, inPlace, inPlace.Slice(0, n))
	})
	wantElements(t, short, want[:n])
	wantElements(t, long, want)
	wantElements(t, inPlace, want)
}

func TestScan(t *testing.T) {
	gputest.Each(t, func(t *testing.T, dev *engine.Device) {
		for _, n := range []int{0, 1, 1039, 1040, 1919, 1920, 1921, 80_001} {
			checkScan(t, dev, n)
		}
	})
}

func checkPartition(t *testing.T, dev *engine.Device, n int, flagMask uint32) {
	t.Helper()
	flags, data := randomWords(n, flagMask), randomWords(n, math.MaxUint32)
	split := func(words []uint32) (chosen, rest []uint32) {
		for i, word := range words {
			if flags[i] != 0 {
				chosen = append(chosen, word)
			} else {
				rest = append(rest, word)
			}
		}
		return chosen, rest
	}
	marks, src := gputest.Input(t, dev, flags), gputest.Input(t, dev, data)
	moved, order, count := gputest.Output[uint32](t, dev, n), gputest.Output[uint32](t, dev, n), gputest.Output[uint32](t, dev, 1)
	gputest.Run(t, dev, func(r *engine.Recorder) {
		array.Partition(r, moved, count, src, marks, array.PartitionOptions{})
		array.Partition(r, order, nil, nil, marks, array.PartitionOptions{ReverseRest: true})
	})
	chosen, rest := split(data)
	wantElements(t, moved, slices.Concat(chosen, rest))
	wantElements(t, count, []uint32{uint32(len(chosen))})
	chosen, rest = split(places(n))
	slices.Reverse(rest)
	wantElements(t, order, slices.Concat(chosen, rest))
}

func TestPartition(t *testing.T) {
	gputest.Each(t, func(t *testing.T, dev *engine.Device) {
		for _, n := range []int{0, 1, 1920, 7001} {
			for _, flagMask := range []uint32{0, 1 << 31, math.MaxUint32} {
				checkPartition(t, dev, n, flagMask)
			}
		}
	})
}

func checkSort(t *testing.T, dev *engine.Device, n, keyBits int, keyMask uint32) {
	t.Helper()
	keys, values := randomWords(n, keyMask), randomWords(n, math.MaxUint32>>1)
	order, ignored := places(n), (32-keyBits)%32
	slices.SortStableFunc(order, func(a, b uint32) int { return cmp.Compare(keys[a]<<ignored, keys[b]<<ignored) })
	wantKeys, wantValues := make([]uint32, n), make([]uint32, n)
	for i, from := range order {
		wantKeys[i], wantValues[i] = keys[from], values[from]
	}
	srcKeys, srcValues := gputest.Input(t, dev, keys), gputest.Input(t, dev, values)
	gotKeys, gotValues, gotOrder := gputest.Output[uint32](t, dev, n), gputest.Output[uint32](t, dev, n), gputest.Output[uint32](t, dev, n)
	gputest.Run(t, dev, func(r *engine.Recorder) {
		array.Sort(r, gotKeys, gotValues, srcKeys, srcValues, array.SortOptions{KeyBits: keyBits})
		array.Sort(r, nil, gotOrder, srcKeys, nil, array.SortOptions{KeyBits: keyBits})
	})
	wantElements(t, gotKeys, wantKeys)
	wantElements(t, gotValues, wantValues)
	wantElements(t, gotOrder, order)
	wantElements(t, srcKeys, keys)
}

func TestSort(t *testing.T) {
	gputest.Each(t, func(t *testing.T, dev *engine.Device) {
		checkSort(t, dev, 0, 0, math.MaxUint32)
		checkSort(t, dev, 1, 5, math.MaxUint32)
		checkSort(t, dev, 2049, 0, math.MaxUint32)
		checkSort(t, dev, 4500, 1, math.MaxUint32)
		checkSort(t, dev, 4096, 10, 0)
		checkSort(t, dev, 3001, 27, 0x04010081)
		checkSort(t, dev, 20_011, 20, math.MaxUint32)
	})
}

func TestPastTheBindingLimit(t *testing.T) {
	lower := func(o *engine.Options) { o.Limits.BindingBytes = 8 << 10 }
	gputest.EachWith(t, lower, func(t *testing.T, dev *engine.Device) {
		checkFill[int8](t, dev, 20_001, 1, 2)
		checkFill(t, dev, 1500, 1+2i, 3-4i)
		for _, s := range [][3]int{{40, 11, 13}, {2, 70, 91}, {1, 2, 5000}, {1, 2500, 3}} {
			checkTranspose(t, dev, s[0], s[1], s[2])
		}
		checkScan(t, dev, 4096)
		checkScan(t, dev, 9001)
		checkPartition(t, dev, 5001, 2)
		checkSort(t, dev, 5001, 13, math.MaxUint32)
	})
}

func TestBadArguments(t *testing.T) {
	dev := gputest.Open(t, engine.Options{})
	a, b := gputest.Output[uint32](t, dev, 6), gputest.Output[uint32](t, dev, 6)
	for want, build := range map[string]func(r *engine.Recorder){
		"array.Fill: dst: the tensor is nil":     func(r *engine.Recorder) { array.Fill[int32](r, nil, 1) },
		"array.Transpose: src: the tensor":       func(r *engine.Recorder) { array.Transpose(r, a, nil) },
		"[6], want at least two dimensions":      func(r *engine.Recorder) { array.Transpose(r, nil, a) },
		"dst has shape [2 3], want [3 2]":        func(r *engine.Recorder) { array.Transpose(r, b.Reshape(2, 3), a.Reshape(2, 3)) },
		"array.Transpose: dst overlaps":          func(r *engine.Recorder) { array.Transpose(r, a.Reshape(3, 2), a.Reshape(2, 3)) },
		"array.Scan: src: the tensor is nil":     func(r *engine.Recorder) { array.Scan(r, a, nil) },
		"dst has 6 elements, want 3 or 4":        func(r *engine.Recorder) { array.Scan(r, b, a.Slice(0, 3)) },
		"array.Scan: dst overlaps":               func(r *engine.Recorder) { array.Scan(r, a, a.Slice(1, 6)) },
		"array.Partition: src has shape [2]":     func(r *engine.Recorder) { array.Partition(r, nil, nil, b.Slice(0, 2), a, array.PartitionOptions{}) },
		"array.Partition: dst overlaps":          func(r *engine.Recorder) { array.Partition(r, a, nil, nil, a, array.PartitionOptions{}) },
		"KeyBits is 33, want 0 to 32":            func(r *engine.Recorder) { array.Sort(r, nil, nil, a, b, array.SortOptions{KeyBits: 33}) },
		"array.Sort: dstValues overlaps":         func(r *engine.Recorder) { array.Sort(r, nil, b, a, b, array.SortOptions{}) },
		"array.Sort: keys has shape [2 3], want": func(r *engine.Recorder) { array.Sort(r, nil, nil, a.Reshape(2, 3), nil, array.SortOptions{}) },
	} {
		gputest.WantRecordError(t, dev, build, want)
	}
}
