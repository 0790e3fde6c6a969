#version 450
#extension GL_GOOGLE_include_directive : require
// Measures each column over some runs of consecutive angles, and counts the plain zingers in them.
// No measure is moved by a lone outlier, so a zinger does not make its column a bad one.
//
// samples: (slices, angles, bins). habits: (slices, bins). One thread for each column: x is the bin and y the slice.

#include "../include/dispatch.glsl"
#include "column.glsl"

layout(local_size_x = 64) in;
layout(constant_id = 0) const bool COUNT_ZINGERS = false;

layout(push_constant) uniform Params {
    uvec3 firstGroup;
    int bins;
    int angles;
    int runs;
    int runLength; // at least 6
    int runStride;
};

layout(binding = 0) writeonly buffer Habits { vec4 habits[]; };
layout(binding = 1) readonly buffer Samples { float samples[]; };
layout(binding = 2) buffer Tally { TALLY };

#include "zinger.glsl"

// A plain zinger is a sixth brighter than its surroundings, and by a twentieth of the open beam.
const float PLAIN_MARGIN = 0.15, PLAIN_EXCESS = 0.05;

float residualOf(vec3 three) {
    return three.y - 0.5 * (three.x + three.z);
}

void main() {
    int bin = int(THREAD_ID.x), slice = int(GROUP_ID.y);
    if (bin >= bins) {
        return;
    }
    vec4 sums = vec4(0.0);
    float strayOrigin = 0.0, straySum = 0.0; // measuring from the first residual keeps the variance's digits
    uint count = 0;
    float excess = 0.0;
    for (int run = 0; run < runs; run++) {
        int row = (slice * angles + run * runStride) * bins;
        vec3 before = threeAt(row, bin), own = threeAt(row + bins, bin);
        vec3 bends = vec3(0.0); // the last three second differences, oldest first
        for (int i = 0; i < runLength - 2; i++) {
            row += bins;
            vec3 after = threeAt(row + bins, bin);
            float bend = abs(before.y - 2.0 * own.y + after.y);
            float residual = middleOf(vec3(residualOf(before), residualOf(own), residualOf(after)));
            strayOrigin = run + i == 0 ? residual : strayOrigin;
            residual -= strayOrigin;
            straySum += residual;
            sums += vec4(middleOf(vec3(before.y, own.y, after.y)), min(bend, bends.x), residual * residual, abs(own.z - own.x));
            bends = vec3(bends.yz, bend);
            if (COUNT_ZINGERS) {
                vec3 brightest = min(min(before, after), own.xzz), darkest = max(max(before, after), own.xzz);
                float level = min(brightest.x, min(brightest.y, brightest.z));
                float spread = max(darkest.x, max(darkest.y, darkest.z)) - level; // is large in a gap between two grains
                // To first order, the excess in transmission is the margin times the sample's own transmission.
                float margin = max(max(PLAIN_MARGIN, 2.0 * spread), PLAIN_EXCESS * exp(min(own.y, 10.0)));
                bool found = confirm(level - own.y > margin, own.y, level, margin, row + ivec3(-bins, 0, bins), bin);
                count += uint(found);
                excess += found ? level - own.y : 0.0;
            }
            before = own;
            own = after;
        }
    }
    float seen = float(runs * (runLength - 2));
    vec4 means = sums / vec4(seen, float(runs * (runLength - 5)), seen, seen);
    means.STRAYING = sqrt(max(means.STRAYING - (straySum / seen) * (straySum / seen), 0.0));
    habits[slice * bins + bin] = means;
    if (excess > 6.0 * float(count) * means.ROUGHNESS) { // or else the column flickers
        atomicAdd(zingers, count);
    }
    if (bin == 0) {
        atomicAdd(rowsSeen, runs * (runLength - 2));
    }
}
