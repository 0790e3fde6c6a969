#version 450
#extension GL_GOOGLE_include_directive : require
#extension GL_EXT_control_flow_attributes : require
// Sorts tiles of columns in shared memory, by Batcher's bitonic network.
//
// sorted, words: (columns, angles). One group for each tile: x is the tile and y the column.
// A thread takes four samples through two stages at a time, which halves the barriers and the traffic.

#include "../include/dispatch.glsl"
#include "ring_sort.glsl"

layout(local_size_x_id = 0) in;
layout(constant_id = 1) const uint TILE = 2048; // a power of two, and at least four times the threads

layout(push_constant) uniform Params {
    uvec3 firstGroup;
    uint angles;
};

layout(binding = 0) writeonly buffer Sorted { uvec2 sorted[]; };
layout(binding = 1) readonly buffer Words { uint words[]; };

shared uvec2 tile[TILE];

// Short strides would meet in a few banks, so each row of 16 samples is permuted in its own way.
#define SAMPLE(i) tile[(i) ^ (((i) >> 4 & 3) * 5)]

void order(inout uvec2 a, inout uvec2 b, bool falling) {
    bool swap = precedes(b, a) != falling;
    uvec2 first = swap ? b : a;
    b = swap ? a : b;
    a = first;
}

// mergeStep compares across the stride, and if both, first across twice that. Sorted runs rise and fall in turn.
void mergeStep(uint run, uint stride, bool both) {
    for (uint quad = gl_LocalInvocationIndex; quad < TILE / 4; quad += gl_WorkGroupSize.x) {
        uint first = 4 * (quad & ~(stride - 1)) + (quad & (stride - 1));
        uvec2 four[4];
        [[unroll]] for (uint i = 0; i < 4; i++) {
            four[i] = SAMPLE(first + i * stride);
        }
        if (both) {
            order(four[0], four[2], (first & run) != 0);
            order(four[1], four[3], (first & run) != 0);
        }
        order(four[0], four[1], (first & run) != 0);
        order(four[2], four[3], ((first + 2 * stride) & run) != 0);
        [[unroll]] for (uint i = 0; i < 4; i++) {
            SAMPLE(first + i * stride) = four[i];
        }
    }
    barrier();
}

void main() {
    uint firstAngle = GROUP_ID.x * TILE, start = GROUP_ID.y * angles + firstAngle;
    uint count = min(TILE, angles - firstAngle);
    for (uint i = gl_LocalInvocationIndex; i < TILE; i += gl_WorkGroupSize.x) {
        SAMPLE(i) = uvec2(i < count ? keyOf(words[start + i]) : NO_KEY, firstAngle + i);
    }
    barrier();
    for (uint run = 2; run <= TILE; run *= 2) {
        for (uint span = run; span > 1; span /= 4) {
            mergeStep(run, max(span / 4, 1), span > 2);
        }
    }
    for (uint i = gl_LocalInvocationIndex; i < count; i += gl_WorkGroupSize.x) {
        sorted[start + i] = SAMPLE(i);
    }
}
