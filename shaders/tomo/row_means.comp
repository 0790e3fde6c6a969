#version 450
#extension GL_GOOGLE_include_directive : require
// Averages each row.
//
// means: (count). rows: (count, width). One group for each row, along y.

#include "../include/dispatch.glsl"

layout(local_size_x = 64) in;

layout(push_constant) uniform Params {
    uvec3 firstGroup;
    uint width;
};

layout(binding = 0) writeonly buffer Means { float means[]; };
layout(binding = 1) readonly buffer Rows { float rows[]; };

shared float sums[gl_WorkGroupSize.x];

void main() {
    uint thread = gl_LocalInvocationIndex;
    float sum = 0.0;
    for (uint i = thread; i < width; i += gl_WorkGroupSize.x) {
        sum += rows[GROUP_ID.y * width + i];
    }
    sums[thread] = sum;
    barrier();
    if (thread == 0) {
        for (uint i = 1; i < gl_WorkGroupSize.x; i++) {
            sum += sums[i];
        }
        means[GROUP_ID.y] = sum / float(width);
    }
}
