#version 450
#extension GL_GOOGLE_include_directive : require
// Finds the first negative key. A group takes a tile, and each thread every GROUP-th key of it.

#include "common.glsl"
#include "findings.glsl"

const uint GROUP = 128, ITEMS = 8;
layout(local_size_x = GROUP) in;

layout(constant_id = 0) const bool WIDE_KEYS = false;

layout(push_constant) uniform Params {
    uvec3 firstGroup;
    uint count;
};

layout(binding = 1) readonly buffer Keys { uint keys[]; };

void main() {
    uint first = GROUP_ID.x * GROUP * ITEMS;
    for (uint i = first + gl_LocalInvocationIndex; i < min(first + GROUP * ITEMS, count); i += GROUP) {
        if (negative(INTEGER(keys, WIDE_KEYS, i))) {
            atomicMax(found.fault, ~i);
        }
    }
}
