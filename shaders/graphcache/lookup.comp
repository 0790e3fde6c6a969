#version 450
#extension GL_GOOGLE_include_directive : require
#extension GL_EXT_control_flow_attributes : require
// Looks up the keys that belong to one shard. A hit is noted in the findings, and a miss is counted.
//
// A group takes a tile, and each thread every GROUP-th key of it. A thread with many keys
// (on a CPU) adds to the totals itself. Threads with one (on a GPU) first pool theirs in shared memory.

#include "common.glsl"
#include "findings.glsl"
#include "table.glsl"

const uint GROUP = 128;
layout(local_size_x = GROUP) in;

layout(constant_id = 3) const uint ITEMS = 1;

layout(push_constant) uniform Params {
    uvec3 firstGroup;
    uint count;
    Shard shard;
    uint plane;
    uint threshold;
    uint maxKeys;
};

layout(binding = 2) readonly buffer Keys { uint keys[]; };
layout(binding = 3) buffer TableKeys { uint tableKeys; };

uint hitEdges = 0, due = 0, added = 0, uncounted = 0;

// A sum may wrap later, but the addition that first reaches 2^31 does not.
#define ADD_EDGES(sum, edges) \
    if (edges > 0 && atomicAdd(sum, edges) + edges >= STORED) { atomicOr(found.hitEdgesOverflow, 1); }

void lookUp(uint i, bool insert) {
    uvec2 tag = tagOf(INTEGER(keys, WIDE_KEYS, i));
    uint home = homeOf(shard, tag);
    if (home > shard.mask) {
        return;
    }
    bool isNew;
    uint slot = probe(shard, tag, home, insert, isNew);
    added += uint(isNew);
    if (slot == NO_SLOT) {
        uncounted++;
        return;
    }
    uint state = table[slot + STATE];
    if (state >= STORED) {
        uint degree = table[slot + SIZE];
        ADDRESS(i) = state;
        DEGREE(i) = degree;
        hitEdges = min(hitEdges + degree, STORED);
        for (uint word = 0, words = WIDE_OFFSETS ? 2 : 1; POSITIONS && word < words; word++) {
            FIRST_POSITION(i * words + word) = table[slot + POSITION + word];
        }
    } else if (state < threshold && atomicAdd(table[slot + STATE], 1) + 1 == threshold) {
        // A count passes the threshold by less than one query's keys, so it never reaches STORED.
        DEGREE(i) = 1;
        due++;
    }
}

// Touches the home slots of a thread's keys, so that a CPU waits for their cache lines together.
void prefetch(uint first) {
    uint homes[ITEMS], sum = 0;
    [[unroll]] for (uint item = 0; item < ITEMS; item++) {
        uint i = min(first + item * GROUP + gl_LocalInvocationIndex, count - 1);
        homes[item] = min(homeOf(shard, tagOf(INTEGER(keys, WIDE_KEYS, i))), shard.mask);
    }
    [[unroll]] for (uint item = 0; item < ITEMS; item++) {
        sum += table[homes[item] * SLOT_WORDS];
    }
    uncounted += uint(sum == 1 && count == 0); // never, but it keeps the loads
}

shared uint pooled[4];

// Leaves the group's totals with its first thread.
void pool() {
    if (gl_LocalInvocationIndex < 4) {
        pooled[gl_LocalInvocationIndex] = 0;
    }
    barrier();
    ADD_EDGES(pooled[0], hitEdges);
    atomicAdd(pooled[1], due);
    atomicAdd(pooled[2], added);
    atomicAdd(pooled[3], uncounted);
    barrier();
    bool leader = gl_LocalInvocationIndex == 0;
    hitEdges = leader ? min(pooled[0], STORED) : 0;
    due = leader ? pooled[1] : 0;
    added = leader ? pooled[2] : 0;
    uncounted = leader ? pooled[3] : 0;
}

void main() {
    if (found.fault != 0) {
        return;
    }
    bool insert = found.keysBefore < maxKeys;
    uint first = GROUP_ID.x * GROUP * ITEMS;
    if (ITEMS > 1) {
        prefetch(first);
    }
    for (uint i = first + gl_LocalInvocationIndex; i < min(first + GROUP * ITEMS, count); i += GROUP) {
        lookUp(i, insert);
    }

    if (ITEMS == 1) {
        pool();
    }
    ADD_EDGES(found.hitEdges, hitEdges);
    if (due > 0) {
        atomicAdd(found.due, due);
    }
    if (added > 0) {
        atomicAdd(tableKeys, added);
    }
    if (uncounted > 0) {
        atomicAdd(found.uncounted, uncounted);
    }
}
