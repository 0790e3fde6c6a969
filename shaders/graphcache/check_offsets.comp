#version 450
#extension GL_GOOGLE_include_directive : require
// Finds the first offset that keeps them from rising from 0 to the number of fetched edges.

#include "common.glsl"
#include "findings.glsl"
#include "fetched.glsl"

void main() {
    uint i = THREAD_ID.x;
    if (i > misses) {
        return;
    }
    uvec2 offset = offsetAt(i);
    uint least = i == misses ? edges : i == 0 ? 0 : offsetAt(i - 1).x, most = i == 0 ? 0 : edges;
    if (offset.y != 0 || offset.x < least || offset.x > most) {
        atomicMax(found.fault, ~i);
    }
}
