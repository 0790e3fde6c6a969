// One shard of the hash table, at binding 1. The top bits of a key's hash choose the shard and the slot, and
// linear probing wraps within the shard. Slots are never freed. A slot is these words:
//
//   0, 1  the key's tag, or zeros
//   2     its count of misses, or once it is stored, the address of its first edge
//   3     its degree, once it is stored
//   4, 5  the position of its first edge in the graph, if positions are kept

layout(constant_id = 0) const bool WIDE_KEYS = false;
layout(constant_id = 1) const bool WIDE_OFFSETS = false;
layout(constant_id = 2) const bool POSITIONS = false;

const uint SLOT_WORDS = POSITIONS ? 6 : 4, STATE = 2, SIZE = 3, POSITION = 4;

// A table is at most half full and its hash is seeded, so no probe comes near this.
const uint MAX_PROBES = 2048;
const uint NO_SLOT = ~0u;

struct Shard {
    uint seed;
    uint shift; // from a hash to a slot of the whole table
    uint first; // this shard's first slot
    uint mask;  // its number of slots, less one
};

layout(binding = 1) buffer Table { uint table[]; };

// Neither word of a tag is zero. A key has 63 bits, which leaves room for that.
uvec2 tagOf(uvec2 key) { return key.x == ~0u ? uvec2(key.y + 1, ~0u) : key + 1; }

uint scramble(uint x) {
    x = (x ^ (x >> 16)) * 0x85ebca6bu;
    x = (x ^ (x >> 13)) * 0xc2b2ae35u;
    return x ^ (x >> 16);
}

// The result is past shard.mask if the tag belongs to another shard.
uint homeOf(Shard shard, uvec2 tag) {
    return (scramble(tag.x ^ scramble(tag.y ^ shard.seed)) >> shard.shift) - shard.first;
}

// Reports whether a word holds `value`, and with `insert` sets it if it is zero. `was` is what it held before.
bool claim(uint word, uint value, bool insert, out uint was) {
    was = table[word]; // only a zero can be stale
    if (was == 0 && insert) {
        was = atomicCompSwap(table[word], 0, value);
    }
    return was == value || (was == 0 && insert);
}

// Returns the first word of a tag's slot, or NO_SLOT. With `insert` a new tag gets one, and `added` is then
// true in exactly one of the threads that brought it.
//
// The two words are claimed in turn, and a thread that loses either moves on. So no thread waits for another,
// and there is no need for 64-bit atomics. The second word of a 32-bit key's tag is always 1, and is not kept.
uint probe(Shard shard, uvec2 tag, uint home, bool insert, out bool added) {
    added = false;
    for (uint step = 0; step < MAX_PROBES; step++) {
        uint slot = ((home + step) & shard.mask) * SLOT_WORDS, was;
        bool ours = claim(slot, tag.x, insert, was);
        if (WIDE_KEYS && ours) {
            ours = claim(slot + 1, tag.y, insert, was);
        }
        if (ours || was == 0) {
            added = ours && was == 0;
            return ours ? slot : NO_SLOT;
        }
    }
    return NO_SLOT;
}
