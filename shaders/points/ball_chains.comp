#version 450
#extension GL_GOOGLE_include_directive : require
#extension GL_EXT_control_flow_attributes : require
// Writes the chains of chains.glsl, which start at zero.
//
// points: (clouds, 3, pointCount), as words. keys: the sorted result of ball_keys.glsl. order: the point of each,
// counted across clouds. One thread for each place in those, with y along the clouds.

#include "../include/dispatch.glsl"

layout(local_size_x = 128) in;
layout(constant_id = 0) const uint REAL_WORDS = 1;

layout(push_constant) uniform Params {
    uvec3 firstGroup;
    uint pointCount;
    uint bucketCount;
};

layout(binding = 0) readonly buffer Points { uint points[]; };
layout(binding = 1) readonly buffer Keys { uint keys[]; };
layout(binding = 2) readonly buffer Order { uint order[]; };
layout(binding = 3) writeonly buffer Chains { uint chains[]; };

#include "chains.glsl"

void main() {
    uint i = THREAD_ID.x, first = GROUP_ID.y * pointCount;
    if (i >= pointCount) {
        return;
    }
    uint key = keys[first + i], point = order[first + i] - first;
    if (i == 0 || keys[first + i - 1] != key) {
        chains[headAt(key & (bucketCount - 1))] = ~point;
    }
    if (i + 1 < pointCount && keys[first + i + 1] == key) {
        chains[nodeAt(point) + NODE_WORDS - 1] = ~(order[first + i + 1] - first);
    }
    // The coordinates go by index, so that neighbouring threads read and write neighbouring words.
    [[unroll]] for (uint word = 0; word < 3 * REAL_WORDS; word++) {
        chains[nodeAt(i) + word] = points[(3 * first + word / REAL_WORDS * pointCount + i) * REAL_WORDS + word % REAL_WORDS];
    }
}
