#version 450
#extension GL_GOOGLE_include_directive : require
// Writes the terms that runs.glsl describes.
//
// keys: the sorted result of term_keys.comp. order: where in weights each came from. All are (clouds, termCount).
// One thread for each term, with y along the clouds.

#include "../include/dispatch.glsl"
#include "runs.glsl"

layout(local_size_x = 128) in;

layout(binding = 0) readonly buffer Keys { uint keys[]; };
layout(binding = 1) readonly buffer Order { uint order[]; };
layout(binding = 2) readonly buffer Weights { uint weights[]; };
layout(binding = 3) writeonly buffer Terms { uint terms[]; };

void main() {
    uint i = THREAD_ID.x, cloud = GROUP_ID.y, first = cloud * TAPS * itemCount;
    if (i >= runCount * RUN) {
        return;
    }
    uint padding = runCount * RUN - TAPS * itemCount, sorted = first + max(i, padding) - padding;
    uint origin = order[sorted], at = termAt(cloud, i);
    terms[at + ITEM] = TAPS_LAST ? (origin - first) / TAPS : (origin - first) % itemCount;
    terms[at + SOURCE] = keys[sorted] - cloud * sourceCount;
    terms[at + ADDS] = sorted > first && keys[sorted - 1] == keys[sorted] ? ~0u : 0;
    if (WEIGHTED) {
        terms[at + WEIGHT] = weights[origin];
    }
}
