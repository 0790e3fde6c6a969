#version 450
#extension GL_GOOGLE_include_directive : require
// Copies the centres into the leaves, in the order of the first list. See tree.glsl for the layout.
//
// centres: (clouds, centreRows, centreCount). One thread for each padded centre, with y along the clouds.

#include "tree.glsl"

layout(push_constant) uniform Params {
    uvec3 firstGroup;
    uint paddedCount;
    uint centreCount;
    uint centreRows;
    uint recordCount;
};

layout(binding = 0) readonly buffer Centres { uint centres[]; };
layout(binding = 1) readonly buffer Lists { uint lists[]; };
layout(binding = 2) writeonly buffer Tree { uvec4 tree[]; };

void main() {
    uint place = THREAD_X, cloud = GROUP_ID.y;
    if (place >= paddedCount) {
        return;
    }
    uint centre = lists[cloud * 3 * paddedCount + place];
    uvec3 position = uvec3(INFINITE);
    if (centre < centreCount) {
        uint at = cloud * centreRows * centreCount + centre;
        position = uvec3(centres[at], centres[at + centreCount], centres[at + 2 * centreCount]);
    }
    tree[(cloud + 1) * recordCount * 4 - paddedCount + place] = uvec4(position, centre);
}
