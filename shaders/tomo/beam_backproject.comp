#version 450
#extension GL_GOOGLE_include_directive : require
#extension GL_EXT_control_flow_attributes : require
// Backprojects a fan or cone beam on GPUs, and on any device without vector access. See beam.glsl.
//
// slices: sliceCount bands, at most DEPTH, set or added to. packed: (angles, rows, columns).
//
// A thread owns a pixel in all those slices, so one division and one pair of columns serve DEPTH voxels.
// Neighbouring threads read neighbouring columns of the same few rows, which the cache serves, and the borders of
// packed leave nothing to test.

#include "beam.glsl"

layout(local_size_x = 16, local_size_y = 8) in;
layout(constant_id = 0) const int DEPTH = 16;
layout(constant_id = 1) const bool CONE = true;

layout(binding = 0) buffer Slices { float slices[]; };

float between(int at, vec2 weights) {
    precise float value = fma(packed[at + 1], weights.y, packed[at] * weights.x);
    return value;
}

void main() {
    ivec2 pixel = ivec2(THREAD_ID.xy);
    if (any(greaterThanEqual(pixel, size))) {
        return;
    }
    vec2 fromAxis = vec2(pixel.x, top + pixel.y) - axisPixel;
    bool inside = dot(fromAxis, fromAxis) <= circleRadius * circleRadius;
    int voxel = offset + pixel.y * size.x + pixel.x;
    int columns = bins + 2 * BORDER;
    vec2 rowRange = vec2(firstRow + 1, firstRow + packedRows - 2);

    precise float sums[DEPTH];
    [[unroll]] for (int k = 0; k < DEPTH; k++) {
        sums[k] = 0.0;
        if (accumulate && inside && k < sliceCount) {
            sums[k] = slices[voxel + k * sliceStride];
        }
    }

    for (int angle = 0; angle < (inside ? angleCount : 0); angle++) {
        Shadow shadow = shadowOf(fromAxis, angle);
        int start = angle * packedRows * columns + shadow.column;
        [[unroll]] for (int k = 0; k < DEPTH; k++) {
            if (CONE) {
                precise float z = float(firstSlice + k) - level;
                precise float row = clamp(fma(z, shadow.magnification, level), rowRange.x, rowRange.y);
                precise float rounded = (row - 0.5) + ROUNDER;
                int at = start + (wholeOf(rounded) - firstRow) * columns;
                float upper = between(at, shadow.weights), lower = between(at + columns, shadow.weights);
                sums[k] += fma(row - (rounded - ROUNDER), lower - upper, upper);
            } else {
                sums[k] += between(start + min(firstSlice - firstRow + k, packedRows - 1) * columns, shadow.weights);
            }
        }
    }

    [[unroll]] for (int k = 0; k < DEPTH; k++) {
        if (k < sliceCount) {
            slices[voxel + k * sliceStride] = sums[k];
        }
    }
}
