#version 450
#extension GL_GOOGLE_include_directive : require
// Repeats a pattern of four words.
//
// words: (count). A group fills a tile, and each thread every GROUP-th word of it.

#include "../include/dispatch.glsl"

const uint GROUP = 128, ITEMS = 8;
layout(local_size_x = GROUP) in;

layout(push_constant) uniform Params {
    uvec3 firstGroup;
    uint count;
    uvec4 pattern;
};

layout(binding = 0) writeonly buffer Words { uint words[]; };

void main() {
    uint thread = gl_LocalInvocationIndex;
    uvec2 pair = (thread & 2) == 0 ? pattern.xy : pattern.zw;
    uint word = (thread & 1) == 0 ? pair.x : pair.y;
    for (uint item = 0; item < ITEMS; item++) {
        uint i = (GROUP_ID.x * ITEMS + item) * GROUP + thread;
        if (i < count) {
            words[i] = word;
        }
    }
}
