#version 450
#extension GL_GOOGLE_include_directive : require
// The exhaustive search, with the centres passing through shared memory a tile at a time. All threads read the
// same element, which is a broadcast. See exhaustive.glsl for the layout.

#include "exhaustive.glsl"

const uint TILE = 512;

shared vec4 tile[TILE];

void sweep() {
    for (uint start = 0; start < centreCount; start += TILE) {
        uint count = min(TILE, (centreCount - start + BLOCK - 1) / BLOCK * BLOCK);
        barrier();
        for (uint i = gl_LocalInvocationIndex; i < count; i += gl_WorkGroupSize.x) {
            tile[i] = vec4(centreAt(start + i), 0.0);
        }
        barrier();
        for (uint first = 0; first < count; first += BLOCK) {
            vec3 block[BLOCK];
            [[unroll]] for (uint i = 0; i < BLOCK; i++) {
                block[i] = tile[first + i].xyz;
            }
            considerBlock(block, start + first);
        }
    }
}
