#version 450
#extension GL_GOOGLE_include_directive : require
// Writes the lists that lists.glsl describes.
//
// keys: the sorted result of term_keys.comp. order: where in weights each came from. All are (clouds, 3 * pointCount).
// Thread i writes term i, the start of centre i and the mark of block i, with y along the clouds.

#include "../include/dispatch.glsl"

layout(local_size_x = 128) in;

layout(push_constant) uniform Params {
    uvec3 firstGroup;
    uint pointCount;
    uint centreCount;
    uint blockSize;
    uint blockCount;
};

layout(binding = 0) readonly buffer Keys { uint keys[]; };
layout(binding = 1) readonly buffer Order { uint order[]; };
layout(binding = 2) readonly buffer Weights { uint weights[]; };
layout(binding = 3) writeonly buffer Lists { uint lists[]; };

#include "lists.glsl"

void main() {
    uint i = GROUP_ID.x * gl_WorkGroupSize.x + gl_LocalInvocationIndex, cloud = GROUP_ID.y;
    uint termCount = 3 * pointCount, first = cloud * termCount;
    if (i < termCount) {
        uint source = order[first + i], term = source - first;
        lists[pointsOf(cloud) + i] = term - (uint(term >= pointCount) + uint(term >= 2 * pointCount)) * pointCount;
        lists[weightsOf(cloud) + i] = weights[source];
    }
    if (i < blockCount) {
        lists[blocksOf(cloud) + i] = uint(keys[first + i * blockSize] == keys[first + (i + 1) * blockSize - 1]);
    }
    if (i <= centreCount) {
        uint low = 0, high = termCount;
        while (low < high) {
            uint middle = (low + high) / 2;
            if (keys[first + middle] < cloud * centreCount + i) {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        lists[startsOf(cloud) + i] = low;
    }
}
