#version 450
#extension GL_GOOGLE_include_directive : require
// Multiplies count floats by a factor. dst may be src. One thread for each.

#include "../include/dispatch.glsl"

layout(local_size_x = 128) in;

layout(push_constant) uniform Params {
    uvec3 firstGroup;
    uint count;
    float factor;
};

layout(binding = 0) buffer Dst { float dst[]; };
layout(binding = 1) readonly buffer Src { float src[]; };

void main() {
    uint i = THREAD_ID.x;
    if (i < count) {
        dst[i] = src[i] * factor;
    }
}
