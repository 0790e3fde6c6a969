#version 450
#extension GL_GOOGLE_include_directive : require
// What slopes.glsl works out, in one pass, as in lanes.glsl.
//
// slopes: (rows, rowSamples).

#include "lanes.glsl"
#include "slopes_lanes.glsl"

layout(binding = 3) writeonly buffer Slopes { u64vec2 slopes[]; };

void main() {
    uint row = headByHead(GROUP_ID.x);
    loadGradient(row);
    [[unroll]] for (uint round = 0; round < ROUNDS; round++) {
        uint s = ownSample(round);
        vec4 result = ownSlopes(locateOwn(row, s), round);
        if (round * LANES + LANE < SAMPLES) slopes[row * rowSamples + s] = u64vec2(wordOf(result.xy), wordOf(result.zw));
    }
}
