#version 450
#extension GL_GOOGLE_include_directive : require
// Counts the digits of a radix pass on a GPU: a group takes a tile, with coalesced loads and shared atomics.

#define COUNT
#include "sort.glsl"

const uint GROUP = 128;
layout(local_size_x = GROUP) in;

layout(constant_id = 0) const uint MAX_DIGITS = 256;
shared uint counters[MAX_DIGITS];

void main() {
    uint thread = gl_LocalInvocationIndex, tile = GROUP_ID.x;
    uint first = tile * tileSize, end = min(first + tileSize, count);
    for (uint digit = thread; digit < digits; digit += GROUP) {
        counters[digit] = 0;
    }
    barrier();
    for (uint i = first + thread; i < end; i += GROUP) {
        atomicAdd(counters[digitOf(keys[i])], 1);
    }
    barrier();
    for (uint digit = thread; digit < digits; digit += GROUP) {
        table[cell(digit, tile)] = counters[digit];
    }
}
