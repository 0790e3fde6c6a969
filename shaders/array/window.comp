#version 450
#extension GL_GOOGLE_include_directive : require
// Maps floats to 8-bit grey levels.
//
// src: count floats. dst: one byte for each, or with RGBA one opaque texel. One thread for each word of dst.

#include "../include/dispatch.glsl"

layout(local_size_x = 128) in;
layout(constant_id = 0) const bool RGBA = false;

layout(push_constant) uniform Params {
    uvec3 firstGroup;
    uint count;
    float low;
    float scale;
};

layout(binding = 0) writeonly buffer Dst { uint dst[]; };
layout(binding = 1) readonly buffer Src { float src[]; };

float grey(uint i) {
    float value = src[min(i, count - 1)];
    bool isNaN = (floatBitsToUint(value) & 0x7fffffffu) > 0x7f800000u;
    return isNaN ? 0.0 : (value - low) * scale;
}

void main() {
    uint word = THREAD_ID.x;
    if (RGBA && word < count) {
        dst[word] = packUnorm4x8(vec4(vec3(grey(word)), 1.0));
    } else if (!RGBA && 4 * word < count) {
        dst[word] = packUnorm4x8(vec4(grey(4 * word), grey(4 * word + 1), grey(4 * word + 2), grey(4 * word + 3)));
    }
}
