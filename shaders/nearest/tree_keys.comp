#version 450
#extension GL_GOOGLE_include_directive : require
// Turns coordinates into sort keys. See tree.glsl for the layout.
//
// centres: (clouds, centreRows, centreCount). One thread for each padded centre, with y along the clouds.

#include "tree.glsl"

layout(push_constant) uniform Params {
    uvec3 firstGroup;
    uint paddedCount;
    uint centreCount;
    uint centreRows;
};

layout(binding = 0) readonly buffer Centres { float centres[]; };
layout(binding = 1) writeonly buffer Keys { uint keys[]; };

void main() {
    uint centre = THREAD_X, cloud = GROUP_ID.y;
    if (centre >= paddedCount) {
        return;
    }
    uint at = cloud * centreRows * centreCount + min(centre, centreCount - 1);
    vec3 position = vec3(centres[at], centres[at + centreCount], centres[at + 2 * centreCount]);
    bool usable = centre < centreCount && isFinite(position);
    for (uint axis = 0; axis < 3; axis++) {
        keys[(cloud * 3 + axis) * paddedCount + centre] = usable ? keyOf(position[axis]) : LAST_KEY;
    }
}
