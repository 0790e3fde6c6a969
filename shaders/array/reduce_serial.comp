#version 450
#extension GL_GOOGLE_include_directive : require
// Reduces on a software driver: each thread walks a tile of its own.

#include "reduce.glsl"

layout(local_size_x = 8) in;

void main() {
    uint tile = THREAD_ID.x;
    if (tile >= tiles) {
        return;
    }
    uvec3 state = emptyState();
    uint end = min((tile + 1) * tileSize, count);
    for (uint i = tile * tileSize; i < end; i++) {
        state = merge(state, stateOf(src[i]));
    }
    store(tile, state);
}
