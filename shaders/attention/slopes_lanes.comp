#version 450
#extension GL_GOOGLE_include_directive : require
// What slopes.glsl works out, in one pass, as in lanes.glsl.
//
// gradOutput: (rows, units). slopes: (rows, rowSamples).

#include "lanes.glsl"

layout(binding = 2) readonly buffer GradOutput { float gradOutput[]; };
layout(binding = 3) writeonly buffer Slopes { u64vec2 slopes[]; };

DEFINE_RUN_LOAD(gradientRun, float, gradOutput, 4)

// Each lane keeps one of two vectors, by a bit of its number, and adds to it the part that its partner has.
float fold(float even, float odd, uint bit) {
    bool upper = (LANE & bit) != 0;
    return (upper ? odd : even) + subgroupShuffle(upper ? even : odd, LANE ^ bit);
}

// Gives lane i the sum over all lanes of parts[i].
float sumsByLane(float parts[LANES]) {
    float low = fold(fold(parts[0], parts[1], 1), fold(parts[2], parts[3], 1), 2);
    float high = fold(fold(parts[4], parts[5], 1), fold(parts[6], parts[7], 1), 2);
    return fold(low, high, 4);
}

#define MULTIPLY(holder) \
    [[unroll]] for (uint u = 0; u < UNITS; u++) parts[holder] = fma(gradient[u], UNIT_AT(corner, holder, u), parts[holder]);

void main() {
    uint row = headByHead(GROUP_ID.x);
    float gradient[UNITS];
    [[unroll]] for (uint u = 0; u < UNITS; u++) gradient[u] = gradientRun((row * UNITS + u) * LANES);

    [[unroll]] for (uint round = 0; round < ROUNDS; round++) {
        uint s = ownSample(round);
        Sample one = locateOwn(row, s);
        vec4 products;
        [[unroll]] for (int c = 0; c < 4; c++) {
            uint corner = readable(one.corners)[c];
            float parts[LANES] = {0, 0, 0, 0, 0, 0, 0, 0};
            FOR_EACH_LANE(MULTIPLY)
            products[c] = sumsByLane(parts);
        }
        vec4 result = slopesOf(one, mix(products, vec4(0.0), equal(one.corners, uvec4(ABSENT))));
        if (round * LANES + LANE < SAMPLES) slopes[row * rowSamples + s] = u64vec2(wordOf(result.xy), wordOf(result.zw));
    }
}
