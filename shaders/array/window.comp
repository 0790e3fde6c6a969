#version 450
#extension GL_GOOGLE_include_directive : require
// window.glsl, with a window that is known when the program is recorded.

#include "../include/dispatch.glsl"
#include "bits.glsl"

layout(push_constant) uniform Params {
    uvec3 firstGroup;
    uint count;
    float low;
    float scale;
};

float levelOf(float value) { return (value - low) * scale; }

#include "window.glsl"

void main() { storeWord(THREAD_ID.x); }
