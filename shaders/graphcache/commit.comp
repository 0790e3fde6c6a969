#version 450
#extension GL_GOOGLE_include_directive : require
// Marks the admitted keys as stored: those of one shard whose edges start in one window of the positions.
// One thread for each missing key. Slots are found afresh, since the table may have grown after the query.

#include "common.glsl"
#include "table.glsl"
#include "due.glsl"

layout(local_size_x = 128) in;

layout(push_constant) uniform Params {
    uvec3 firstGroup;
    uint misses;
    Shard shard;
    uint duePlane;
    uint windowFirst;
    uint windowLast; // a key with no edges may start past the last edge
};

layout(binding = 0) readonly buffer Missing { uint missing[]; };
layout(binding = 2) readonly buffer Positions { uint positions[]; };

void main() {
    uint miss = THREAD_ID.x;
    if (miss >= misses || DUE_PLACE(miss) == NOWHERE) {
        return;
    }
    uint source = DUE_SOURCE(miss);
    uvec2 tag = tagOf(INTEGER(missing, WIDE_KEYS, miss));
    uint home = homeOf(shard, tag);
    if (source < windowFirst || source > windowLast || home > shard.mask) {
        return;
    }
    bool added;
    uint slot = probe(shard, tag, home, false, added), degree = DUE_PLACE(miss + 1) - DUE_PLACE(miss);
    if (slot == NO_SLOT) {
        return;
    }
    table[slot + STATE] = STORED + DUE_PLACE(miss);
    table[slot + SIZE] = degree;
    if (POSITIONS && degree > 0) {
        uvec2 position = INTEGER(positions, WIDE_OFFSETS, source - windowFirst);
        table[slot + POSITION] = position.x;
        table[slot + POSITION + 1] = position.y;
    }
}
