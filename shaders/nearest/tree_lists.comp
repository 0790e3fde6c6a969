#version 450
#extension GL_GOOGLE_include_directive : require
// Splits each place in keys into its list and its centre. Sorting those by list then separates the lists,
// which were sorted as one. See tree.glsl for the layout.
//
// order, owners, members: (count). One thread each.

#include "tree.glsl"

layout(push_constant) uniform Params {
    uvec3 firstGroup;
    uint paddedCount;
    uint count;
};

layout(binding = 0) readonly buffer Order { uint order[]; };
layout(binding = 1) writeonly buffer Owners { uint owners[]; };
layout(binding = 2) writeonly buffer Members { uint members[]; };

void main() {
    uint i = THREAD_X;
    if (i < count) {
        uint place = order[i], list = place / paddedCount;
        owners[i] = list;
        members[i] = place - list * paddedCount;
    }
}
