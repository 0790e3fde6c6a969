#version 450
#extension GL_GOOGLE_include_directive : require
// A cone beam's adjoint, as project_cone_lanes.glsl describes. The outputs are pixels, and z runs over their rows.
// Pixels past the last repeat it, and so store the same values again.
//
// The input has only this pass's angles, from project_gain_lanes.comp, and then room for one more window. A voxel's
// bins are summed in the windows, and then its rows are picked from that one sum.

#include "project_cone_lanes.glsl"

layout(constant_id = 3) const int TAPS = 3;     // the most bins in a voxel's shadow
layout(constant_id = 4) const int ROW_TAPS = 3; // and rows
const int MOST_TAPS = 6;

float slice;

float sumOfView(int firstRay, float own[MOST_TAPS], float width, float magnification) {
    float above = floor((slice + firstZ - 1.0) * magnification - firstV);
    float firstRow = clamp(above + 1.0, 0.0, float(rayDepth - ROW_TAPS));
    int row = wholeOf(firstRow), start = subgroupBroadcast(row, 0);
    vec3 window = vec3(0.0);
    [[unroll]] for (int tap = 0; tap < TAPS; tap++) {
        window += own[tap] * windowAt(firstRay + tap * rayDepth + start);
    }
    float sum = 0.0;
    [[unroll]] for (int tap = 0; tap < ROW_TAPS; tap++) {
        sum += heightShare(firstRow + float(tap), slice, width) * pick(window, row - start + tap);
    }
    return sum;
}

void main() {
    ivec2 pixel = ivec2(min(int(GROUP_ID.y * LANES + LANE), size.x - 1), GROUP_ID.z);
    int index = pixel.y * size.x + pixel.x;
    vec2 point = pointOf(vec2(pixel));
    float inside = float(inCircle(point));
    slice = float(runStart(volumeDepth) + int(LANE));

    float sums[LANES];
#define BEGIN(j) sums[j] = earlierSums(subgroupBroadcast(index, j), volumeDepth);
    EACH_LANE(BEGIN)
    [[unroll]] for (int i = 0; i < COUNT; i++) {
        int angle = min(first + i, end - 1);
        vec4 view = views[angle];
        vec2 shadow = shadowOf(view, point);
        float bin = clamp(floor(shadow.x - shadow.y) + 1.0, 0.0, float(bins - TAPS));
        float scale = first + i < end ? inside : 0.0;
        float shares[MOST_TAPS], own[MOST_TAPS];
        [[unroll]] for (int tap = 0; tap < TAPS; tap++) {
            shares[tap] = scale * share(lineOf(view, bin + float(tap)), point);
        }
        int firstRay = ((angle - first) * bins + wholeOf(bin)) * rayDepth;
        float width = widthAt(view, point), magnification = 1.0 / width;
#define ADD(j) \
    [[unroll]] for (int tap = 0; tap < TAPS; tap++) { \
        own[tap] = subgroupBroadcast(shares[tap], j); \
    } \
    sums[j] += sumOfView(subgroupBroadcast(firstRay, j), own, subgroupBroadcast(width, j), subgroupBroadcast(magnification, j));
        EACH_LANE(ADD)
    }
#define STORE(j) store(subgroupBroadcast(index, j), volumeDepth, sums[j]);
    EACH_LANE(STORE)
}
