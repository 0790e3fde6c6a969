#version 450
#extension GL_GOOGLE_include_directive : require
// Turns projections about a point, with bilinear interpolation. A stack may be too large to bind, so a dispatch
// makes only those pixels whose upper row is in the part that it has.
//
// dst: (slices, angles, bins). upper: (upperCount, angles, bins), and lower: the same, one row further down.
// rowNumbers: the detector row of each slice of dst.
// x is a bin and z a slice of dst. Each group along y takes ANGLES projections, which share their weights.

#include "../include/dispatch.glsl"

layout(local_size_x = 128) in;

layout(push_constant) uniform Params {
    uvec3 firstGroup;
    int bins;
    int angles;
    int firstDst;   // the place in the whole stack of dst's first slice
    int firstUpper; // and of upper's
    int upperCount;
    int stackRows;
    float axis;
    float middleRow;
    float sine;
    float versine; // 1 - cos
};

layout(binding = 0) buffer Dst { float dst[]; };
layout(binding = 1) readonly buffer Upper { float upper[]; };
layout(binding = 2) readonly buffer Lower { float lower[]; };
layout(binding = 3) readonly buffer RowNumbers { float rowNumbers[]; };

const int ANGLES = 32;

void main() {
    int bin = int(THREAD_ID.x), slice = int(GROUP_ID.z);
    if (bin >= bins) {
        return;
    }
    // The way from the pixel to its source is small, so it keeps its digits, and is the same in every slab.
    vec2 pixel = vec2(float(bin) - axis, rowNumbers[slice] - middleRow);
    vec2 way = vec2(pixel.y, -pixel.x) * sine - pixel * versine;
    vec2 share = way - floor(way);
    ivec2 corner = ivec2(bin, firstDst + slice) + ivec2(floor(way));

    int row = clamp(corner.y, 0, max(stackRows - 2, 0));
    share.y = clamp(share.y + float(corner.y - row), 0.0, 1.0);
    row -= firstUpper;
    if (row < 0 || row >= upperCount) {
        return;
    }
    int left = clamp(corner.x, 0, bins - 1), right = clamp(corner.x + 1, 0, bins - 1);
    int firstAngle = int(GROUP_ID.y) * ANGLES;
    for (int angle = firstAngle; angle < min(firstAngle + ANGLES, angles); angle++) {
        int from = (row * angles + angle) * bins;
        float above = mix(upper[from + left], upper[from + right], share.x);
        float below = mix(lower[from + left], lower[from + right], share.x);
        dst[(slice * angles + angle) * bins + bin] = mix(above, below, share.y);
    }
}
