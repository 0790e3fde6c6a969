package suballoc

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestAgreesWithAMapOfBytes(t *testing.T) {
	const size = 200
	random := rand.New(rand.NewPCG(1, 2))
	space, used := New(size), make([]byte, size)
	var taken []span
	giveBack := func(i int) {
		space.Return(taken[i].start, taken[i].end-taken[i].start)
		clear(used[taken[i].start:taken[i].end])
		taken = slices.Delete(taken, i, i+1)
	}
	for range 20_000 {
		if len(taken) > 0 && random.IntN(2) == 0 {
			giveBack(random.IntN(len(taken)))
		} else {
			gap := make([]byte, 1+random.IntN(40))
			offset, ok := space.Take(len(gap))
			if ok != bytes.Contains(used, gap) {
				t.Fatalf("Take(%d) = %v with %v in use", len(gap), ok, taken)
			}
			if ok {
				if !bytes.HasPrefix(used[offset:], gap) {
					t.Fatalf("Take(%d) = %d overlaps %v", len(gap), offset, taken)
				}
				copy(used[offset:], bytes.Repeat([]byte{1}, len(gap)))
				taken = append(taken, span{offset, offset + len(gap)})
			}
		}
		if space.Idle() != (len(taken) == 0) {
			t.Fatalf("Idle() = %v with %v in use", space.Idle(), taken)
		}
	}
}
