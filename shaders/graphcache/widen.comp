#version 450
#extension GL_GOOGLE_include_directive : require
// Turns 32-bit offsets into 64-bit ones. One thread for each.

#include "common.glsl"

layout(local_size_x = 128) in;

layout(push_constant) uniform Params {
    uvec3 firstGroup;
    uint count;
};

layout(binding = 0) writeonly buffer Wide { uvec2 wide[]; };
layout(binding = 1) readonly buffer Narrow { uint narrow[]; };

void main() {
    uint i = THREAD_ID.x;
    if (i < count) {
        wide[i] = uvec2(narrow[i], 0);
    }
}
