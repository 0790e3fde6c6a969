#version 450
#extension GL_GOOGLE_include_directive : require
// Fills each ball's slots after its hits with the first hit, or with 0 if there is none.
//
// counts: (ballCount) or more. indices: (ballCount, slotCount), one thread each.

#include "../include/dispatch.glsl"

layout(local_size_x = 128) in;

layout(push_constant) uniform Params {
    uvec3 firstGroup;
    uint ballCount;
    uint slotCount;
};

layout(binding = 0) readonly buffer Counts { uint counts[]; };
layout(binding = 1) buffer Indices { uint indices[]; };

void main() {
    uint at = THREAD_ID.x, ball = at / slotCount;
    if (ball >= ballCount) {
        return;
    }
    uint hits = counts[ball], first = ball * slotCount;
    if (at - first >= hits) {
        indices[at] = hits > 0 ? indices[first] : 0;
    }
}
