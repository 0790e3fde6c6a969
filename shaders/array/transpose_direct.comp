#version 450
#extension GL_GOOGLE_include_directive : require
// Transposes with one load and one store for each element, and no barrier.
//
// x runs along the matrix's longer side. A thread moves one cache line's worth of elements along y.

#include "transpose.glsl"

const uint RUN = 16;
layout(local_size_x = 128) in;

void main() {
    uvec2 at = uvec2(GROUP_ID.x * gl_WorkGroupSize.x + gl_LocalInvocationIndex, GROUP_ID.y * RUN);
    if (at.x >= size.x) {
        return;
    }
    uint from = place(srcStart, srcStride, at), to = place(dstStart, dstStride, at);
    for (uint y = 0; y < min(RUN, size.y - at.y); y++) {
        dst[to + y * dstStride.y] = src[from + y * srcStride.y];
    }
}
