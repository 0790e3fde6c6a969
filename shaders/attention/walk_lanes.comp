#version 450
#extension GL_GOOGLE_include_directive : require
// Adds a run of GROUP_ROWS queries to the value gradient: one pass, as in lanes.glsl. Here `rows` is how many of each
// batch item's are done once this dispatch is, so only the last run is short.
//
// The gradient is bound in the value's place. weights: (rows, rowSamples). gradOutput: (rows, units).
// A group has one map to itself, which is one head of one batch item, and a subgroup takes each of its queries.
// That needs no atomics on lavapipe alone, which runs a group's subgroups one after another on one thread. They stand in
// for the loop of walk.glsl, in which there would be no vector loads.

#define GROUP_ROWS 64
#define VALUE_ACCESS
#include "lanes.glsl"

layout(binding = 0) buffer ValueWords { u64vec4 valueWords[]; };
layout(binding = 2) readonly buffer Weights { float weights[]; };
layout(binding = 3) readonly buffer GradOutput { float gradOutput[]; };

DEFINE_RUN_LOAD(gradientRun, float, gradOutput, 4)

// An absent corner adds zero to the map's first pixel. It is masked by its bits, since the gradient may be NaN.
#define ADD_SAMPLE(holder) \
    [[unroll]] for (int c = 0; c < 4; c++) { \
        float factor = subgroupShuffle(factors[c], LANE / LANES + holder); \
        uint mask = subgroupShuffle(masks[c], LANE / LANES + holder); \
        uint corner = subgroupBroadcast(corners[c], holder); \
        [[unroll]] for (uint u = 0; u < UNITS; u++) { \
            float sum = valueRun((corner + u) * LANES) + uintBitsToFloat(floatBitsToUint(factor * gradient[u]) & mask); \
            valueWords[corner + u & (1u << 25) - 1] = u64vec4(FOUR_LANES(sum, 0), FOUR_LANES(sum, 4)); \
        } \
    }

// Reads a word of each cache line that a round will change, so that the misses overlap, and returns zero.
uint prefetch(uvec4 corners) {
    const uint LINE = 2; // units
    uint words = 0;
    [[unroll]] for (int c = 0; c < 4; c++) {
        [[unroll]] for (uint u = 0; u < UNITS; u += LINE) words |= floatBitsToUint(value[(corners[c] + u) * LANES]);
    }
    return words & heads >> 31;
}

void main() {
    uint item = GROUP_ID.x / heads, head = GROUP_ID.x - item * heads, queries = rows / heads;
    uint query = (queries - 1) / GROUP_ROWS * GROUP_ROWS + subgroupBroadcast(gl_LocalInvocationIndex, 0) / LANES;
    uint row = item * itemRows + min(query, queries - 1) * heads + head;
    float gradient[UNITS];
    [[unroll]] for (uint u = 0; u < UNITS; u++) gradient[u] = gradientRun((row * UNITS + u) * LANES);

    [[unroll]] for (uint round = 0; round < ROUNDS; round++) {
        uint s = ownSample(round);
        Sample one = locateOwn(row, s);
        bvec4 absent = equal(mix(uvec4(ABSENT), one.corners, bvec4(query < queries)), uvec4(ABSENT));
        uvec4 corners = mix(one.corners, uvec4(originOf(row)), absent), masks = mix(uvec4(~0u), uvec4(0), absent);
        vec4 factors = weights[row * rowSamples + s] * bilinear(one.fraction);
        corners += prefetch(corners);
        FOR_EACH_LANE(ADD_SAMPLE)
    }
}
