package graphcache

import (
	"math/bits"
	"math/rand/v2"

	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/ops/internal/op"
)

const minSlots = 1024

// table is the hash table of table.glsl. Its slots, a power of two, are cut into shards of one binding each.
type table struct {
	layout layout
	seed   uint32 // random, so that no set of keys is slow in every cache
	slots  int
	shards holdings
}

func newTable(l layout) table { return table{layout: l, seed: rand.Uint32()} }

func (t table) slotWords() int {
	if t.layout.positions {
		return 6
	}
	return 4
}

func (t table) bytes() int { return 4 * t.slotWords() * t.slots }

// holds reports whether the table is at most half full with this many keys.
func (t table) holds(keys int) bool { return 2*keys <= t.slots }

// sizedFor returns an empty table with the same hash that holds this many keys. Its error is in its shards.
func (t table) sizedFor(dev *engine.Device, keys int) table {
	t.slots, t.shards = max(minSlots, 1<<bits.Len(uint(2*keys-1))), holdings{dev: dev}
	fitting := bindable(dev) / (4 * t.slotWords())
	shardSlots := min(t.slots, 1<<(bits.Len(uint(fitting|1))-1))
	for range t.slots / shardSlots {
		t.shards.words(shardSlots * t.slotWords())
	}
	return t
}

// shardParams is Shard in table.glsl.
type shardParams struct {
	Seed               uint32
	Shift, First, Mask int
}

func (t table) shardSlots() int { return t.slots / len(t.shards.tensors) }

func (t table) shard(i int) shardParams {
	return shardParams{t.seed, 32 - bits.TrailingZeros(uint(t.slots)), i * t.shardSlots(), t.shardSlots() - 1}
}

// kernel returns a kernel that includes table.glsl.
func (t table) kernel(name string, work int, constants ...any) engine.Kernel {
	l := t.layout
	return op.Kernel(name, work, append([]any{l.wideKeys(), l.wideOffsets(), l.positions}, constants...)...)
}

// recordRehash moves every slot of a smaller table into t. Shards follow the hash's top bits, so each new one
// draws on a single old one.
func (t table) recordRehash(r *engine.Recorder, old table) {
	if old.slots == 0 {
		return
	}
	type params struct {
		OldSlots int
		Shard    shardParams
	}
	for i, shard := range t.shards.tensors {
		from := old.shards.tensors[i*len(old.shards.tensors)/len(t.shards.tensors)]
		r.Dispatch(t.kernel("graphcache/rehash", 128), engine.Grid{old.shardSlots()},
			params{old.shardSlots(), t.shard(i)}, from, shard)
	}
}

// bindable returns the bytes of the largest tensor that can be bound whole.
func bindable(dev *engine.Device) int {
	limits := dev.Info().Limits
	return min(limits.BindingBytes, limits.TensorBytes)
}
