#version 450
#extension GL_GOOGLE_include_directive : require
// Deformable attention, forward: its only pass, as in lanes.glsl.
//
// weights: (rows, rowSamples). result: (rows, units).

#include "lanes.glsl"

layout(binding = 2) readonly buffer Weights { float weights[]; };
layout(binding = 3) writeonly buffer Result { u64vec2 result[]; };

// An absent corner is masked by its bits, since the weight or the value may be NaN.
#define ADD_SAMPLE(holder) \
    [[unroll]] for (int c = 0; c < 4; c++) { \
        float factor = subgroupShuffle(factors[c], LANE / LANES + holder); \
        uint mask = subgroupShuffle(masks[c], LANE / LANES + holder); \
        [[unroll]] for (uint u = 0; u < UNITS; u++) { \
            sums[u] = fma(factor, uintBitsToFloat(floatBitsToUint(UNIT_AT(corners[c], holder, u)) & mask), sums[u]); \
        } \
    }

void main() {
    uint row = headByHead(GROUP_ID.x);
    float sums[UNITS];
    [[unroll]] for (uint u = 0; u < UNITS; u++) sums[u] = 0.0;

    [[unroll]] for (uint round = 0; round < ROUNDS; round++) {
        uint s = ownSample(round);
        Sample one = locateOwn(row, s);
        bvec4 absent = equal(one.corners, uvec4(ABSENT));
        uvec4 corners = readable(one.corners), masks = mix(uvec4(~0u), uvec4(0), absent);
        vec4 factors = mix(weights[row * rowSamples + s] * bilinear(one.fraction), vec4(0.0), absent);
        FOR_EACH_LANE(ADD_SAMPLE)
    }
    [[unroll]] for (uint u = 0; u < UNITS; u++) STORE_FLOAT_RUN(result, (row * UNITS + u) * 2, sums[u])
}
