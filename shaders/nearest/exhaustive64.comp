#version 450
#extension GL_GOOGLE_include_directive : require
#extension GL_EXT_control_flow_attributes : require
// Measures every point against a range of centres in float64, going on from what the range before it left.
//
// points: (clouds, pointRows, pointCount). centres: (clouds, centreRows, centreCount).
// indices, values: (clouds, 3, pointCount). values holds squared distances, or with `weigh` the weights that
// nearest.glsl makes of them. One thread for each point, with y along the clouds.

#define FLOAT64
#include "../include/dispatch.glsl"
#include "../include/distance.glsl"

layout(local_size_x = 128) in;

layout(push_constant) uniform Params {
    uvec3 firstGroup;
    uint pointCount;
    uint pointRows;
    uint centreCount;
    uint centreRows;
    uint from;
    uint to;
    bool weigh;
};

layout(binding = 0) readonly buffer Points { double points[]; };
layout(binding = 1) readonly buffer Centres { double centres[]; };
layout(binding = 2) buffer Indices { uint indices[]; };
layout(binding = 3) buffer Values { double values[]; };

double closeness(double distance) { return 1.0 / (isBelow(distance, 1e10LF) ? max(distance, 1e-10LF) : 1e10LF); }

void main() {
    uint point = THREAD_ID.x, cloud = GROUP_ID.y;
    if (point >= pointCount) {
        return;
    }
    dvec3 position = POSITION_AT(points, cloud * pointRows * pointCount, pointCount, point);
    uvec3 at = (cloud * 3 + uvec3(0, 1, 2)) * pointCount + point, index = uvec3(0);
    dvec3 nearest = dvec3(infinity());
    if (from > 0) {
        index = uvec3(indices[at.x], indices[at.y], indices[at.z]);
        nearest = dvec3(values[at.x], values[at.y], values[at.z]);
    }

    for (uint centre = from; centre < to; centre++) {
        double distance = squaredNorm(position - POSITION_AT(centres, cloud * centreRows * centreCount, centreCount, centre));
        bvec3 before = bvec3(isBelow(distance, nearest.x), isBelow(distance, nearest.y), isBelow(distance, nearest.z));
        bvec3 moves = bvec3(false, before.xy);
        nearest = mix(nearest, mix(dvec3(distance), nearest.xxy, moves), before);
        index = mix(index, mix(uvec3(centre), index.xxy, moves), before);
    }

    if (weigh) {
        nearest = dvec3(closeness(nearest.x), closeness(nearest.y), closeness(nearest.z));
        nearest /= nearest.x + nearest.y + nearest.z;
    }
    [[unroll]] for (uint k = 0; k < 3; k++) {
        indices[at[k]] = index[k];
        values[at[k]] = nearest[k];
    }
}
