#version 450
#extension GL_GOOGLE_include_directive : require
// Numbers each point's voxel, with x slowest, and counts the points in each.
//
// coords: (clouds, 3, pointCount). voxels: (clouds, pointCount). counts: (clouds, resolution³), which starts at zero.
// One thread for each point, with y along the clouds.

#include "../include/dispatch.glsl"

layout(local_size_x = 128) in;

layout(push_constant) uniform Params {
    uvec3 firstGroup;
    uint pointCount;
    uint resolution;
};

layout(binding = 0) readonly buffer Coords { uint coords[]; };
layout(binding = 1) writeonly buffer Voxels { uint voxels[]; };
layout(binding = 2) buffer Counts { uint counts[]; };

void main() {
    uint point = THREAD_ID.x, cloud = GROUP_ID.y, at = cloud * 3 * pointCount + point;
    if (point >= pointCount) {
        return;
    }
    // A bad coordinate, which the range check reports, is kept in bounds.
    uvec3 place = min(uvec3(coords[at], coords[at + pointCount], coords[at + 2 * pointCount]), resolution - 1);
    uint voxel = (place.x * resolution + place.y) * resolution + place.z;
    voxels[cloud * pointCount + point] = voxel;
    atomicAdd(counts[cloud * resolution * resolution * resolution + voxel], 1);
}
