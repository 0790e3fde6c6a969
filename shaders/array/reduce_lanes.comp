#version 450
#extension GL_GOOGLE_include_directive : require
// Reduces on current lavapipe: a group of one subgroup takes a tile of RUNS vector loads. Every tile is whole.

#include "../include/lanes.glsl"
#include "reduce.glsl"

const uint RUNS = 32;
layout(local_size_x = LANES) in;

DEFINE_RUN_LOAD(loadRun, uint, src, 4)

void main() {
    uint tile = GROUP_ID.x;
    uvec3 state = emptyState();
    [[unroll]] for (uint run = 0; run < RUNS; run++) {
        state = merge(state, stateOf(loadRun((tile * RUNS + run) * LANES)));
    }
    [[unroll]] for (uint distance = LANES / 2; distance > 0; distance /= 2) {
        state = merge(state, subgroupShuffleXor(state, distance));
    }
    uvec2 pair = subgroupBroadcast(pairOf(state), 0);
    dst[2 * tile] = pair.x;
    dst[2 * tile + 1] = pair.y;
}
