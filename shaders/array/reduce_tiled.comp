#version 450
#extension GL_GOOGLE_include_directive : require
// Reduces on a GPU: a group takes a tile with coalesced loads, and merges its threads' states in a tree.

#include "reduce.glsl"

const uint GROUP = 128;
layout(local_size_x = GROUP) in;

shared uvec3 states[GROUP];

void main() {
    uint thread = gl_LocalInvocationIndex, tile = GROUP_ID.x;
    uvec3 state = emptyState();
    uint end = min((tile + 1) * tileSize, count);
    for (uint i = tile * tileSize + thread; i < end; i += GROUP) {
        state = merge(state, stateOf(src[i]));
    }
    states[thread] = state;
    for (uint width = GROUP / 2; width > 0; width /= 2) {
        barrier();
        if (thread < width) {
            states[thread] = merge(states[thread], states[thread + width]);
        }
    }
    if (thread == 0) {
        store(tile, states[0]);
    }
}
