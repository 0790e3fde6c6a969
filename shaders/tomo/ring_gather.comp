#version 450
#extension GL_GOOGLE_include_directive : require
// Puts values in the order that a sort found.
//
// sorted, values, order: (count). One thread for each.

#include "../include/dispatch.glsl"

layout(local_size_x = 128) in;

layout(push_constant) uniform Params {
    uvec3 firstGroup;
    uint count;
};

layout(binding = 0) writeonly buffer Sorted { float sorted[]; };
layout(binding = 1) readonly buffer Values { float values[]; };
layout(binding = 2) readonly buffer Order { uint order[]; };

void main() {
    if (THREAD_ID.x < count) {
        sorted[THREAD_ID.x] = values[order[THREAD_ID.x]];
    }
}
