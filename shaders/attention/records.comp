#version 450
#extension GL_GOOGLE_include_directive : require
// Lists a level's samples in sorted order, each as the bits of (fraction, weight) and its row.
//
// locations and weights: (rows, rowSamples). order and records: (count). One thread for each record.

#include "sorted.glsl"

layout(binding = 0) writeonly buffer Records { uvec4 records[]; };
layout(binding = 1) readonly buffer Order { uint order[]; };
layout(binding = 2) readonly buffer Locations { vec2 locations[]; };
layout(binding = 3) readonly buffer Weights { float weights[]; };

void main() {
    uint i = THREAD_ID.x;
    if (i >= count) return;
    uint number = order[i], row = number / points, at = placeOf(row, number - row * points);
    vec2 location = locations[at];
    float weight = weights[at];
    ivec2 cell;
    vec2 fraction;
    locate(location, level, cell, fraction);
    records[i] = uvec4(floatBitsToUint(vec3(fraction, weight)), row);
}
