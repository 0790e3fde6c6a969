// Gives each point its share in its voxel's mean.
//
// voxels, shares: (clouds, pointCount). counts: (clouds, voxelCount). One thread for each point, with y along the clouds.

#include "../include/dispatch.glsl"
#include "../include/real.glsl"

layout(local_size_x = 128) in;

layout(push_constant) uniform Params {
    uvec3 firstGroup;
    uint pointCount;
    uint voxelCount;
};

layout(binding = 0) readonly buffer Voxels { uint voxels[]; };
layout(binding = 1) readonly buffer Counts { uint counts[]; };
layout(binding = 2) writeonly buffer Shares { Real shares[]; };

void main() {
    uint at = GROUP_ID.y * pointCount + THREAD_ID.x;
    if (THREAD_ID.x < pointCount) {
        shares[at] = 1.0 / Real(counts[GROUP_ID.y * voxelCount + voxels[at]]);
    }
}
