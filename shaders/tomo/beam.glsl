// What the kernels that backproject fan and cone beams share. The geometry is that of tomo.Beam.
//
// packed: some angles' rows as beam_pack.comp lays them out, with BORDER columns of zeros at each end.
// rays:   a Ray for each of those angles, whose coarse part is (cos, sin, axis). fine.z is added to the axis.
//
// Rows and slices count from the whole row at or above the source's level. So a voxel's arithmetic is the same
// whichever rows and slices it is given with.

#include "../include/dispatch.glsl"
#include "ray.glsl"

layout(push_constant) uniform Params {
    uvec3 firstGroup;
    int sliceCount;
    ivec2 size;          // width and height of the band of pixels
    vec2 axisPixel;      // in the whole slice
    vec2 magnifications; // the least and the most within the circle
    int top;             // the band's first row in the slice
    float circleRadius;
    float nearness;      // 1 over the source distance
    float level;         // of the source, from 0 to 1
    int firstSlice;
    int firstRow;        // of packed
    int packedRows;
    int bins;
    int firstAngle;      // for a kernel that takes only some
    int angleCount;
    int offset;          // of the band's first voxel in its binding
    int sliceStride;
    bool accumulate;
};

layout(binding = 1) readonly buffer Packed { float packed[]; };
layout(binding = 2) readonly buffer Rays { Ray rays[]; };

const int BORDER = 2;

// Adding ROUNDER to a small float rounds it, and leaves the integer in the low bits.
const float ROUNDER = 12582912.0;

int wholeOf(float rounded) {
    return floatBitsToInt(rounded) - floatBitsToInt(ROUNDER);
}

// Shadow is where a column of voxels falls at one angle.
struct Shadow {
    int column;   // in packed; the next is the other that it lies between
    vec2 weights; // of the two, times the square of the magnification
    float magnification;
};

Shadow shadowOf(vec2 fromAxis, int angle) {
    vec3 ray = rays[angle].coarse.xyz;
    precise float t = fromAxis.x * ray.x - fromAxis.y * ray.y;
    precise float s = fromAxis.x * ray.y + fromAxis.y * ray.x;
    precise float m = clamp(1.0 / (1.0 + s * nearness), magnifications.x, magnifications.y);
    precise float bin = clamp(t * m + (ray.z + rays[angle].fine.z), -1.0, float(bins));
    precise float rounded = (bin - 0.5) + ROUNDER;
    precise float share = bin - (rounded - ROUNDER);
    precise vec2 weights = (m * m) * vec2(1.0 - share, share);
    return Shadow(wholeOf(rounded) + BORDER, weights, m);
}
