#version 450
#extension GL_GOOGLE_include_directive : require
// Turns the finished walks of tree_search.comp into indices and values, both (clouds, 3, pointCount).
//
// One thread for each point, with y along the clouds.

#include "tree.glsl"

layout(push_constant) uniform Params {
    uvec3 firstGroup;
    uint pointCount;
    bool weigh;
};

layout(binding = 0) readonly buffer Walks { uvec4 walks[]; };
layout(binding = 1) writeonly buffer Indices { int indices[]; };
layout(binding = 2) writeonly buffer Values { float values[]; };

void main() {
    uint point = THREAD_X, cloud = GROUP_ID.y, walk = cloud * 2 * pointCount + point;
    if (point >= pointCount) {
        return;
    }
    Nearest nearest = Nearest(walks[walk].xyz, walks[walk + pointCount].xyz);
    vec3 value = valuesOf(nearest, weigh);
    for (uint k = 0; k < 3; k++) {
        uint at = (cloud * 3 + k) * pointCount + point;
        indices[at] = int(nearest.index[k]);
        values[at] = value[k];
    }
}
