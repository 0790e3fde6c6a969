#version 450
#extension GL_GOOGLE_include_directive : require
// Subtracts from each row the mean of its outer bins.
//
// rows: (count, bins), changed in place. One group for each row, along y.

#include "../include/dispatch.glsl"

layout(local_size_x = 32) in;

layout(push_constant) uniform Params {
    uvec3 firstGroup;
    uint bins;
    uint margin; // bins on each side
};

layout(binding = 0) buffer Rows { float rows[]; };

shared float sums[gl_WorkGroupSize.x];

void main() {
    uint start = GROUP_ID.y * bins, thread = gl_LocalInvocationIndex;
    float sum = 0.0;
    for (uint i = thread; i < margin; i += gl_WorkGroupSize.x) {
        sum += rows[start + i] + rows[start + bins - 1 - i];
    }
    sums[thread] = sum;
    barrier();
    sum = 0.0;
    for (uint i = 0; i < gl_WorkGroupSize.x; i++) {
        sum += sums[i];
    }
    for (uint i = thread; i < bins; i += gl_WorkGroupSize.x) {
        rows[start + i] -= sum / float(2 * margin);
    }
}
