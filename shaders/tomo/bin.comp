#version 450
#extension GL_GOOGLE_include_directive : require
// Averages blocks of ROWS detector rows by COLUMNS bins.
//
// src: (rows * ROWS, angles, srcBins). dst: (rows, angles, bins), whose first block starts at src's bin `first`.
// One thread for each pixel of dst: x is its bin, y its angle and z its row.

#include "../include/dispatch.glsl"

layout(local_size_x = 128) in;
layout(constant_id = 0) const uint ROWS = 2;
layout(constant_id = 1) const uint COLUMNS = 2;

layout(push_constant) uniform Params {
    uvec3 firstGroup;
    uint angles;
    uint bins;
    uint srcBins;
    uint first;
};

layout(binding = 0) writeonly buffer Dst { float dst[]; };
layout(binding = 1) readonly buffer Src { float src[]; };

void main() {
    uint bin = THREAD_ID.x, angle = GROUP_ID.y, row = GROUP_ID.z;
    if (bin >= bins) {
        return;
    }
    float sum = 0;
    for (uint y = 0; y < ROWS; y++) {
        uint start = ((row * ROWS + y) * angles + angle) * srcBins + first + bin * COLUMNS;
        for (uint x = 0; x < COLUMNS; x++) {
            sum += src[start + x];
        }
    }
    dst[(row * angles + angle) * bins + bin] = sum / float(ROWS * COLUMNS);
}
