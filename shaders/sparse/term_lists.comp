#version 450
#extension GL_GOOGLE_include_directive : require
// Writes the lists that lists.glsl describes.
//
// keys: the sorted result of term_keys.comp. order: where in weights each came from. All are (clouds, termCount).
// Thread i writes term i, the start of source i and the mark of block i, with y along the clouds.

#include "../include/dispatch.glsl"

layout(local_size_x = 128) in;
layout(constant_id = 0) const uint TAPS = 1;
layout(constant_id = 1) const bool TAPS_LAST = false;
layout(constant_id = 2) const uint WEIGHT_WORDS = 0;

layout(push_constant) uniform Params {
    uvec3 firstGroup;
    uint itemCount;
    uint sourceCount;
    uint blockSize;
    uint blockCount;
};

layout(binding = 0) readonly buffer Keys { uint keys[]; };
layout(binding = 1) readonly buffer Order { uint order[]; };
layout(binding = 2) readonly buffer Weights { uint weights[]; };
layout(binding = 3) writeonly buffer Lists { uint lists[]; };

#include "lists.glsl"

// It spares a software driver the division.
uint itemOfRow(uint term) {
    for (uint tap = 1; tap < TAPS; tap++) {
        term -= term >= itemCount ? itemCount : 0;
    }
    return term;
}

void main() {
    uint i = GROUP_ID.x * gl_WorkGroupSize.x + gl_LocalInvocationIndex, cloud = GROUP_ID.y;
    uint first = cloud * TERM_COUNT;
    if (i < TERM_COUNT) {
        uint origin = order[first + i], term = origin - first;
        lists[itemsOf(cloud) + i] = TAPS_LAST ? term / TAPS : itemOfRow(term);
        for (uint word = 0; word < WEIGHT_WORDS; word++) {
            lists[weightsOf(cloud) + i * WEIGHT_WORDS + word] = weights[origin * WEIGHT_WORDS + word];
        }
    }
    if (i < blockCount) {
        lists[blocksOf(cloud) + i] = uint(keys[first + i * blockSize] == keys[first + (i + 1) * blockSize - 1]);
    }
    if (i <= sourceCount) {
        uint low = 0, high = TERM_COUNT;
        while (low < high) {
            uint middle = (low + high) / 2;
            if (keys[first + middle] < cloud * sourceCount + i) {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        lists[startsOf(cloud) + i] = low;
    }
}
