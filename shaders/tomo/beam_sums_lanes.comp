#version 450
#extension GL_GOOGLE_include_directive : require
// Moves a band of pixels between some slices and the sums of beam_lanes.glsl.
//
// slices: sliceCount bands that are sliceStride apart, from offset on. Those written are zero outside the circle.
// sums:   (tiles down, tiles across, TILE * TILE, depth), of which the slices are those from firstSlice on.
// One thread for each pixel.

#include "../include/dispatch.glsl"
#include "beam_tile.glsl"

layout(local_size_x = 8, local_size_y = 8) in;
layout(constant_id = 0) const bool TO_SLICES = true;

layout(push_constant) uniform Params {
    uvec3 firstGroup;
    int sliceCount;
    ivec2 size;     // width and height of the band
    vec2 axisPixel; // in the whole slice
    int top;        // the band's first row in the slice
    float circleRadius;
    int offset;
    int sliceStride;
    int firstSlice;
    int depth;
};

layout(binding = 0) buffer Slices { float slices[]; };
layout(binding = 1) buffer Sums { float sums[]; };

void main() {
    ivec2 pixel = TILE * ivec2(GROUP_ID.xy) + placeInTile(int(gl_LocalInvocationIndex));
    if (any(greaterThanEqual(pixel, size))) {
        return;
    }
    vec2 fromAxis = vec2(pixel.x, top + pixel.y) - axisPixel;
    bool inside = dot(fromAxis, fromAxis) <= circleRadius * circleRadius;
    int tile = int(GROUP_ID.y) * ((size.x + TILE - 1) / TILE) + int(GROUP_ID.x);
    int sum = (tile * TILE * TILE + int(gl_LocalInvocationIndex)) * depth + firstSlice;
    int voxel = offset + pixel.y * size.x + pixel.x;
    for (int k = 0; k < sliceCount; k++) {
        if (TO_SLICES) {
            slices[voxel + k * sliceStride] = inside ? sums[sum + k] : 0.0;
        } else {
            sums[sum + k] = slices[voxel + k * sliceStride];
        }
    }
}
