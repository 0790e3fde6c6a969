#version 450
#extension GL_GOOGLE_include_directive : require
// window.glsl, with a window in memory. bounds: the values for black and for white.

#include "../include/dispatch.glsl"
#include "interval.glsl"

layout(push_constant) uniform Params {
    uvec3 firstGroup;
    uint count;
};

layout(binding = 2) readonly buffer Bounds { uint bounds[]; };

Interval window;

float levelOf(float value) {
    float inside = clamp(value, min(window.low, window.high), max(window.low, window.high));
    return window.finite && window.span != 0 ? offsetIn(window, inside) / window.span : 0;
}

#include "window.glsl"

void main() {
    window = intervalOf(bounds[0], bounds[1]);
    storeWord(THREAD_ID.x);
}
