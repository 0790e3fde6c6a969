// What every kernel of a radix pass shares. The keys are cut into tiles, and `table` is (digits, tiles).
// A count kernel fills it. Its prefix sums then tell a scatter kernel where each tile's keys of each digit go.

#include "../include/dispatch.glsl"

layout(push_constant) uniform Params {
    uvec3 firstGroup;
    uint count;     // keys in this binding
    uint firstKey;  // their place among all keys
    uint firstTile; // and among all tiles
    uint tiles;     // in all
    uint tileSize;
    uint shift;
    uint digits;    // a power of two
    uint dstFirst;  // the window of the output that is bound
    uint dstCount;
    bool numbered;  // whether each value is its key's place, and not read
};

layout(binding = 0) readonly buffer Keys { uint keys[]; };

uint digitOf(uint key) { return (key >> shift) & (digits - 1); }

uint cell(uint digit, uint tile) { return digit * tiles + firstTile + tile; }

#ifdef COUNT
layout(binding = 1) writeonly buffer Table { uint table[]; };
#else
layout(binding = 1) readonly buffer Table { uint table[]; };
layout(binding = 2) readonly buffer Values { uint values[]; };
layout(binding = 3) writeonly buffer DstValues { uint dstValues[]; };
#ifdef PAIRS
layout(binding = 4) writeonly buffer DstKeys { uint dstKeys[]; };
#endif

uint valueAt(uint i) { return numbered ? firstKey + i : values[i]; }

void put(uint to, uint key, uint value) {
    to -= dstFirst;
    if (to < dstCount) {
        dstValues[to] = value;
#ifdef PAIRS
        dstKeys[to] = key;
#endif
    }
}
#endif
