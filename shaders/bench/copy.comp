#version 450
#extension GL_GOOGLE_include_directive : require
#extension GL_EXT_control_flow_attributes : require
// Measures the rate at which a kernel moves words. On a software driver that is far below a transfer's.
//
// dst, src: whole tiles of WORDS words for each thread of a group. Neighbouring threads take neighbouring words.

#include "../include/dispatch.glsl"

layout(local_size_x = 128) in;

layout(push_constant) uniform Params { uvec3 firstGroup; };

layout(binding = 0) writeonly buffer Dst { uint dst[]; };
layout(binding = 1) readonly buffer Src { uint src[]; };

const uint WORDS = 16;

void main() {
    uint first = GROUP_ID.x * WORDS * gl_WorkGroupSize.x + gl_LocalInvocationIndex, words[WORDS];
    [[unroll]] for (uint i = 0; i < WORDS; i++) {
        words[i] = src[first + i * gl_WorkGroupSize.x];
    }
    [[unroll]] for (uint i = 0; i < WORDS; i++) {
        dst[first + i * gl_WorkGroupSize.x] = words[i];
    }
}
