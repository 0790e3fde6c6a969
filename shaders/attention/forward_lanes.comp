#version 450
#extension GL_GOOGLE_include_directive : require
// Deformable attention, forward: its only pass, as in lanes.glsl.
//
// weights: (rows, rowSamples). result: (rows, units).

#include "lanes.glsl"

layout(binding = 2) readonly buffer Weights { float weights[]; };
layout(binding = 3) writeonly buffer Result { u64vec2 result[]; };

#define ADD_SAMPLE(holder) \
    [[unroll]] for (uint u = 0; u < UNITS; u++) { \
        float blend = FROM_LANE(terms.factors[0], holder) * UNIT_AT(terms.corners[0], holder, u); \
        [[unroll]] for (int c = 1; c < 4; c++) { \
            blend = fma(FROM_LANE(terms.factors[c], holder), UNIT_AT(terms.corners[c], holder, u), blend); \
        } \
        sums[u] += masked(blend, FROM_LANE(terms.mask, holder)); \
    }

void main() {
    uint row = headByHead(GROUP_ID.x);
    float sums[UNITS];
    [[unroll]] for (uint u = 0; u < UNITS; u++) sums[u] = 0.0;

    [[unroll]] for (uint round = 0; round < ROUNDS; round++) {
        uint s = ownSample(round);
        Sample one = locateOwn(row, s);
        Terms terms = termsOf(one.corners, weights[row * rowSamples + s] * bilinear(one.fraction), 0);
        FOR_EACH_LANE(ADD_SAMPLE)
    }
    [[unroll]] for (uint u = 0; u < UNITS; u++) STORE_FLOAT_RUN(result, (row * UNITS + u) * 2, sums[u])
}
