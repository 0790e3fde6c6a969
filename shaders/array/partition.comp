#version 450
#extension GL_GOOGLE_include_directive : require
// Moves each element of a stable partition to its place.
//
// ranks: twice the number of chosen elements before each one, plus one if it is chosen itself.
// total: the same for the place past the end.
// A group takes a tile, and each thread every GROUP-th element of it.

#include "../include/dispatch.glsl"

const uint GROUP = 128, ITEMS = 8;
layout(local_size_x = GROUP) in;

layout(push_constant) uniform Params {
    uvec3 firstGroup;
    uint count;    // elements in this binding
    uint srcFirst; // their place among all
    uint last;     // the last place of all
    uint dstFirst; // the window of the output that is bound
    uint dstCount;
    bool numbered; // whether each element is its own place, and not read
    bool reverseRest;
};

layout(binding = 0) writeonly buffer Dst { uint dst[]; };
layout(binding = 1) readonly buffer Src { uint src[]; };
layout(binding = 2) readonly buffer Ranks { uint ranks[]; };
layout(binding = 3) readonly buffer Total { uint total; };

void move(uint i) {
    uint rank = ranks[i], to = rank / 2;
    if (rank % 2 == 0) {
        uint restBefore = srcFirst + i - to;
        to = reverseRest ? last - restBefore : total / 2 + restBefore;
    }
    if (to - dstFirst < dstCount) {
        dst[to - dstFirst] = numbered ? srcFirst + i : src[i];
    }
}

void main() {
    uint first = GROUP_ID.x * GROUP * ITEMS;
    for (uint i = first + gl_LocalInvocationIndex; i < min(first + GROUP * ITEMS, count); i += GROUP) {
        move(i);
    }
}
