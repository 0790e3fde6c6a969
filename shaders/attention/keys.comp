#version 450
#extension GL_GOOGLE_include_directive : require
// Gives each sample of a level its key, as in sorted.glsl.
//
// locations: (rows, rowSamples). keys: (count). One thread for each sample of the level.

#include "sorted.glsl"

layout(binding = 0) writeonly buffer Keys { uint keys[]; };
layout(binding = 1) readonly buffer Locations { vec2 locations[]; };

void main() {
    uint i = THREAD_ID.x, at;
    if (i >= count) return;
    uint row = rowOf(i, at);
    ivec2 cell;
    vec2 fraction;
    keys[i] = locate(locations[at], level, cell, fraction) ? keyOf(row, cell) : 4 * colourKeys;
}
