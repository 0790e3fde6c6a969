#version 450
#extension GL_GOOGLE_include_directive : require
// Merges sorted runs in pairs, for columns that are longer than a tile.
//
// merged, runs: (columns, angles). One thread for each sample: x is its place and y its column.
// It moves on by the number of samples that precede it in the other run, which it finds by bisection.

#include "../include/dispatch.glsl"
#include "ring_sort.glsl"

layout(local_size_x = 64) in;

layout(push_constant) uniform Params {
    uvec3 firstGroup;
    uint angles;
    uint runLength;
};

layout(binding = 0) writeonly buffer Merged { uvec2 merged[]; };
layout(binding = 1) readonly buffer Runs { uvec2 runs[]; };

void main() {
    uint place = THREAD_ID.x, start = GROUP_ID.y * angles;
    if (place >= angles) {
        return;
    }
    uvec2 own = runs[start + place];
    uint run = place / runLength, other = min((run ^ 1) * runLength, angles);
    uint low = other, high = min(other + runLength, angles);
    while (low < high) {
        uint middle = (low + high) / 2;
        if (precedes(runs[start + middle], own)) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    merged[start + place - (run & 1) * runLength + low - other] = own;
}
