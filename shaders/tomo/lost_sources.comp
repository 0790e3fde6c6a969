#version 450
#extension GL_GOOGLE_include_directive : require
// Chooses the row that stands in for each: itself, or for a lost one the nearest that is not.
//
// sources, lost: (slices, angles). order: as for lost_find. found: a bit for each angle, set if any slice lost it.
// One thread for each row: x is its place in the order and y its slice.

#include "../include/dispatch.glsl"
#include "lost.glsl"

layout(local_size_x = 64) in;

layout(push_constant) uniform Params {
    uvec3 firstGroup;
    int angles;
};

layout(binding = 0) writeonly buffer Sources { uint sources[]; };
layout(binding = 1) readonly buffer Lost { uint lost[]; };
layout(binding = 2) readonly buffer Order { uint order[]; };
layout(binding = 3) buffer Found { uint found[]; };

void main() {
    int place = int(THREAD_ID.x);
    if (place >= angles) {
        return;
    }
    uint start = GROUP_ID.y * angles, own = order[place] & ~SKIPPED, source = own;
    if (lost[start + own] != 0) {
        atomicOr(found[own / 32], 1u << (own % 32));
        for (int i = 2; i < 2 * min(angles, LONGEST_WALK) && source == own; i++) { // one before, one after, two before
            uint other = order[clamp(place + (i % 2 == 0 ? -i : i) / 2, 0, angles - 1)] & ~SKIPPED;
            source = lost[start + other] == 0 ? other : own;
        }
    }
    sources[start + own] = source;
}
