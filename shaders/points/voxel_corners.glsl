// Gives each point the eight voxels around it and their trilinear weights. Along an axis where the fraction is 0, the
// upper corner is the lower one again, with weight 0.
//
// coords: (clouds, 3, pointCount), of which rangeSize are done, from firstPoint on.
// voxels, weights: (clouds, rangeSize, 8). One thread for each point, with y along the clouds.

#extension GL_EXT_control_flow_attributes : require

#include "../include/dispatch.glsl"
#include "../include/distance.glsl"

layout(local_size_x = 128) in;

layout(push_constant) uniform Params {
    uvec3 firstGroup;
    uint pointCount;
    uint firstPoint;
    uint rangeSize;
    uint resolution;
};

layout(binding = 0) readonly buffer Coords { Real coords[]; };
layout(binding = 1) writeonly buffer Voxels { uint voxels[]; };
layout(binding = 2) writeonly buffer Weights { Real weights[]; };

void main() {
    if (THREAD_ID.x >= rangeSize) {
        return;
    }
    // A bad coordinate, which the range check reports, gives some voxel that the map keeps in bounds.
    Real3 position = POSITION_AT(coords, GROUP_ID.y * 3 * pointCount, pointCount, firstPoint + THREAD_ID.x);
    Real3 fraction = position - floor(position);
    uvec3 lower = uvec3(floor(position)), upper = lower + uvec3(greaterThan(fraction, Real3(0.0)));

    uint first = (GROUP_ID.y * rangeSize + THREAD_ID.x) * 8;
    [[unroll]] for (uint corner = 0; corner < 8; corner++) {
        bvec3 isUpper = bvec3(corner & 4, corner & 2, corner & 1);
        uvec3 place = mix(lower, upper, isUpper);
        precise Real3 share = mix(1.0 - fraction, fraction, isUpper);
        precise Real weight = share.x * share.y * share.z;
        voxels[first + corner] = (place.x * resolution + place.y) * resolution + place.z;
        weights[first + corner] = weight;
    }
}
