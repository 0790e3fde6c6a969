#version 450
#extension GL_GOOGLE_include_directive : require
#extension GL_KHR_shader_subgroup_shuffle : require
// The exhaustive search, with each lane of a subgroup loading one centre and handing it to the others, since
// a shuffle costs a software driver far less than a load. See exhaustive.glsl for the layout.

#include "exhaustive.glsl"

// It divides BLOCK, and is at most the size of a subgroup.
layout(constant_id = 2) const uint LANES = 4;

void sweep() {
    uint lane = gl_SubgroupInvocationID % LANES;
    for (uint first = 0; first < centreCount; first += BLOCK) {
        vec3 block[BLOCK];
        [[unroll]] for (uint start = 0; start < BLOCK; start += LANES) {
            vec3 held = centreAt(first + start + lane);
            [[unroll]] for (uint i = 0; i < LANES; i++) {
                block[start + i] = subgroupShuffle(held, i);
            }
        }
        considerBlock(block, first);
    }
}
