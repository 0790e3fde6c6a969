#version 450
#extension GL_GOOGLE_include_directive : require
// Sets the rows of lost projections to NaN.
//
// rows: (count, bins), as bits. lost: (count), not 0 for a lost row. x runs over bins and y over rows.

#include "../include/dispatch.glsl"

layout(local_size_x = 64) in;

layout(push_constant) uniform Params {
    uvec3 firstGroup;
    uint bins;
};

layout(binding = 0) buffer Rows { uint rows[]; };
layout(binding = 1) readonly buffer Lost { uint lost[]; };

void main() {
    if (THREAD_ID.x < bins && lost[THREAD_ID.y] != 0) {
        rows[THREAD_ID.y * bins + THREAD_ID.x] = 0x7fc00000u;
    }
}
