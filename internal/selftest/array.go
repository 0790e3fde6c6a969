package selftest

import (
	"cmp"
	"context"
	"math/rand/v2"
	"slices"

	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/ops/array"
)

func init() {
	register(Check{"array transpose", 0, checkArrayTranspose}, Check{"array scan and sort", 0, checkArraySort})
}

// shareUnequal returns the share of the wanted elements that were not got.
func shareUnequal[T comparable](got, want []T) float64 {
	if len(got) != len(want) {
		return 1
	}
	unequal := 0
	for i := range want {
		if got[i] != want[i] {
			unequal++
		}
	}
	return float64(unequal) / float64(max(len(want), 1))
}

func checkArrayTranspose(ctx context.Context, dev *engine.Device) (float64, error) {
	const rows, columns = 75, 131
	data, want := make([]int32, rows*columns), make([]int32, rows*columns)
	for i := range data {
		data[i], want[i%columns*rows+i/columns] = int32(i), int32(i)
	}
	got, err := compute(ctx, dev, []int{columns, rows}, func(r *engine.Recorder, dst *engine.Tensor[int32]) {
		array.Transpose(r, dst, engine.Constant(r, data, rows, columns))
	})
	return shareUnequal(got, want), err
}

// checkArraySort covers the scan too, since every pass rests on one.
func checkArraySort(ctx context.Context, dev *engine.Device) (float64, error) {
	const n, keyBits = 100_003, 15
	keys, want, random := make([]uint32, n), make([]uint32, n), rand.New(rand.NewPCG(1, 0))
	for i := range keys {
		keys[i], want[i] = random.Uint32N(1<<keyBits), uint32(i)
	}
	slices.SortStableFunc(want, func(a, b uint32) int { return cmp.Compare(keys[a], keys[b]) })
	got, err := compute(ctx, dev, []int{n}, func(r *engine.Recorder, dst *engine.Tensor[uint32]) {
		array.Sort(r, nil, dst, engine.Constant(r, keys), nil, array.SortOptions{KeyBits: keyBits})
	})
	return shareUnequal(got, want), err
}
