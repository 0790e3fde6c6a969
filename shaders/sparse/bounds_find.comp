#version 450
#extension GL_GOOGLE_include_directive : require
// Looks for the first value out of range, with one thread for each. See bounds.glsl.

#include "../include/dispatch.glsl"
#include "bounds.glsl"

layout(local_size_x = 128) in;

void main() {
    uint i = min(THREAD_ID.x, count - 1);
    uvec2 value = valueAt(i);
    if (value.y >= limit.y + uint(value.x <= limit.x) && value != otherZero) {
        atomicMax(finding[0], count - i);
    }
}
